"""Prompts and references that are absent or empty."""

from collections.abc import Iterator
from operator import not_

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


def empty_file(file: str) -> Finding:
    return Finding(
        Place(file),
        "the file holds no records",
        "Add the records, or check that it is the right file.",
        rule="empty-file",
    )
