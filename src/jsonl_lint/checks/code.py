"""Tells code, data and mathematics from prose, for the rules that would misread them."""

import re
from functools import cache

# Each pattern starts with a symbol and looks behind for the rest, so that a search passes quickly over words.
_CODE = (
    r"[`;{}=(:<#\n\"'](?:(?<=`)|(?<=[;{}])[ \t]*\r?\n|(?<=[=!<>]=)|(?<==)(?:>| ?[\"'\[{])|(?<=\w\()[)\"']"
    r"|(?<=[A-Za-z]{2}\()(?!e?s\))[\w.]++[,)(\[]|(?<=[\"']:) ?[\"'\[{\d]|(?<=<)/\w+>|(?<=#)include|(?<=\bf[\"'])"
    r"|(?<=\n)[ \t]*(?:def|class|import|return|function|func|fn|var|const|SELECT|echo) )"
)
_MATHEMATICS = r"[\\{$](?:(?<=\\)(?:[A-Za-z]{2}|[(\[{])|(?<=[\^_]\{)|(?<=\$)[^$\s\d][^$\n]{0,200}\$)"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def is_code(text: str) -> bool:
    """Whether there is any in it."""
    return _compiled(_CODE).search("\n" + text) is not None


def is_prose(text: str) -> bool:
    return not is_code(text) and _compiled(_MATHEMATICS).search(text) is None
