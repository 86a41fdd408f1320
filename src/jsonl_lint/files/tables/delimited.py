"""CSV and TSV."""

import codecs
import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from io import StringIO
from itertools import accumulate, chain, count, islice
from typing import TYPE_CHECKING

import webencodings

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.findings import Location, Unreadable
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.core.wording import quote
from jsonl_lint.files.json.chunk import TOO_LONG
from jsonl_lint.files.json.file import refuse_other_content
from jsonl_lint.files.json.values import MAX_RECORD_BYTES
from jsonl_lint.files.storage import Stored
from jsonl_lint.files.tables.quoting import opens_after_space, regular_rows
from jsonl_lint.files.tables.rows import (
    HEADER_SEARCH_ROWS,
    CellFault,
    HeaderScore,
    Page,
    Row,
    Rows,
    TextTable,
    find_header,
    paged,
)

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_QUOTE_HINT = 'Put the whole cell in quotes, and double each quote inside it: "".'


def _lines(pieces: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(StringIO(piece, newline="") for piece in pieces)


def _remembering(lines: Iterator[str], latest: deque[str]) -> Iterator[str]:
    for line in lines:
        latest.append(line)
        yield line


def _with_swallowed_rows(page: Page) -> Rows:
    """In TSV without quoting, a quote that starts one cell and another that ends a later one enclose whole rows."""
    rows = page.rows()
    for index, text in enumerate(map("\t".join, rows.cells)):
        if "\n" not in text or (tabs := len(rows.cells[index]) - 1) < 1:
            continue
        if all(line.count("\t") == tabs and line[0] != "\t" for line in text.split("\n")):
            message = "quotes enclose lines that each look like a whole row"
            hint = "If they are rows, put quotes around each cell that has one. If not, save the table as CSV."
            fault = CellFault("broken-row", 0, message, hint)
            rows.marked[index] = Row(page.numbers[index], 0, rows.cells[index], [fault])
    return rows


class DelimitedFile(TextTable):
    def __init__(self, stored: Stored, score: HeaderScore, options: SourceOptions) -> None:
        super().__init__(stored, score)
        encoding = options.encoding
        try:
            b"a".decode(encoding or "utf-8", "ignore")
        except (LookupError, UnicodeError) as error:
            raise JobError(
                f"unknown encoding {quote(str(encoding))}", "Name one that Python knows, such as cp1251."
            ) from error
        self._encoding = encoding or "UTF-8"

    def _pieces(self) -> Iterator[str]:
        """The text, cut at line ends."""
        rest, given = "", 0

        def line() -> int:
            # Counted on a second reading, so that only a faulty file pays for it.
            return 1 + sum(piece.count("\n") for piece in islice(self._pieces(), given))

        encoding = webencodings.Encoding(self._encoding, codecs.lookup(self._encoding))
        try:
            for text in webencodings.iter_decode(self.stored.blocks(), encoding, errors="strict")[0]:
                rest += text
                cut = rest.rfind("\n") + 1 or rest.rfind("\r", 0, -1) + 1
                yield rest[:cut]
                rest, given = rest[cut:], given + 1
                if len(rest) > MAX_RECORD_BYTES:
                    raise Unreadable("limit-exceeded", *TOO_LONG, Location(line(), 1))
        except UnicodeDecodeError as error:
            refuse_other_content(next(self.stored.blocks()))
            place = Location(line() + error.object.count(b"\n", 0, error.start), 1)
            hint = "Name its encoding, such as --encoding cp1252 or --encoding cp1251, or save it as CSV UTF-8."
            raise Unreadable("invalid-encoding", f"the file is not {self._encoding}", hint, place) from error
        except UnicodeError as error:
            hint = "With no byte order mark, name the order too, such as --encoding utf-16-le."
            raise Unreadable("invalid-encoding", f"the file is not {self._encoding}", hint) from error
        yield rest

    @cached_property
    def _dialect(self) -> tuple[str, bool]:
        """The separator, and whether a line of its own names it. csv.Sniffer misjudges ordinary files."""
        head = list(islice(_lines(self._pieces()), 4 * HEADER_SEARCH_ROWS))
        refuse_other_content("".join(head[:2]).encode())
        if head and (declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\r?\n?', head[0], re.IGNORECASE)):
            return declared[1], True

        @cache
        def rank(separator: str) -> tuple[tuple[int, int], int, int]:
            # Line by line, so that a quote which this separator leaves open hides nothing.
            rows = [Row(0, 0, next(csv.reader([line[:10_000]], delimiter=separator), [])) for line in head]
            if (found := find_header(rows, self._score)) is None:
                return (0, 0), 0, 0
            # A title may split into as many cells as the header, but only the right separator splits the rows alike.
            width = len(found[1].cells)
            return found[0], width, sum(len(row.cells) == width for row in rows)

        best = max(_SEPARATORS, key=rank)
        return best if rank(best)[1] > 1 else _NO_SEPARATOR, False

    def rows(self) -> Iterator[Row]:
        for page in self.pages():
            rows = page.rows()
            yield from map(Row, page.numbers, rows.lines(), rows.cells)

    def pages(self) -> Iterator[Page]:
        for page in self._pages():
            yield page._replace(rows=partial(_with_swallowed_rows, page)) if self._dialect[0] == "\t" else page

    def _pages(self) -> Iterator[Page]:
        separator, declared = self._dialect
        pieces, text, number, line = self._pieces(), "", 1, 1 + declared
        if declared:
            text = next(filter(None, pieces))
            text = text[len(next(_lines([text]))) :]
        for piece in pieces:
            text += piece
            if len(text) > MAX_RECORD_BYTES or (regular := regular_rows(text, separator)) is None:
                skips = self._has_space_before_quote
                break
            end, rows, lines = regular
            if rows:
                yield Page(range(number, number + rows), end, partial(self._regular, text[:end], line))
            text, number, line = text[end:], number + rows, line + lines
        else:
            skips = opens_after_space(text, separator)
        changes = [("spaces before the cells of {} left out", "file", int(skips))]
        for page in paged(self._parsed(chain([text], pieces), number, line, skips)):
            yield page._replace(changes=changes)
            changes = []

    @cached_property
    def _has_space_before_quote(self) -> bool:
        """Only then are spaces skipped. Otherwise they stay, to be counted when they are trimmed."""
        with suppress(Unreadable):
            return any(opens_after_space(piece, self._dialect[0]) for piece in self._pieces())
        return True

    def _reader(self, lines: Iterable[str], skips_spaces: bool = False) -> "Reader":
        csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
        return csv.reader(lines, delimiter=self._dialect[0], strict=True, skipinitialspace=skips_spaces)

    def _regular(self, text: str, line: int) -> Rows:
        """Regular text has no faults, and every line of it ends in a line feed."""
        cells = list(self._reader(StringIO(text)))
        return Rows(cells, lambda: list(accumulate((1 + "".join(row).count("\n") for row in cells), initial=line)), {})

    def _parsed(self, pieces: Iterable[str], number: int, line: int, skips_spaces: bool) -> Iterator[Row]:
        lines, first_line = _lines(pieces), line
        latest: deque[str] = deque(maxlen=1)
        if self._dialect[0] == "\t":
            lines = _remembering(lines, latest)
        reader = self._reader(lines, skips_spaces)
        numbers = count(number)
        while True:
            try:
                for cells in reader:
                    yield Row(next(numbers), line, cells)
                    line = first_line + reader.line_num
                return
            except csv.Error as error:
                number, place = next(numbers), Location(line, 1)
                if "field limit" in str(error):
                    raise Unreadable("limit-exceeded", *TOO_LONG, place) from error
                if first_line + reader.line_num > line + 1 or "end of data" in str(error):
                    message = "a quote in this row is not closed, so the rows after it cannot be told apart"
                    raise Unreadable("broken-row", message, _QUOTE_HINT, place._replace(cell=f"A{number}")) from error
                # Many programs write TSV with no quoting, so there a quote is text like any other.
                fault = CellFault("broken-row", 0, "text follows the closing quote of a cell", _QUOTE_HINT)
                yield (
                    Row(number, line, latest[0].rstrip("\r\n").split("\t"))
                    if latest
                    else Row(number, line, [], [fault])
                )
                line += 1

    def overflow(self, row: Row) -> Row:
        filled = max(index for index, cell in enumerate(row.cells, 1) if cell.strip())
        message = f"the row has {filled} cells, and the header {len(self.columns)}"
        hint = f"Put quotes around a cell that holds {quote(self._dialect[0])}, or name the extra column."
        return replace(row, faults=[CellFault("broken-row", len(self.columns), message, hint)])
