"""Finds where the records lie inside other objects: under a key, further down, keyed by id, or as parallel lists."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.records import Record
from jsonl_lint.files.nested import EACH, Nesting
from jsonl_lint.layouts.chats import is_chat
from jsonl_lint.layouts.names import common_keys, find_key
from jsonl_lint.layouts.paths import children, is_filled
from jsonl_lint.layouts.vocabulary import ANSWERS, QUESTIONS, UNKNOWN, is_split, is_twin, meaning_of

_LOOKED_AT = 50
_DEEPEST = 8
_HOLD_NO_RECORDS = ("options", "solution", "wrong", "retrieved", "response", "metric", *ANSWERS)


def _by_key(objects: Sequence[Record]) -> dict[str, list[Any]]:
    keys = dict.fromkeys(chain.from_iterable(objects))
    return {key: [item[key] for item in objects if item.get(key) is not None] for key in keys}


def _objects(values: Iterator[Any] | Sequence[Any]) -> list[Record]:
    return [value for value in values if type(value) is dict][:_LOOKED_AT]


def _weight(objects: Sequence[Record]) -> tuple[int, bool]:
    """How surely these hold a question of their own, from 0 to 2, and whether they hold its answer."""
    asks, is_answered = 0, False
    for key, values in _by_key(objects).items():
        kind, first = meaning_of(key).kind, next(filter(is_filled, values), None)
        # An object under "question" holds its text, and one under "q17" is a whole record.
        is_stem = type(first) is dict and key.isalpha() and str in map(type, first.values()) and not _is_column(first)
        if is_chat(first) or (kind in ("question", "input") and (type(first) is str or is_stem)):
            asks = 2
        elif type(first) is str and kind in ("text", "instruction"):
            asks = max(asks, 1)
        is_answered |= first is not None and kind in (*ANSWERS, "options")
    return asks, is_answered


def _is_column(value: Any) -> bool:
    if type(value) is dict:
        return bool(value) and all(map(str.isdigit, value)) and dict not in map(type, value.values())
    return type(value) is list and bool(value) and not is_chat(value)


def _columns(objects: Sequence[Record], is_document: bool) -> frozenset[str]:
    """The keys that hold as many values as there are questions, in every one of these objects."""
    by_key = {key: values for key, values in _by_key(objects).items() if len(values) == len(objects)}
    lengths = {key: list(map(len, values)) for key, values in by_key.items() if all(map(_is_column, values))}
    for key, counts in lengths.items():
        meaning, columns = meaning_of(key), frozenset(other for other in lengths if lengths[other] == counts)
        is_listed = meaning.is_plural and (
            (meaning.kind == "question" and not _has_one_answer(by_key, columns))
            or (meaning.kind == "instruction" and _has_answers(columns))
        )
        is_table = is_document and meaning.kind in QUESTIONS and counts[0] > 1 and len(columns) == len(lengths) > 1
        if (is_listed or is_table) and type(children(by_key[key][0])[0]) is str:
            return columns
    return frozenset()


def _has_answers(columns: frozenset[str]) -> bool:
    return any(meaning_of(key).kind in ANSWERS and meaning_of(key).is_plural for key in columns)


def _has_one_answer(keys: Iterable[str], columns: frozenset[str]) -> bool:
    """Questions that have one answer between them are the turns of a conversation."""
    return any(meaning_of(key).kind == "answer" and key not in columns for key in keys)


def _is_keyed(objects: Sequence[Record]) -> bool:
    """Their keys are ids or names of groups, and the values are all alike."""
    keys, values = list(objects[0]), [value for item in objects for value in item.values()][:_LOOKED_AT]
    members = _objects([next(iter(value), None) if type(value) is list else value for value in values])
    if len(members) < len(values) or len(set(map(type, values))) > 1 or any(map(is_split, keys)):
        return False
    is_named = len(keys) == 1 and (type(values[0]) is list or not any(map(str.isdigit, keys[0])))
    usual = set(common_keys(members))
    return not is_named and all(2 * len(usual.intersection(member)) > len(member) for member in members)


def nestings(objects: Sequence[Record], is_document: bool = False, path: KeyPath = ()) -> list[Nesting]:
    """Every collection of questions in these objects. One with an empty path means that they are the records."""
    if not (objects := _objects(objects)) or not objects[0] or len(path) > _DEEPEST:
        return []
    asks, is_answered = _weight(objects)
    if (columns := _columns(objects, is_document)) and (asks < 2 or _has_answers(columns)):
        return [Nesting(path, columns)]
    own = [Nesting(path)] if asks == 2 or (asks and is_answered) else []
    if own and (is_answered or not is_document):
        return own
    if (
        not asks
        and _is_keyed(objects)
        and (found := _inside([*chain.from_iterable(map(children, objects))], (*path, EACH)))
    ):
        return found
    by_key = {
        key: values
        for key, values in _by_key(objects).items()
        if meaning_of(key).kind not in _HOLD_NO_RECORDS or (is_document and not asks)
    }
    by_key = {key: values for key, values in by_key.items() if not is_twin(key, by_key)}
    inner = [found for key, values in by_key.items() for found in _inside(values, (*path, key), is_document)]
    # A lone object inside a record only groups its fields.
    inner = [found for found in inner if EACH in found.path[len(path) :] or found.columns]
    return inner or own


def _inside(values: list[Any], path: KeyPath, is_document: bool = False) -> list[Nesting]:
    if items := _objects(
        [
            item
            for value in values[:_LOOKED_AT]
            if type(value) is list and not is_chat(value)
            for item in value[:_LOOKED_AT]
        ]
    ):
        return nestings(items, path=(*path, EACH))
    return nestings(_objects(values), is_document, path)


def lists_of_objects(document: Record) -> list[Nesting]:
    """For a document in which no name is known to mean a question."""
    asks, is_answered = _weight([document])
    if 2 * sum(key.rstrip().endswith(("?", "？")) for key in document) > len(document):
        return [Nesting((), pairs_as=("question", "answer"))]
    if asks == 2 or (asks and is_answered) or not document:
        return []
    if _is_keyed([document]) and all(meaning_of(key).kind == UNKNOWN for key in list(document)[:_LOOKED_AT]):
        return [Nesting((EACH, EACH) if type(children(document)[0]) is list else (EACH,))]
    lists = (key for key, value in document.items() if type(value) is list and _objects(value) and not is_chat(value))
    return [Nesting((key, EACH)) for key in lists]


def nesting_at(written: str, values: Sequence[Any]) -> Nesting | None:
    """What a path of `--records` means in these outer values. None if it leads to no objects."""
    path: list[str | int] = []
    for step in filter(None, written.split(".")):
        keys = dict.fromkeys(key for value in values if type(value) is dict for key in value)
        if step == EACH:
            path, values = [*path, EACH], [item for value in values[:_LOOKED_AT] for item in children(value)]
        elif key := find_key(keys, [step]):
            path, values = [*path, key], [value[key] for value in values if type(value) is dict and key in value]
        else:
            index = int(step) if step.isdecimal() else None
            path, values = (
                [*path, index or 0],
                [v[index] for v in values if type(v) is list and index is not None and index < len(v)],
            )
    if items := _objects([item for value in values[:_LOOKED_AT] if type(value) is list for item in value]):
        return Nesting((*path, EACH), _columns(items, is_document=False))
    if not (objects := _objects(values)) or not objects[0]:
        return None
    if path[-1:] != [EACH] and all(type(item) is dict and not _is_column(item) for item in children(objects[0])):
        return Nesting((*path, EACH))
    return Nesting(tuple(path), _columns(objects, is_document=EACH not in path))


def as_written(nesting: Nesting) -> str:
    return ".".join(map(str, nesting.path)).removesuffix(f".{EACH}")
