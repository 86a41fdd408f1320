"""Writes a job's records as a workbook, for people to review."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from jsonl_lint.bedrock.columns import heading, slots, to_cells
from jsonl_lint.bedrock.job_files import OTHER_KEYS_COLUMN
from jsonl_lint.bedrock.scores import Score
from jsonl_lint.bedrock.shaping import Shaped, Shaping
from jsonl_lint.checks import presence
from jsonl_lint.checks.quality import QUALITY_SUITES
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import FLAT_KEYS, RESPONSES
from jsonl_lint.core.facts.files import FILES
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record
from jsonl_lint.core.suite import chosen, task_scoring
from jsonl_lint.core.wording import quote
from jsonl_lint.core.writer import Output, Read, Taken, Writer
from jsonl_lint.files.json.output import compact
from jsonl_lint.files.tables.workbook_writer import is_too_long, write_sheet

_FRAME_PIECE = FILES.workbook.cell_characters // 2
"""A character may take twice its room in a cell."""


class _Kind(NamedTuple):
    """Of a column. They stand in the order of their ranks."""

    rank: int
    width: int


_TEXT, _LABEL, _SCORE, _EXPLANATION = _Kind(0, 50), _Kind(0, 20), _Kind(1, 16), _Kind(2, 60)
_KEPT, _BACKGROUND, _FRAME = _Kind(3, 20), _Kind(4, 70), _Kind(5, 20)

_Row = dict[str, str | float]


class _Rows(NamedTuple):
    columns: dict[str, _Kind]
    rows: list[_Row]


class RecordsWorkbookWriter(Writer[Shaped[_Rows]]):
    options = ("job", "response", "join", "subset", "answers", "sample", "keep", "few-shot")

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        self.shaping = Shaping(source, request, read)
        super().__init__(self.shaping.source, request, read)
        self.scoring = task_scoring(request.settings.task)
        # A job that has run is past mending, and all of it must be open to review.
        suites = () if source.format == "results" else (presence.CHECKS, *QUALITY_SUITES)
        self.checks = (*chosen(suites), *self.shaping.checks)
        self._kept = [name for name in self.shaping.flattener.keep if name != RESPONSES]
        if clashing := [name for name in self._kept if heading(name) or name.startswith(OTHER_KEYS_COLUMN)]:
            raise JobError(f"--keep {clashing[0]} would pass for a column of the job's own", "Rename the field.")

    def prepare(self, examples: Examples[Any]) -> None:
        self.shaping.prepare(examples)
        # A record with a fault may lack what its row needs, and it is left out anyway.
        faulty, limit = {fault.place.record for fault in examples.faults}, FILES.workbook.cell_characters
        for place, record in examples.records.derive(self.shaping.records(examples)):
            if place.record not in faulty and is_too_long(compact(record).decode()):
                texts = [(name, place.at(name), _as_text(record.get(name, ""))) for name in self._kept]
                cells = to_cells(record)[0]
                texts += ((slot.column, place.at(*slot.path), cells[slot.column]) for slot in slots(record))
                for name, cell, _ in (entry for entry in texts if is_too_long(entry[2])):
                    message = f"{quote(name)} is longer than the {limit:,} characters that a cell holds"
                    examples.faults.append(Finding(cell, message, "Shorten it.", rule="unconvertible"))

    def take(self, examples: Examples[Any]) -> Shaped[_Rows]:
        taken = _Rows({}, [])
        for record, scores in zip(self.shaping.records(examples), examples.values("scores"), strict=True):
            taken.rows.append(row := {})
            for column, kind, value in (*self._cells(record, examples), *_score_cells(scores or [])):
                row[column], taken.columns[column] = value, kind
        return self.shaping.taken(examples, taken)

    def _cells(self, record: Record, examples: Examples[Any]) -> Iterator[tuple[str, _Kind, str]]:
        cells, frame = to_cells({key: record[key] for key in record if key not in self._kept})
        yield from ((column, _kind_of(column), text) for column, text in cells.items())
        for name in filter(record.__contains__, self._kept):
            examples.tally.changes["an empty text became an empty cell"] += record[name] == ""
            examples.tally.changes["a value that is not text was written as JSON"] += type(record[name]) is not str
            yield name, _KEPT, _as_text(record[name])
        for index, start in enumerate(range(0, len(frame), _FRAME_PIECE)):
            column = f"{OTHER_KEYS_COLUMN} {index + 1}" if index else OTHER_KEYS_COLUMN
            yield column, _FRAME, frame[start : start + _FRAME_PIECE]

    def write(self, taken: Taken[Shaped[_Rows]], output: Output) -> None:
        self.shaping.account(taken)
        if (count := taken.summary.records_out) >= FILES.workbook.rows:
            raise JobError(f"a sheet cannot hold {count:,} records", "Take fewer with --sample.")
        columns = {} if self.shaping.job.facts.is_rag else {key: _kind_of(key) for key in FLAT_KEYS}
        columns |= dict.fromkeys(self._kept, _KEPT)
        for batch in taken.batches:
            columns |= batch.content.columns
        if len(columns) > FILES.workbook.columns:
            raise JobError(f"a sheet cannot hold {len(columns):,} columns", "Check the models' identifiers.")
        header = sorted(columns, key=lambda name: (columns[name].rank, known.order if (known := heading(name)) else ()))
        write_sheet(
            output.create(self.request.destination.name),
            header,
            (list(map(row.get, header)) for batch in taken.batches for row in batch.content.rows),
            widths=[columns[name].width for name in header],
            numeric=[name for name in header if columns[name] == _SCORE],
            unwrapped=[name for name in header if columns[name] in (_BACKGROUND, _FRAME)],
        )
        if _FRAME in columns.values():
            taken.summary.notes.append(f"Leave {quote(OTHER_KEYS_COLUMN)} as it is: it holds what has no column.")


def _kind_of(column: str) -> _Kind:
    known = heading(column)
    assert known is not None
    return _BACKGROUND if known.is_background else _LABEL if known.field == "category" else _TEXT


def _score_cells(scores: list[Score]) -> Iterator[tuple[str, _Kind, str | float]]:
    for score in scores:
        name = f"turn {score.turn + 1}: {score.name}" if score.turn else score.name
        name = f"score: {name}" if heading(name) else name
        yield name, _SCORE, "" if score.result is None else score.result
        if score.explanation:
            is_cut = is_too_long(text := score.explanation)
            yield f"{name}: explanation", _EXPLANATION, f"{text[:_FRAME_PIECE]} [cut short]" if is_cut else text


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else compact(value).decode()
