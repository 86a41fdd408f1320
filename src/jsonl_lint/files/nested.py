"""Records that lie inside other objects, as a file of their own. Their places lead back to the real file."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple, Self

from jsonl_lint.core.findings import Edit, Finding, Fix, KeyPath, Location, Place
from jsonl_lint.core.records import DOCUMENT, UNREADABLE, Batch, Chunk, Record, RecordFile, as_object

EACH = "*"
_ITEM = "part_"
_OUTER = "parent_"


class Nesting(NamedTuple):
    path: KeyPath
    """From an outer value to each record. `*` stands for every item of a list, or every value of an object."""
    columns: frozenset[str] = frozenset()
    """If there are any, the path leads to an object in which these keys hold a table, column by column."""
    whole_as: str = ""
    """For outer values that are lists or texts: the key that each gets in its record, or `*` for a field per item."""
    pairs_as: tuple[str, ...] = ()
    """For an object in which each member is a record: the names of its key and of its value."""


class _Found(NamedTuple):
    value: Any
    outer: int
    path: KeyPath
    row: str | int | None = None


class NestedFile:
    numbered_by_line = False

    def __init__(
        self, inner: RecordFile, nesting: Nesting, around: Record | None = None, is_whole: bool = False
    ) -> None:
        """Every record gets the fields of `around`. With `is_whole`, the outer value is the document itself."""
        self.inner = inner
        self.name, self.size, self.faults = inner.name, inner.size, inner.faults
        self.nesting = nesting
        self.around = around or {}
        self._is_whole = is_whole

    def chunks(self) -> Iterator["NestedChunk"]:
        first = 1
        for chunk in self.inner.chunks():
            batch = chunk.repair(chunk.parse(), ())
            if chunk.numbers.start != DOCUMENT or self._is_whole or batch.values[0] is UNREADABLE:
                pairs = zip(batch.numbers, batch.values, strict=True)
                found = [record for number, value in pairs for record in self._records_of(number, value)]
                yield NestedChunk(chunk, batch, found, first, self.nesting.columns)
                first += len(found)

    def _records_of(self, number: int, value: Any) -> Iterable[_Found]:
        if (key := self.nesting.whole_as) and (type(value) is list or (type(value) is str and key != EACH)):
            fields = {f"{_ITEM}{index}": item for index, item in enumerate(value)} if key == EACH else {key: value}
            return [_Found(fields, number, ())]
        if (names := self.nesting.pairs_as) and type(value) is dict:
            return [_Found(dict(zip(names, pair, strict=True)), number, pair[:1]) for pair in value.items()]
        if type(value) is not dict and (value is UNREADABLE or not self.nesting.path):
            return [_Found(value, number, ())]
        # An outer record with nothing inside stays, so that what it lacks is reported.
        return list(self._walk(number, value, (), self.around)) or [_Found(self._bare(value), number, ())]

    def _bare(self, value: Any) -> Any:
        return (
            {key: item for key, item in value.items() if (key,) != self.nesting.path[:1]}
            if type(value) is dict
            else value
        )

    def _walk(self, number: int, value: Any, path: KeyPath, around: Record) -> Iterator[_Found]:
        steps, columns = self.nesting.path, self.nesting.columns
        if len(path) < len(steps):
            for step, item, known in self._inside(value, steps[len(path)], around, is_top=not path):
                yield from self._walk(number, item, (*path, step), known)
        elif columns and type(value) is dict:
            if path or not self._is_whole:
                around = _joined(around, {key: item for key, item in value.items() if key not in columns})
            table = {key: _cells(item) for key, item in value.items() if key in columns}
            for rows in zip_longest(*table.values()):
                row = next(filter(lambda step: step is not None, rows))
                cells = {key: cells[row] for key, cells in table.items() if row in cells}
                yield _Found(_joined(around, cells), number, path, row)
        else:
            yield _Found(_joined(around, value) if type(value) is dict else value, number, path)

    def _inside(
        self, value: Any, step: str | int, around: Record, is_top: bool
    ) -> Iterator[tuple[str | int, Any, Record]]:
        if type(value) is list:
            yield from ((index, item, around) for index, item in enumerate(value) if step in (EACH, index))
        elif type(value) is dict and step == EACH:
            # A key names either one record or a group of them.
            for key, item in value.items():
                if type(item) in (list, dict):
                    name = "category" if type(item) is list else "id"
                    first = next(iter(item), None) if type(item) is list else item
                    yield key, item, around if name in as_object(first) else _joined(around, {name: key})
        elif type(value) is dict and step in value:
            beside = {} if is_top and self._is_whole else {key: item for key, item in value.items() if key != step}
            yield step, value[step], _joined(around, beside)


def _cells(column: Any) -> dict[Any, Any]:
    return column if type(column) is dict else dict(enumerate(column if type(column) is list else [column]))


def _joined(outer: Record, inner: Record) -> Record:
    """An outer field whose name is taken gets another."""
    if not outer:
        return inner
    return {_OUTER + key if key in inner else key: item for key, item in outer.items()} | inner


class NestedChunk:
    def __init__(self, inner: Chunk, batch: Batch, found: list[_Found], first: int, columns: Collection[str]) -> None:
        self._inner = inner
        self._outer = dict(zip(batch.numbers, batch.values, strict=True))
        self._found = found
        self._columns = columns
        self.numbers = range(first, first + len(found))
        self.size = inner.size
        firsts = {record.outer: number for number, record in zip(self.numbers[::-1], found[::-1], strict=True)}
        self._outer_places: dict[Place, Place] = {}
        faults = []
        for fault in batch.faults:
            place = fault.place._replace(record=firsts.get(fault.place.record or -1, -1))
            self._outer_places[place] = fault.place
            faults.append(fault._replace(place=place))
        self._batch = Batch(batch.file, self.numbers, [record.value for record in found], faults, batch.changes)

    def parse(self) -> Batch:
        return self._batch

    def narrowed(self, numbers: Collection[int]) -> Self:
        return self

    def locate(self, places: Sequence[Place]) -> list[Location]:
        return self._inner.locate([self._outer_places.get(place) or self._real(place) for place in places])

    def _real(self, place: Place) -> Place:
        found = self._found[(place.record or 0) - self.numbers.start]
        path = found.path
        if place.path and place.path[0] in self._columns and found.row is not None:
            path = (*path, place.path[0], found.row, *place.path[1:])
        elif place.path and not path and type(self._outer[found.outer]) in (list, str):
            index = str(place.path[0]).removeprefix(_ITEM)
            path = (int(index), *place.path[1:]) if index.isdecimal() else place.path[1:]
        elif place.path:
            holder, value = path, self._outer[found.outer]
            for depth, step in enumerate((*found.path, None)):
                holder = found.path[:depth] if place.path[0] in as_object(value) else holder
                value = value if step is None else value[step]
            path = (*holder, *place.path)
        return place._replace(record=found.outer, path=path)

    def edits(self, fixes: Iterable[tuple[Place, Fix]]) -> list[Edit]:
        return []

    def repair(self, batch: Batch, findings: Iterable[Finding]) -> Batch:
        return batch

    def can_fix(self, finding: Finding) -> bool:
        """Reading has already seen past whatever a splice would fix."""
        return finding.fix is not None and finding.fix.action == "splice"
