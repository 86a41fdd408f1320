"""Rows of cells, and findings located by their cells."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from jsonl_lint.core.findings import Edit, Excerpt, Finding, Fix, Location, Place
from jsonl_lint.core.masking import mask_text
from jsonl_lint.core.records import UNREADABLE, Batch, as_object
from jsonl_lint.files.json.spans import pointer

_EXCERPT = 120


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


@dataclass(slots=True)
class Row:
    number: int
    """As a spreadsheet program counts them."""
    line: int
    cells: list[str]
    faults: Sequence[Finding] = ()
    left_out_as: str | None = None
    """Why it is no record, when its text does not show that: a wording for `Batch.changes`."""


def cell_place(file: str, row: int, column: int) -> Place:
    """For a cell that may have no name or no value, so that no key leads to it."""
    return Place(file, row, span=(column, column))


def column_of(fault: Finding) -> int:
    assert fault.place.span
    return fault.place.span[0]


class RowsChunk:
    """Records whose places are cells."""

    def __init__(
        self, batch: Batch, lines: Sequence[int], columns: Sequence[str], sheet: str | None, size: int
    ) -> None:
        self._batch = batch
        self._lines = lines
        self._columns = columns
        self._sheet = sheet
        self.numbers = range(batch.numbers[0], batch.numbers[-1] + 1) if batch.numbers else range(0)
        self.size = size

    def narrowed(self, numbers: Collection[int]) -> Self:
        return self

    def parse(self) -> Batch:
        return self._batch

    def locate(self, places: Sequence[Place]) -> list[Location]:
        return list(map(self._locate, places))

    def _locate(self, place: Place) -> Location:
        row = bisect_left(self._batch.numbers, place.record or 0)
        field = place.path[0] if place.path else None
        column = place.span[0] if place.span else self._columns.index(field) if field in self._columns else 0
        cell = None if self._sheet is None else f"{self._sheet}{column_letters(column)}{place.record}"
        path = mask_text(pointer(place.path)) if place.path else None
        return Location(self._lines[row], column + 1, path, cell, self._excerpt(row, place))

    def _excerpt(self, row: int, place: Place) -> Excerpt | None:
        value: Any = self._batch.values[row]
        if value is UNREADABLE:
            return None
        record = as_object(value)
        for step in place.path:
            value = value.get(step) if type(value) is dict else None
        if type(value) is not str:
            return Excerpt(
                mask_text(" | ".join(str(cell)[: 4 * _EXCERPT] for cell in record.values()))[:_EXCERPT], "", "", False
            )
        text = mask_text(value)
        start, end = place.within or (0, len(text))
        return Excerpt(text[max(start - _EXCERPT, 0) : start], text[start:end][:_EXCERPT], text[end : end + _EXCERPT])

    def edits(self, fixes: Iterable[tuple[Place, Fix]]) -> list[Edit]:
        return []

    def repair(self, batch: Batch, findings: Iterable[Finding]) -> Batch:
        return batch

    def can_fix(self, finding: Finding) -> bool:
        return False
