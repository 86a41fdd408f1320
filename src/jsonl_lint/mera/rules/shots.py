"""What the solved examples must show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.wording import counted, listing, quote
from jsonl_lint.mera.dataset import Dataset, Split

CHECKS = Suite("examples")


@CHECKS.rules("empty-input")
def unanswered_shot(examples: Examples[Dataset]) -> Iterator[Finding]:
    if not examples.context.splits[examples.file].is_test:
        for place, hint in examples.unanswered():
            yield Finding(place, "the shot has no answer", hint)


def categories(examples: Examples[Dataset]) -> tuple[str, int, set[str]]:
    return examples.file, len(examples), set().union(*(texts.trimmed for texts in examples.texts("category"))) - {""}


@CHECKS.across(categories)
def uncovered_category(batches: Iterable[tuple[str, int, set[str]]], dataset: Dataset) -> Iterator[Finding]:
    sizes, names = defaultdict[Split, int](int), defaultdict[Split, set[str]](set)
    for file, size, found in batches:
        sizes[split := dataset.splits[file]] += size
        if len(names[split]) < QUALITY.labels.max_distinct:
            names[split] |= found
    for file, split in dataset.splits.items():
        tested = names[Split(split.domain, is_test=True)]
        if not split.is_test and sizes[split] >= len(tested) and (lacking := sorted(tested - names[split])):
            message = f"no shot is of the category {listing(map(quote, lacking), 'or', most=4)}"
            hint = f"Choose the {counted(sizes[split], 'shot')} so that each category of the test has one."
            yield Finding(Place(file), message, hint)
