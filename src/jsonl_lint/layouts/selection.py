"""`--where` and `--drop`, for a source of any format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from operator import ge, gt, le, lt
from typing import Any, NamedTuple

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.findings import KeyPath, Unreadable
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import DOCUMENT, Batch, Record, RecordFile
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.layouts.names import find_key
from jsonl_lint.layouts.paths import dotted, resolved, value_at, without
from jsonl_lint.layouts.values import spelled

_ORDERS = {"<": lt, ">": gt, "<=": le, ">=": ge}
_NUMBER = r"[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d++)?"
_DATE = r"\d{4}-\d\d(-\d\d([T ][\d:]+)?)?"


class Condition(NamedTuple):
    """One `--where`."""

    field: str
    operator: str
    value: str

    @classmethod
    def parse(cls, written: str) -> "Condition":
        if not (match := re.fullmatch(r"(.+?)(!=|<=|>=|==?|<|>)(.*)", written.strip(), re.DOTALL)):
            raise JobError(f"--where {quote(written)} is not FIELD=VALUE", "It also takes !=, < and >, in quotes.")
        field, operator, value = map(str.strip, match.groups())
        if operator in _ORDERS and not re.fullmatch(f"{_NUMBER}|{_DATE}", value):
            raise JobError(
                f"--where {quote(written)} compares with neither a number nor a date",
                "Write it as 0.5 or 2024-02-29, or use = or !=.",
            )
        return cls(field, operator, value)

    def holds(self, value: Any) -> bool:
        """An absent value is empty text, and is neither less nor more than anything. In a list, any item counts."""
        matches = any(map(self._matches, value if type(value) is list and value else [value]))
        return matches != (self.operator == "!=")

    def _matches(self, value: Any) -> bool:
        text = (spelled(value) or "").strip()
        is_number, wants_number = (bool(re.fullmatch(_NUMBER, side)) for side in (text, self.value))
        if order := _ORDERS.get(self.operator):
            if wants_number:
                return is_number and bool(order(float(text), float(self.value)))
            return bool(re.match(_DATE, text) and order(text, self.value))
        if type(value) is bool:
            return text == self.value.lower()
        is_fraction = is_number and wants_number and "." in text + self.value
        return text == self.value or (is_fraction and float(text) == float(self.value))


class Selection(NamedTuple):
    conditions: tuple[tuple[KeyPath, Condition], ...] = ()
    dropped: tuple[KeyPath, ...] = ()

    @classmethod
    def of(cls, name: str, files: Sequence[RecordFile], request: Request) -> "Selection":
        options = request.settings.source
        conditions = list(map(Condition.parse, options.where))
        # The Hub's writer knows its columns by names of its own, and answers for those.
        needed = [condition.field for condition in conditions] + ([] if request.to == "hub" else list(options.drop))
        paths = _paths(name, files, [*needed, *options.drop], needed)
        return cls(
            tuple((paths[condition.field], condition) for condition in conditions if condition.field in paths),
            tuple(paths[field] for field in options.drop if field in paths),
        )

    def matches(self, record: Record) -> bool:
        return all(condition.holds(value_at(record, path)) for path, condition in self.conditions)

    def records(self, records: list[Record]) -> list[Record]:
        return self._stripped(list(filter(self.matches, records)) if self.conditions else records)

    def _stripped(self, values: list[Any]) -> list[Any]:
        for path in self.dropped:
            values = [without(value, path) if type(value) is dict else value for value in values]
        return values

    def batch(self, batch: Batch) -> Batch:
        """A record that cannot be read may be one that is wanted, so it stays, with its fault."""
        if self.conditions:
            pairs = zip(batch.numbers, batch.values, strict=True)
            gone = {number for number, value in pairs if type(value) is dict and not self.matches(value)}
            faults = [fault for fault in batch.faults if fault.place.record not in gone]
            batch = batch.without(gone)._replace(faults=faults)
        return batch._replace(values=self._stripped(list(batch.values)))

    def applied(self, source: Source, request: Request) -> Source:
        selection = self._replace(dropped=()) if request.to == "hub" else self
        if not any(selection):
            return source
        names = listing(quote(dotted(path)) for path in selection.dropped)
        notes = [*source.notes, f"--drop left out {names}."] if names else source.notes
        return source._replace(sample=selection.records(source.sample), select=selection.batch, notes=notes)


def narrowed(source: Source, request: Request) -> Source:
    """With `--where` and `--drop` applied, unless its reader has seen to them."""
    if source.select or source.faults:
        return source
    return Selection.of(source.name, [file for file, _ in source.files], request).applied(source, request)


def pages(file: RecordFile) -> Iterator[list[Record]]:
    """For a look ahead. A failure is reported when the conversion reaches it."""
    with suppress(Unreadable):
        for chunk in file.chunks():
            if chunk.numbers.start != DOCUMENT:
                yield chunk.parse().column().only(dict).values


def _paths(name: str, files: Iterable[RecordFile], wanted: Sequence[str], needed: Sequence[str]) -> dict[str, KeyPath]:
    paths: dict[str, KeyPath] = {}
    first: Record = {}
    for file in files if wanted else ():
        for page in pages(file):
            header = dict.fromkeys(getattr(file, "columns", ()))
            first = first or header | next(iter(page), {})
            paths = {field: path for field in wanted if (path := resolved(field, [header, *page]))} | paths
            if page and all(field in paths for field in needed):
                return paths
    if first and (absent := [field for field in needed if field not in paths]):
        inner = (f"{key}.{found}" for key, value in first.items() if (found := _key_in(value, absent[0])))
        meant = next(inner, None)
        hint = f"Try {quote(meant)}." if meant else f"Its fields are {listing(map(quote, first), most=30)}."
        raise JobError(f"{name} has no field {quote(absent[0])}", hint)
    return paths


def _key_in(value: Any, name: str) -> str | None:
    return find_key(value, [name]) if type(value) is dict else None
