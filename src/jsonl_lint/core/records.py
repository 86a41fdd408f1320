"""Records as checks see them: batches of parsed values, and columns that remember where each came from."""

import re
from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate, chain, compress, count, repeat
from operator import add, itemgetter
from typing import Any, Final, Generic, NamedTuple, Protocol, TypeVar, cast

from jsonl_lint.core.findings import Edit, Finding, Fix, Group, Location, Place

T = TypeVar("T")
U = TypeVar("U")
Record = dict[str, Any]
Change = tuple[str, str, int]
"""Something that reading changed: a wording with {} in it, and the noun and count that go there."""

UNREADABLE: Final = ...
"""Stands for a record that could not be parsed, so that it still counts."""

DOCUMENT: Final = 1 << 62
"""The record number of a JSON document itself, apart from any records streamed out of it. It sorts last."""

SEPARATOR: Final = b"\xff"
"""Never occurs in UTF-8, so no match in a column's blob runs from one text into the next."""

_NEARBY = 500


class Column(Generic[T]):
    """Values from one position in many records. Scanned whole; only hits pay for finding their place."""

    def __init__(self, values: list[T], place: Callable[[int], Place], numbers: Callable[[], Sequence[int]]) -> None:
        self.values = values
        self.place = place
        self.numbers = numbers

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[tuple[Place, T]]:
        return zip(map(self.place, range(len(self.values))), self.values, strict=True)

    @staticmethod
    def join(columns: "Sequence[Column[U]]") -> "Column[U]":
        """One column, in the order of the records."""
        if len(columns) == 1:
            return columns[0]
        cells = sorted(
            (number, index, row) for index, column in enumerate(columns) for row, number in enumerate(column.numbers())
        )
        return Column(
            [columns[index].values[row] for _, index, row in cells],
            lambda cell: columns[cells[cell][1]].place(cells[cell][2]),
            lambda: [number for number, _, _ in cells],
        )

    def take(self, rows: Iterable[int]) -> "Column[T]":
        # The functions do not refer to self: a column that caches one of these would never be freed promptly.
        chosen, place, numbers = list(rows), self.place, self.numbers
        return Column(
            [self.values[row] for row in chosen],
            lambda row: place(chosen[row]),
            lambda: list(map(numbers().__getitem__, chosen)),
        )

    def keep(self, flags: Iterable[object]) -> "Column[T]":
        return self.take(compress(count(), flags))

    def where(self, test: Callable[[T], object]) -> "Column[T]":
        return self.keep(map(test, self.values))

    def derive(self, values: list[U]) -> "Column[U]":
        """Other values at the same places."""
        return Column(values, self.place, self.numbers)

    def aligned(self, numbers: Sequence[int]) -> list[T | None]:
        """The first value of each of these records, or None."""
        own = self.numbers()
        if own == numbers or (len(own) == len(numbers) and list(own) == list(numbers)):
            return cast(list[T | None], self.values)
        return list(map(dict(zip(reversed(own), reversed(self.values), strict=True)).get, numbers))

    def group(self, key: str = "") -> Group:
        return Group(key, len(self))

    @cached_property
    def types(self) -> set[type]:
        return set(map(type, self.values))

    def only(self, *kinds: type) -> "Column[Any]":
        if self.types.issubset(kinds):
            return self
        return self.take(()) if self.types.isdisjoint(kinds) else self.where(lambda value: type(value) in kinds)

    def field(self: "Column[Record]", key: str) -> "Column[Any]":
        """The values under `key`, in the objects that have it."""
        try:
            values = list(map(itemgetter(key), self.values))
        except KeyError:
            return self.keep(map(dict.__contains__, self.values, repeat(key))).field(key)
        return Column(values, lambda row: self.place(row).at(key), self.numbers)

    def items(self: "Column[list[Any]]") -> "Column[Any]":
        """The items of every list, in one column."""
        return self._children(self.values, lambda items: range(len(items)))

    def members(self: "Column[Record]") -> "Column[Any]":
        """The values of every object, in one column."""
        return self._children(map(dict.values, self.values), dict.keys)

    def _children(
        self: "Column[Any]", groups: Iterable[Iterable[Any]], steps: Callable[[Any], Iterable[str | int]]
    ) -> "Column[Any]":
        owners: list[tuple[int, str | int]] = []

        def place(row: int) -> Place:
            if not owners:
                owners.extend((owner, step) for owner, value in enumerate(self.values) for step in steps(value))
            owner, step = owners[row]
            return self.place(owner).at(step)

        return Column(
            list(chain.from_iterable(groups)),
            place,
            lambda: list(chain.from_iterable(map(repeat, self.numbers(), map(len, self.values)))),
        )

    @cached_property
    def trimmed(self: "Column[str]") -> list[str]:
        return list(map(str.strip, self.values))

    @cached_property
    def blank(self: "Column[str]") -> "Column[str]":
        if all(self.trimmed):
            return self.take(())
        return self.where(lambda text: not text.strip())

    @cached_property
    def encoded(self: "Column[str]") -> list[bytes]:
        return list(map(str.encode, self.values))

    @cached_property
    def sizes(self: "Column[str]") -> list[int]:
        return list(map(len, self.encoded))

    @cached_property
    def blob(self: "Column[str]") -> bytearray:
        """Every text as UTF-8, each followed by the separator. Bytes are far cheaper to search than text."""
        # A bytearray is translated in half the time of bytes.
        return bytearray(SEPARATOR).join([*self.encoded, b""])

    def matching(self: "Column[str]", *patterns: bytes, table: bytes | None = None) -> "Column[str]":
        """The texts whose bytes, translated by `table`, match a pattern.

        A pattern starts with one literal byte, the rarest that it needs, and looks behind for the rest. Finding a
        byte is many times faster than trying a pattern, and in most batches it is not there at all.
        """
        blob = self.blob if table is None else self.blob.translate(table)
        return self._around(offset for pattern in patterns for offset in _hits(pattern, blob))

    def holding(self: "Column[str]", run: bytes, table: bytes) -> "Column[str]":
        """The texts whose bytes hold `run`, once `table` has turned all that cannot be part of it into spaces."""
        # Backwards and from its rare first byte, this search takes a fifth of the time of one for the run itself.
        blob, wanted = self.blob.translate(table), b" " + run
        offsets, end = [0] if blob.startswith(run) else [], len(blob)
        while (start := blob.rfind(wanted, 0, end)) >= 0:
            offsets.append(start + 1)
            end = self.blob.rfind(SEPARATOR, 0, start + 1) + 1
        return self._around(offsets)

    @cached_property
    def _ends(self: "Column[str]") -> list[int]:
        """In the blob, after each separator."""
        return list(accumulate(map(add, self.sizes, repeat(len(SEPARATOR)))))

    def _around(self: "Column[str]", offsets: Iterable[int]) -> "Column[str]":
        """The texts that these bytes of the blob belong to."""
        return self.take(sorted({bisect(self._ends, offset) for offset in offsets}))


def _hits(pattern: bytes, blob: bytearray) -> Iterator[int]:
    """Where the pattern first matches in each text."""
    end = reach = 0
    while (start := blob.find(pattern[:1], end)) >= 0:
        # Only the text around a rare byte is searched. A common one soon makes this the rest of the blob.
        reach = 4 * reach + _NEARBY if start - end < _NEARBY else 0
        end = blob.index(SEPARATOR, min(start + reach, len(blob) - 1)) + 1
        yield from map(re.Match.start, _compiled(pattern).finditer(blob, start, end))


@cache
def _compiled(pattern: bytes) -> re.Pattern[bytes]:
    """It takes in the rest of its text, so that a text is found once."""
    return re.compile(b"(?:%s)[^%s]*+" % (pattern, SEPARATOR), re.DOTALL)


class Batch(NamedTuple):
    """Consecutive records of one file, with the faults that the reader met among them."""

    file: str
    numbers: Sequence[int]
    values: Sequence[Any]
    faults: Sequence[Finding] = ()
    changes: Sequence[Change] = ()

    def column(self) -> Column[Any]:
        return Column(list(self.values), lambda row: Place(self.file, self.numbers[row]), lambda: self.numbers)

    def keep(self, flags: Iterable[object]) -> "Batch":
        kept = list(flags)
        numbers = list(compress(self.numbers, kept))
        wanted = set(numbers)
        faults = [fault for fault in self.faults if fault.place.record in wanted]
        return Batch(self.file, numbers, list(compress(self.values, kept)), faults, self.changes)

    def without(self, numbers: Collection[int | None]) -> "Batch":
        return self.keep(number not in numbers for number in self.numbers) if numbers else self


class Chunk(Protocol):
    """A piece of a file that can be parsed, and its findings located, without the rest of the file."""

    @property
    def numbers(self) -> range:
        """Covers the number of every record in the chunk."""

    @property
    def size(self) -> int:
        """In bytes, roughly."""

    def parse(self) -> Batch: ...

    def narrowed(self, numbers: Collection[int]) -> "Chunk":
        """Called before `parse`, it lets the chunk pass over its other records, where that is quicker."""

    def locate(self, places: Sequence[Place]) -> list[Location]: ...

    def edits(self, fixes: Iterable[tuple[Place, Fix]]) -> list[Edit]:
        """The fixes as edits to the file, in order."""

    def repair(self, batch: Batch, findings: Iterable[Finding]) -> Batch:
        """The batch as it is converted: after the findings' fixes, and with every number spelled as written."""

    def can_fix(self, finding: Finding) -> bool: ...


class RecordFile(Protocol):
    """A file of records. It is read a second time when a file-wide finding needs its place."""

    @property
    def name(self) -> str: ...

    @property
    def size(self) -> int: ...

    @property
    def faults(self) -> Sequence[Finding]:
        """What is wrong with the file as a whole, although its records can be read."""

    @property
    def numbered_by_line(self) -> bool: ...

    def chunks(self) -> Iterator[Chunk]:
        """May raise `Unreadable`."""


def as_object(value: Any) -> Record:
    return value if type(value) is dict else {}
