"""Writes a dataset for an evaluation job: one JSONL file, or parts that each fit a job."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import Any

from jsonl_lint.bedrock.inspection import JOB_SUITES, task_note
from jsonl_lint.bedrock.jobs import Job
from jsonl_lint.bedrock.records import as_lines
from jsonl_lint.bedrock.shaping import Shaped, Shaping
from jsonl_lint.core.conversion import Conversion, Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.reader import Source
from jsonl_lint.core.report import Checked
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.suite import chosen
from jsonl_lint.core.wording import listing
from jsonl_lint.core.writer import Output, Read, Taken, Writer


class BedrockWriter(Writer[Shaped[bytes]]):
    options = ("job", "metric", "response", "join", "split", "subset", "answers", "sample", "keep", "few-shot")
    scoring: Job

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        self.shaping = Shaping(source, request, read)
        super().__init__(self.shaping.source, request, read)
        self.scoring = self.shaping.job
        rules = RULES.keys() - {"too-many-records"} if request.split else RULES
        self.checks = (*chosen(JOB_SUITES, rules), *self.shaping.checks)

    def prepare(self, examples: Examples[Any]) -> None:
        self.shaping.prepare(examples)

    def take(self, examples: Examples[Any]) -> Shaped[bytes]:
        return self.shaping.taken(examples, as_lines(examples, self.shaping.records(examples)))

    def described(self, file: Checked) -> Checked:
        return file._replace(job=self.scoring.kind, job_inferred=self.scoring.inferred, task=self.scoring.task)

    def replaced(self) -> list[Path]:
        return _existing_parts(self.request.destination) if self.request.split else super().replaced()

    def obstacle(self) -> Path | None:
        return next(iter(self.replaced()), None) if self.request.split else super().obstacle()

    def write(self, taken: Taken[Shaped[bytes]], output: Output) -> None:
        summary, texts = taken.summary, (batch.content for batch in taken.batches)
        self.shaping.account(taken)
        if self.request.split:
            self._write_parts(chain.from_iterable(map(BytesIO, texts)), output, summary)
        else:
            output.write(self.request.destination.name, texts)
        summary.notes += filter(None, [task_note(self.scoring)])

    def _write_parts(self, lines: Iterator[bytes], output: Output, summary: Conversion) -> None:
        destination, limit = self.request.destination, BEDROCK.max_records
        count = -(-summary.records_out // limit)
        parts = [f"{destination.stem}-{number:03}{destination.suffix}" for number in range(1, count + 1)]
        if stale := [path.name for path in _existing_parts(destination) if path.name not in parts]:
            message = f"{listing(stale)} would be left over from an earlier split"
            raise JobError(message, "Delete what is no longer needed.")
        size, larger = divmod(summary.records_out, count)
        for index, part in enumerate(parts):
            output.write(part, islice(lines, size + (index < larger)))
        summary.files = [str(destination.with_name(part)) for part in parts]
        summary.notes.append(f"Wrote {listing(parts, most=3)}. The limit is per job, so run one job for each.")


def _existing_parts(destination: Path) -> list[Path]:
    pattern = rf"{re.escape(destination.stem)}-([0-9]{{3}}|[1-9][0-9]{{3,}}){re.escape(destination.suffix)}"
    siblings = destination.parent.iterdir() if destination.parent.is_dir() else ()
    return sorted(path for path in siblings if re.fullmatch(pattern, path.name))
