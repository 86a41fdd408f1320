"""Writes a dataset for an evaluation job: one JSONL file, or parts that each fit a job."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from jsonl_lint.bedrock.inspection import JOB_SUITES, task_note
from jsonl_lint.bedrock.jobs import Job, plan_job
from jsonl_lint.bedrock.records import Flattener, Lines, each_line, refuse_own_keys, to_conversation
from jsonl_lint.bedrock.responses import gather_responses
from jsonl_lint.core.conversion import Conversion, Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import BEDROCK, CATEGORY, FLAT_KEYS, RESPONSES
from jsonl_lint.core.reader import Source
from jsonl_lint.core.report import Checked
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.suite import chosen
from jsonl_lint.core.wording import listing
from jsonl_lint.core.writer import Output, Read, Taken, Writer
from jsonl_lint.layouts.matching import is_bedrock


class BedrockWriter(Writer[Lines]):
    options = ("job", "metric", "response", "split", "subset", "answers", "sample", "keep", "few-shot")
    scoring: Job

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        super().__init__(source, request, read)
        self.is_own = source.format == "bedrock"
        self.flattener = Flattener.of(source, request)
        self.scoring = job = source.reader.context if self.is_own else self._planned_job()
        refuse_own_keys(request.keep, set(FLAT_KEYS) - {CATEGORY} if job.makes_turns else FLAT_KEYS)
        if job.makes_turns and request.settings.source.responses:
            raise JobError("--response does not fit a RAG job, whose output needs the retrieved passages too")
        self.checks = chosen(JOB_SUITES, RULES.keys() - {"too-many-records"} if request.split else RULES)

    def _planned_job(self) -> Job:
        """From the responses that the first records will have."""
        settings, examples = self.request.settings, self.source.sample_examples()
        examples.carry(self._flattener_for(examples).keep)
        gather_responses(examples, plan_job(settings, []))
        lists = examples.values("responses")
        return plan_job(settings, [{} if written is None else {RESPONSES: written} for written in lists])

    def _flattener_for(self, examples: Examples[Any]) -> Flattener:
        """Besides what --keep names, a file that is Bedrock's already keeps all that it has."""
        implied = [RESPONSES] if self.request.settings.source.responses else []
        if self.is_own or self._is_reshaped_bedrock:
            lost = (*FLAT_KEYS, RESPONSES) if self.is_own and self.scoring.makes_turns else FLAT_KEYS
            implied += (name for name in examples.notes.counts() if name not in lost)
        return self.flattener._replace(keep=tuple(dict.fromkeys((*self.flattener.keep, *implied))))

    @cached_property
    def _is_reshaped_bedrock(self) -> bool:
        is_jsonl = self.source.format == "layout" and self.source.name.lower().endswith(BEDROCK.extension)
        return is_jsonl and is_bedrock(list(dict.fromkeys(chain.from_iterable(self.source.sample))))

    def prepare(self, examples: Examples[Any]) -> None:
        flattener = self._flattener_for(examples)
        if self.is_own and not self.scoring.makes_turns:
            examples.tally.kept.update(examples.notes.names, [RESPONSES] if examples.with_role("responses") else [])
            return
        flattener.prepare(examples)
        if not self.scoring.makes_turns:
            gather_responses(examples, self.scoring)
        elif categories := len(examples) - examples.categories.count(None):
            if CATEGORY in flattener.keep:
                examples.tally.kept.add(CATEGORY)
            else:
                examples.tally.dropped[CATEGORY] += categories

    def take(self, examples: Examples[Any]) -> Lines:
        if self.is_own and not self.scoring.makes_turns:
            return Lines.of(examples, examples.records.values)
        records = self._flattener_for(examples).records(examples)
        if self.scoring.makes_turns:
            return Lines.of(examples, [to_conversation(record, self.flattener.keep) for record in records])
        for part in examples.with_role("responses"):
            for record, responses in zip(records, part.column.aligned(examples.numbers), strict=True):
                if responses is not None:
                    record[RESPONSES] = responses
        return Lines.of(examples, records)

    def described(self, file: Checked) -> Checked:
        return file._replace(job=self.scoring.kind, job_inferred=self.scoring.inferred, task=self.scoring.task)

    def replaced(self) -> list[Path]:
        return _existing_parts(self.request.destination) if self.request.split else super().replaced()

    def obstacle(self) -> Path | None:
        return next(iter(self.replaced()), None) if self.request.split else super().obstacle()

    def write(self, taken: Taken[Lines], output: Output) -> None:
        summary = taken.summary
        self.flattener.account(taken, any(batch.is_answered for batch in taken.batches), self.source)
        if self.scoring.makes_turns:
            summary.mapping = [pair for pair in summary.mapping if pair[1] not in summary.dropped]
            summary.changes.append("each record became one turn of conversationTurns")
        if self.request.split:
            self._write_parts(each_line(taken.batches), output, summary)
        else:
            output.write(self.request.destination.name, (batch.text for batch in taken.batches))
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
