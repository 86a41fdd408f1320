"""A sample in proportion to categories. Digests decide, so it is the same on every machine and Python."""

import heapq
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, compress, count
from typing import Any, TypeVar

from jsonl_lint.checks.engine import Progress
from jsonl_lint.commands.pipeline import Pipeline
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.digests import digest, digests
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.reader import Source
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.wording import counted
from jsonl_lint.core.writer import Consumer, Taken

T = TypeVar("T")

_Candidates = tuple[str, Sequence[int], "array[int]"]
"""A batch's file, the numbers of its records, and the digests of their categories."""


class _Surveyor(Consumer[_Candidates]):
    """With `writer`, only the records that it would accept are candidates."""

    def __init__(self, writer: Consumer[Any] | None) -> None:
        self._writer = writer
        if writer:
            self.scoring = writer.scoring
            self.checks = tuple(check for check in writer.checks if not check.gather)

    def prepare(self, examples: Examples[Any]) -> None:
        if self._writer:
            self._writer.prepare(examples)

    def take(self, examples: Examples[Any]) -> _Candidates:
        names = ("" if category is None else str(category) for category in examples.categories)
        return examples.file, examples.numbers, digests(map(str.encode, names))


def read_sample(source: Source, request: Request, writer: Consumer[T], progress: Progress | None) -> Taken[T]:
    """Chooses first, and checks only what it chose. --skip-invalid must check all, to choose among the valid."""
    checks_all = request.skip_invalid
    errors = frozenset(rule for rule in request.settings.rules if RULES[rule].severity == "error")
    survey = Pipeline(
        source if checks_all else source._replace(checks=()),
        request._replace(settings=request.settings._replace(rules=errors), skip_invalid=True),
        _Surveyor(writer if checks_all else None),
        progress,
    )
    batches, size = list(survey.run()), request.sample or 0
    if survey.blocked or survey.passed <= size:
        return Pipeline(source, request, writer, progress).read()
    categories = array("Q", chain.from_iterable(found for _, _, found in batches))
    positions, sampled = choose_sample(categories, size, request.seed), defaultdict(set)
    candidates = ((file, number) for file, numbers, _ in batches for number in numbers)
    for file, number in compress(candidates, map(positions.__contains__, count())):
        sampled[file].add(number)
    taken = Pipeline(source, request, writer, progress, sampled).read()
    summary, invalid = taken.summary, survey.records - survey.passed
    summary.records_in = survey.records + survey.unselected
    summary.changes.append(f"{size:,} of {survey.passed:,} records were sampled, with seed {request.seed}")
    if invalid:
        summary.changes.append(f"{counted(invalid, 'invalid record')} could not be chosen; check lists them")
    return taken


def choose_sample(categories: "array[int]", size: int, seed: int) -> set[int]:
    """The positions of the chosen records. `categories` has a digest for each record."""

    def lot(number: int) -> int:
        return digest(b"%d:%d" % (seed, number))

    total, counts = len(categories), Counter(categories)
    quotas = {category: held * size // total for category, held in counts.items() if held * size >= total}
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
