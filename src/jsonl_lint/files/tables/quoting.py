"""What the quotes of CSV text tell without parsing it."""

import re

_MOST_ROWS = 20_000


def regular_rows(text: str, separator: str) -> tuple[int, int, int] | None:
    """The length of the whole rows at the start of `text`, their number, and that of their lines.

    None unless every quote opens a cell, closes one or is doubled inside one, and the rows are few enough for a batch.
    """
    parts, end = text.split('"'), len(text)
    # Parts lie outside and inside quotes in turn. The last line break outside them ends the last whole row.
    while parts and (len(parts) % 2 == 0 or "\n" not in parts[-1]):
        end -= len(parts.pop()) + 1
    if not parts:
        return 0, 0, 0
    parts[-1], _, unfinished = parts[-1].rpartition("\n")
    end -= len(unfinished)
    outside = '"'.join(parts[::2]) + "\n"
    edge, rows = re.escape(separator), outside.count("\n")
    if rows > _MOST_ROWS or re.search(f'"(?:(?<=[^{edge}\n"]")|[^{edge}\r\n"])', outside):
        return None
    if "\r" in text and re.search("\r(?!\n)", text):
        return None
    return end, rows, text.count("\n", 0, end)


def opens_after_space(text: str, separator: str) -> bool:
    if separator == " ":
        return False
    edge = f"{re.escape(separator)}\r\n"
    # Inside a quoted cell, quotes come in pairs.
    return re.search(f'"(?<=[{edge} ] ")(?:(?:"")*+(?!")|"(?![^{edge}]))', f"\n{text}") is not None
