"""Reads which options an answer names, and how it is written."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from jsonl_lint.core.findings import Span

NO_OPTION = "no option's label or text"
_TEXT = "an option's text"
_LONGEST_LABELS = 40
_LABEL = r"[(\[]?(?:[A-Za-zА-яЁё]|[0-9]{1,2})[)\].]?"
_LABELS = rf"({_LABEL})(?:(\s*[,;/]\s*|\s+(?:and|и|y)\s+|\s+){_LABEL})*"


class Answer(NamedTuple):
    positions: tuple[int, ...] = ()
    """Of the options that it names."""
    form: str = ""
    """In words. It is empty when that cannot be told."""
    joint: str | None = None
    """What stands between several labels."""
    stray: Span | None = None
    """A label that no option has."""


UNKNOWN = Answer()


def read_answer(written: Any, labels: tuple[str, ...], texts: Sequence[str], shows_labels: bool = True) -> Answer:
    if type(written) is list:
        items = [read_answer(item, labels, texts, shows_labels) for item in written]
        stray = next((item.stray for item in items if item.stray), None)
        return Answer(tuple(sorted({position for item in items for position in item.positions})), stray=stray)
    if type(written) is not str or not (answer := written.strip()):
        return UNKNOWN
    as_labels = _as_labels(written, labels) if len(written) <= _LONGEST_LABELS else None
    if answer in texts:
        # Among the blood groups, "B" may be a label or a text.
        return UNKNOWN if as_labels and as_labels.positions else Answer((texts.index(answer),), _TEXT)
    if as_labels:
        # Where the prompt shows no labels, an answer may count the options in any way.
        return as_labels if shows_labels or (answer.isascii() and answer.isupper()) else UNKNOWN
    plain = [_plain(text) for text in texts]
    if _plain(answer) in plain:
        return Answer((plain.index(_plain(answer)),), _TEXT)
    if (start := re.match(r"\(?(\w{1,2})[.):]\s", answer)) and start[1] in labels:
        return Answer((labels.index(start[1]),), "a label with words after it")
    return Answer(form=NO_OPTION)


def _plain(text: str) -> str:
    return text.casefold().rstrip(".")


@lru_cache(maxsize=4096)
def _as_labels(written: str, labels: tuple[str, ...]) -> Answer | None:
    answer = written.strip()
    if len(answer) > 1 and answer not in labels and len(set(answer) & set(labels)) == len(answer):
        return Answer(tuple(sorted(map(labels.index, answer))), "a bare label", "")
    if not (whole := re.fullmatch(_LABELS, answer)):
        return None
    positions = {label.casefold(): position for position, label in enumerate(labels)}
    named = list(re.finditer(r"\w+", re.sub(r"(?<=\w\s)(?:and|и|y)(?=\s\w)", lambda word: " " * len(word[0]), written)))
    if stray := next((label for label in named if label[0].casefold() not in positions), None):
        return Answer(stray=stray.span())
    if named[0][0] not in labels:
        form = f"a label in {'capitals' if named[0][0].isupper() else 'lower case'}"
    else:
        form = {")": "a label in brackets", "]": "a label in brackets", ".": "a label with a full stop"}.get(
            whole[1][-1], "a bare label"
        )
    return Answer(tuple(sorted({positions[label[0].casefold()] for label in named})), form, whole[2])
