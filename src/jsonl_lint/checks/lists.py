"""Finds the labelled lists in a text: lines that start with `A.`, `(A)`, `А)` or `1.`."""

import re
from itertools import compress, pairwise
from operator import attrgetter
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from jsonl_lint.core.records import Column
from jsonl_lint.core.suite import per_batch

_SECOND_ITEM = b"\n[ \t*(\\[]*+[Bb2\xd0][.):\\]\x91\xb1\xef\xe3](?:(?<=[Bb2].)|[.):\\]])"
_ITEM = r"\n[ \t*]{0,8}+[(\[]?([A-Za-zА-яЁё]|[0-9]{1,2}(?!.[0-9]))([.):\]．、）])(?!(?<=\.)[A-Z]\.)\*{0,2}[ \t]*"
_CYRILLIC = "АБВГДЕЁЖЗИЙКЛМНОП"
_DIGITS = {str(number): number - 1 for number in range(1, 27)}


def _ranks(letters: str, twins: str, originals: str) -> dict[str, int]:
    """A look-alike from the other alphabet may stand in for a letter."""
    ranks = {letter: rank for rank, letter in enumerate(letters)}
    return ranks | {twin: ranks[original] for twin, original in zip(twins, originals, strict=True)}


_LATIN = _ranks(ascii_uppercase, "АСЕ", "ACE")
_ALPHABETS = {
    "B": _LATIN,
    "b": _ranks(ascii_lowercase, "асе", "ace"),
    "Б": _ranks(_CYRILLIC, "ABE", "АВЕ"),
    "б": _ranks(_CYRILLIC.lower(), "ae", "ае"),
    "2": _DIGITS,
}
"""By their second label, since the first looks the same in several."""


def label_order(label: str) -> float:
    """Sorts the labels of one alphabet. Unicode has Ё apart from the other Russian letters."""
    return int(label) if label.isdecimal() else ord("Е") + 0.5 if label in "Ёё" else ord(label.upper()[0])


class Listing(NamedTuple):
    labels: tuple[str, ...]
    texts: tuple[str, ...]
    starts: tuple[int, ...]
    """Where each text starts."""
    start: int
    end: int
    mark: str
    """What follows each label."""

    @property
    def is_numbered(self) -> bool:
        return self.labels[0].isdecimal()


@per_batch
def with_lists(column: Column[str]) -> Column[str]:
    """The texts that may have one."""
    return column.matching(_SECOND_ITEM)


def last_lists(text: str) -> list[Listing]:
    """The last lettered list, and the last numbered one. Any before them belong to a passage, or to solved examples."""
    runs: dict[bool, list[re.Match[str]]] = {}
    # A search for a line break is several times quicker than one for the start of a line.
    items = list(re.finditer(_ITEM, "\n" + text))
    for is_numbered in (False, True):
        run: list[re.Match[str]] = []
        alphabet: dict[str, int] = {}
        for previous, item in pairwise(item for item in items if item[1].isdecimal() == is_numbered):
            if _ALPHABETS.get(item[1], {}).get(previous[1]) == 0 and item[2] == previous[2]:
                run, alphabet = [previous, item], _ALPHABETS[item[1]]
                runs[is_numbered] = run
            elif rank := alphabet.get(item[1]):
                # Two labels may be swapped, or one passed over, as Ё and Й usually are.
                ranks = [alphabet[earlier[1]] for earlier in run]
                if rank not in ranks and rank <= max(ranks) + 2:
                    run.append(item)
    return [listing for run in runs.values() if len((listing := _listing(text, run)).labels) > 1]


def _listing(text: str, run: list[re.Match[str]]) -> Listing:
    # The matches lie in the text with a line break before it, so each starts where its line does here.
    pieces = [text[item.end() - 1 : following.start()] for item, following in pairwise(run)]
    rest = text[run[-1].end() - 1 :]
    # The last option ends with its line, unless the others have several lines too.
    last = rest.partition("\n\n" if any("\n" in other.strip() for other in pieces) else "\n")[0]
    pieces.append(re.sub(r"\n.{0,30}:\Z", "", last.rstrip()))
    texts = list(map(str.strip, pieces))
    starts = [item.end() - 1 + piece.index(own) for item, piece, own in zip(run, pieces, texts, strict=True)]
    labels, end = tuple(item[1] for item in compress(run, texts)), starts[-1] + len(texts[-1])
    return Listing(labels, tuple(filter(None, texts)), tuple(compress(starts, texts)), run[0].start(), end, run[0][2])


def options_sorted(text: str) -> str:
    """Trimmed, and the same in whatever order its lettered list is. In a numbered one, the order may be the point."""
    for listing in last_lists(text):
        if not listing.is_numbered:
            text = text[: listing.start] + "\n".join(sorted(listing.texts)) + text[listing.end :]
    return text.strip()


def without_lists(text: str) -> str:
    """Without the list that starts last."""
    last = max(last_lists(text), key=attrgetter("start"), default=None)
    return text[: last.start] + text[last.end :] if last else text
