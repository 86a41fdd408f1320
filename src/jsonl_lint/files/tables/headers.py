"""Finds a table's header among its first rows, or finds that it has none."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from statistics import median_high, median_low
from typing import Literal, NamedTuple

from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.files.tables.cells import Row

HEADER_SEARCH_ROWS = 50
_MOST_TITLE_ROWS = 8
_LONGEST_NAME = 60
_MOST_WORDS = 5
_NUMBER = re.compile(r"[-+−$€]?[.,]?\d[\d.,:/ T-]*%?")
_IDEOGRAPH = r"[\u3040-\u30ff\u4e00-\u9fff]"

HeaderScore = Callable[[Sequence[str]], int]
"""How much a row looks like the header that is wanted; 0 when not at all."""

Kind = Literal["number", "letter", "sentence", "name"]


class Start(NamedTuple):
    """The row at which a table starts, below any titles."""

    row: Row
    is_header: bool
    points: int = 0
    """What `HeaderScore` gives a header."""
    is_certain: bool = False
    """Something marks it as a header, besides that its cells are short."""


def first_filled(rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if any(map(str.strip, row.cells))), HEADER_SEARCH_ROWS))


def filled_cells(row: Row) -> list[str]:
    return list(filter(None, map(str.strip, row.cells)))


def extent(row: Row) -> int:
    """The number of its cells, up to the last that is filled."""
    return max((index for index, cell in enumerate(row.cells, 1) if cell.strip()), default=0)


def find_start(rows: Sequence[Row], score: HeaderScore, options: SourceOptions) -> Start | None:
    """Only a row with nothing but titles above it can be the header, so no record is ever passed over."""
    if not rows:
        return None
    widths = [len(filled_cells(row)) for row in rows]
    usual = median_high([width for width in widths if width > 1] or [1])
    is_one_column = median_low(widths) == 1
    headers = [
        start
        for index in _below_titles(rows, widths, usual, score)
        if (is_one_column or widths[index] > 1) and (start := _judged(rows[index], rows[index + 1 :], score, options))
    ]
    if headers:
        unlabelled = [start for start in headers if len(filled_cells(start.row)) == 1 or not _is_labelled(start.row)]
        return max(unlabelled or headers, key=lambda start: (start.points, min(len(filled_cells(start.row)), usual)))
    for row, below in pairwise(rows) if not is_one_column else ():
        (text, *others) = filled_cells(row)
        if others or (_kind(text) == "sentence" and below.number == row.number + 1):
            return Start(row, is_header=False)
    return Start(rows[0], is_header=False)


def _below_titles(rows: Sequence[Row], widths: list[int], usual: int, score: HeaderScore) -> Iterator[int]:
    """A title is narrower than the table, is a label such as "Author:", or has an empty row below it."""
    unlabelled: list[int] = []
    for index, (row, width) in enumerate(zip(rows, widths, strict=True)):
        is_set_apart = (
            0 < index <= _MOST_TITLE_ROWS
            and index + 1 < len(rows)
            and rows[index - 1].number + 1 < row.number == rows[index + 1].number - 1
        )
        if width == 1:
            is_below_titles = index == 0 or (index == 1 and widths[0] == 1)
        else:
            # In one column of text, a row with a note beside it does not make titles of those above.
            heads_table = index < 2 or median_high(widths[index + 1 :] or [1]) > 1
            is_below_titles = heads_table and all(above < usual or 2 * above <= width for above in unlabelled)
        if is_set_apart and any(above >= width for above in unlabelled):
            # Rows as wide as this one may be a header and its records, with a gap among them.
            is_set_apart = _is_plainly_a_header(row, rows[index + 1], score)
        if is_below_titles or is_set_apart:
            yield index
        if not (index < _MOST_TITLE_ROWS and _is_labelled(row)):
            unlabelled.append(width)


def _is_plainly_a_header(row: Row, below: Row, score: HeaderScore) -> bool:
    """More than one of its cells is a known name, and none is the cell below it with another number."""
    cells = filled_cells(row)
    pairs = zip(row.cells, below.cells, strict=False)
    is_in_series = any(one.strip() and re.sub(r"\d+", "0", one) == re.sub(r"\d+", "0", other) for one, other in pairs)
    return not is_in_series and score(cells) > max(score([cell]) for cell in cells) * (len(cells) > 1)


def _is_labelled(row: Row) -> bool:
    first, *others = filled_cells(row)
    return first.endswith(":") and len(first.split()) <= 2 and not any(cell.endswith(":") for cell in others[:1])


def _judged(row: Row, below: Sequence[Row], score: HeaderScore, options: SourceOptions) -> Start | None:
    """None for a record. Each column votes, by whether its top cell is like those under it."""
    cells = [cell.strip() for cell in row.cells]
    if any(_is_asked_for(cell, options) for cell in cells if len(cell) > 1):
        return Start(row, True, max(score(filled_cells(row)), 1), is_certain=True)
    columns = [
        [text for other in below if index < len(other.cells) and (text := other.cells[index].strip())]
        for index in range(len(cells))
    ]
    wordiest = max(columns, key=lambda column: sum(map(len, column)))
    counting = _counting(cells)
    like = unlike = 0
    for index, (cell, column) in enumerate(zip(cells, columns, strict=True)):
        if not cell or index in counting:
            continue
        kind, kinds = _kind(cell), list(map(_kind, column))
        if kind == "sentence":
            like += kind in kinds or column is wordiest
        elif kind != "name" and 2 * kinds.count(kind) >= len(kinds):
            like += bool(kinds) or not below
        elif kinds and kind != "number":
            is_over_sentences = column is wordiest and 2 * kinds.count("sentence") > len(kinds)
            unlike += is_over_sentences or set(kinds) in ({"number"}, {"letter"})
    # A known word counts too, but not a letter: an answer is often one.
    words = [cell for cell in cells if cell and _kind(cell) == "name"]
    if like and like >= unlike + bool(words and score(words)):
        return None
    names = [cell for cell in cells if cell and _kind(cell) != "sentence"]
    points = score(names) if names else 0
    return Start(row, True, points, is_certain=bool(points or unlike))


def _is_asked_for(cell: str, options: SourceOptions) -> bool:
    """A name that the user gave is one, even if it is a whole sentence, as those of a survey are."""
    name = " ".join(cell.split()).casefold()
    is_mapped = any(name == source.casefold() for _, source in options.map)
    return is_mapped or f"{{{name}}}" in (options.template or "").casefold()


def _counting(cells: list[str]) -> set[int]:
    """The positions of cells that count up, as 1, 2, 3 or A, B, C do: they may be names as well as values."""
    ranks = [int(cell) if cell.isdecimal() and len(cell) < 5 else ord(cell) if len(cell) == 1 else -2 for cell in cells]
    steps = [index for index, (left, right) in enumerate(pairwise(ranks)) if right == left + 1]
    return {*steps, *(index + 1 for index in steps)}


def _kind(text: str) -> Kind:
    if len(text) > _LONGEST_NAME:
        return "sentence"
    if _NUMBER.fullmatch(text):
        return "number"
    if len(text) == 1 and text.lower() != text.upper():
        return "letter"
    # Chinese and Japanese have no spaces, and about two characters to a word.
    words = len(text.split()) + (0 if text.isascii() else len(re.findall(_IDEOGRAPH, text)) // 2)
    is_sentence = words > _MOST_WORDS or text[-1] in "?？。!" or (text[-1] == "." and words > 2)
    return "sentence" if is_sentence else "name"
