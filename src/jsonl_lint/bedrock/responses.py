"""Gathers the responses to each example in a `modelResponses` list."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from jsonl_lint.bedrock.jobs import Job
from jsonl_lint.bedrock.reader import BedrockReader
from jsonl_lint.checks import shape
from jsonl_lint.checks.outcomes import Checker
from jsonl_lint.core.examples import Examples, Part
from jsonl_lint.core.facts.bedrock import BEDROCK_SHAPES, RESPONSES
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.records import Batch, Column, Record
from jsonl_lint.core.shapes import Shape
from jsonl_lint.core.suite import chosen
from jsonl_lint.core.wording import quote
from jsonl_lint.files.json.values import parse_exactly

_HOLDER = Shape({RESPONSES: BEDROCK_SHAPES["answered-record"].fields[RESPONSES]})


def identifier_of(model: str, column: Column[Any]) -> Part:
    return Part("identifier", model, column.derive([model] * len(column)))


def require_responses(examples: Examples[Any], parts: Iterable[Part]) -> None:
    for _, model, column, origin in parts:
        absent = examples.records.keep(text is None for text in column.aligned(examples.numbers))
        rows = {number: row for row, number in enumerate(column.numbers())} if absent else {}
        for place, _ in absent:
            message = f"{quote(origin)} holds no response of {quote(model)}"
            hint = "Run the model again for this question."
            where = column.place(rows[place.record]) if place.record in rows else place
            examples.faults.append(Finding(where, message, hint, rule="missing-response"))


def adopt_kept_responses(examples: Examples[Any], job: Job) -> None:
    """A kept `modelResponses` field must have Bedrock's shape."""
    if RESPONSES not in examples.notes.names:
        return
    lists = [_unpacked(written) for written in examples.notes.holders.field(RESPONSES).aligned(examples.numbers)]
    examples.notes = examples.notes._replace(names=examples.notes.names - {RESPONSES})
    holders = [{} if written is None else {RESPONSES: written} for written in lists]
    checker = Checker(chosen([shape.CHECKS]), BedrockReader(_HOLDER, job), job)
    view = checker.reader.view(Batch(examples.file, examples.numbers, holders))
    examples.faults += (found for found in checker.findings(view) if found.rule != "unknown-key")
    examples.parts += checker.examples(view).parts


def _unpacked(written: Any) -> Any:
    """A table's cell holds them as JSON."""
    if type(written) is str:
        with suppress(ValueError):
            return parse_exactly(written.encode())
    return written


def append_responses(examples: Examples[Any], added: Sequence[Part]) -> None:
    """They come after those that a record has already."""
    if not added:
        return
    lists = [list(written) if type(written) is list else [] for written in examples.values("responses")]
    for _, model, column, _ in added:
        examples.parts.append(identifier_of(model, column))
        for responses, text in zip(lists, column.aligned(examples.numbers), strict=True):
            responses.append({"response": text, "modelIdentifier": model})
    others = [part for part in examples.parts if part.role != "responses"]
    examples.parts[:] = [*others, Part("responses", RESPONSES, examples.records.derive(lists))]


def with_responses(records: list[Record], examples: Examples[Any]) -> list[Record]:
    if not examples.with_role("responses"):
        return records
    pairs = zip(records, examples.values("responses"), strict=True)
    return [record if responses is None else record | {RESPONSES: responses} for record, responses in pairs]
