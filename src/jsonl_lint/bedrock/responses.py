"""Gathers the responses of examples that were not read from Bedrock's own records into `modelResponses` lists."""

from contextlib import suppress
from typing import Any

from jsonl_lint.bedrock.jobs import Job
from jsonl_lint.bedrock.reader import BedrockReader
from jsonl_lint.checks import shape
from jsonl_lint.checks.outcomes import Checker
from jsonl_lint.core.examples import Examples, Part
from jsonl_lint.core.facts.bedrock import BEDROCK_SHAPES, RESPONSES
from jsonl_lint.core.records import Batch
from jsonl_lint.core.shapes import Shape
from jsonl_lint.core.suite import chosen
from jsonl_lint.files.json.values import parse_exactly

_HOLDER = Shape({RESPONSES: BEDROCK_SHAPES["answered-record"].fields[RESPONSES]})


def gather_responses(examples: Examples[Any], job: Job) -> None:
    """Those of a kept `modelResponses` field come first, and must have Bedrock's shape."""
    added = examples.with_role("response")
    lists: list[Any] = [None] * len(examples)
    if RESPONSES in examples.notes.names:
        lists = [_unpacked(written) for written in examples.notes.holders.field(RESPONSES).aligned(examples.numbers)]
        examples.notes = examples.notes._replace(names=examples.notes.names - {RESPONSES})
        holders = [{} if written is None else {RESPONSES: written} for written in lists]
        checker = Checker(chosen([shape.CHECKS]), BedrockReader(_HOLDER, job), job)
        view = checker.reader.view(Batch(examples.file, examples.numbers, holders))
        examples.faults += (found for found in checker.findings(view) if found.rule != "unknown-key")
        examples.parts += (part for part in checker.examples(view).parts if part.role != "responses")
    for _, model, column, _ in added:
        examples.parts.append(Part("identifier", model, column.derive([model] * len(column))))
        lists = [
            [*(written if type(written) is list else ()), {"response": text or "", "modelIdentifier": model}]
            for written, text in zip(lists, column.aligned(examples.numbers), strict=True)
        ]
    if added or any(written is not None for written in lists):
        whole = examples.records.derive(lists).keep(written is not None for written in lists)
        examples.parts.append(Part("responses", RESPONSES, whole))


def _unpacked(written: Any) -> Any:
    """A table's cell holds them as JSON."""
    if type(written) is str:
        with suppress(ValueError):
            return parse_exactly(written.encode())
    return written
