"""Which fields the questions have, and of what type."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.records import Column, as_object
from jsonl_lint.core.shapes import TYPE_NAMES
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.wording import counted, listing, quote
from jsonl_lint.mera.dataset import Dataset
from jsonl_lint.mera.view import QuestionView

CHECKS = Suite("records")

FieldPath = tuple[str, ...]
_ITEMS = "[]"
_OBJECT = TYPE_NAMES[dict]


@dataclass
class Seen:
    kinds: dict[str, tuple[int, Place]] = field(default_factory=dict)
    """Each type's count, and its first place."""
    first_absent: Place | None = None

    @property
    def total(self) -> int:
        return sum(count for count, _ in self.kinds.values())

    def add(self, kind: str, count: int, place: Place) -> None:
        so_far, first = self.kinds.get(kind, (0, place))
        self.kinds[kind] = so_far + count, first


def census(view: QuestionView) -> dict[FieldPath, Seen]:
    found: dict[FieldPath, Seen] = {}

    def visit(path: FieldPath, column: Column[Any]) -> Seen:
        seen = found[path] = Seen()
        for kind in sorted(column.types, key=str):
            seen.add(TYPE_NAMES[kind], len(of_kind := column.only(kind)), of_kind.place(0))
        objects = column.only(dict)
        # Keys that are data, such as file names, could be endless.
        for key in sorted(set().union(*objects.values))[: max(MERA.max_tracked_fields - len(found), 0)]:
            values = objects.field(key)
            child = visit((*path, key), values)
            if len(values) < len(objects):
                child.first_absent = objects.place(
                    next(row for row, item in enumerate(objects.values) if key not in item)
                )
        if list in column.types and path[0] == "meta":
            visit((*path, _ITEMS), column.only(list).items())
        return seen

    for key, kinds in (("inputs", [dict]), ("outputs", [str, list, dict]), ("meta", [dict])):
        visit((key,), view.top.under(key).only(*kinds))
    return found


def _merged(batches: Iterable[dict[FieldPath, Seen]]) -> dict[FieldPath, Seen]:
    totals: dict[FieldPath, Seen] = {}
    for batch in batches:
        for path, seen in batch.items():
            if path not in totals and len(totals) >= MERA.max_tracked_fields:
                continue
            total = totals.setdefault(path, Seen())
            total.first_absent = total.first_absent or seen.first_absent
            for kind, (count, place) in seen.kinds.items():
                total.add(kind, count, place)
    for batch in batches:
        for path, total in totals.items():
            if path not in batch and (parent := batch.get(path[:-1], Seen()).kinds.get(_OBJECT)):
                total.first_absent = total.first_absent or parent[1]
    return totals


@CHECKS.across(census, rules=("inconsistent-field", "example-mismatch"))
def field_census(batches: Iterable[dict[FieldPath, Seen]], dataset: Dataset) -> Iterator[Finding]:
    totals = _merged(batches)
    for path, seen in totals.items():
        if path[0] != "inputs" and path != ("meta", "id"):
            yield from _inconsistent(path, seen, totals.get(path[:-1]))
    is_complete = len(totals) < MERA.max_tracked_fields
    if is_complete and dataset.metadata_place and (example := as_object(dataset.metadata.get("data_example"))):
        yield from _example_mismatch(dataset.metadata_place.at("data_example"), example, totals)


def _name(path: FieldPath) -> str:
    return quote(".".join(path).replace(f".{_ITEMS}", _ITEMS))


def _inconsistent(path: FieldPath, seen: Seen, parent: Seen | None) -> Iterator[Finding]:
    kinds = sorted(
        (kind for kind in seen.kinds if kind != TYPE_NAMES[type(None)]), key=lambda kind: -seen.kinds[kind][0]
    )
    holders = parent.kinds[_OBJECT][0] if parent and _OBJECT in parent.kinds and path[-1] != _ITEMS else 0
    if len(kinds) > 1:
        message = f"{_name(path)} is {kinds[-1]} here, and {kinds[0]} {counted(seen.kinds[kinds[0]][0], 'time')}"
        yield Finding(seen.kinds[kinds[-1]][1], message, "Use one type: a column of mixed types cannot go on the Hub.")
    elif seen.first_absent and 0 < holders - seen.total <= holders * MERA.few_absent_share:
        message = f"{_name(path)} is absent from {holders - seen.total:,} of {holders:,}"
        yield Finding(seen.first_absent, message, "Add it, if it was forgotten.")


def _example_mismatch(place: Place, example: dict[str, Any], totals: dict[FieldPath, Seen]) -> Iterator[Finding]:
    lacking: list[FieldPath] = []
    extra: list[FieldPath] = []

    def compare(path: FieldPath, value: Any) -> None:
        holders = totals.get(path, Seen()).kinds.get(_OBJECT)
        if type(value) is not dict or not holders:
            return
        lacking.extend(
            child
            for child, seen in totals.items()
            if child[:-1] == path and seen.total == holders[0] and child[-1] not in value
        )
        extra.extend((*path, key) for key in value if (*path, key) not in totals)
        for key, item in value.items():
            compare((*path, key), item)

    for key in ("inputs", "meta"):
        compare((key,), example.get(key))
    faults = []
    if lacking:
        faults.append(f"lacks {listing(map(_name, lacking))}, which every question has")
    if extra:
        faults.append(f"has {listing(map(_name, extra))}, which no question has")
    if faults:
        hint = "Give the example the same fields as the questions."
        yield Finding(place, f"the example {', and '.join(faults)}", hint, rule="example-mismatch")
