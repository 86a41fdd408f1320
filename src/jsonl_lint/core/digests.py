"""64-bit digests, which let checks across records keep 8 bytes in place of a text."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

# Python's own hash() differs from one process to the next.
from xxhash import xxh3_64_intdigest as digest

__all__ = ["digest", "digests", "in_order", "repeated"]

_RANGES = 32


def digests(texts: Iterable[bytes]) -> "array[int]":
    return array("Q", list(map(digest, texts)))


def in_order(values: Iterable[int]) -> "array[int]":
    return array("Q", sorted(values))


def repeated(batches: list["array[int]"]) -> set[int]:
    """The digests that occur more than once. Each batch must be `in_order`.

    They are taken a range at a time, since a set of all of them would need ten times their memory.
    """
    found: set[int] = set()
    for low, high in pairwise(range(0, (1 << 64) + 1, (1 << 64) // _RANGES)):
        values = array("Q")
        for batch in batches:
            values += batch[bisect_left(batch, low) : bisect_left(batch, high)]
        if len(set(values)) < len(values):
            found.update(value for value, count in Counter(values).items() if count > 1)
    return found
