"""Rows of a table as records."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, count, repeat, starmap, zip_longest
from operator import eq
from statistics import median_low
from typing import Any

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.findings import Finding, Location, Unreadable
from jsonl_lint.core.records import UNREADABLE, Batch, Change
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.core.wording import counted, quote
from jsonl_lint.files.storage import Stored
from jsonl_lint.files.tables.cells import Row, RowsChunk, column_letters, column_of
from jsonl_lint.files.tables.headers import HeaderScore, Start, extent, filled_cells, find_start, first_filled

ROWS_PER_CHUNK = 2000
HEADING = "{} with only a heading or a fence left out"
_TITLE = "{} above the header left out"
_REPEATED_HEADER = "{} that repeated the header left out"
_TOTAL = "{} of totals left out"
_TOTALS = frozenset(
    word + end for word in ("total", "totals", "grand total", "итого", "всего", "totales") for end in ("", ":")
)
_AMOUNT = r"[-\d\s.,%]+"
_CHUNK_CHARACTERS = 1 << 19
_FENCE = "```"
_MARKDOWN_RULE = r"\|? *:?-{3,}:? *(?:\| *:?-{3,}:? *)+\|?"
# Where files were joined, a header starts with a byte order mark, after which its quotes are text.
_AROUND_NAME = '\ufeff"'


class TextTable:
    """A table of text cells. Subclasses supply the rows."""

    numbered_by_line = False
    faults: Sequence[Finding] = ()
    sheet = ""
    """What comes before a cell's address."""
    is_exact = False
    """`convert` wrote it, so its cells need no tidying."""

    def __init__(self, stored: Stored, score: HeaderScore, options: SourceOptions) -> None:
        self.stored = stored
        self.name = stored.name
        self.size = stored.size
        self._score = score
        self._options = options
        self.columns: list[str] = []
        """Known, as the next three are, once the first chunk has been asked for."""
        self.is_headless = False
        """Neither the table nor `--columns` names the columns, so they are "Column A", "Column B" and so on."""
        self.named: set[int] = set()
        """The columns that have a name of their own."""
        self.repeated: set[str] = set()
        """Columns whose name another column has too."""
        self.needed: Collection[str | None] | None = None
        """When set, a fault in any other column cannot affect the output."""
        self.has_cell_faults = False

    def rows(self) -> Iterator[Row]:
        raise NotImplementedError

    def overflow(self, row: Row) -> None:
        """Deals with filled cells to the right of the last column."""
        raise NotImplementedError

    def whole_header(self, first: Row) -> Row:
        """For a header that takes more than one row."""
        return first

    def body(self, first: int) -> Iterator[Row]:
        """The rows again, now that the columns are known, and that records start at the row `first`."""
        return self.rows()

    def file_changes(self) -> list[Change]:
        """What reading changed in the table as a whole."""
        return []

    @cached_property
    def _head(self) -> list[Row]:
        return first_filled(self.rows())

    @cached_property
    def _start(self) -> Start | None:
        given = self._options.columns
        # Beside --columns, other options refer to its names, and tell nothing about the table's own.
        start = find_start(self._head, self._score, SourceOptions() if given else self._options)
        if start and given:
            return self._under_given_names(start, given)
        return start._replace(row=self.whole_header(start.row)) if start and start.is_header else start

    def _under_given_names(self, start: Start, names: Sequence[str]) -> Start:
        rows = [row for row in self._head if row.number >= start.row.number]
        usual = median_low(map(extent, rows))
        if _is_same(start.row.cells, names):
            return start._replace(is_header=True)
        if start.is_certain:
            raise JobError(
                f"--columns is for a table with no header, and row {start.row.number} of {self.name} looks like one: "
                + quote(", ".join(filled_cells(start.row))),
                "Leave --columns out, and name fields with --map. If that row is a record, add a header above it.",
            )
        if not usual <= len(names) <= max(len(row.cells) for row in rows):
            raise JobError(
                f"--columns has {counted(len(names), 'name')}, and {self.name} has {counted(usual, 'column')}",
                "Give one name for each column, in order, with commas between them.",
            )
        return start._replace(is_header=False)

    def _name_columns(self, start: Start) -> None:
        self.is_headless = not (start.is_header or self._options.columns)
        if self.is_headless:
            rows = [row for row in self._head if row.number >= start.row.number]
            names = [""] * min(median_low(len(row.cells) for row in rows), max(map(extent, rows)))
        else:
            names = [" ".join(name.split()) for name in self._options.columns or start.row.cells[: extent(start.row)]]
        self.named = set(range(len(names)) if self.is_headless else compress(count(), names))
        columns: dict[str, None] = {}
        for index, name in enumerate(names):
            if name in columns:
                self.repeated.add(name)
            columns[name if name and name not in columns else f"Column {column_letters(index)}"] = None
        self.columns = list(columns)

    def chunks(self) -> Iterator[RowsChunk]:
        if (start := self._start) is None:
            return
        self._name_columns(start)
        changes = self.file_changes()
        if not start.is_header:
            changes.append(("{} at the top read as a record, not as a header", "row", 1))
        for rows, size in _pages(self.body(start.row.number + start.is_header)):
            yield self._chunk(rows, size, start, changes)
            changes = []

    def _chunk(self, rows: list[Row], size: int, start: Start, changes: list[Change]) -> RowsChunk:
        left_out: Counter[str] = Counter()
        gone: set[int] = set()
        for row in self._unusual(rows, start):
            if (reason := _reason_to_leave_out(row, start, self.is_exact)) is not None:
                left_out[reason] += 1
                gone.add(row.number)
            elif start.is_header and not self.is_exact and _is_reordered(row, start.row):
                message = "this row repeats the header in another order, so the columns below it are not those above"
                raise Unreadable(
                    "broken-row", message, "Put them in one order, or into two files.", Location(row.line, 1)
                )
            elif extent(row) > len(self.columns):
                self.overflow(row)
        if gone:
            rows = [row for row in rows if row.number not in gone]
        table, columns = [row.cells for row in rows], list(self.columns)
        changes = [
            *changes,
            *((reason, "row", number) for reason, number in left_out.items() if reason),
            ("white space trimmed around {}", "cell", 0 if self.is_exact else _trim(table)),
        ]
        # An empty cell is an absent key.
        values: list[Any] = list(map(dict, map(compress, map(zip, repeat(columns), table), table)))
        faults = [fault for row in rows for fault in row.faults]
        self.has_cell_faults |= bool(faults)
        if faults := list(filter(self._matters, faults)):
            faulty = {fault.place.record for fault in faults}
            values = [UNREADABLE if row.number in faulty else value for row, value in zip(rows, values, strict=True)]
        batch = Batch(self.name, _numbers(rows), values, faults, changes)
        return RowsChunk(batch, [row.line for row in rows], columns, self.sheet, size)

    def _unusual(self, rows: list[Row], start: Start) -> list[Row]:
        """The rows that may be no record, or too wide a one. A look at one cell rules most of them out."""
        column = next(index for index, cell in enumerate(start.row.cells) if cell.strip())
        telling = {"", _FENCE, *_TOTALS, *map(_plain, start.row.cells)}
        width, last_special = len(self.columns), start.row.number + 1
        longest = max(map(len, telling)) + len(_FENCE) + len(_AROUND_NAME)
        return [
            row
            for row in rows
            if len(cells := row.cells) <= column
            or (len(text := cells[column].strip()) <= longest and _plain(text) in telling)
            or (len(cells) > width and any(cells[width:]))
            or row.number <= last_special
            or row.left_out_as
        ]

    def _matters(self, fault: Finding) -> bool:
        name = self.columns[column_of(fault)] if column_of(fault) < len(self.columns) else ""
        return fault.rule == "broken-row" or self.needed is None or name in self.needed


def _pages(rows: Iterable[Row]) -> Iterator[tuple[list[Row], int]]:
    """Consecutive rows and their size. Those before a failure are still given, for their own findings."""
    page: list[Row] = []
    size = 0
    try:
        for row in rows:
            page.append(row)
            size += len("".join(row.cells)) + len(row.cells)
            if size >= _CHUNK_CHARACTERS or len(page) == ROWS_PER_CHUNK:
                yield page, size
                page, size = [], 0
    except Unreadable:
        yield page, size
        raise
    if page:
        yield page, size


def _reason_to_leave_out(row: Row, start: Start, is_exact: bool) -> str | None:
    """Empty when it is not worth telling, and None for a record."""
    header = start.row
    if (start.is_header and row.number == header.number) or not (row.faults or "".join(row.cells).strip()):
        return ""
    if row.number < header.number:
        return _TITLE if start.is_header else HEADING
    if row.left_out_as or is_exact:
        return row.left_out_as
    if start.is_header and _is_same(row.cells, header.cells):
        return _REPEATED_HEADER
    label, *others = filled_cells(row) or [""]
    if len(header.cells) > 1 and _plain(label) in _TOTALS and all(re.fullmatch(_AMOUNT, cell) for cell in others):
        return _TOTAL
    is_rule = row.number == header.number + 1 and re.fullmatch(_MARKDOWN_RULE, "|".join(row.cells))
    return HEADING if is_rule or list(map(str.strip, row.cells)) == [_FENCE] else None


def _is_reordered(row: Row, header: Row) -> bool:
    names = sorted(map(_plain, filled_cells(header)))
    return len(names) > 1 and sorted(map(_plain, filled_cells(row))) == names


def _is_same(cells: Sequence[str], names: Sequence[str]) -> bool:
    # In a single column, the name in another letter case may well be a record.
    plain = _plain if sum(map(bool, names)) > 1 else str.strip
    return all(starmap(eq, zip_longest(map(plain, cells), map(plain, names), fillvalue="")))


def _plain(name: str) -> str:
    return name.strip().strip(_AROUND_NAME).casefold()


def _trim(table: list[list[str]]) -> int:
    """Counts the cells that had white space around them. Text of several lines keeps it."""
    every_cell = list(chain.from_iterable(table))
    changed = 0
    for cells in table if list(map(str.strip, every_cell)) != every_cell else ():
        for index, cell in enumerate(cells):
            if (trimmed := cell.strip()) != cell and not (trimmed and ("\n" in cell or "\r" in cell)):
                cells[index] = trimmed
                changed += 1
    return changed


def _numbers(rows: list[Row]) -> Sequence[int]:
    """A range where they are in one run: the checks are quicker then."""
    if rows and rows[-1].number - rows[0].number < len(rows):
        return range(rows[0].number, rows[-1].number + 1)
    return [row.number for row in rows]
