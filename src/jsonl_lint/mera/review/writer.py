"""Writes MERA questions as a workbook, with a column for each of their parts."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.files import FILES
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.core.writer import Output, Read, Taken, Writer
from jsonl_lint.files.tables.workbook_writer import is_too_long, write_sheet
from jsonl_lint.mera.matching import NO_ID
from jsonl_lint.mera.questions import ROW, is_embedded, is_id
from jsonl_lint.mera.reader import dataset_of
from jsonl_lint.mera.review.cells import cell_of, fields_of, path_of, stamp
from jsonl_lint.mera.review.origin import TITLE, Origin
from jsonl_lint.mera.review.recognition import AS_JSON, DOMAIN, ID, INPUTS, INSTRUCTION, OUTPUTS, SPLIT

_GROUPS = (ID, SPLIT, DOMAIN, INPUTS, OUTPUTS, "meta", INSTRUCTION)
_LEAST_WIDTH, _MOST_WIDTH = 8, 60
_MOST_COLUMNS = 500


class QuestionsWorkbookWriter(Writer[list[Record]]):
    options = ("subset", "answers", "sample", "keep")

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        super().__init__(source, request, read)
        dataset = dataset_of(source)
        assert dataset
        self.dataset = dataset

    def _rows(self, examples: Examples[Any]) -> list[Record]:
        rows = []
        for question in examples.records.values:
            split = question[ROW].split if ROW in question else self.dataset.splits[examples.file]
            rows.append(fields := fields_of(question, split, self.request.answers))
            for column, value in fields.items():
                if is_embedded(value):
                    fields[column] = value.get("path", "")
        return rows

    def prepare(self, examples: Examples[Any]) -> None:
        limit = FILES.workbook.cell_characters
        for row, fields in enumerate(self._rows(examples)):
            for column in fields:
                if is_too_long(cell_of(fields, column, ())):
                    message = f"{quote(column)} is longer than the {limit:,} characters that a cell holds"
                    hint = "Shorten it, or leave the question out with --skip-invalid."
                    place = examples.records.place(row).at(*path_of(column))
                    examples.faults.append(Finding(place, message, hint, rule="unconvertible"))

    def take(self, examples: Examples[Any]) -> list[Record]:
        return self._rows(examples)

    def write(self, taken: Taken[list[Record]], output: Output) -> None:
        summary, survey = taken.summary, _Survey()
        if summary.records_out >= FILES.workbook.rows:
            raise JobError(f"a sheet cannot hold {summary.records_out:,} records", "Take fewer with --sample.")
        for rows in taken.batches:
            survey.add(rows)
        prompts = list(self.dataset.prompts.texts if self.dataset.prompts else ())
        origin = survey.origin(prompts, self.request.answers, is_public=not summary.private)
        self._require_fit(origin.columns)

        def each_row() -> Iterator[list[str]]:
            for fields in (fields for rows in taken.batches for fields in rows):
                cells = [cell_of(fields, column, survey.as_json) for column in origin.columns]
                origin.add(map(stamp, cells))
                yield cells

        header = [column + AS_JSON * (column in survey.as_json) for column in origin.columns]
        widths = [
            min(max(survey.lengths[column], len(name), _LEAST_WIDTH) + 2, _MOST_WIDTH)
            for column, name in zip(origin.columns, header, strict=True)
        ]
        file = output.create(self.request.destination.name)
        write_sheet(file, header, each_row(), widths=widths, hidden=(TITLE, origin.cells()))
        summary.shots = survey.shots
        if "private" in taken.access.values():
            summary.notes.append("The set is private, and the output holds its answers.")
        if not origin.has_own_ids:
            summary.notes.append("Some ids are absent or used twice, so edits cannot go back. check shows which.")

    def _require_fit(self, columns: list[str]) -> None:
        if len(columns) > _MOST_COLUMNS:
            raise JobError(f"the questions have over {_MOST_COLUMNS} fields, each a column", "Group some in an object.")
        if odd := [column for column in columns if column != " ".join(column.split()) or column.endswith(AS_JSON)]:
            raise JobError(f"the name {quote(odd[0])} would not come back from a header", "Rename that field.")
        known = {step for column in columns for step in (column, *path_of(column))}
        if absent := [name for name in self.request.keep if name not in known]:
            hint = f"Leave --keep out: the workbook has every field, here {listing(map(quote, columns))}."
            raise JobError(f"no question has the field {quote(absent[0])}", hint)


class _Survey:
    """What the header depends on."""

    def __init__(self) -> None:
        self.lengths: Counter[str] = Counter({ID: 0})
        self.as_json: set[str] = set()
        self.shots = 0
        self._blank: set[str] = set()
        self._domains: list[str | None] = []
        self._ids: list[int] = []

    def add(self, rows: list[Record]) -> None:
        for column in dict.fromkeys(column for fields in rows for column in fields):
            values = [fields[column] for fields in rows if column in fields]
            texts = [value for value in values if type(value) is str]
            self.lengths[column] = max(self.lengths[column], *map(len, texts), 0)
            if len(texts) < len(values) and column not in (ID, INSTRUCTION):
                self.as_json.add(column)
            if "" in texts:
                self._blank.add(column)
        self.shots += sum(fields[SPLIT] == "shots" for fields in rows)
        self._domains += (fields.get(DOMAIN) for fields in rows)
        self._ids += (fields[ID] if is_id(fields.get(ID)) else NO_ID for fields in rows)

    def origin(self, prompts: list[str], answers: str | None, is_public: bool) -> Origin:
        runs = [(domain, sum(1 for _ in run)) for domain, run in groupby(self._domains)]
        restart = len(set(self._ids)) < len(self._ids)
        is_distinct = not restart or len(set(zip(self._domains, self._ids, strict=True))) == len(self._ids)
        return Origin(
            prompts,
            answers,
            sorted(self.lengths, key=lambda column: _GROUPS.index(column.partition(".")[0])),
            sorted(self._blank),
            is_distinct and NO_ID not in self._ids,
            is_public,
            [domain for domain, _ in runs],
            [size for _, size in runs],
            self._ids,
            bytearray(),
        )
