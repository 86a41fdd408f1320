"""A table's rows, which pass for records."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from functools import reduce
from itertools import accumulate, chain, compress, pairwise, repeat
from operator import iadd
from typing import Any


class Grid(Sequence[dict[str, str]]):
    """An empty cell is an absent key. Most conversions take whole columns, so records are built only on demand."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.names: dict[str, int] = {}
        """Each key's column."""
        self.cells: list[str] = reduce(iadd, rows, [])
        """Row after row. Short rows are not padded, since one long row would then multiply the memory."""
        lengths = set(map(len, rows))
        self.width = max(lengths, default=0)
        is_even = len(lengths) == 1 and self.width
        self._starts = range(0, len(self.cells) + 1, self.width) if is_even else [0, *accumulate(map(len, rows))]

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, row: Any) -> Any:
        start, end = self._starts[row], self._starts[row + 1]
        cells = ((name, self.cells[start + index]) for name, index in self.names.items() if start + index < end)
        return {name: cell for name, cell in cells if cell}

    def __iter__(self) -> Iterator[dict[str, str]]:
        if isinstance(self._starts, range) and (columns := self._columns()):
            rows = list(zip(*columns.values(), strict=True))
            return map(dict, map(compress, map(zip, repeat(list(columns)), rows), rows))
        names = {index: name for name, index in self.names.items()}
        return (
            {names[index]: cell for index, cell in enumerate(self.cells[start:end]) if cell and index in names}
            for start, end in pairwise(self._starts)
        )

    def column(self, index: int) -> list[str]:
        if isinstance(self._starts, range):
            return self.cells[index :: self.width] if index < self.width else [""] * len(self)
        return [self.cells[start + index] if start + index < end else "" for start, end in pairwise(self._starts)]

    def texts(self, name: str) -> list[Any]:
        """A column, with None for each empty cell."""
        if name not in self.names:
            return [None] * len(self)
        cells = self.column(self.names[name])
        return cells if all(cells) else [cell or None for cell in cells]

    def only(self, names: Collection[str]) -> "Grid":
        narrowed = copy(self)
        narrowed.names = {name: index for name, index in self.names.items() if name in names}
        return narrowed

    def key_counts(self) -> Counter[str]:
        if not isinstance(self._starts, range):
            return Counter(chain.from_iterable(self))
        return +Counter({name: len(column) - column.count("") for name, column in self._columns().items()})

    def _columns(self) -> dict[str, list[str]]:
        return {name: self.column(index) for name, index in self.names.items() if index < self.width}


def key_counts(records: Iterable[dict[str, Any]]) -> Counter[str]:
    """How many of the records have each key."""
    return records.key_counts() if isinstance(records, Grid) else Counter(chain.from_iterable(filter(None, records)))
