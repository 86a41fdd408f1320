"""Writes input for batch inference, in the Converse form, which suits every model."""

from collections.abc import Iterable, Iterator
from itertools import compress
from pathlib import Path
from typing import Any

from jsonl_lint.bedrock.joined_file import ids_of
from jsonl_lint.bedrock.joining import Join, stand_in_ids
from jsonl_lint.bedrock.records import as_lines
from jsonl_lint.checks import presence
from jsonl_lint.checks.quality import QUALITY_SUITES
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.digests import digest
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PROMPT_ROLES, Examples, Part
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.reader import Source
from jsonl_lint.core.suite import Suite, chosen
from jsonl_lint.core.wording import as_argument, counted, quote
from jsonl_lint.core.writer import Output, Read, Taken, Writer
from jsonl_lint.layouts.commands import command_with

_CHECKS = Suite("examples")
_RECORD_ID, _WANTED = "record-id", "wanted"
_TARGETS = {"id": "recordId", **dict.fromkeys(PROMPT_ROLES, "modelInput")}
_ONLY_FOR_THE_BATCH = {"--to": 2, "--max-tokens": 2, "--force": 1}
"""Options, with the number of their words."""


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
    """With a join, it writes only the questions that have no whole response in the joined file."""

    options = ("subset", "sample", "few-shot", "join", "max-tokens")
    checks = chosen((presence.CHECKS, *QUALITY_SUITES, _CHECKS))

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        if len(request.joins) > 1:
            raise JobError("a batch is for one model", "Give --join once, and make a batch for each.")
        self._join = Join(*request.joins[0], source, request, read) if request.joins else None
        joined = self._join.file.paths if self._join else []
        super().__init__(source._replace(paths=[*source.paths, *joined]), request, read)

    def prepare(self, examples: Examples[Any]) -> None:
        ids = [own or number for own, number in zip(ids_of(examples), stand_in_ids(examples, self.source), strict=True)]
        examples.parts.append(Part(_RECORD_ID, "recordId", examples.records.derive(ids)))
        if self._join:
            examples.parts.append(Part(_WANTED, "", examples.records.derive(self._join.unfinished(examples))))
        used = (part for part in examples.with_role(*_TARGETS) if part.origin and part.column)
        examples.tally.map((part.origin, _TARGETS[part.role]) for part in used)

    def take(self, examples: Examples[Any]) -> bytes:
        limit = {"inferenceConfig": {"maxTokens": self.request.max_tokens}} if self.request.max_tokens else {}
        records = [
            {
                "recordId": record_id,
                "modelInput": {"messages": [{"role": "user", "content": [{"text": prompt}]}], **limit},
            }
            for record_id, prompt in zip(examples.values(_RECORD_ID), examples.prompts.values, strict=True)
        ]
        return as_lines(examples, list(compress(records, examples.values(_WANTED))) if self._join else records)

    def write(self, taken: Taken[bytes], output: Output) -> None:
        summary = taken.summary
        summary.notes.append(
            "It holds only ids and prompts. Start the batch job with --model-invocation-type Converse."
        )
        if self._join:
            name, asked = self._join.file.name, sum(lines.count(b"\n") for lines in taken.batches)
            if not asked:
                raise JobError(f"{name} has a whole response for every question", "Leave out --to batch to join them.")
            summary.changes.append(f"--join left out {counted(summary.records_out - asked, 'answered question')}")
            summary.notes.append(f"Add the job's output to {name} before you join it.")
            summary.records_out = asked
        output.write(self.request.destination.name, taken.batches)
        summary.next_command = _join_command(self.request)


def _join_command(request: Request) -> str:
    """It must read the same questions, so it repeats every option that chose or built them."""
    verb, source, destination, *options = request.command
    batch = Path("batch.jsonl" if destination == "-" else destination)
    for option, length in _ONLY_FOR_THE_BATCH.items():
        if option in options:
            del options[(index := options.index(option)) : index + length]
    join = [] if request.joins else ["--join", f"MODEL={batch.name}.out"]
    words = (verb, source, as_argument(batch.with_stem(f"{batch.stem}-answered")), *join, *options)
    return command_with(request._replace(command=words), request.settings.source)
