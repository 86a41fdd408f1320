"""The rows of one sheet, each cell as the text that its author sees."""

import datetime
import re
from collections.abc import Iterator
from functools import cache, cached_property
from math import isfinite
from typing import NamedTuple
from xml.etree.ElementTree import Element

from jsonl_lint.core.findings import Finding, Unreadable
from jsonl_lint.core.wording import quote
from jsonl_lint.files.storage import BLOCK_SIZE
from jsonl_lint.files.tables.cells import Row, cell_place
from jsonl_lint.files.tables.xlsx.book import LIMITS, TOO_LARGE, Book, Tab, reading
from jsonl_lint.files.tables.xlsx.number_formats import shown, shown_text
from jsonl_lint.files.tables.xlsx.rich_text import PLAIN, Runs, flattened, is_true, text_of, unescaped
from jsonl_lint.files.tables.xlsx.styles import Style
from jsonl_lint.files.tables.xlsx.time_formats import is_time_format, moment, shown_time

HIDDEN = "{} that the sheet hides left out"

_MERGE = re.compile(rb"""mergeCell\s[^<>]*?ref=["']([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)["']""")
_LONGEST_TAG = 200
_DIGITS = "0123456789"
_GENERAL = Style()
_AS_TEXT = "Format the cell as text, or save the sheet as CSV."
_UNCALCULATED = "the formula has no saved value", "Open the workbook in a spreadsheet program, recalculate and save it."
_STRUCK = "the cell has struck-out text", "Delete that text, or remove the line through it."


class Area(NamedTuple):
    columns: range
    rows: range


class _NoText(Exception):
    """A cell's fault: a message, a hint, and what stands in the cell where the fault does not matter."""


class Sheet:
    def __init__(self, book: Book, tab: Tab) -> None:
        self._book = book
        self._part = tab.part
        self._styles = {str(index): style for index, style in enumerate(book.styles)}
        self.title = tab.title
        self.hidden_columns: set[int] = set()
        """Known once a row has been read."""

    @cached_property
    def merges(self) -> dict[int, list[Area]]:
        """By their first row. They follow all the rows, and a search reaches them far sooner than a parser."""
        found: dict[bytes, None] = {}
        with reading(), self._book.archive.open(self._part) as source:
            text = b""
            while block := source.read(BLOCK_SIZE):
                text = text[-_LONGEST_TAG:] + block
                found |= dict.fromkeys(_MERGE.findall(text))
            merges: dict[int, list[Area]] = {}
            for area in map(_area, map(bytes.decode, found)):
                merges.setdefault(area.rows.start, []).append(area)
        return merges

    def rows(self) -> Iterator[Row]:
        """A row that is hidden, by hand, by a filter or in a closed group, is marked as `HIDDEN`."""
        number = 0
        uncalculated: list[Area] = []
        with reading():
            for root, node in self._book.streamed(self._part, "{*}sheetData"):
                if not number:
                    self.hidden_columns = _hidden_columns(root)
                previous, number = number, int(float(node.get("r", number + 1)))
                if number <= previous:
                    raise ValueError("the rows are out of order")
                if number > LIMITS.rows:
                    raise Unreadable(*TOO_LARGE)
                uncalculated = [area for area in uncalculated if number < area.rows.stop]
                row = self._row(node, number, uncalculated)
                row.left_out_as = HIDDEN if _is_hidden(node, "ht") else None
                yield row

    def _row(self, node: Element, number: int, uncalculated: list[Area]) -> Row:
        namespace = node.tag.removesuffix("row")
        value_tag, formula_tag, inline_tag = f"{namespace}v", f"{namespace}f", f"{namespace}is"
        cells: list[str] = []
        faults: list[Finding] = []
        column = -1
        for cell in node.findall(f"{namespace}c"):
            column = _column(address.rstrip(_DIGITS)) if (address := cell.get("r")) else column + 1
            if not len(cell):
                continue
            kind, value, style = cell.get("t"), cell.findtext(value_tag), self._styles.get(cell.get("s", "0"), _GENERAL)
            try:
                if (formula := cell.find(formula_tag)) is not None and self._is_placeholder(kind, value):
                    # Only the first cell of an array holds its formula.
                    if formula.get("t") == "array":
                        uncalculated.append(_area(formula.attrib["ref"]))
                    raise _NoText(*_UNCALCULATED, "")
                if uncalculated and any(column in area.columns for area in uncalculated):
                    raise _NoText(*_UNCALCULATED, "")
                inline = cell.find(inline_tag) if kind == "inlineStr" else None
                text = _styled(self._content(kind, value, style) if inline is None else text_of(inline), style)
                if text and kind in ("s", "str", "inlineStr") and style.code not in ("General", "@", None):
                    text = shown_text(text, style.code or "")
            except _NoText as fault:
                message, hint, text = fault.args
                faults.append(
                    Finding(cell_place(self._book.stored.name, number, column), message, hint, rule="unreadable-cell")
                )
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        return Row(number, number, cells, faults)

    def _is_placeholder(self, kind: str | None, value: str | None) -> bool:
        """A library that cannot calculate saves nothing, or saves 0 and asks for a calculation on opening."""
        if not value:
            return value is None or kind != "str"
        return value == "0" and kind in (None, "n") and self._book.awaits_calculation

    def _content(self, kind: str | None, value: str | None, style: Style) -> str | Runs:
        if not value:
            return ""
        match kind:
            case "s":
                return self._book.strings[int(value)]
            case "str" | "inlineStr":
                return unescaped(value)
            case "b":
                return "TRUE" if is_true(value) else "FALSE"
            case "e":
                raise _NoText(f"the cell holds the error {quote(value)}", "Correct its formula.", value)
        text = _iso_date(value, style) if kind == "d" else self._number(value, style)
        if text is None:
            name = style.format_id if style.code is None else quote(style.code)
            raise _NoText(f"the number format {name} is not supported", _AS_TEXT, "")
        return text

    def _number(self, value: str, style: Style) -> str | None:
        number = int(value) if value.lstrip("-").isdecimal() else float(value)
        if (number_format := style.number_format(number)) is None:
            return None
        try:
            if not isfinite(number):
                raise OverflowError
            if not is_time_format(number_format):
                return shown(number, number_format)
            return shown_time(moment(number, number_format, self._book.counts_from_1904), number_format)
        except OverflowError:
            raise _NoText(f"{quote(value)} is out of range for the format of its cell", _AS_TEXT, "") from None


def _iso_date(value: str, style: Style) -> str | None:
    """Strict OOXML stores a date as text."""
    number_format = style.number_format(1) or ""
    if not is_time_format(number_format):
        return value
    try:
        stored = datetime.datetime.fromisoformat(value if "-" in value[:5] else f"1899-12-30T{value}")
        # A time has the noise of a binary fraction, as in 09:04:59.99999999999786.
        rounded = stored.replace(microsecond=0) + datetime.timedelta(microseconds=round(stored.microsecond, -3))
        return shown_time(rounded, number_format)
    except (ValueError, OverflowError):
        return None


def _styled(content: str | Runs, style: Style) -> str:
    if isinstance(content, str) and style.font == PLAIN:
        return content
    text, is_struck = flattened(((content, None),) if isinstance(content, str) else content, style.font)
    if is_struck:
        raise _NoText(*_STRUCK, text)
    return text


@cache
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]+", letters):
        raise ValueError(letters)
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
        if number > LIMITS.columns:
            raise Unreadable(*TOO_LARGE)
    return number - 1


def _area(reference: str) -> Area:
    corners = re.findall(r"([A-Z]+)\$?(\d+)", reference)
    (left, top), (right, bottom) = corners[0], corners[-1]
    return Area(range(_column(left), _column(right) + 1), range(int(top), int(bottom) + 1))


def _is_hidden(node: Element, size: str) -> bool:
    return is_true(node.get("hidden")) or float(node.get(size) or 1) == 0


def _hidden_columns(root: Element) -> set[int]:
    hidden = (node for node in root.iterfind("{*}cols/{*}col") if _is_hidden(node, "width"))
    spans = (range(int(node.attrib["min"]) - 1, min(int(node.attrib["max"]), LIMITS.columns)) for node in hidden)
    return set().union(*spans)
