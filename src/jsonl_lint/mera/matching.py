"""Finds, for each record of a source, the question of the folder that it is a version of."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from jsonl_lint.core.digests import digest
from jsonl_lint.core.wording import counted, listing

NO_ID = UNMATCHED = -1
NO_KEY = 0

# Out of 100. A mended typo scores over 90, and a reworded question beside its old options about 80.
_LEAST_LIKENESS = 75
_COMPARED_CHARACTERS = 600
MOST_COMPARED = 3000
"""The records on either side that are compared for likeness. With more, the source is another text."""
_NAMED_IDS = 5


def source_key(domain: str | None, source_id: Any) -> int:
    """A source's ids may start again in each domain."""
    return NO_KEY if source_id is None else digest(f"{domain}\0{source_id}".encode())


class Likeness(NamedTuple):
    row: int
    text: str
    answer: str

    @classmethod
    def of(cls, row: int, inputs: Any, answer: Any) -> "Likeness":
        texts = [str(inputs[name]) for name in sorted(inputs)] if type(inputs) is dict else [str(inputs)]
        # Each input gets its share, or else a long passage would hide that the questions differ.
        return cls(row, "\n".join(text[: _COMPARED_CHARACTERS // len(texts)] for text in texts), str(answer))


def are_akin(inputs: Any, others: Any) -> bool:
    """Whether they share half their text."""
    from rapidfuzz import fuzz

    return fuzz.ratio(Likeness.of(0, inputs, None).text, Likeness.of(0, others, None).text) >= 50


class Matching:
    """Each method pairs what is still unpaired, so the surest evidence must come first."""

    def __init__(self, wanted: bytes, available: bytes) -> None:
        """A flag for each record, and for each question of the folder, says whether it takes part."""
        self.partners = array("q", [UNMATCHED]) * len(wanted)
        self.wanted, self.available = bytearray(wanted), bytearray(available)

    def pair(self, new: int, old: int) -> None:
        self.partners[new] = old
        self.wanted[new] = self.available[old] = False

    def pairs(self) -> Iterator[tuple[int, int]]:
        return ((new, old) for new, old in enumerate(self.partners) if old != UNMATCHED)

    def unpaired(self) -> tuple[list[int], list[int]]:
        return _rows(self.wanted), _rows(self.available)

    def by_value(self, new: Sequence[int], old: Sequence[int]) -> None:
        """Equal values are paired in their order."""
        first: dict[int, int] = {}
        following = array("q", [UNMATCHED]) * len(old)
        for row in reversed(_rows(self.available)):
            following[row] = first.get(old[row], UNMATCHED)
            first[old[row]] = row
        for row in _rows(self.wanted) if first else ():
            if (partner := first.get(new[row], UNMATCHED)) != UNMATCHED:
                first[new[row]] = following[partner]
                self.pair(row, partner)

    def by_key(self, new: Sequence[int], old: Sequence[int]) -> None:
        """Only a key that one record and one question have says anything."""
        wanted, available = self.unpaired()
        uses = Counter(new[row] for row in wanted)
        holders: dict[int, int] = {}
        for row in available:
            holders[old[row]] = UNMATCHED if old[row] in holders else row
        for row in wanted:
            if new[row] != NO_KEY and uses[new[row]] == 1 and holders.get(new[row], UNMATCHED) != UNMATCHED:
                self.pair(row, holders[new[row]])

    def by_likeness(self, new: Iterable[Likeness], old: Iterable[Likeness]) -> None:
        """An edit leaves the answer, and most of the text. The closest pairs are made first."""
        from rapidfuzz import fuzz, process

        answering: dict[str, dict[int, str]] = defaultdict(dict)
        for row, text, answer in old:
            answering[answer][row] = text
        candidates = [
            (-score, row, partner)
            for row, text, answer in new
            for _, score, partner in process.extract(
                text, answering.get(answer, {}), scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS
            )
        ]
        for _, row, partner in sorted(candidates):
            if self.wanted[row] and self.available[partner]:
                self.pair(row, partner)


def _rows(flags: bytearray) -> list[int]:
    return [row for row, flag in enumerate(flags) if flag] if any(flags) else []


def cited(what: str, ids: Sequence[int]) -> list[str]:
    """A line for the summary, if there are any: reviewers know questions by id."""
    shown = listing(map(str, sorted(ids)), most=_NAMED_IDS)
    return [f"{what} {counted(len(ids), 'question')}: {'id' if len(ids) == 1 else 'ids'} {shown}"] if ids else []
