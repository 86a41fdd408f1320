"""Shots: chosen from a source's own records, or taken from another source."""

import heapq
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, islice, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import Any

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.digests import in_order, repeated
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PLAIN_INPUT, Examples
from jsonl_lint.core.reader import Source
from jsonl_lint.core.settings import NO_SOURCE_OPTIONS
from jsonl_lint.core.wording import counted
from jsonl_lint.core.writer import Read, Taken
from jsonl_lint.mera.drafts import Drafter, Drafts
from jsonl_lint.mera.fitting import Templates
from jsonl_lint.mera.folder import SHOTS, TEST
from jsonl_lint.mera.questions import identities
from jsonl_lint.mera.reader import dataset_of


class _ShotDrafter(Drafter):
    def __init__(self, source: Source, request: Request, templates: Templates) -> None:
        super().__init__(source, request, templates)
        self.splits = dataset.splits if (dataset := dataset_of(source)) else {}

    def take(self, examples: Examples[Any]) -> Drafts:
        """The identities are those of every record that would repeat these. A lone input is a question by any name."""
        drafts = super().take(examples)
        asked = [*(examples.inputs.values if examples.inputs else ()), *map(itemgetter("inputs"), drafts.questions())]
        lone = ({PLAIN_INPUT: text} for inputs in asked if len(inputs) == 1 for text in inputs.values())
        return drafts._replace(identities=identities([*asked, *lone]))


def read_shots(path: Path, request: Request, templates: Templates, read: Read, verbatim: bool) -> Taken[Drafts]:
    request = request._replace(to="mera", subset="shots", renders=not verbatim, sample=None)
    if path.is_dir() or path.name in (TEST, SHOTS):
        request = request._replace(settings=request.settings._replace(source=NO_SOURCE_OPTIONS))
    drafters: list[_ShotDrafter] = []

    def drafter(source: Source) -> _ShotDrafter:
        drafters.append(_ShotDrafter(source, request, templates))
        return drafters[0]

    taken = read(path, request, drafter)
    for file, split in drafters[0].splits.items():
        if split.is_test and taken.access.get(file) == "private":
            message = f"{file} is a private test, and shots are published with their answers"
            raise JobError(message, f'Take them from its {SHOTS}, or change its "access".')
    return taken


def choose_shots(batches: Iterable[Drafts], count: int, unwanted: set[int]) -> set[int]:
    """The identities of `count` records, taken from each category in turn, the largest first.

    Within a category, the digest of the inputs decides, so the choice does not depend on the order of the
    source. A question that is asked twice is never chosen: its twin would stay in the test.
    """
    questions, categories, unanswered = array("Q"), array("Q"), bytearray()
    ordered = []
    for batch in batches:
        questions += batch.identities
        ordered.append(in_order(batch.identities))
        categories += batch.categories
        unanswered += batch.unanswered
    twice = repeated(ordered) | unwanted
    unique = bytes(question not in twice for question in questions)
    available = min(sum(unique), len(questions) - 1)
    if questions and count > available:
        hint = "A shot must not repeat a question, and one record must stay in the test."
        raise JobError(f"cannot take {counted(count, 'shot')}: only {available:,} can be spared", hint)

    sizes = Counter(category for category, is_unique in zip(categories, unique, strict=True) if is_unique)
    largest = heapq.nsmallest(count, sizes, key=lambda category: (-sizes[category], category))
    pools: dict[int, array[int]] = defaultdict(lambda: array("Q"))
    wanted = set(largest)
    for row, category in enumerate(categories):
        if unique[row] and category in wanted:
            pools[category].append(row)
    best = [
        heapq.nsmallest(count, pools[category], key=lambda row: (unanswered[row], questions[row]))
        for category in largest
    ]
    in_turn = [row for row in chain.from_iterable(zip_longest(*best)) if row is not None]
    return {questions[row] for row in islice(sorted(in_turn, key=unanswered.__getitem__), count)}
