"""Writes input for batch inference, in the Converse form, which suits every model."""

from collections.abc import Iterable, Iterator
from typing import Any

from jsonl_lint.bedrock.joining import ids_of
from jsonl_lint.bedrock.records import as_lines
from jsonl_lint.checks import presence
from jsonl_lint.checks.quality import QUALITY_SUITES
from jsonl_lint.core.digests import digest
from jsonl_lint.core.examples import PROMPT_ROLES, Examples, Part
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.suite import Suite, chosen
from jsonl_lint.core.wording import quote
from jsonl_lint.core.writer import Output, Taken, Writer

_CHECKS = Suite("examples")
_RECORD_ID = "record-id"
_TARGETS = {"id": "recordId", **dict.fromkeys(PROMPT_ROLES, "modelInput")}


def _note_ids(examples: Examples[Any]) -> tuple[str, list[int], list[str]]:
    return examples.file, list(examples.numbers), examples.values(_RECORD_ID)


@_CHECKS.across(_note_ids, rules=("unconvertible",))
def repeated_record_id(batches: Iterable[tuple[str, list[int], list[str]]], _: object) -> Iterator[Finding]:
    seen = set()
    for file, numbers, ids in batches:
        for number, record_id in zip(numbers, ids, strict=True):
            if (key := digest(record_id.encode())) in seen:
                message = f"an earlier record has the recordId {quote(record_id)} too"
                hint = "Give each record an id of its own, or leave the field out with --drop, here and when you join."
                yield Finding(Place(file, number), message, hint)
            seen.add(key)


class BatchWriter(Writer[bytes]):
    options = ("subset", "sample", "few-shot")
    checks = chosen((presence.CHECKS, *QUALITY_SUITES, _CHECKS))

    def prepare(self, examples: Examples[Any]) -> None:
        # Each file of a source numbers its records anew.
        index = [file.name for file, _ in self.source.files].index(examples.file)
        numbers = (f"{index + 1}-{number}" if index else str(number) for number in examples.numbers)
        ids = [own or number for own, number in zip(ids_of(examples), numbers, strict=True)]
        examples.parts.append(Part(_RECORD_ID, "recordId", examples.records.derive(ids)))
        used = (part for part in examples.with_role(*_TARGETS) if part.origin and part.column)
        examples.tally.map((part.origin, _TARGETS[part.role]) for part in used)

    def take(self, examples: Examples[Any]) -> bytes:
        records = [
            {"recordId": record_id, "modelInput": {"messages": [{"role": "user", "content": [{"text": prompt}]}]}}
            for record_id, prompt in zip(examples.values(_RECORD_ID), examples.prompts.values, strict=True)
        ]
        return as_lines(examples, records)

    def write(self, taken: Taken[bytes], output: Output) -> None:
        output.write(self.request.destination.name, taken.batches)
        taken.summary.notes += [
            "It holds only ids and prompts. Start the batch job with --model-invocation-type Converse.",
            "Then convert the same source again, with --join MODEL=FILE for the job's output.",
        ]
