"""Findings in a table, located by their cells."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from jsonl_lint.core.findings import Edit, Excerpt, Finding, Location, Place
from jsonl_lint.core.masking import mask_text
from jsonl_lint.core.records import UNREADABLE, Batch
from jsonl_lint.files.json.spans import pointer

_EXCERPT = 120


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


class Cells(NamedTuple):
    batch: Batch
    line_of: Callable[[int], int]
    """Takes the number of a row."""
    columns: Sequence[str]


class RowsChunk:
    """Records whose places are cells."""

    def __init__(self, read: Callable[[], Cells], numbers: range, sheet: str | None, size: int) -> None:
        self._read = read
        self._sheet = sheet
        self.numbers = numbers
        self.size = size

    @cached_property
    def _cells(self) -> Cells:
        return self._read()

    def parse(self) -> Batch:
        return self._cells.batch

    def locate(self, places: Sequence[Place]) -> list[Location]:
        return list(map(self._locate, places))

    def _locate(self, place: Place) -> Location:
        row = bisect_left(self.parse().numbers, place.record or 0)
        field = place.path[0] if place.path else None
        column = (
            place.span[0] if place.span else self._cells.columns.index(field) if field in self._cells.columns else 0
        )
        cell = None if self._sheet is None else f"{self._sheet}{column_letters(column)}{place.record}"
        path = mask_text(pointer(place.path)) if place.path else None
        return Location(
            self._cells.line_of(self.parse().numbers[row]), column + 1, path, cell, self._excerpt(row, place)
        )

    def _excerpt(self, row: int, place: Place) -> Excerpt | None:
        value: Any = self.parse().values[row]
        if value is UNREADABLE:
            return None
        record = value
        for step in place.path:
            value = value.get(step) if type(value) is dict else None
        if type(value) is not str:
            return Excerpt(
                mask_text(" | ".join(str(cell)[: 4 * _EXCERPT] for cell in record.values()))[:_EXCERPT], "", "", False
            )
        text = mask_text(value)
        start, end = place.within or (0, len(text))
        return Excerpt(text[max(start - _EXCERPT, 0) : start], text[start:end][:_EXCERPT], text[end : end + _EXCERPT])

    def edits(self, findings: Iterable[Finding]) -> list[Edit]:
        return []

    def repair(self, batch: Batch, findings: Iterable[Finding]) -> Batch:
        return batch

    def can_fix(self, finding: Finding) -> bool:
        return False
