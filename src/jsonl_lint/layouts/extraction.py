"""Takes the values at a path out of a batch, a column at a time, and notes the records that do not fit."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import compress, count
from typing import Any, TypeVar

from jsonl_lint.core.findings import Finding, KeyPath, Place
from jsonl_lint.core.records import Batch
from jsonl_lint.core.shapes import NUMBERS, TYPE_NAMES
from jsonl_lint.core.wording import quote

T = TypeVar("T")

_TEXT = {str, type(None)}


class Unfit(Exception):
    def __init__(self, rule: str, path: KeyPath, message: str, hint: str) -> None:
        self.rule, self.path, self.message, self.hint = rule, path, message, hint


class Extraction:
    """An absent value is None. So is one that does not fit, and `faults` then has the first fault of its record."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.keys = batch.keys()
        self.faults: dict[int | None, Finding] = {}
        self._columns: dict[KeyPath, list[Any]] = {(): [None] * len(batch.values)}

    def at(self, path: KeyPath) -> list[Any]:
        if path not in self._columns:
            outer, key = path[:-1], str(path[-1])
            self._columns[path] = _inside(self.at(outer), key) if outer else self.batch.field(key)
        return self._columns[path]

    def is_text(self, path: KeyPath) -> bool:
        return set(map(type, self.at(path))) <= _TEXT

    def texts(self, path: KeyPath) -> list[str | None]:
        return self.at(path) if self.is_text(path) else self.each(partial(as_text, path), self.at(path))

    def inputs(self, path: KeyPath, required: bool) -> list[str]:
        """Text for a prompt, which may be written as a chat."""
        texts = self.at(path)
        if not (self.is_text(path) and all(texts)):
            return [text or "" for text in self.each(partial(_as_input, path, required), texts)]
        return texts

    def each(self, convert: Callable[..., T], *columns: Iterable[Any]) -> list[T | None]:
        converted: list[T | None] = []
        for values in zip(*columns, strict=True):
            try:
                converted.append(convert(*values))
            except Unfit as unfit:
                self._note(len(converted), unfit)
                converted.append(None)
        return converted

    def refuse(self, flags: Iterable[object], unfit: Unfit) -> None:
        for row in compress(count(), flags):
            self._note(row, unfit)

    def _note(self, row: int, unfit: Unfit) -> None:
        place = Place(self.batch.file, self.batch.numbers[row], unfit.path)
        self.faults.setdefault(place.record, Finding(place, unfit.message, unfit.hint, rule=unfit.rule))


def _inside(values: list[Any], step: str) -> list[Any]:
    index = int(step) if re.fullmatch("[0-9]{1,9}", step) else None
    return [
        value[index]
        if type(value) is list and index is not None and index < len(value)
        else (value.get(step) if type(value) is dict else None)
        for value in values
    ]


def dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


def as_text(path: KeyPath, value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    if type(value) in (bool, *NUMBERS):
        return str(value).lower() if type(value) is bool else str(value)
    inner = 0 if type(value) is list else next(iter(value), "NAME") if type(value) is dict else None
    hint = (
        "Export it as text."
        if inner is None
        else f"Name the text inside it with --map, such as {quote(dotted((*path, inner)))}."
    )
    raise Unfit("wrong-type", path, f"{quote(dotted(path))} is {TYPE_NAMES[type(value)]}, not text", hint)


def _as_input(path: KeyPath, required: bool, value: Any) -> str | None:
    if type(value) is list and value and all(type(message) is dict and "role" in message for message in value):
        if len(value) > 1 or value[0]["role"] != "user":
            hint = f"Build the prompt with --template, and --map inputs.NAME={dotted(path)}.0.content for each."
            raise Unfit("unconvertible", path, "the chat is not one message from the user", hint)
        return _as_input((*path, 0, "content"), required, value[0].get("content"))
    if value is None and required:
        message = f"the template needs {quote(dotted(path))}, which is empty"
        raise Unfit("missing-input", path, message, "Fill it in, or change the template.")
    return as_text(path, value)
