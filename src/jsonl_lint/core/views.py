"""A batch laid over its shape: the columns that the rules about keys and types start from, worked out once."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from jsonl_lint.core.records import Batch, Column, Record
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
        self.top = self._walk_objects(shape, self.records)

    def _walk_objects(self, shape: Shape, column: Column[Record]) -> Objects:
        objects = Objects(shape, column)
        self.objects.append(objects)
        for key, values in objects.fields.items():
            self._walk(Slot(shape.fields[key], values))
        # What lies under a misspelled key is checked too, so that renaming it uncovers nothing new.
        for written, (meant, rows) in objects.misspelled.items():
            self._walk(Slot(shape.fields[meant], column.take(rows).field(written), misspelled=True))
        if shape.others and shape.describes_others:
            for key, owners in objects.others.items():
                self._walk(Slot(shape.others._replace(name=key), owners.field(key)))
        return objects

    def _walk(self, slot: Slot) -> None:
        self.slots.append(slot)
        field, column, _ = slot
        if field.shape and dict in column.types:
            self._walk_objects(field.shape, column.only(dict))
        if field.items and list in column.types:
            self._walk(Slot(field.items, column.only(list).items()))

    def values(self, role: str) -> Iterator[Column[Any]]:
        """The columns with this role, whatever the type of their values."""
        return (slot.column for slot in self.slots if slot.field.role == role)

    def holders(self, role: str) -> Iterator[tuple[Objects, Field]]:
        """The objects that may hold a field with this role."""
        for objects in self.objects:
            yield from ((objects, field) for field in objects.shape.fields.values() if field.role == role)
