"""A table's rows, which pass for records."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import compress, repeat
from operator import itemgetter
from typing import Any


class Grid(Sequence[dict[str, str]]):
    """An empty cell is an absent key. Most conversions take whole columns, so records are built only on demand."""

    def __init__(self, names: list[str], rows: list[list[str]]) -> None:
        self.names = names
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, row: Any) -> Any:
        return dict(compress(zip(self.names, self._rows[row], strict=False), self._rows[row]))

    def __iter__(self) -> Iterator[dict[str, str]]:
        return iter(self._records)

    @cached_property
    def _records(self) -> list[dict[str, str]]:
        return self.records(self.names)

    def records(self, names: Collection[str]) -> list[dict[str, str]]:
        """With only these columns."""
        wanted = list(map(set(names).__contains__, self.names))
        rows = self._rows if all(wanted) else list(map(list, map(compress, self._rows, repeat(wanted))))
        return list(map(dict, map(compress, map(zip, repeat(list(compress(self.names, wanted))), rows), rows)))

    def texts(self, name: str) -> list[Any]:
        """A column, with None for each empty cell."""
        if name not in self.names:
            return [None] * len(self)
        index = self.names.index(name)
        try:
            cells = list(map(itemgetter(index), self._rows))
        except IndexError:
            cells = [row[index] if index < len(row) else "" for row in self._rows]
        return cells if all(cells) else [cell or None for cell in cells]
