"""A sample in proportion to categories. Digests decide, so it is the same on every machine and Python."""

import heapq
from array import array
from collections import Counter, defaultdict

from jsonl_lint.core.digests import digest


def choose_sample(categories: "array[int]", size: int, seed: int) -> set[int]:
    """The positions of the chosen records. `categories` has a digest for each record."""

    def lot(number: int) -> int:
        return digest(b"%d:%d" % (seed, number))

    total, counts = len(categories), Counter(categories)
    quotas = {category: count * size // total for category, count in counts.items() if count * size >= total}
    # The places that rounding down leaves go to the largest remainders.
    for category in heapq.nlargest(
        size - sum(quotas.values()), counts, key=lambda key: (counts[key] * size % total, lot(key))
    ):
        quotas[category] = quotas.get(category, 0) + 1
    positions: dict[int, array[int]] = defaultdict(lambda: array("Q"))
    for position, category in enumerate(categories):
        if category in quotas:
            positions[category].append(position)
    return {
        position
        for category, quota in quotas.items()
        for position in heapq.nsmallest(quota, positions[category], key=lot)
    }
