"""A sample in proportion to categories. Digests decide, so it is the same on every machine and Python."""

import heapq
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, compress, count, groupby
from operator import attrgetter
from typing import Any, TypeVar

from jsonl_lint.checks.engine import Progress
from jsonl_lint.commands.pipeline import Pipeline
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.digests import digest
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
        names = ["" if category is None else str(category) for category in examples.categories]
        coded = {name: digest(name.encode()) for name in set(names)}
        return examples.file, examples.numbers, array("Q", list(map(coded.__getitem__, names)))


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
    categories = array("Q", b"".join(found.tobytes() for _, _, found in batches))
    starts = list(accumulate((len(numbers) for _, numbers, _ in batches), initial=0))
    sampled: dict[str, list[int]] = defaultdict(list)
    for position in sorted(choose_sample(categories, size, request.seed)):
        file, numbers, _ = batches[index := bisect_right(starts, position) - 1]
        sampled[file].append(numbers[position - starts[index]])
    taken = Pipeline(source, request, writer, progress, sampled).read()
    summary, invalid = taken.summary, survey.records - survey.passed
    summary.records_in = survey.records + survey.unselected
    summary.changes.append(f"{size:,} of {survey.passed:,} records were sampled, with seed {request.seed}")
    if checks_all:
        summary.skipped += invalid
        for file, found in groupby(survey.report, attrgetter("file")):
            summary.report.add(file, [item for item in found if item.severity == "error"])
    elif invalid:
        summary.changes.append(f"{counted(invalid, 'invalid record')} could not be chosen; check lists them")
    return taken


def choose_sample(categories: "array[int]", size: int, seed: int) -> set[int]:
    """The positions of the chosen records. `categories` has a digest for each record."""

    def lots(numbers: Iterable[int]) -> list[int]:
        return list(map(digest, map((b"%d:%%d" % seed).__mod__, numbers)))

    total, counts = len(categories), Counter(categories)
    quotas = Counter({category: held * size // total for category, held in counts.items()})
    # The places that rounding down leaves go to the largest remainders.
    remainders = zip((held * size % total for held in counts.values()), lots(counts), counts, strict=True)
    quotas.update(category for _, _, category in heapq.nlargest(size - quotas.total(), remainders))

    # Each category's lowest lots win. Nearly all of those lie far below the rest, which then need no sorting.
    drawn, bound, chosen = lots(range(total)), 2 * (size << 64) // total, set[int]()
    while len(chosen) < size:
        for position in sorted(compress(count(), map(bound.__gt__, drawn)), key=drawn.__getitem__):
            if quotas[categories[position]] and position not in chosen:
                quotas[categories[position]] -= 1
                chosen.add(position)
        bound *= 8
    return chosen
