"""Tells code, data and mathematics from prose, for the rules that would misread them."""

import re

_CODE = (
    r"`|[;{}][ \t]*\r?\n|[=!<>]=|=>|\w\(\)|\w\([\"']|\bf[\"']|\w\.\w+\(|\b[A-Za-z_]\w* ?= ?[\"'\[{]|[\"']: ?[\"'\[{\d]"
    r"|</\w+>|#include|(?m:^[ \t]*(?:def|class|import|return|function|func|fn|var|let|const|SELECT|echo) )"
)
_MATHEMATICS = r"\\[A-Za-z]{2}|\\[(\[{]|[\^_]\{|\$[^$\s\d][^$\n]*\$"


def is_code(text: str) -> bool:
    """Whether there is any in it."""
    return re.search(_CODE, text) is not None


def is_prose(text: str) -> bool:
    return not is_code(text) and re.search(_MATHEMATICS, text) is None
