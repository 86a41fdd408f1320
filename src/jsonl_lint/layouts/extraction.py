"""Takes the values at a path out of a batch, a column at a time, and notes the records that do not fit."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

from jsonl_lint.core.examples import Part
from jsonl_lint.core.findings import Finding, KeyPath
from jsonl_lint.core.records import Column, Record
from jsonl_lint.layouts.paths import definite, dotted, values_at
from jsonl_lint.layouts.plan import Piece
from jsonl_lint.layouts.values import as_text, unpacked

T = TypeVar("T")
_TEXT = {str, type(None)}


def are_texts(values: Iterable[Any]) -> bool:
    return set(map(type, values)) <= _TEXT


class Extraction:
    """An absent value is None. So is one that does not fit, and `faults` then has the first fault of its record."""

    def __init__(self, records: Column[Record]) -> None:
        self.records = records
        self.faults: dict[int | None, Finding] = {}

    def at(self, piece: Piece) -> list[Any]:
        values = values_at(self.records.values, piece.path)
        if piece.separator:
            return [value.split(piece.separator) if type(value) is str else value for value in values]
        return list(map(unpacked, values)) if piece.is_packed else values

    def texts(self, piece: Piece) -> list[Any]:
        values = self.at(piece)
        return values if are_texts(values) else self.sound(map(partial(as_text, piece.path), values))

    def sound(self, results: Iterable[T | Finding | None]) -> list[T | None]:
        values: list[Any] = list(results)
        for row, value in enumerate(values) if Finding in set(map(type, values)) else ():
            if type(value) is Finding:
                self.refuse(row, value)
                values[row] = None
        return values

    def refuse(self, row: int, misfit: Finding) -> None:
        place = self.records.place(row).at(*misfit.place.path)
        self.faults.setdefault(place.record, misfit._replace(place=place))

    def part(self, piece: Piece, values: Sequence[Any], path_of: Callable[[int], KeyPath] | None = None) -> Part:
        """`path_of` is for values whose place differs from row to row."""
        records, usual = self.records, definite(piece.path)
        column = Column(
            list(values),
            lambda row: records.place(row).at(*(definite(path_of(row)) if path_of else usual)),
            records.numbers,
        )
        return Part(
            piece.role, piece.name, column if piece.role == "response" else column.only(str, list), dotted(piece.path)
        )
