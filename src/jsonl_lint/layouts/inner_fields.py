"""Opens the objects that only group other fields, so that those can have roles of their own."""

from collections.abc import Iterator, Sequence
from itertools import chain

from jsonl_lint.core.records import Record
from jsonl_lint.files.nested import EACH
from jsonl_lint.layouts.fields import Field, mostly
from jsonl_lint.layouts.names import common_keys
from jsonl_lint.layouts.options import are_in_order
from jsonl_lint.layouts.vocabulary import ANSWERS, MEDIA, PASSAGES, UNKNOWN, Meaning, meaning_of, words_of

_DEEPEST = 4
_MOST_KEYS = 40


def fields_of(names: Sequence[str], records: Sequence[Record]) -> list[Field]:
    return [field for name in names for field in _opened(Field((name,), records), records)]


def _opened(field: Field, records: Sequence[Record]) -> Iterator[Field]:
    is_list = field.types == {list} and not field.is_chat
    objects, steps = (
        (list(chain.from_iterable(field.values)), (*field.path, EACH)) if is_list else (field.values, field.path)
    )
    types = set(map(type, objects))
    keys = list(dict.fromkeys(chain.from_iterable(objects))) if types == {dict} else []
    if field.kind == UNKNOWN and any("score" in words_of(key) or meaning_of(key).kind == "metric" for key in keys):
        field.take_for("metric")
    if is_list and field.kind not in (*ANSWERS, "note", "response"):
        yield field
    elif types == {list} and EACH in field.path:
        yield Field(steps, records, field.meaning)
    elif not 0 < len(keys) <= _MOST_KEYS or len(steps) > _DEEPEST or _is_one_thing(field, keys):
        yield field
    else:
        for key in keys:
            yield from _opened(Field((*steps, key), records, _inner_meaning(field.meaning, meaning_of(key))), records)


def _is_one_thing(field: Field, keys: Sequence[str]) -> bool:
    kinds = {meaning_of(key).kind for key in keys}
    if field.kind == "note" and not field.meaning.kinds & {"target", "truth"}:
        return field.types == {list} and "answer" not in kinds
    if "question" in kinds:
        return False
    if field.kind in (*PASSAGES, "retrieved", "options", *MEDIA) or _holds_options(field):
        return True
    has_no_roles = field.types == {dict} and kinds <= {UNKNOWN, "note", "id", "category"}
    if field.kind == UNKNOWN:
        # Keys that differ from one record to the next are data, and a thing with a name or a type is a definition.
        is_data = len(field.values) > 1 and not common_keys(field.values)
        return is_data or (
            has_no_roles and "note" in kinds and "category" not in kinds and "filler" not in field.meaning.kinds
        )
    # An answer may be an object itself, as in an extraction task.
    is_wrapped = any(meaning_of(key).kinds <= {"filler", "id"} for key in keys)
    return field.kind in ANSWERS and field.kind != "product" and has_no_roles and not is_wrapped


def _holds_options(field: Field) -> bool:
    """They are marked as right and wrong, or have labels, which the answers of several people have not."""
    offers = field.offers()
    is_marked = mostly(0 < len(offered.right) < len(offered.texts) for offered in offers)
    is_labelled = all(offered.names if field.types == {dict} else are_in_order(offered.names) for offered in offers)
    return bool(offers) and (is_marked or is_labelled)


def _inner_meaning(outer: Meaning, inner: Meaning) -> Meaning:
    """Of `answers.text`, `meta.topic` or `outputs.answer`, from the meanings of its two steps."""
    is_bare = inner.kind in ("text", UNKNOWN) and not inner.strangers and not inner.is_plural
    if (outer.kind, inner.kind) == ("product", UNKNOWN) or (
        outer.kind == "response" and inner.kind in ("truth", "note", "id")
    ):
        return inner
    if outer.kind in ("solution", "response", "metric", "wrong", "origin", "id") or (
        is_bare and outer.kind not in (UNKNOWN, "input")
    ):
        return outer
    if outer.kind == "note" and inner.kind in PASSAGES and not inner.strangers:
        return Meaning(UNKNOWN)
    if outer.kind == "note":
        is_wanted = inner.kind in ("truth", "answer", "category", "options")
        return inner._replace(strangers=inner.strangers + 1) if is_wanted else outer
    if outer.kind not in ANSWERS or inner.kind in ("note", "solution", "options", *PASSAGES):
        return inner._replace(kinds=inner.kinds | (outer.kinds & {"answer", "target"}))
    surest = min({outer.kind, inner.kind} & {outer.kind, "truth", "answer"}, key=ANSWERS.index)
    strangers, is_plural = outer.strangers + (inner.kind not in ANSWERS), inner.is_plural or outer.is_plural
    return Meaning("pointer" if inner.kind == "id" else surest, strangers, is_plural, outer.kinds | inner.kinds)
