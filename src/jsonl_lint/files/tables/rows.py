"""Rows of a table as records."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import accumulate, chain, compress, count, islice, pairwise, starmap, zip_longest
from operator import countOf, eq, ne
from typing import Any, NamedTuple

from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.records import UNREADABLE, Batch, Change, Record
from jsonl_lint.files.storage import Stored
from jsonl_lint.files.tables.cells import Cells, RowsChunk, column_letters

HEADER_SEARCH_ROWS = 50
ROWS_PER_CHUNK = 2000
_CHUNK_CHARACTERS = 1 << 19
_ROWS_AT_ONCE = 25
_LONGEST_NAME = 200
_FENCE = "```"
_MARKDOWN_RULE = r"\|? *:?-{3,}:? *(?:\| *:?-{3,}:? *)+\|?"
# Where files were joined, a header starts with a byte order mark, after which its quotes are text.
_AROUND_NAME = '\ufeff"'
_TITLE = "{} above the header left out"
_REPEATED_HEADER = "{} that repeated the header left out"
_HEADING = "{} with only a heading or a fence left out"

HeaderScore = Callable[[Sequence[str]], int]
"""How much a row looks like the header that is wanted; 0 when not at all."""


class CellFault(NamedTuple):
    rule: str
    column: int
    message: str
    hint: str


@dataclass(slots=True)
class Row:
    number: int
    """As a spreadsheet program counts them."""
    line: int
    cells: list[str]
    faults: Sequence[CellFault] = ()
    is_heading: bool = False
    """It only divides the rows, as a cell merged across the table does."""


class Rows(NamedTuple):
    """The content of a page."""

    cells: list[list[str]]
    lines: Callable[[], Sequence[int]]
    """Where each row starts, which only a finding needs."""
    marked: dict[int, Row]
    """Those with a fault or a heading, by position."""

    @staticmethod
    def of(rows: list[Row]) -> "Rows":
        marked = {index: row for index, row in enumerate(rows) if row.faults or row.is_heading}
        return Rows([row.cells for row in rows], lambda: [row.line for row in rows], marked)


class Page(NamedTuple):
    """Consecutive rows, which need not be parsed until they are asked for."""

    numbers: range
    size: int
    rows: Callable[[], Rows]
    changes: Sequence[Change] = ()


def find_header(rows: Sequence[Row], score: HeaderScore) -> tuple[tuple[int, int], Row] | None:
    """The first of the rows that score best or, when none scores, of the widest; and its rank."""

    def rank(row: Row) -> tuple[int, int]:
        filled = [cell.strip() for cell in row.cells if cell.strip()]
        names = [cell for cell in filled if len(cell) <= _LONGEST_NAME]
        return (points, 0) if names and (points := score(names)) else (0, len(filled))

    best = max(rows, key=rank, default=None)
    return (rank(best), best) if best and rank(best) > (0, 0) else None


class TextTable:
    """A table of text cells under a header. Subclasses supply the rows."""

    numbered_by_line = False
    faults: Sequence[Finding] = ()
    sheet = ""
    """What comes before a cell's address."""
    is_exact = False
    """`convert` wrote it, so its cells need no tidying."""

    def __init__(self, stored: Stored, score: HeaderScore) -> None:
        self.stored = stored
        self.name = stored.name
        self.size = stored.size
        self._score = score
        self.columns: list[str] = []
        self.header_row = 0
        self.named: set[int] = set()
        """The columns that have a name of their own."""
        self.needed: Collection[str | None] | None = None
        """When set, a fault in any other column cannot affect the output."""
        self.has_cell_faults = False
        self.repeated: set[str] = set()
        """Columns whose name another column has too."""

    def rows(self) -> Iterator[Row]:
        raise NotImplementedError

    def pages(self) -> Iterator[Page]:
        return paged(self.rows())

    def overflow(self, row: Row) -> Row:
        """Deals with filled cells to the right of the header."""
        raise NotImplementedError

    def whole_header(self, first: Row) -> Row:
        """For a header that takes more than one row."""
        return first

    def finish(self, cells: list[str]) -> list[str]:
        """The last step for trimmed cells."""
        return cells

    @cached_property
    def _header(self) -> Row | None:
        rows = list(islice((row for row in self.rows() if any(row.cells)), HEADER_SEARCH_ROWS))
        found = find_header(rows, self._score)
        return self.whole_header(found[1]) if found else None

    def _name_columns(self, header: Row) -> None:
        names = [" ".join(cell.split()) for cell in self.finish(header.cells)]
        while names and not names[-1]:
            names.pop()
        self.columns, self.named = [], set(compress(count(), names))
        for index, name in enumerate(names):
            if name in self.columns:
                self.repeated.add(name)
            self.columns.append(name if name and name not in self.columns else f"Column {column_letters(index)}")

    def chunks(self) -> Iterator[RowsChunk]:
        if (header := self._header) is None:
            return
        self._name_columns(header)
        self.header_row = header.number
        for page in self.pages():
            yield RowsChunk(partial(self._read, page, header), page.numbers, self.sheet, page.size)

    def _read(self, page: Page, header: Row) -> Cells:
        rows = page.rows()
        table, faults = rows.cells, list[Finding]()
        numbers: Sequence[int] = page.numbers
        left_out: dict[int, str] = {}
        for index in self._unusual(rows, page.numbers, header):
            row = rows.marked.get(index) or Row(numbers[index], 0, rows.cells[index])
            if (reason := _reason_to_leave_out(row, header, self.is_exact)) is not None:
                left_out[index] = reason
                continue
            if "".join(row.cells[len(self.columns) :]).strip():
                row = self.overflow(row)
            if row.faults:
                faults += self._findings(row)
        if left_out:
            kept = [index not in left_out for index in range(len(table))]
            table, numbers = list(compress(table, kept)), _as_range(list(compress(numbers, kept)))
        cells = list(chain.from_iterable(table))
        changes = [
            *page.changes,
            *((reason, "row", countOf(left_out.values(), reason)) for reason in (_TITLE, _REPEATED_HEADER, _HEADING)),
            ("white space trimmed around {}", "cell", 0 if self.is_exact else _trim(cells)),
        ]
        columns, lines = list(self.columns), cache(rows.lines)
        values: list[Any] = _records(columns, self.finish(cells), map(len, table))
        if faulty := {fault.place.record for fault in faults}:
            values = [UNREADABLE if number in faulty else value for number, value in zip(numbers, values, strict=True)]
        batch = Batch(self.name, numbers, values, faults, changes)
        return Cells(batch, lambda number: lines()[page.numbers.index(number)], columns)

    def _unusual(self, rows: Rows, numbers: range, header: Row) -> list[int]:
        """The positions of the rows that may be no record, or a faulty one. One cell rules most of them out."""
        column, name = next((index, cell.strip()) for index, cell in enumerate(header.cells) if cell.strip())
        texts = [row[column].strip() if column < len(row) else "" for row in rows.cells]
        telling = ("", _FENCE, _plain(name))
        lengths = {0, len(_FENCE), *range(len(name), len(name) + len(_AROUND_NAME) + 2)}
        short = compress(count(), map(lengths.__contains__, map(len, texts)))
        suspects = [index for index in short if _plain(texts[index]) in telling]
        if max(map(len, rows.cells), default=0) > (width := len(self.columns)):
            suspects += (index for index, row in enumerate(rows.cells) if any(row[width:]))
        return sorted({*range(bisect_right(numbers, header.number + 1)), *suspects, *rows.marked})

    def _findings(self, row: Row) -> Iterator[Finding]:
        self.has_cell_faults = True
        for rule, column, message, hint in filter(self._matters, row.faults):
            yield Finding(Place(self.name, row.number, span=(column, column)), message, hint, rule=rule)

    def _matters(self, fault: CellFault) -> bool:
        name = self.columns[fault.column] if fault.column < len(self.columns) else ""
        return fault.rule == "broken-row" or self.needed is None or name in self.needed


def _records(columns: list[str], cells: list[str], lengths: Iterable[int]) -> list[Record]:
    """An empty cell is an absent key."""
    rows = (cells[start:end] for start, end in pairwise(accumulate(lengths, initial=0)))
    return [dict(compress(zip(columns, row, strict=False), row)) for row in rows]


def _reason_to_leave_out(row: Row, header: Row, is_exact: bool) -> str | None:
    """Empty when it is not worth telling, and None for a record."""
    if row.number == header.number or not (row.faults or "".join(row.cells).strip()):
        return ""
    if row.number < header.number:
        return _TITLE
    if is_exact:
        return _HEADING if row.is_heading else None
    # In a single column, the name in another letter case may well be a record.
    plain = _plain if sum(map(bool, header.cells)) > 1 else str.strip
    if all(starmap(eq, zip_longest(map(plain, row.cells), map(plain, header.cells), fillvalue=""))):
        return _REPEATED_HEADER
    if row.number == header.number + 1 and re.fullmatch(_MARKDOWN_RULE, "|".join(row.cells)):
        return _HEADING
    return _HEADING if row.is_heading or list(map(str.strip, row.cells)) == [_FENCE] else None


def _plain(name: str) -> str:
    return name.strip().strip(_AROUND_NAME).casefold()


def _trim(cells: list[str]) -> int:
    """Counts the cells that had white space around them. Text of several lines keeps it."""
    if (trimmed := list(map(str.strip, cells))) == cells:
        return 0
    changed = 0
    for index in compress(count(), map(ne, cells, trimmed)):
        if not (trimmed[index] and ("\n" in cells[index] or "\r" in cells[index])):
            cells[index] = trimmed[index]
            changed += 1
    return changed


def _as_range(numbers: Sequence[int]) -> Sequence[int]:
    """Where they are in one run: the checks are quicker then."""
    return range(numbers[0], numbers[-1] + 1) if numbers and numbers[-1] - numbers[0] < len(numbers) else numbers


def paged(rows: Iterator[Row]) -> Iterator[Page]:
    while True:
        page: list[Row] = []
        size = 0
        while size < _CHUNK_CHARACTERS and len(page) < ROWS_PER_CHUNK and (more := list(islice(rows, _ROWS_AT_ONCE))):
            page += more
            size += len("".join(chain.from_iterable(row.cells for row in more)))
        if not page:
            return
        yield Page(range(page[0].number, page[-1].number + 1), size, partial(Rows.of, page))
