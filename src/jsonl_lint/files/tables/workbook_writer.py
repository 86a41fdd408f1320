"""Writes a sheet in which text stays text, and reads back exactly."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import IO, Any

from jsonl_lint.core.facts.files import FILES

CREATOR = "jsonl-lint"
"""Marks a workbook whose cells must not be trimmed when it is read back."""

# XML cannot hold control characters, and text may itself look like an escape.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_WIDTHS = (70, 40)


def escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def is_too_long(text: str) -> bool:
    limit = FILES.workbook.cell_characters
    # A spreadsheet counts UTF-16 units, and an escape takes seven.
    return len(text) * 7 > limit and len(escaped(text).encode("utf-16-le")) // 2 > limit


def write_sheet(
    file: IO[bytes],
    header: Sequence[str],
    rows: Iterable[Sequence[str | float | None]],
    *,
    widths: Sequence[int] = _WIDTHS,
    numeric: Collection[str] = (),
    unwrapped: Collection[str] = (),
    hidden: tuple[str, Iterable[str]] | None = None,
) -> None:
    """`numeric` and `unwrapped` name columns. `hidden` is a second sheet's title and texts, iterated after `rows`."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    book.properties.creator = CREATOR
    sheet: Any = book.create_sheet("Records")
    sheet.freeze_panes = "A2"
    # A row is written out as it is appended, so one cell for each column serves them all.
    cells = [WriteOnlyCell(sheet) for _ in header]

    def append(values: Sequence[str | float | None]) -> None:
        # An empty cell is left out, and takes its column's format.
        sheet.append(
            [None if value in (None, "") else _filled(cell, value) for cell, value in zip(cells, values, strict=True)]
        )

    for index, (name, cell) in enumerate(zip(header, cells, strict=True)):
        column = sheet.column_dimensions[get_column_letter(index + 1)]
        column.width = widths[index] if index < len(widths) else 20
        # The text format keeps 007 and 1/2 as a reviewer types them. The column's serves the rows that they add.
        column.number_format = cell.number_format = "General" if name in numeric else "@"
        column.alignment = cell.alignment = Alignment(wrap_text=name not in unwrapped, vertical="top")
        cell.font = Font(bold=True)
    append(header)
    for cell in cells:
        cell.font = Font()
    for row in rows:
        append(row)
    if hidden:
        aside: Any = book.create_sheet(hidden[0])
        aside.sheet_state = "hidden"
        for text in hidden[1]:
            aside.append([text])
    book.save(file)


def _filled(cell: Any, value: str | float | None) -> Any:
    # Without its type, =1+1 would be a formula, and #N/A an error.
    cell.value, cell.data_type = (escaped(value), "s") if isinstance(value, str) else (value, "n")
    return cell
