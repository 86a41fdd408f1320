"""Prompts and references that are absent or empty."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import not_
from typing import NamedTuple

from jsonl_lint.checks.distribution import are_few
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.suite import Scoring, Suite

CHECKS = Suite("examples")


def empty(examples: Examples[Scoring], role: str) -> Iterator[Place]:
    """Where a value with this role is blank text, or a list with nothing in it."""
    for texts in examples.texts(role):
        yield from (place for place, _ in texts.blank)
    yield from _empty_lists(examples, role)


def _empty_lists(examples: Examples[Scoring], role: str) -> Iterator[Place]:
    return (place for part in examples.with_role(role) for place, _ in part.column.only(list).where(not_))


@CHECKS.each_batch
def empty_prompt(examples: Examples[Scoring]) -> Iterator[Finding]:
    for place in (*(place for place, _ in examples.prompts.blank), *_empty_lists(examples, "question")):
        yield Finding(place, "the prompt is empty", "Write the question, or delete the record.")


@CHECKS.each_batch
def missing_reference(examples: Examples[Scoring]) -> Iterator[Finding]:
    if needed_by := examples.context.reference_needed_by:
        for place, hint in examples.unanswered():
            yield Finding(place, f"no reference, which {needed_by} needs", hint)
        for place in empty(examples, "reference"):
            yield Finding(place, f"the reference is empty, but {needed_by} needs one", "Write the right answer.")


class Blanks(NamedTuple):
    """One input of a template, in one batch."""

    name: str
    total: int
    places: list[Place]


def blank_inputs(examples: Examples[Scoring]) -> list[Blanks] | None:
    parts = examples.with_role("question", "context") if examples.templates else []
    return [
        Blanks(part.name, len(texts), [place for place, _ in texts.blank])
        for part in parts
        if (texts := part.column.only(str))
    ] or None


@CHECKS.across(blank_inputs)
def empty_input(batches: Iterable[list[Blanks]], scoring: Scoring) -> Iterator[Finding]:
    totals, blank = Counter[str](), Counter[str]()
    for name, total, places in chain.from_iterable(batches):
        totals[name] += total
        blank[name] += len(places)
    if odd := {name for name in blank if are_few(blank[name], totals[name])}:
        for name, _, places in chain.from_iterable(batches):
            message = f"the input is empty, and {totals[name] - blank[name]:,} other records have one"
            yield from (Finding(place, message, "Write it, or delete the record.") for place in places if name in odd)


def empty_file(file: str) -> Finding:
    return Finding(
        Place(file),
        "the file holds no records",
        "Add the records, or check that it is the right file.",
        rule="empty-file",
    )
