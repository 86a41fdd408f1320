"""Reads a sheet of an XLSX workbook, each cell as the text that its author sees."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.files import FILES
from jsonl_lint.core.findings import Unreadable
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.files.storage import BLOCK_SIZE, Stored, refuse_expansion
from jsonl_lint.files.tables.cells import column_letters
from jsonl_lint.files.tables.number_formats import shown, shown_text
from jsonl_lint.files.tables.rows import CellFault, HeaderScore, Row, TextTable
from jsonl_lint.files.tables.time_formats import shown_time
from jsonl_lint.files.tables.workbook_writer import CREATOR

ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")

_LIMITS = FILES.workbook
# openpyxl's streaming mode reports neither merged cells nor formulas that were never calculated.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
_UNSAVED = re.compile(rb'<c r="([A-Z]{1,3}\d+)"(?![^>]*t="str")[^>]*><f[^>]*?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, ValueError, TypeError, RuntimeError)
_RECALCULATE = "Open the workbook in a spreadsheet program, and save it."
_UNCALCULATED = "the formula has no saved value"
_TOO_LARGE = "limit-exceeded", "the sheet is larger than a spreadsheet can be", _RECALCULATE


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """openpyxl's own deletes every `x005F_`, after which an escape cannot be told from text like one."""
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as source:
                self.shared_strings = list(_strings(source))


def _strings(source: Any) -> Iterator[str]:
    item, text, run = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("si", "t", "r"))
    for _, node in iterparse(source):
        if node.tag == item:
            yield (node.findtext(text) or "") + "".join(part.findtext(text) or "" for part in node.findall(run))
            node.clear()


@contextmanager
def _reading() -> Iterator[None]:
    try:
        # openpyxl warns about features that it would lose in saving, which we never do.
        with warnings.catch_warnings(action="ignore"):
            yield
    except (*_DAMAGE, OSError) as error:
        if re.search("valid (column|coordinate)", str(error)):
            raise Unreadable(*_TOO_LARGE) from error
        message = "the file is not an XLSX workbook, or is damaged or protected by a password"
        raise Unreadable("unreadable-cell", message, "Save it again as an Excel workbook (.xlsx).") from error


class WorkbookFile(TextTable):
    def __init__(self, stored: Stored, score: HeaderScore, options: SourceOptions) -> None:
        super().__init__(stored, score)
        self._wanted = options.sheet

    @cached_property
    def _sheet(self) -> Any:
        with _reading():
            reader = _Reader(self.stored.seekable(), read_only=True, data_only=True, keep_links=False)
            parts = reader.archive.infolist()
            refuse_expansion(self.size, sum(part.file_size for part in parts))
            if any(
                part.file_size > _LIMITS.part_bytes
                for part in parts
                if not re.match(r"xl/(worksheets|media)/", part.filename)
            ):
                message = f"the workbook has over {_LIMITS.part_bytes >> 20} MiB of shared text or styles"
                raise Unreadable("limit-exceeded", message, "Save the sheet as CSV.")
            reader.read()
            self.is_exact = reader.wb.properties.creator == CREATOR
            sheets: list[Any] = reader.wb.worksheets
            for sheet in sheets:
                # The size that a sheet claims is often wrong.
                sheet.reset_dimensions()
            if self._wanted is None:
                found = [sheet for sheet in sheets if sheet.sheet_state == "visible" and _has_data(sheet)] or sheets[:1]
            else:
                found = [sheet for sheet in sheets if sheet.title.casefold() == self._wanted.casefold()]
        if len(found) != 1:
            problem = "has several sheets with data" if found else f"has no sheet {quote(self._wanted or '')}"
            raise JobError(
                f"{self.name} {problem}",
                f"Choose with --sheet: {listing((quote(sheet.title) for sheet in found or sheets), 'or')}.",
            )
        title = found[0].title
        self.sheet = f"{title}!" if re.fullmatch(r"\w+", title) else "'{}'!".format(title.replace("'", "''"))
        return found[0]

    @cached_property
    def _marks(self) -> tuple[dict[int, list[tuple[range, int]]], dict[int, list[int]]]:
        """By row: the columns and last row of each merge, and the columns of unsaved formulas."""
        merges: dict[int, list[tuple[range, int]]] = {}
        unsaved: dict[int, list[int]] = {}
        sheet, rest, cells = self._sheet, b"", 0
        with _reading(), sheet._get_source() as source:
            while text := rest + (block := source.read(BLOCK_SIZE)):
                cut = (
                    max(text.rfind(b"<c "), text.rfind(b"<mergeCell "), len(text) - BLOCK_SIZE) if block else len(text)
                )
                text, rest = text[: max(cut, 0)], text[max(cut, 0) :]
                # openpyxl builds a whole row before it hands any of it over.
                cells = (0 if b"row>" in text else cells) + text.rpartition(b"row>")[2].count(b"<c")
                if cells > 4 * _LIMITS.columns:
                    raise Unreadable(*_TOO_LARGE)
                for area in _MERGED.findall(text):
                    left, top, right, bottom = range_boundaries(area.decode())
                    merges.setdefault(top or 0, []).append((range((left or 1) - 1, right or 0), bottom or 0))
                # Most sheets have no formula, and the pattern would be tried at every cell.
                if b"<f" not in text:
                    continue
                for address in _UNSAVED.findall(text):
                    row, column = coordinate_to_tuple(address.decode())
                    unsaved.setdefault(row, []).append(column - 1)
        return merges, unsaved

    def rows(self) -> Iterator[Row]:
        merges, unsaved = self._marks
        source = enumerate(self._sheet.iter_rows(), 1)
        merged: dict[int, tuple[int, Row]] = {}
        while True:
            with _reading():
                page = [_row(number, cells) for number, cells in islice(source, 50)]
            for row in page:
                if row.number > _LIMITS.rows or len(row.cells) > _LIMITS.columns:
                    raise Unreadable(*_TOO_LARGE)
                for column in unsaved.get(row.number, ()):
                    row.faults = [*row.faults, CellFault("unreadable-cell", column, _UNCALCULATED, _RECALCULATE)]
                starting = merges.get(row.number, ()) if row.number > self.header_row else ()
                row.is_heading = any(self._is_heading(row, columns) for columns, _ in starting)
                if any(row.cells):
                    _fill_from_above(row, merged)
                merged |= {columns.start: (last, row) for columns, last in starting}
                yield row
            if not page:
                return

    def whole_header(self, first: Row) -> Row:
        """Names that are merged downwards show how many rows it has. Under a shared title, the lower names count."""
        header, last = first, max((last for _, last in self._marks[0].get(first.number, ())), default=0)
        for row in islice(self.rows(), first.number, last) if last > first.number else ():
            cells = [lower or upper for lower, upper in zip_longest(row.cells, header.cells, fillvalue="")]
            header = Row(row.number, row.line, cells)
        return header

    def _is_heading(self, row: Row, merged: range) -> bool:
        """The row's only text, across several named columns. Within one, a merge only gives a long text room."""
        text = "".join(row.cells[merged.start : merged.start + 1])
        return bool(text) and text == "".join(row.cells) and sum(column in merged for column in self.named) > 1

    def overflow(self, row: Row) -> Row:
        self.columns += (f"Column {column_letters(index)}" for index in range(len(self.columns), len(row.cells)))
        return row

    def finish(self, cells: list[str]) -> list[str]:
        return [ESCAPE.sub(_unescape, cell) if "_x" in cell else cell for cell in cells]


def _fill_from_above(row: Row, merged: dict[int, tuple[int, Row]]) -> None:
    """A cell that is merged downwards belongs to each row that it spans, and so does its fault."""
    for column, (last, top) in merged.items():
        if row.number <= last:
            row.cells.extend([""] * (column + 1 - len(row.cells)))
            row.cells[column] = "".join(top.cells[column : column + 1])
            row.faults = [*row.faults, *(fault for fault in top.faults if fault.column == column)]


def _unescape(match: re.Match[str]) -> str:
    code = int(match[1], 16)
    return match[0] if 0xD800 <= code < 0xE000 else chr(code)


def _has_data(sheet: Any) -> bool:
    return any(value is not None for row in islice(sheet.iter_rows(values_only=True), 1000) for value in row)


def _row(number: int, cells: Any) -> Row:
    texts, faults = [], []
    for column, cell in enumerate(cells):
        value = cell.value
        text = "" if value is None else _text(value, cell.number_format)
        if cell.data_type == "e" and value:
            faults.append(
                CellFault("unreadable-cell", column, f"the cell holds the error {quote(value)}", "Correct its formula.")
            )
        elif text is None:
            message = f"the number format {quote(cell.number_format)} is not supported"
            faults.append(
                CellFault("unreadable-cell", column, message, "Format the cell as text, or save the sheet as CSV.")
            )
        texts.append(text or "")
    return Row(number, number, texts, faults)


def _text(value: Any, number_format: str) -> str | None:
    if type(value) is str:
        return value if number_format in ("General", "@") else shown_text(value, number_format)
    if type(value) is bool:
        return str(value).upper()
    return shown(value, number_format) if isinstance(value, int | float) else shown_time(value, number_format)
