"""CSV and TSV."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from io import StringIO
from itertools import chain, islice
from typing import NamedTuple

import webencodings

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.findings import Finding, Location, Unreadable
from jsonl_lint.core.records import Change
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.core.wording import quote
from jsonl_lint.files.json.chunk import TOO_LONG
from jsonl_lint.files.json.file import refuse_other_content
from jsonl_lint.files.json.values import MAX_RECORD_BYTES
from jsonl_lint.files.storage import Stored
from jsonl_lint.files.tables.cells import Row, cell_place
from jsonl_lint.files.tables.headers import HeaderScore, extent, find_start, first_filled
from jsonl_lint.files.tables.quoting import is_quoted_tsv, opens_after_space
from jsonl_lint.files.tables.rows import TextTable

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_HEAD_CHARACTERS = 1 << 17
_QUOTE_HINT = 'Put the whole cell in quotes, and double each quote inside it: "".'


class _Dialect(NamedTuple):
    separator: str
    is_declared: bool
    """The first line only names the separator."""
    is_quoted: bool
    skips_spaces: bool
    """Only if some stand before a quote. Otherwise they stay, to be counted when they are trimmed."""


class _Fit(NamedTuple):
    """How well a separator splits the first rows. The earlier a field, the more it weighs."""

    is_regular_under_header: bool = False
    points: int = 0
    even_rows: int = 0
    is_tight: bool = False
    """No space follows the separator, as one follows a comma in a sentence."""
    width: int = 0


def _lines(pieces: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(StringIO(piece, newline="") for piece in pieces)


class DelimitedFile(TextTable):
    def __init__(self, stored: Stored, score: HeaderScore, options: SourceOptions) -> None:
        super().__init__(stored, score, options)
        csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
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

    def _readable_pieces(self) -> Iterator[str]:
        """For a look ahead. A failure is reported when the rows reach it."""
        with suppress(Unreadable):
            yield from self._pieces()

    @cached_property
    def _dialect(self) -> _Dialect:
        head = ""
        for piece in self._pieces():
            if len(head := head + piece) >= _HEAD_CHARACTERS:
                break
        refuse_other_content("".join(islice(_lines([head]), 2)).encode())
        declared = re.match(r'"?sep=([^"\r\n])"?[,;\t]*(?![^\r\n])', head, re.IGNORECASE)
        separator = declared[1] if declared else self._separator(head)
        is_quoted = separator != "\t" or is_quoted_tsv(self._readable_pieces())
        skips_spaces = is_quoted and any(opens_after_space(piece, separator) for piece in self._readable_pieces())
        return _Dialect(separator, bool(declared), is_quoted, skips_spaces)

    def _separator(self, head: str) -> str:
        """csv.Sniffer misjudges ordinary files."""
        is_tsv = self.name.lower().removesuffix(".gz").endswith(".tsv")
        if is_tsv and "\t" in head:
            return "\t"
        fits = {separator: self._fit(head, separator) for separator in _SEPARATORS}
        best = max(fits, key=fits.__getitem__)
        if is_tsv:
            # With no tab it has one column, unless known names show that it is CSV under the wrong name.
            return best if fits[best].width > 1 and fits[best].points else "\t"
        return best if fits[best].width > 1 else _NO_SEPARATOR

    def _fit(self, head: str, separator: str) -> _Fit:
        reader = csv.reader(_lines([head]), delimiter=separator, skipinitialspace=True)
        try:
            rows = first_filled(Row(number, 0, cells) for number, cells in enumerate(reader, 1))
        except csv.Error:
            return _Fit()
        if (start := find_start(rows, self._score, self._options)) is None:
            return _Fit()
        # A title may split into as many cells as the header, but only the right separator splits the rows alike.
        widths = Counter(len(row.cells) for row in rows if row.number >= start.row.number)
        width = len(start.row.cells) if start.is_header else widths.most_common(1)[0][0]
        even = widths[width] if width > 1 else 0
        is_regular = even >= 0.8 * widths.total()
        # What still holds a separator is a piece of a row rather than a name, whatever words it has.
        others = _SEPARATORS if width == 1 else _SEPARATORS.replace(",", "")
        has_names = start.is_header and set(others).isdisjoint("".join(start.row.cells))
        splits_most = width == 1 or 2 * widths[1] <= widths.total()
        points = start.points if has_names and splits_most else 0
        if not (is_regular or points or (start.is_header and even > 1)):
            # These are commas in a column of sentences.
            return _Fit()
        is_tight = 2 * head.count(f"{separator} ") < head.count(separator)
        return _Fit(has_names and is_regular and even > 2, points, even, is_tight, width)

    def file_changes(self) -> list[Change]:
        return [("spaces before the cells of {} left out", "file", int(self._dialect.skips_spaces))]

    def rows(self) -> Iterator[Row]:
        separator, is_declared, is_quoted, skips_spaces = self._dialect
        last_line = ""
        reader = csv.reader(
            (last_line := text for text in islice(_lines(self._pieces()), is_declared, None)),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
            skipinitialspace=skips_spaces,
            strict=True,
        )
        number, first_line = 1, 1 + is_declared
        line = first_line
        while True:
            try:
                for cells in reader:
                    next_line = first_line + reader.line_num
                    is_doubtful = next_line > line + 1 and separator == "\t"
                    yield Row(number, line, cells, self._swallowed_rows(number, cells) if is_doubtful else ())
                    number, line = number + 1, next_line
                return
            except csv.Error as error:
                place = Location(line, 1)
                if "field limit" in str(error):
                    raise Unreadable("limit-exceeded", *TOO_LONG, place) from error
                if first_line + reader.line_num > line + 1 or "end of data" in str(error) or last_line.count('"') % 2:
                    message = "a quote in this row is not closed, so the rows after it cannot be told apart"
                    raise Unreadable("broken-row", message, _QUOTE_HINT, place._replace(cell=f"A{number}")) from error
                yield Row(number, line, [], self._broken(number, 0, "text follows the closing quote of a cell"))
                number, line = number + 1, line + 1

    def _swallowed_rows(self, number: int, cells: list[str]) -> list[Finding]:
        """In TSV without quoting, a quote that starts one cell and another that ends a later one enclose whole rows."""
        tabs = len(cells) - 1
        if not (tabs and all(line.count("\t") == tabs and line[0] != "\t" for line in "\t".join(cells).split("\n"))):
            return []
        hint = "If they are rows, put quotes around each cell that has one. If not, save the table as CSV."
        return self._broken(number, 0, "quotes enclose lines that each look like a whole row", hint)

    def overflow(self, row: Row) -> None:
        width, separator = len(self.columns), self._dialect.separator
        message = f"the row has {extent(row)} cells, and the {'table' if self.is_headless else 'header'} {width}"
        hint = f"Put quotes around a cell that holds {quote(separator)}, or name the extra column."
        row.faults = self._broken(row.number, width, message, hint)

    def _broken(self, number: int, column: int, message: str, hint: str = _QUOTE_HINT) -> list[Finding]:
        return [Finding(cell_place(self.name, number, column), message, hint, rule="broken-row")]
