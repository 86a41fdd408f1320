"""The one place that decides whether a private MERA set's text is printed, and that takes it out of a message."""

import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import IO, TYPE_CHECKING

from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Diagnostic
from jsonl_lint.core.report import Report

if TYPE_CHECKING:
    from jsonl_lint.commands.comparison import Comparison
    from jsonl_lint.commands.stats import Stats

HELD_BACK = "A private set's text was held back. Add --show-private to print it."

_STAND_IN = "<private>"
_QUOTED = re.compile(r'"((?:\\.|[^"\\])*)"')
_NAME = re.compile(r"[A-Za-z_][\w.\[\]-]*", re.ASCII)
# These rules quote names of keys and placeholders. Whatever any other rule quotes is taken for the set's text.
_ABOUT_NAMES = frozenset(
    (
        "duplicate-key",
        "inconsistent-field",
        "misspelled-key",
        "missing-input",
        "unknown-key",
        "unused-input",
        "wrong-type",
    )
)


class Privacy:
    """For one stream. Private text goes only to a terminal outside CI, unless the user asks for it."""

    def __init__(self, stream: IO[str], show_private: bool = False) -> None:
        self._is_open = show_private or (stream.isatty() and not os.environ.get("CI"))
        self.held_back = False

    def allows(self, private: bool) -> bool:
        """Ask before printing any of a dataset's text. A refusal is remembered, so that the report can say so."""
        allowed = self._is_open or not private
        self.held_back |= not allowed
        return allowed

    def message(self, text: str, private: bool, quotes_names: bool = False) -> str:
        """`text` without what it quotes, if that may not be shown."""
        hidden = _without_quotes(text, quotes_names) if private else text
        return text if self.allows(hidden != text) else hidden

    def diagnostics(self, report: Report) -> Iterator[Diagnostic]:
        """Every report reads its diagnostics through this."""
        private = set() if self._is_open else report.private_files
        for found in report:
            # The metadata's example is as private as a test question that it repeats.
            is_private = private and (found.file in private or any(other.file in private for other in found.related))
            yield self._held(found) if is_private else found

    def stats(self, stats: "Stats") -> "Stats":
        """The figures stay, and the answers and categories that they count are numbered."""
        if self.allows(stats.private and bool(stats.categories or stats.commonest_answer)):
            return stats
        from dataclasses import replace

        return replace(
            stats,
            categories=_numbered(stats.categories),
            labels=_numbered(stats.labels),
            commonest_answer=stats.commonest_answer and _STAND_IN,
            notes=[*(self.message(note, private=True) for note in stats.notes), HELD_BACK],
        )

    def comparison(self, comparison: "Comparison") -> "Comparison":
        """The counts stay."""
        if self.allows(comparison.private and bool(comparison.differences)):
            return comparison
        from dataclasses import replace

        return replace(comparison, differences=[], notes=[*comparison.notes, HELD_BACK])

    def _held(self, found: Diagnostic) -> Diagnostic:
        quotes_names = found.rule in _ABOUT_NAMES and "/outputs/" not in (found.path or "")
        held = found._replace(
            message=_without_quotes(found.message, quotes_names),
            hint=_without_quotes(found.hint, quotes_names),
            path=found.path and _names_only(found.path),
            excerpt=None,
        )
        self.held_back |= held != found
        return held


def _numbered(counts: dict[str, int]) -> dict[str, int]:
    return {f"<private {rank}>": count for rank, count in enumerate(counts.values(), 1)}


@cache
def _own_words() -> frozenset[str]:
    """What our own messages put in quotes."""
    return frozenset(("", "...", "key", *MERA.access, *(key for shape in MERA.shapes.values() for key in shape)))


@lru_cache(maxsize=256)
def _without_quotes(text: str, keep_names: bool) -> str:
    def replaced(match: re.Match[str]) -> str:
        return match[0] if match[1] in _own_words() or (keep_names and _NAME.fullmatch(match[1])) else _STAND_IN

    # Beside a quote that has no partner, there is no telling which parts are quoted.
    if text.count('"') > 1 and '"' in _QUOTED.sub("", text):
        return text[: text.index('"')] + _STAND_IN + text[text.rindex('"') + 1 :]
    return _QUOTED.sub(replaced, text)


def _names_only(pointer: str) -> str:
    """A JSON pointer, cut before a key that may be data: one inside the answer, or one that is no plain name."""
    steps = pointer.split("/")
    for index, step in enumerate(steps[1:], 1):
        if "outputs" in steps[:index] or not (step.isdecimal() or _NAME.fullmatch(step)):
            return "/".join(steps[:index])
    return pointer
