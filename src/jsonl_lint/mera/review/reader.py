"""Opens a review workbook as MERA questions."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.findings import Edit, Finding, Fix, Location, Place
from jsonl_lint.core.reader import Source, SourceFile
from jsonl_lint.core.records import UNREADABLE, Batch, Chunk, Record, RecordFile
from jsonl_lint.core.templates import option_labels
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.files.head import Opened
from jsonl_lint.files.input import Input
from jsonl_lint.files.tables.workbook import WorkbookFile
from jsonl_lint.files.tables.xlsx.book import Book, reading
from jsonl_lint.files.tables.xlsx.sheet import Sheet
from jsonl_lint.mera.dataset import Dataset, Split
from jsonl_lint.mera.fitting import inputs_named
from jsonl_lint.mera.folder import TEST, Folder, Prompts, listed_prompts, prompts_file
from jsonl_lint.mera.questions import ROW, Row, is_id, template_of
from jsonl_lint.mera.reader import question_reader, records_of
from jsonl_lint.mera.review.cells import path_of, put, stamp, value_of
from jsonl_lint.mera.review.origin import TITLE, Origin, read_origin
from jsonl_lint.mera.review.recognition import AS_JSON, DOMAIN, ID, INPUTS, INSTRUCTION, OUTPUTS, OWN_COLUMNS, SPLIT

_IS_TEST = {"": True, "test": True, "shot": False, "shots": False}


def open_questions_workbook(found: Input, request: Request) -> Source:
    table = found.file.source
    origin = _origin_of(table) if isinstance(table, WorkbookFile) else None
    if origin and isinstance(table, WorkbookFile):
        # A program that saved it may have put its own name down as the author.
        table.is_exact = True
    names = [name.removesuffix(AS_JSON) for name in getattr(table, "columns", ())]
    if lost := [name for name in OWN_COLUMNS if name not in names]:
        message = f"{table.name} is a review workbook, but has no column {listing(map(quote, lost), 'or')}"
        raise JobError(message, "Put it back, with its header as it was written. A column may be hidden instead.")
    prompts, cited = _prompts(table.name, origin, request)
    has_test = any(_IS_TEST.get(cells.get(SPLIT, "")) for cells in found.file.sample)
    is_whole = not request.renders or (request.subset == "test" and not has_test)
    file = ReviewFile(table, origin, prompts, "all" if is_whole else request.subset)
    opened = Opened(file)
    dataset = Dataset(prompts, found.path.parent if found.path else Path(), {file.name: Split(None, has_test)})
    every_shot = records_of(ReviewFile(table, origin, prompts, "shots"))
    shots = ((shot[ROW].split.domain, shot) for shot in every_shot if shot is not UNREADABLE)
    reader, checks = question_reader(found.name, dataset, opened.sample, shots, request)
    notes = []
    if others := [name for name in file.names if name not in (ID, SPLIT, DOMAIN) and not path_of(name)]:
        notes.append(f"Not read: {listing(map(quote, others))}. Call a column meta.NAME to keep it.")
    if origin and not origin.is_public and request.to == "bedrock":
        notes.append("The set is not public, and the output holds its answers.")
    return Source(
        found.name,
        "mera",
        [SourceFile(file, reader)],
        opened.sample,
        opened.chunks,
        checks,
        paths=list(filter(None, [found.path])),
        cited=cited,
        notes=notes,
        may_be_private=not (origin and origin.is_public),
    )


def _origin_of(table: WorkbookFile) -> Origin | None:
    with reading():
        book = Book(table.stored)
        sheet = next((Sheet(book, tab) for tab in book.tabs if tab.title == TITLE), None)
    return read_origin(table.name, ("".join(row.cells[:1]) for row in sheet.rows())) if sheet else None


def _prompts(name: str, origin: Origin | None, request: Request) -> tuple[Prompts | None, list[RecordFile]]:
    """A folder's own may have been edited since the workbook was written."""
    documents = Folder.around(request.destination / TEST).metadata() if request.to == "mera" else ()
    for document in documents:
        if listed := listed_prompts(document):
            return listed, [document.source]
    if request.prompts:
        listed, source = prompts_file(request.prompts)
        return listed, [source]
    return Prompts(tuple(origin.prompts), Place(name)) if origin and origin.prompts else None, []


class _BadCell(Exception):
    def __init__(self, column: str, message: str, hint: str) -> None:
        self.column, self.message, self.hint = column, message, hint


class ReviewFile:
    """A table whose rows are parsed as questions."""

    numbered_by_line = False

    def __init__(self, table: RecordFile, origin: Origin | None, prompts: Prompts | None, subset: str) -> None:
        self.name, self.size, self.faults = table.name, table.size, table.faults
        self.origin = origin
        """None if the sheet was copied to another file."""
        self.names: dict[str, str] = {name.removesuffix(AS_JSON): name for name in getattr(table, "columns", ())}
        """Each column, with its header."""
        self.as_json = {column for column, name in self.names.items() if name != column}
        self.paths = {column: path for column in self.names if (path := path_of(column))}
        self._table, self._prompts, self._subset = table, prompts.texts if prompts else (), subset
        self._blank = {self.paths[column][-1] for column in self.paths if origin and column in origin.blank}

    def chunks(self) -> Iterator[Chunk]:
        return (_QuestionChunk(chunk, self) for chunk in self._table.chunks())

    def parse(self, rows: Batch) -> Batch:
        questions, faults = [], list(rows.faults)
        for number, cells in zip(rows.numbers, rows.values, strict=True):
            try:
                questions.append(cells if cells is UNREADABLE else self._question(number, cells))
            except _BadCell as bad:
                questions.append(UNREADABLE)
                place = Place(self.name, number, (self.names[bad.column],))
                faults.append(Finding(place, bad.message, bad.hint, rule="unreadable-cell"))
        batch = rows._replace(values=questions, faults=faults)
        if self._subset == "all":
            return batch
        return batch.keep(item is UNREADABLE or item[ROW].split.name == self._subset for item in questions)

    def _question(self, number: int, cells: Record) -> Record:
        question: Record = {INSTRUCTION: None, INPUTS: {}, OUTPUTS: "", "meta": {}}
        if written := cells.get(ID, "").strip():
            if not (written.isdecimal() and len(written) < 19 and is_id(int(written))):
                raise _BadCell(ID, f"the id {quote(written)} is not a whole number", "Leave a new question's empty.")
            question["meta"][ID] = int(written)
        if (is_test := _IS_TEST.get(cells.get(SPLIT, "").strip().lower())) is None:
            raise _BadCell(SPLIT, f"there is no split {quote(cells[SPLIT])}", "Write test or shots.")
        for column, path in self.paths.items():
            if (cell := cells.get(self.names[column])) is not None:
                try:
                    put(question, path, value_of(cell, column in self.as_json))
                except ValueError:
                    hint = "Correct it. If it is meant as text, write it as a JSON string, in double quotes."
                    raise _BadCell(column, "the cell starts like JSON, and is not", hint) from None
        question[INSTRUCTION] = self._instruction(number, question)
        if self._blank and type(question[INPUTS]) is dict:
            for name in inputs_named(template_of(question[INSTRUCTION], self._prompts) or ""):
                if name in self._blank:
                    question[INPUTS].setdefault(name, "")
        stamps = {column: stamp(cells.get(name, "")) for column, name in self.names.items()}
        question[ROW] = Row(number, Split(cells.get(DOMAIN, "").strip() or None, is_test), stamps)
        return question

    def _instruction(self, number: int, question: Record) -> Any:
        """Where it is empty, the prompts that name the question's inputs take turns."""
        if (written := question[INSTRUCTION]) is not None:
            with suppress(ValueError):
                return int(written) if type(written) is str and written.strip().isdecimal() else written
            return written
        inputs, texts = question[INPUTS], self._prompts
        named = [set(inputs_named(text)) for text in texts]
        fitting = [index for index, names in enumerate(named) if type(inputs) is not dict or names == set(inputs)]
        fitting = fitting or [index for index, names in enumerate(named) if names - self._blank <= set(inputs) <= names]
        if not fitting:
            hint = "Fill in the inputs that the other questions have, or give the number of a prompt."
            raise _BadCell(INSTRUCTION, "no prompt names just the inputs of this row", hint)
        # Prompts may label the options in different alphabets.
        fitting = [index for index in fitting if question[OUTPUTS] in option_labels(texts[index]).values()] or fitting
        return fitting[number % len(fitting)]

    def in_cells(self, place: Place) -> Place:
        """A place in a question, as a place in its row."""
        for column, path in sorted(self.paths.items(), key=lambda item: -len(item[1])):
            if place.path[: len(path)] == path or (place.path and path[: len(place.path)] == place.path):
                within = place.within if place.path == path else None
                return Place(place.file, place.record, (self.names[column],), within=within)
        return place


class _QuestionChunk:
    def __init__(self, rows: Chunk, file: ReviewFile) -> None:
        self.numbers, self.size = rows.numbers, rows.size
        self._rows, self._file = rows, file

    def narrowed(self, numbers: Collection[int]) -> Self:
        return self

    def parse(self) -> Batch:
        return self._file.parse(self._rows.parse())

    def locate(self, places: Sequence[Place]) -> list[Location]:
        return self._rows.locate(list(map(self._file.in_cells, places)))

    def edits(self, fixes: Iterable[tuple[Place, Fix]]) -> list[Edit]:
        return []

    def repair(self, batch: Batch, findings: Iterable[Finding]) -> Batch:
        return batch

    def can_fix(self, finding: Finding) -> bool:
        return False
