"""A batch laid over its shape: the columns that every check starts from, worked out once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from jsonl_lint.core.records import SEPARATOR, Batch, Column, Record
from jsonl_lint.core.shapes import Field, Shape, meant_key

Context_co = TypeVar("Context_co", covariant=True)


class Slot(NamedTuple):
    """The values written for one field."""

    field: Field
    column: Column[Any]
    misspelled: bool = False


class Objects:
    """The objects found where one shape applies, with their keys sorted into known, misspelled and unknown."""

    def __init__(self, shape: Shape, column: Column[Record]) -> None:
        self.shape = shape
        self.column = column
        self.keys: set[str] = set().union(*column.values)
        self.strangers = sorted(self.keys - shape.fields.keys())
        self.misspelled: dict[str, tuple[str, list[int]]] = {}
        """The key as written, to the key meant and the rows where that one is absent."""
        for written in self.strangers:
            if meant := meant_key(written, shape):
                rows = [row for row, item in enumerate(column.values) if written in item and meant not in item]
                if rows:
                    self.misspelled[written] = (meant, rows)
        self.fields = {key: column.field(key) for key in shape.fields if key in self.keys}

    def under(self, key: str) -> Column[Any]:
        """The values of `key`, however it is spelled."""
        columns = [
            self.column.take(rows).field(written) for written, (meant, rows) in self.misspelled.items() if meant == key
        ]
        return Column.join([self.fields[key], *columns] if key in self.fields else columns)

    def lacking(self, key: str) -> Column[Record]:
        """The objects that have `key` under no spelling."""
        if len(self.fields.get(key, ())) == len(self.column):
            return self.column.take(())
        spellings = {key, *(written for written, (meant, _) in self.misspelled.items() if meant == key)}
        return self.column.where(spellings.isdisjoint)

    @cached_property
    def others(self) -> dict[str, Column[Record]]:
        """Each key that the shape does not name, to the objects that have it."""
        if not self.strangers:
            return {}
        if not self.misspelled and len(set(map(len, self.column.values)) | {len(self.keys)}) == 1:
            return dict.fromkeys(self.strangers, self.column)
        strangers = set(self.strangers)
        excused = {(written, row) for written, (_, rows) in self.misspelled.items() for row in rows}
        rows = defaultdict(list)
        for row, item in enumerate(self.column.values):
            for key in item:
                if key in strangers and (key, row) not in excused:
                    rows[key].append(row)
        return {
            key: self.column if len(found) == len(self.column) else self.column.take(found)
            for key, found in rows.items()
        }


class View(Generic[Context_co]):
    """`context` holds what is known before the records are checked, such as the kind of job."""

    def __init__(self, batch: Batch, shape: Shape, context: Context_co) -> None:
        self.batch = batch
        self.context = context
        self.records: Column[Record] = batch.column().only(dict)
        self.slots: list[Slot] = []
        self.objects: list[Objects] = []
        self._texts: list[tuple[str, Column[str]]] = []
        self.top = self._walk_objects(shape, self.records)

    def _walk_objects(self, shape: Shape, column: Column[Record]) -> Objects:
        objects = Objects(shape, column)
        self.objects.append(objects)
        for key, values in objects.fields.items():
            self._walk(Slot(shape.fields[key], values))
        # What lies under a misspelled key is checked too, so that renaming it uncovers nothing new.
        for written, (meant, rows) in objects.misspelled.items():
            self._walk(Slot(shape.fields[meant], column.take(rows).field(written), misspelled=True))
        if shape.others and _describes_others(shape):
            for key, owners in objects.others.items():
                self._walk(Slot(shape.others._replace(name=key), owners.field(key)))
        return objects

    def _walk(self, slot: Slot) -> None:
        self.slots.append(slot)
        field, column, _ = slot
        if field.role and str in column.types:
            self._texts.append((field.role, column.only(str)))
        if field.shape and dict in column.types:
            self._walk_objects(field.shape, column.only(dict))
        if field.items and list in column.types:
            self._walk(Slot(field.items, column.only(list).items()))

    def texts(self, *roles: str) -> list[Column[str]]:
        """The columns of text with one of these roles, or with any role."""
        return [column for role, column in self._texts if not roles or role in roles]

    def all_texts(self) -> Iterator[Column[str]]:
        """Every text at any depth, under unknown keys too."""
        for field, column, _ in self.slots:
            if str in column.types:
                yield column.only(str)
            if dict in column.types and not field.shape:
                yield from _texts_within(column.only(dict))
            if list in column.types and not field.items:
                yield from _texts_within(column.only(list))
        for objects in self.objects:
            if not _describes_others(objects.shape):
                for key, owners in objects.others.items():
                    yield from _texts_within(owners.field(key))

    def texts_by_record(self, role: str) -> defaultdict[int, list[str]]:
        """Trimmed, and without the blank ones."""
        found = defaultdict(list)
        for column in self.texts(role):
            for number, text in zip(column.numbers(), map(str.strip, column.values), strict=True):
                if text:
                    found[number].append(text)
        return found

    def values(self, role: str) -> Iterator[Column[Any]]:
        """The columns with this role, whatever the type of their values."""
        return (slot.column for slot in self.slots if slot.field.role == role)

    def holders(self, role: str) -> Iterator[tuple[Objects, Field]]:
        """The objects that may hold a field with this role."""
        for objects in self.objects:
            yield from ((objects, field) for field in objects.shape.fields.values() if field.role == role)

    def questions(self) -> tuple[Sequence[int], list[bytes]]:
        """The numbers of the records that ask something, and bytes that are equal when they ask the same."""
        return self._per_record("prompt")

    def answers(self) -> tuple[Sequence[int], list[bytes]]:
        return self._per_record("reference")

    def remainders(self) -> tuple[Sequence[int], list[bytes]]:
        """Bytes that are equal when records that ask and answer alike have the same other content too."""
        plain = {key for key, field in self.top.shape.fields.items() if field.types == {str}}
        numbers, categories = self._per_record("category")
        if self.top.keys <= plain:
            return numbers, categories
        known = dict(zip(numbers, categories, strict=True))
        return self.records.numbers(), [
            known.get(number, b"") if record.keys() <= plain else repr(sorted(record.items())).encode()
            for number, record in zip(self.records.numbers(), self.records.values, strict=True)
        ]

    def _per_record(self, role: str) -> tuple[Sequence[int], list[bytes]]:
        columns = [column if column.types == {str} else _as_text(column) for column in self.values(role)]
        if len(columns) == 1 and (
            isinstance(numbers := columns[0].numbers(), range) or len(set(numbers)) == len(numbers)
        ):
            return numbers, columns[0].encoded
        joined = defaultdict(list)
        for column in columns:
            for number, text in zip(column.numbers(), column.encoded, strict=True):
                joined[number].append(text)
        ordered = sorted(joined)
        return ordered, [SEPARATOR.join(joined[number]) for number in ordered]


def _as_text(column: Column[Any]) -> Column[str]:
    return column.derive(["" if value is None else str(value) for value in column.values])


def _describes_others(shape: Shape) -> bool:
    return shape.others is not None and bool(shape.others.types or shape.others.role)


def _texts_within(column: Column[Any]) -> Iterator[Column[str]]:
    if str in column.types:
        yield column.only(str)
    if list in column.types:
        yield from _texts_within(column.only(list).items())
    if dict in column.types:
        yield from _texts_within(column.only(dict).members())
