"""A workbook as a table: which sheet is read, and what its merged and hidden cells mean."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile, zip_longest

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.records import Change
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.files.tables.cells import Row, cell_place, column_letters, column_of
from jsonl_lint.files.tables.headers import extent, filled_cells, find_start, first_filled
from jsonl_lint.files.tables.rows import HEADING, TextTable
from jsonl_lint.files.tables.workbook_writer import CREATOR
from jsonl_lint.files.tables.xlsx.book import Book, reading
from jsonl_lint.files.tables.xlsx.sheet import HIDDEN, Sheet
from jsonl_lint.files.undecided import Undecided

_HIDDEN_HINT = "Add --hidden-rows keep to read hidden rows and columns, or --hidden-rows skip to leave them out."


class WorkbookFile(TextTable):
    sheet_name = ""
    _edits_a_folder = False
    _sheets_passed_over = 0

    @cached_property
    def _sheet(self) -> Sheet:
        with reading():
            book = Book(self.stored)
        self.is_exact = book.creator == CREATOR
        self._edits_a_folder = any(tab.title == CREATOR for tab in book.tabs)
        sheets = [Sheet(book, tab) for tab in book.tabs]
        if not sheets:
            raise JobError(f"{self.name} has no sheet of cells", "Check that it is the right file.")
        if (wanted := self._options.sheet) is None:
            visible = [sheet for sheet, tab in zip(sheets, book.tabs, strict=True) if tab.is_visible]
            sheet = self._only_sheet(visible or sheets)
        elif named := [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]:
            sheet = named[0]
        else:
            raise JobError(f"{self.name} has no sheet {quote(wanted)}", _choice_of(sheets))
        self.sheet_name = title = sheet.title
        self.sheet = f"{title}!" if re.fullmatch(r"\w+", title) else "'{}'!".format(title.replace("'", "''"))
        return sheet

    def _only_sheet(self, sheets: list[Sheet]) -> Sheet:
        heads = {sheet: head for sheet in sheets if len(sheets) > 1 and (head := first_filled(sheet.rows()))}
        if len(heads) < 2:
            return next(iter(heads), sheets[0])
        found = [sheet for sheet, head in heads.items() if self._holds_questions(head)]
        # One column under a known word may be a page of instructions, beside a table whose names are unknown.
        tables = [sheet for sheet, head in heads.items() if sum(len(filled_cells(row)) > 1 for row in head) > 1]
        if len(found) != 1 or (tables and found[0] not in tables):
            likely = found if len(found) > 1 else dict.fromkeys((*found, *tables))
            choices = [(f"To read the sheet {quote(sheet.title)}:", sheet.title) for sheet in likely]
            raise Undecided(f"{self.name} has several sheets with data", _choice_of(list(heads))).among(
                "sheet", choices
            )
        self._sheets_passed_over = len(heads) - 1
        return found[0]

    def _holds_questions(self, head: list[Row]) -> bool:
        start = find_start(head, self._score, self._options)
        asking = sum(any("?" in cell or "？" in cell for cell in row.cells) for row in head)
        return bool(start and start.points and start.row is not head[-1]) or 2 * asking >= len(head)

    def file_changes(self) -> list[Change]:
        title = quote(self.sheet_name).replace("{", "{{").replace("}", "}}")
        skipped = self._hidden_names() if self._options.hidden_rows == "skip" else []
        return [
            (f"the sheet {title} was read, and {{}} with no questions left out", "sheet", self._sheets_passed_over),
            (HIDDEN, "column", len(skipped)),
        ]

    def rows(self) -> Iterator[Row]:
        return self._sheet.rows()

    def whole_header(self, first: Row) -> Row:
        """Names that are merged downwards show how many rows it has. Under a shared title, the lower names count."""
        header, last = first, max((area.rows.stop - 1 for area in self._sheet.merges.get(first.number, ())), default=0)
        for row in takewhile(lambda row: row.number <= last, self.rows()) if last > first.number else ():
            if row.number > first.number:
                cells = [lower or upper for lower, upper in zip_longest(row.cells, header.cells, fillvalue="")]
                header = Row(row.number, row.line, cells)
        return header

    def body(self, first: int) -> Iterator[Row]:
        # A reviewer's filter hides rows only from view: leaving them out would delete their questions.
        choice = self._options.hidden_rows or ("keep" if self._edits_a_folder else None)
        if choice is None:
            self._ask_about_hidden_columns()
        for row in self._with_merges(first):
            if choice == "skip" and self._sheet.hidden_columns:
                _clear(row, self._sheet.hidden_columns)
            if row.left_out_as == HIDDEN and choice == "keep":
                row.left_out_as = None
            elif row.left_out_as == HIDDEN and choice is None and row.number >= first and extent(row):
                message = f"{self.name} has hidden or filtered rows, the first of them row {row.number}"
                raise _about_hidden(message)
            yield row

    def _hidden_names(self) -> list[str]:
        return [name for index, name in enumerate(self.columns) if index in self._sheet.hidden_columns]

    def _ask_about_hidden_columns(self) -> None:
        """Only about those that could get a role: people hide working columns all the time."""
        hidden = self._hidden_names()
        visible = [name for name in self.columns if name not in hidden]
        for name in hidden:
            if self.is_headless or self._score([*visible, name]) > self._score(visible):
                raise _about_hidden(f"{self.name} has the hidden column {quote(name)}")

    def _with_merges(self, first: int) -> Iterator[Row]:
        merges = self._sheet.merges
        reaching: dict[int, tuple[int, Row]] = {}
        for row in self.rows():
            starting = merges.get(row.number, ()) if row.number >= first else ()
            if starting and any(self._is_heading(row, area.columns) for area in starting):
                row.left_out_as = HEADING
            if reaching and any(row.cells):
                self._fill_from_above(row, reaching)
            for area in starting:
                # A copy, since the row itself is trimmed when it becomes a record.
                reaching[area.columns.start] = area.rows.stop, Row(row.number, row.line, row.cells[:], row.faults)
            yield row

    def _is_heading(self, row: Row, merged: range) -> bool:
        """The row's only text, across several named columns. Within one, a merge only gives a long text room."""
        text = "".join(row.cells[merged.start : merged.start + 1])
        return bool(text) and text == "".join(row.cells) and sum(column in merged for column in self.named) > 1

    def _fill_from_above(self, row: Row, reaching: dict[int, tuple[int, Row]]) -> None:
        """A cell that is merged downwards belongs to each row that it spans, and so does its fault."""
        for column, (end, top) in reaching.items():
            if row.number < end:
                row.cells.extend([""] * (column + 1 - len(row.cells)))
                row.cells[column] = "".join(top.cells[column : column + 1])
                place = cell_place(self.name, row.number, column)
                inherited = (fault._replace(place=place) for fault in top.faults if column_of(fault) == column)
                row.faults = [*row.faults, *inherited]

    def overflow(self, row: Row) -> None:
        self.columns += (f"Column {column_letters(index)}" for index in range(len(self.columns), extent(row)))


def _about_hidden(message: str) -> Undecided:
    choices = [("To read what is hidden too:", "keep"), ("To read only what the sheet shows:", "skip")]
    return Undecided(message, _HIDDEN_HINT).among("hidden_rows", choices)


def _choice_of(sheets: list[Sheet]) -> str:
    return f"Choose with --sheet: {listing((quote(sheet.title) for sheet in sheets), 'or')}."


def _clear(row: Row, columns: set[int]) -> None:
    row.cells = ["" if index in columns else cell for index, cell in enumerate(row.cells)]
    row.faults = [fault for fault in row.faults if column_of(fault) not in columns]
