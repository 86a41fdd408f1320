"""Keys and types, in any format."""

from collections.abc import Iterator
from typing import Any

from jsonl_lint.core.findings import Finding, Fix, Place
from jsonl_lint.core.records import UNREADABLE
from jsonl_lint.core.shapes import NUMBERS, TYPE_NAMES, Field
from jsonl_lint.core.suite import Scoring, Suite
from jsonl_lint.core.views import Objects, View
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.layouts.names import answer_key

CHECKS = Suite("records")

_WANTED: dict[type, str] = {int: "a whole number"}


@CHECKS.each_batch
def not_an_object(view: View[Scoring]) -> Iterator[Finding]:
    if len(view.records) == len(view.batch.values):
        return
    for place, value in view.batch.column().where(lambda value: type(value) is not dict and value is not UNREADABLE):
        keys = [f'"{key}": ...' for key, field in view.top.shape.fields.items() if field.required]
        twice = type(value) is str and value.startswith('{"')
        hint = "It was encoded as JSON twice. Encode it once." if twice else f"Write it as {{{', '.join(keys)}}}."
        yield Finding(place, f"the record is {TYPE_NAMES[type(value)]}, not an object", hint)


@CHECKS.each_batch
def missing_key(view: View[Scoring]) -> Iterator[Finding]:
    for objects in view.objects:
        for key, field in objects.shape.fields.items():
            if field.required:
                for place, _ in objects.lacking(key):
                    yield Finding(place, f'the key "{key}" is missing', f'Add "{key}": {_example(field)}.')


@CHECKS.each_batch
def misspelled_key(view: View[Scoring]) -> Iterator[Finding]:
    for objects in view.objects:
        for written, (meant, rows) in objects.misspelled.items():
            field = objects.shape.fields[meant]
            rivals = [other for other, (key, _) in objects.misspelled.items() if key == meant and other != written]
            for place, item in objects.column.take(rows):
                second = None if field.accepts(item[written]) else _type_fix(field, item[written], view.context)
                fits = second or field.accepts(item[written])
                hint = f'Rename it to "{meant}"' + ("." if fits else f", and make its value {_wanted(field)}.")
                fix: Fix | None = Fix("safe", "rename", meant)
                if not fits or any(rival in item for rival in rivals):
                    fix = None
                elif second:
                    fix = second._replace(argument=meant)
                yield Finding(place.key(written), f'{quote(written)} should be "{meant}"', hint, fix)


@CHECKS.each_batch
def unknown_key(view: View[Scoring]) -> Iterator[Finding]:
    for objects in view.objects:
        if objects.shape.others:
            continue
        for key, owners in objects.others.items():
            hint = f"Delete it, unless you need it: the keys here are {listing(objects.shape.fields)}."
            if meant := _may_stand_for(key, objects, view.context):
                hint = f'If it holds the value of "{meant}", rename it.'
            group = owners.field(key).group(key)
            yield Finding(owners.place(0).key(key), f"unknown key {quote(key)}", hint, group=group)


def _may_stand_for(key: str, objects: Objects, scoring: Scoring) -> str | None:
    """A key that the same records lack and need. The unknown one may hold its value."""
    is_answer = scoring.reference_needed_by or answer_key([key]) or key.lower().startswith("ref")
    for name, field in objects.shape.fields.items():
        needed = field.required or (is_answer and field.role.startswith("reference"))
        if needed and any(key in item for item in objects.lacking(name).values):
            return name
    return None


@CHECKS.each_batch
def wrong_type(view: View[Scoring]) -> Iterator[Finding]:
    for field, column, misspelled in view.slots:
        if misspelled or not field.types or column.types <= field.types:
            continue
        for place, value in column.keep(type(value) not in field.types for value in column.values):
            fix = _type_fix(field, value, view.context)
            if isinstance(place.path[-1], int) and value is None:
                fix = None
            hints = {"quote": "Put it in quotes.", "remove": "Leave the key out, or give it a value."}
            hint = hints[fix.action] if fix else f"Write it as {field.example or _wanted(field)}."
            yield Finding(place, f"{_subject(place)} is {_found(value, field)}, not {_wanted(field)}", hint, fix)


def _type_fix(field: Field, value: Any, scoring: Scoring) -> Fix | None:
    if type(value) in NUMBERS and str in field.types and int not in field.types:
        return Fix("safe", "quote")
    needed = field.role in ("responses", "output", "section") or (
        field.role.startswith("reference") and scoring.reference_needed_by
    )
    return Fix("safe", "remove") if value is None and not field.required and not needed else None


def _subject(place: Place) -> str:
    name = next((step for step in reversed(place.path) if isinstance(step, str)), "the list")
    return f"an item of {quote(name)}" if isinstance(place.path[-1], int) else quote(name)


def _found(value: Any, field: Field) -> str:
    if type(value) is bool:
        return str(value).lower()
    return "a decimal number" if type(value) in NUMBERS and int in field.types else TYPE_NAMES[type(value)]


def _wanted(field: Field) -> str:
    return listing(sorted(_WANTED.get(kind) or TYPE_NAMES[kind] for kind in field.types), "or")


def _example(field: Field) -> str:
    plain = {str: '"..."', int: "1", dict: "{...}", list: "[...]"}
    return field.example or next((text for kind, text in plain.items() if kind in field.types), "...")
