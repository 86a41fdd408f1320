"""Puts numbers, lists and users' text into messages."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from jsonl_lint.core.masking import mask_text

_QUOTE_LENGTH = 48
_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
# Python calls these fillers printable, but they show as nothing.
_BLANK_LETTERS = re.compile("[\u034f\u115f\u1160\u3164\uffa0]")


def visible(text: str) -> str:
    """`text` on one line, with anything that a terminal would hide or obey spelled out."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else _spell(char) for char in text)
    return text if text.isascii() else _BLANK_LETTERS.sub(lambda match: _spell(match[0]), text)


def _spell(char: str) -> str:
    return _ESCAPES.get(char) or f"<U+{ord(char):04X}>"


def quote(text: str) -> str:
    """A user's text, made safe and short enough for a message."""
    # Cut first, with room for a secret that straddles the end, so that the cache holds no huge text.
    return _quote(text[: _QUOTE_LENGTH + 200])


@lru_cache(maxsize=256)
def _quote(text: str) -> str:
    text = mask_text(text)
    # An inner quote is escaped, and so is a backslash before a quote, so that a report can tell where the text ends.
    shown = re.sub(r'\\(?=\\*(?:"|\Z))|"', lambda match: "\\" + match[0], visible(text[:_QUOTE_LENGTH]))
    return f'"{shown}{"..." if len(text) > _QUOTE_LENGTH else ""}"'


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listing(items: Iterable[str], conjunction: str = "and", most: int = 12) -> str:
    words = list(items)
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def suggestion(typed: str, choices: Collection[str]) -> str:
    """ "Did you mean ...?" for the nearest choice, or nothing when none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(typed.lower(), choices, n=1, cutoff=0.7)
    return f"Did you mean {nearest[0]}? " if nearest else ""


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """A name without its letter case and separators: `Reference_Response` gives `referenceresponse`."""
    return re.sub(r"[\s_.-]+", "", name.casefold())


def shell_words(words: Iterable[str]) -> str:
    """Safe to paste into this system's shell, which on Windows is PowerShell."""
    import shlex

    def quoted(word: str) -> str:
        if os.name != "nt":
            return word if re.fullmatch(r"[\w./:=,-]+", word) else shlex.quote(word)
        return word if re.fullmatch(r"[\w./\\:=-]+", word) else "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"

    return visible(" ".join(map(quoted, words)))


def command(*arguments: str) -> str:
    return shell_words(["jsonl-lint", *arguments])


def as_arguments(options: Mapping[str, Any]) -> Iterator[str]:
    """Options by their names on the command line. A value may be a flag, a list, or a list of pairs."""
    for name, value in options.items():
        if value is True:
            yield f"--{name}"
        elif value is not None and value is not False:
            for item in value if isinstance(value, list | tuple) else [value]:
                yield from (f"--{name}", "=".join(item) if isinstance(item, tuple) else str(item))


def as_argument(source: object) -> str:
    """A path as a word of a command. Anything else would have to come through a pipe."""
    if not isinstance(source, str | os.PathLike):
        return "-"
    path = os.fsdecode(source)
    return f"./{path}" if path.startswith("-") else path
