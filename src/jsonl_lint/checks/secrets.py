"""Credentials, anywhere in what a record carries."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from jsonl_lint.core.examples import Examples
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.masking import TOKEN, TOKEN_CHARACTERS, find_secrets
from jsonl_lint.core.records import Column, Record
from jsonl_lint.core.suite import Scoring, Suite

CHECKS = Suite("examples")

_MOST_IN_ONE_TEXT = 10
_SHORTEST_TELLING_KEY = 12
_HINT = "Revoke it, then take it out: the dataset goes to a model, and into the job's results."


@CHECKS.each_batch
def secret(examples: Examples[Scoring]) -> Iterator[Finding]:
    for part in examples.parts:
        # The items of this one are parts of their own.
        if part.role != "responses":
            yield from _within(part.column)
    yield from _within(examples.notes.column())


def _within(column: Column[Any]) -> Iterator[Finding]:
    if str in column.types:
        yield from _in_texts(column.only(str))
    if list in column.types:
        yield from _within(column.only(list).items())
    if dict in column.types:
        yield from _in_keys(objects := column.only(dict))
        yield from _within(objects.members())


def _in_texts(column: Column[str]) -> Iterator[Finding]:
    for place, text in column.holding(TOKEN, TOKEN_CHARACTERS):
        for found in islice(find_secrets(encoded := text.encode()), _MOST_IN_ONE_TEXT):
            start = len(encoded[: found.start].decode())
            spot = place.characters(start, start + found.end - found.start)
            yield Finding(spot, f"this looks like {found.kind}", _HINT)


def _in_keys(objects: Column[Record]) -> Iterator[Finding]:
    """A key may be a secret, or may tell that its value is one."""
    for key in sorted(set().union(*objects.values)):
        if len(key) > _SHORTEST_TELLING_KEY and ("access" in key.lower() or any(find_secrets(key.encode()))):
            for place, value in objects.field(key):
                pair = f"{key}={str(value)[:100]}".encode()
                if named := next((found for found in find_secrets(pair) if found.start < len(key)), None):
                    yield Finding(place, f"this looks like {named.kind}", _HINT)
