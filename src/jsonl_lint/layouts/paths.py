"""Paths into a record, as users write them: `answers.0.text`, `turns.-1` and `answers.*.text`."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, repeat, takewhile
from typing import Any

from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.records import Record
from jsonl_lint.files.nested import EACH
from jsonl_lint.layouts.names import find_key


def dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


def is_filled(value: Any) -> bool:
    if type(value) is str:
        return bool(value) and not value.isspace()
    if type(value) in (list, dict):
        return any(map(is_filled, children(value)))
    return value is not None


def children(value: Any) -> Sequence[Any]:
    return value if type(value) is list else list(value.values()) if type(value) is dict else ()


def values_at(records: Sequence[Record], path: KeyPath) -> list[Any]:
    """One for each record, or None. With `*` in the path, it is a list."""
    if not path:
        return [None] * len(records)
    outer = list(map(dict.get, records, repeat(str(path[0]))))
    return [value_at(value, path[1:]) for value in outer] if len(path) > 1 else outer


def value_at(value: Any, path: KeyPath) -> Any:
    for index, step in enumerate(path):
        if step == EACH:
            rest = path[index + 1 :]
            found = [inner for item in children(value) if (inner := value_at(item, rest)) is not None]
            return (list(chain.from_iterable(found)) if EACH in rest else found) or None
        if type(value) is list and type(step) is int:
            value = value[step] if -len(value) <= step < len(value) else None
        else:
            value = value.get(str(step)) if type(value) is dict else None
    return value


def resolved(written: str, records: Sequence[Record]) -> KeyPath | None:
    """The path with its keys as the records spell them. None if it leads nowhere."""
    if whole := find_key(dict.fromkeys(chain.from_iterable(records)), [written]):
        return (whole,)
    path: list[str | int] = []
    values: list[Any] = list(records)
    for step in written.split("."):
        if step == EACH and path:
            path.append(EACH)
            values = [item for value in values for item in children(value)]
            continue
        key = find_key(dict.fromkeys(key for value in values if type(value) is dict for key in value), [step])
        if key is None and not re.fullmatch("-?[0-9]{1,9}", step):
            return None
        path.append(int(step) if key is None else key)
        values = [inner for value in values if (inner := value_at(value, (path[-1],))) is not None]
    return tuple(path) if values else None


def definite(path: KeyPath) -> KeyPath:
    """As much of the path as is the same in every record, so that a finding can point there."""
    return tuple(takewhile(lambda step: step != EACH and not (type(step) is int and step < 0), path))


def without(value: Any, path: KeyPath) -> Any:
    """A copy, if there is anything to leave out."""
    step, rest = path[0], path[1:]
    if type(value) is dict and (step == EACH or step in value):
        pairs = ((key, item, step in (key, EACH)) for key, item in value.items())
        return {key: without(item, rest) if hit else item for key, item, hit in pairs if rest or not hit}
    if type(value) is list:
        items = ((item, step in (index, index - len(value), EACH)) for index, item in enumerate(value))
        return [without(item, rest) if hit else item for item, hit in items if rest or not hit]
    return value


def texts_in(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    if type(value) is str:
        yield path, value
    for step, item in value.items() if type(value) is dict else enumerate(value) if type(value) is list else ():
        yield from texts_in(item, (*path, step))
