"""Strict JSON to Python values, with the spelling of numbers kept."""

import copyreg
import gc
import os
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from jiter import LosslessFloat, from_json

from jsonl_lint.core.facts.files import FILES
from jsonl_lint.files.json.spans import STRING

MAX_RECORD_BYTES = FILES.limits.record_bytes
MAX_DEPTH = FILES.limits.depth
MAX_DIGITS = FILES.limits.integer_digits
MAX_VALUES = FILES.limits.values
MAX_KEYS = FILES.limits.keys
MARK = b"\xef\xbb\xbf"

parse_strictly = partial(
    from_json, allow_inf_nan=False, catch_duplicate_keys=True, float_mode="lossless-float", cache_mode="keys"
)
"""Raises ValueError; `diagnose` then finds the cause."""

copyreg.pickle(LosslessFloat, lambda number: (_lossless, (bytes(number),)))

_MARKER = int.from_bytes(os.urandom(7))
_CONTAINERS = frozenset((dict, list))
_MINUS_ZERO = re.compile(rb"-0(?<![\w-]-0)\s*+[,\]}]")


def excess_of(text: bytes) -> str | None:
    """What the text holds too many of to be one record. The checks make a column for each distinct key."""
    is_long = len(text) > 2 * MAX_VALUES and text.count(b",") >= MAX_VALUES
    if is_long and re.sub(STRING, b"", text).count(b",") >= MAX_VALUES:
        return f"more than {MAX_VALUES:,} values"
    if len(text) > 7 * MAX_KEYS and text.count(b":") > MAX_KEYS:
        keys = {match[1] for match in re.finditer(rb"(" + STRING + rb")(\s*+:)?", text) if match[2]}
        if len(keys) > MAX_KEYS:
            return f"more than {MAX_KEYS:,} distinct keys"
    return None


def parse_items(items: bytes) -> list[Any] | None:
    """The values of `items`, which are separated by commas. None if they need a closer look, one by one."""
    if excess_of(items):
        return None
    # The parser refuses more than 200 levels, so under this many it refuses what may be too deep, at no cost.
    padding = 210 - MAX_DEPTH
    try:
        values: list[Any] = parse_strictly(b"".join((b"[" * padding, items, b"]" * padding)))
    except ValueError:
        return None
    for _ in range(padding - 1):
        if len(values) != 1 or type(values[0]) is not list:
            return None
        (values,) = values
    return values


def parse_lines(text: bytes, count: int) -> list[Any] | None:
    """One value for each line, in one call to the parser.

    A random number, which the text cannot know, is put between the lines. Only if each comes back in its place, at the
    top level, was each line one value.
    """
    values = parse_items(text.replace(b"\n", b"\n,%d," % _MARKER, count - 1))
    return values[::2] if values and len(values) == 2 * count - 1 and values[1::2].count(_MARKER) == count - 1 else None


def is_json(text: bytes) -> bool:
    try:
        from_json(text)
    except ValueError:
        return False
    return True


def nests_too_deep(values: Sequence[Any]) -> bool:
    level = values
    for _ in range(MAX_DEPTH + 1):
        level = [value for value in level if type(value) in _CONTAINERS]
        if not level:
            return False
        # The items of every list and the values of every dict, gathered in one call.
        level = gc.get_referents(*level)
    return True


def may_hold_minus_zero(text: bytes) -> bool:
    """`-0` is the one number whose spelling `parse_strictly` loses."""
    return _MINUS_ZERO.search(text) is not None


def parse_keeping_minus_zero(text: bytes) -> Any:
    import json

    def number(spelling: str) -> int | LosslessFloat:
        return LosslessFloat(b"-0") if spelling == "-0" else parse_strictly(spelling.encode())

    return json.loads(text, parse_int=number, parse_float=number)


def parse_exactly(text: bytes) -> Any:
    return parse_keeping_minus_zero(text) if may_hold_minus_zero(text) else parse_strictly(text)


def _lossless(spelling: bytes) -> LosslessFloat:
    return LosslessFloat(spelling)
