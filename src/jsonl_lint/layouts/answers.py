"""Which options an answer names."""

import re
from collections.abc import Sequence
from typing import Any

from jsonl_lint.layouts.options import LABEL, Offered
from jsonl_lint.layouts.values import spelled, unpacked
from jsonl_lint.layouts.vocabulary import meaning_of

FROM_0, FROM_1, VALUES = "from-0", "from-1", "values"
FIRST_NUMBER = {FROM_0: 0, FROM_1: 1}
WITHHELD = "-1"
_AROUND = "()[]（）.: \t\r\n"
_is_integer = re.compile(r"[0-9]{1,9}(\.0+)?").fullmatch
_BETWEEN = r"\s*(?:[,;/&+|]|\s(?:and|и|y)\s|\s)\s*"


def as_number(text: str) -> int | None:
    """A table library turns a column of integers with a gap in it into floats."""
    return int(float(text)) if _is_integer(text) else None


def items_of(answer: Any) -> list[str]:
    answer = unpacked(answer)
    return [(spelled(item) or "").strip() for item in (answer if type(answer) is list else [answer])]


def is_one_hot(items: Sequence[str], offered: Offered) -> bool:
    return len(items) == len(offered.texts) > 1 and set(items) <= {"0", "1", "0.0", "1.0", "true", "false"}


def positions(answer: Any, offered: Offered, numbering: str | None) -> list[int] | None:
    """None if it is not all names of options. Without a numbering, a number can only be a label of the source's."""
    if (whole := spelled(answer)) is not None and (found := _position(whole.strip(), offered, numbering)) is not None:
        return [found]
    items = items_of(answer)
    if is_one_hot(items, offered):
        return [index for index, item in enumerate(items) if item in ("1", "1.0", "true")] or None
    if len(items) == 1 and items[0] == (whole or "").strip():
        items = _several(items[0])
    if len(items) > len(offered.texts):
        return None
    named = [position for item in items if (position := _position(item, offered, numbering)) is not None]
    return named if named and len(set(named)) == len(items) else None


def _several(text: str) -> list[str]:
    """`A, C` and `AC` are two labels each."""
    if text.isalpha() and text.isupper() and list(text) == sorted(text):
        return list(text)
    items = re.split(_BETWEEN, text)
    return items if all(len(item.strip(_AROUND)) <= 2 for item in items) else []


def _position(text: str, offered: Offered, numbering: str | None) -> int | None:
    if not text:
        return None
    ways = (by_text, by_label) if numbering == VALUES else (by_label, by_text)
    number = as_number(text)
    if number is not None and numbering in FIRST_NUMBER and str(number) not in offered.names:
        position = number - FIRST_NUMBER[numbering]
        return position if 0 <= position < len(offered.texts) and offered.texts[position] else None
    for way in (*ways, _by_longer_name):
        if (found := way(text, offered)) is not None and offered.texts[found]:
            return found
    return None


def by_label(text: str, offered: Offered) -> int | None:
    label = text.strip(_AROUND).upper()
    for labels in (offered.names, offered.labels):
        for index, own in enumerate(labels[: len(offered.texts)]):
            if own.upper() == label:
                return index
    return None


def by_text(text: str, offered: Offered) -> int | None:
    if text in offered.texts:
        return offered.texts.index(text)
    wanted = _loosely(text)
    alike = [index for index, option in enumerate(offered.texts) if _loosely(option) == wanted]
    return alike[0] if len(alike) == 1 else None


def _loosely(text: str) -> str:
    text = " ".join(text.casefold().split())
    return re.sub(r"(?<=\d)\.0+$|\.$", "", text) if text.endswith((".", "0")) else text


def _by_longer_name(text: str, offered: Offered) -> int | None:
    """`Option B`, or `B. elm` with the option's own text."""
    if labelled := re.match(LABEL, text):
        position = by_label(labelled[1], offered)
        return position if position == by_text(text[labelled.end() :], offered) else None
    worded = re.fullmatch(r"([^\W\d_]+)[ _-](\w)", text)
    return by_label(worded[2], offered) if worded and meaning_of(worded[1]).kind in ("options", "answer") else None


def numbers_in(answer: Any, offered: Offered) -> list[int]:
    """Those that could be positions: neither a one-hot list nor labels of the source's."""
    items = items_of(answer)
    if is_one_hot(items, offered):
        return []
    if len(items) == 1 and not items[0].isdecimal() and as_number(items[0]) is None:
        items = _several(items[0]) if by_text(items[0], offered) is None else []
    numbers = [number for item in items if (number := as_number(item)) is not None]
    return [number for number in numbers if str(number) not in offered.names] if len(numbers) == len(items) else []


def numberings(pairs: Sequence[tuple[Any, Offered]]) -> list[str | None]:
    """Every fair reading of these answers. None stands for one in which numbers play no part."""
    numbered = [(number, offered) for answer, offered in pairs for number in numbers_in(answer, offered)]
    if not numbered:
        texts = [(str(answer).strip(), offered) for answer, offered in pairs]
        is_by_text = any(by_label(*pair) is None for pair in texts) and all(
            by_text(*pair) is not None for pair in texts
        )
        return [VALUES if is_by_text else None]
    starts = shown if len(shown := _starts(numbered)) == 1 else [FROM_0, FROM_1]
    strays = sum(number > len(offered.texts) for number, offered in numbered)
    own = [_with_value(number, offered) for number, offered in numbered]
    if None in own and 2 * strays <= len(numbered):
        return [*starts] if 2 * len(numbered) > len(pairs) or 2 * own.count(None) > len(own) else [VALUES]
    if strays or 2 * len(numbered) <= len(pairs):
        return [VALUES]
    differing = (
        start
        for start in starts
        if any(number - FIRST_NUMBER[start] != at for (number, _), at in zip(numbered, own, strict=True))
    )
    return [VALUES, *differing]


def starts_shown(pairs: Sequence[tuple[Any, Offered]]) -> list[str]:
    return _starts([(number, offered) for answer, offered in pairs for number in numbers_in(answer, offered)])


def _starts(numbered: Sequence[tuple[int, Offered]]) -> list[str]:
    """Only counting from 0 gives a 0, and only counting from 1 gives the number of options."""
    has_zero = any(number == 0 for number, _ in numbered)
    has_last = any(number == _count(offered) for number, offered in numbered)
    return [start for start, is_shown in ((FROM_0, has_zero), (FROM_1, has_last)) if is_shown]


def _with_value(number: int, offered: Offered) -> int | None:
    return by_text(str(number), offered) if str(number) in "".join(offered.texts) else None


def _count(offered: Offered) -> int:
    return max(index for index, text in enumerate(offered.texts, 1) if text)
