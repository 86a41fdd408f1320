"""What a file's quotes mean, which the csv module must be told before it starts."""

import re
from collections import Counter
from collections.abc import Iterable

from jsonl_lint.files.json.values import MAX_RECORD_BYTES

_INSIDE = r'(?:[^"]++|"")*+'
_TSV_QUOTES = re.compile(rf'"(?<![^\t\r\n]")(?P<inside>{_INSIDE})(?:"(?![^\t\r\n])|(?P<open>\Z))|"[^\t\r\n]*')
_ALL_QUOTED = re.compile(r'(?:(?:"[^"]*"|[-\d.]*)(?:\t|(?=[\r\n])))*+[\r\n]')
_ENOUGH_EVIDENCE = 1000


def is_quoted_tsv(pieces: Iterable[str]) -> bool:
    """Whether quotes enclose cells, as Excel and pandas write them, or are text, as many other programs write them."""
    seen: Counter[str] = Counter()
    tabs: set[int] = set()
    rest = ""
    for index, piece in enumerate(filter(None, pieces)):
        if index == 0 and (first := _ALL_QUOTED.match(piece)) and '"' in first[0]:
            return True
        tabs.update(line.count("\t") for line in piece.split("\n") if line.strip())
        text, rest = rest + piece, ""
        seen["commas"] += piece.count(",")
        for match in _TSV_QUOTES.finditer(text):
            if match["open"] is not None:
                rest = match[0]
            else:
                seen[_kind_of_quotes(match["inside"])] += 1
                seen["commas"] -= match[0].count(",")
        if len(rest) > MAX_RECORD_BYTES or seen["stray"] + seen["needed"] + seen["lines"] > _ENOUGH_EVIDENCE:
            break
    else:
        seen["stray"] += bool(rest)
    # Read without quoting, a cell of several lines would fall apart into records.
    if seen["needed"] + seen["lines"] > seen["stray"] or (seen["lines"] and len(tabs) > 1):
        return True
    # Excel also encloses every cell that has a comma, and no others.
    return bool(seen["comma"]) and not (seen["stray"] or seen["needless"] or seen["commas"])


def _kind_of_quotes(inside: str | None) -> str:
    if inside is None:
        return "stray"
    if "\n" in inside or "\r" in inside:
        return "lines"
    # The csv module writes an empty cell that is alone in its row as a pair of quotes.
    if not inside or '"' in inside or "\t" in inside:
        return "needed"
    return "comma" if "," in inside else "needless"


def opens_after_space(text: str, separator: str) -> bool:
    """Whether a cell's opening quote has a space before it, as in `a, "b"`."""
    if separator == " ":
        return False
    edge = f"{re.escape(separator)}\r\n"
    # Inside a quoted cell, quotes come in pairs.
    after_space = re.compile(f'"(?<=[{edge} ] ")(?:(?:"")*+(?!")|"(?![^{edge}]))')
    if not after_space.search(f"\n{text}"):
        return False
    # A closing quote may follow a space too.
    return after_space.search("\n" + re.sub(f'"(?<![^{edge}]"){_INSIDE}"', "x", text)) is not None
