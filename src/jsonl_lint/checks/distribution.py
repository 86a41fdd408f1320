"""What the rules about a whole set share: telling the few odd records from the rest, and a bias from chance."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import erfc, log, sqrt
from typing import NamedTuple

from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Place


class Kinds(NamedTuple):
    """The records of one batch, sorted by some trait."""

    place: Place
    """Where the trait shows, in any one of them."""
    numbers: dict[str, "array[int]"]

    @classmethod
    def of(cls, place: Place, records: Iterable[tuple[int, str]]) -> "Kinds":
        numbers: dict[str, array[int]] = defaultdict(lambda: array("q"))
        for number, kind in records:
            numbers[kind].append(number)
        return cls(place, dict(numbers))


class Odd(NamedTuple):
    place: Place
    kind: str
    usual: str
    others: int
    """How many are of the usual kind."""


def are_few(count: int, total: int) -> bool:
    return 0 < count <= total * QUALITY.distribution.few


def odd_ones(batches: Iterable[list[Kinds]], trait: int = 0, most: float = 1) -> Iterator[Odd]:
    """The records that differ, if nearly all are of one kind. Each batch has an item for each trait.

    A kind that several records have is not odd if their share is over `most`.
    """
    totals: Counter[str] = Counter()
    for batch in batches:
        totals.update({kind: len(numbers) for kind, numbers in batch[trait].numbers.items()})
    meant = {kind for kind, count in totals.items() if count > max(totals.total() * most, 1)}
    for usual, count in totals.most_common(1):
        for batch in batches if are_few(totals.total() - count, totals.total()) else ():
            place, kinds = batch[trait]
            for kind in sorted(kinds.keys() - {usual} - meant):
                yield from (Odd(place._replace(record=number), kind, usual, count) for number in kinds[kind])


def advantage(share: float, chance: float) -> float:
    """How far a share has gone from chance (0) towards every record (1)."""
    return (share - chance) / (1 - chance)


def is_significant(hits: int, total: int, chance: float) -> bool:
    """A one-sided G-test, in whichever direction the hits differ from chance."""
    cells = ((hits, chance), (total - hits, 1 - chance))
    divergence = sum(count * log(count / (total * share)) for count, share in cells if count)
    limits = QUALITY.distribution
    return total >= limits.min_records and erfc(sqrt(max(divergence, 0))) / 2 < limits.significance
