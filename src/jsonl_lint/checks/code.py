"""Tells code, data and mathematics from prose, for the rules that would misread them."""

import re
from functools import cache

# Each pattern starts with a symbol and looks behind for the rest, so that a search passes quickly over words.
_CODE = (
    "`",
    *(rf"{end}[ \t]*\r?\n" for end in (";", r"\{", r"\}")),
    r"""=(?:(?<=[=!<>]=)|>| ?["'\[{])""",
    r"""\((?:(?<=\w\()[)"']|(?<=[A-Za-z]{2}\()(?!e?s\))[\w.]++[,)(\[])""",
    r""":(?<=["']:) ?["'\[{\d]""",
    r"</\w+>",
    "#include",
    *(rf"{quote}(?<=\bf{quote})" for quote in "\"'"),
    r"\n[ \t]*+(?:def|class|import|return|function|func|fn|var|const|SELECT|echo) ",
)
_MATHEMATICS = (r"\\(?:[A-Za-z]{2}|[(\[{])", r"\{(?<=[\^_]\{)", r"\$[^$\s\d][^$\n]{0,200}+\$")


@cache
def _sign_of(with_mathematics: bool) -> re.Pattern[str]:
    return re.compile("|".join(_CODE + _MATHEMATICS if with_mathematics else _CODE))


def is_code(text: str) -> bool:
    """Whether there is any in it."""
    return _sign_of(False).search("\n" + text) is not None


def is_prose(text: str) -> bool:
    return _sign_of(True).search("\n" + text) is None
