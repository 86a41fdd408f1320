"""Writes flat records as a workbook, for people to review."""

from typing import Any

from jsonl_lint.bedrock.records import Flattener, Lines, each_line, refuse_own_keys
from jsonl_lint.checks import presence
from jsonl_lint.checks.quality import QUALITY_SUITES
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import FLAT_KEYS
from jsonl_lint.core.facts.files import FILES
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.reader import Source
from jsonl_lint.core.suite import chosen, task_scoring
from jsonl_lint.core.wording import quote
from jsonl_lint.core.writer import Output, Read, Taken, Writer
from jsonl_lint.files.json.output import compact
from jsonl_lint.files.json.values import parse_exactly
from jsonl_lint.files.tables.workbook_writer import is_too_long, write_sheet


class ReviewWriter(Writer[Lines]):
    options = ("subset", "answers", "sample", "keep")
    checks = chosen((presence.CHECKS, *QUALITY_SUITES))

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        super().__init__(source, request, read)
        refuse_own_keys(request.keep, FLAT_KEYS)
        self.flattener = Flattener.of(source, request)
        self.scoring = task_scoring(request.settings.task)

    def prepare(self, examples: Examples[Any]) -> None:
        self.flattener.prepare(examples)
        limit = FILES.workbook.cell_characters
        records = examples.records.derive(self.flattener.records(examples))
        for key in (*FLAT_KEYS, *self.flattener.keep):
            for place, _ in records.field(key).where(_is_too_long):
                message = f"{quote(key)} is longer than the {limit:,} characters that a cell holds"
                examples.faults.append(Finding(place, message, "Shorten it.", rule="unconvertible"))

    def take(self, examples: Examples[Any]) -> Lines:
        records = self.flattener.records(examples)
        cells = [cell for record in records for cell in record.values()]
        examples.tally.changes["an empty text became an empty cell"] = cells.count("")
        examples.tally.changes["a value that is not text was written as JSON"] = sum(
            type(cell) is not str for cell in cells
        )
        return Lines.of(examples, records)

    def write(self, taken: Taken[Lines], output: Output) -> None:
        self.flattener.account(taken, any(batch.is_answered for batch in taken.batches), self.source)
        if (count := taken.summary.records_out) >= FILES.workbook.rows:
            raise JobError(f"a sheet cannot hold {count:,} records", "Take fewer with --sample.")
        header = [*FLAT_KEYS, *self.flattener.keep]
        rows = ([_cell(record.get(key)) for key in header] for record in map(parse_exactly, each_line(taken.batches)))
        write_sheet(output.create(self.request.destination.name), header, rows)


def _cell(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else compact(value).decode()


def _is_too_long(value: object) -> bool:
    return is_too_long(_cell(value) or "")
