"""Shots: chosen from a source's own records, or taken from another source."""

import heapq
from array import array
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain, compress, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.digests import in_order, repeated
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PLAIN_INPUT, Examples
from jsonl_lint.core.reader import Source
from jsonl_lint.core.settings import NO_SOURCE_OPTIONS
from jsonl_lint.core.writer import Consumer, Read, Taken
from jsonl_lint.mera.drafter import Drafter
from jsonl_lint.mera.drafts import Drafts
from jsonl_lint.mera.fitting import Templates
from jsonl_lint.mera.folder import SHOTS, TEST
from jsonl_lint.mera.questions import identities
from jsonl_lint.mera.reader import dataset_of


class Shots(NamedTuple):
    drafts: Drafts
    repeats: "array[int]"
    """The identities of every record that would repeat these. A lone input is a question by any name."""
    test_file: str | None
    """Their file, if that is a MERA test."""


class _ShotDrafter(Consumer[Shots]):
    def __init__(self, source: Source, request: Request, templates: Templates) -> None:
        self._drafter = Drafter(source, request, templates)
        self.checks, self.scoring = self._drafter.checks, self._drafter.scoring
        self._splits = dataset.splits if (dataset := dataset_of(source)) else {}

    def prepare(self, examples: Examples[Any]) -> None:
        self._drafter.prepare(examples)

    def take(self, examples: Examples[Any]) -> Shots:
        # The ids of another source say nothing about this one's.
        drafts = self._drafter.take(examples)._replace(source_ids=(), is_shot=bytes([True]) * len(examples))
        asked = [*(examples.inputs.values if examples.inputs else ()), *map(itemgetter("inputs"), drafts.questions())]
        lone = ({PLAIN_INPUT: text} for inputs in asked if len(inputs) == 1 for text in inputs.values())
        split = self._splits.get(examples.file)
        return Shots(drafts, identities([*asked, *lone]), examples.file if split and split.is_test else None)


def read_shots(source: str, request: Request, templates: Templates, read: Read, verbatim: bool) -> Taken[Shots]:
    request = request._replace(to="mera", subset="shots", renders=not verbatim, sample=None)
    if Path(source).is_dir() or source.endswith("/") or Path(source).name in (TEST, SHOTS):
        request = request._replace(settings=request.settings._replace(source=NO_SOURCE_OPTIONS))
    taken = read(source, request, partial(_ShotDrafter, request=request, templates=templates))
    for file in (shots.test_file for shots in taken.batches):
        if file and taken.access.get(file) == "private":
            message = f"{file} is a private test, and shots are published with their answers"
            raise JobError(message, f'Take them from its {SHOTS}, or change its "access".')
    return taken


class Candidates(NamedTuple):
    """What the choice of shots needs to know about each record."""

    identities: "array[int]"
    categories: "array[int]"
    unanswered: bytearray
    file_rows: "array[int]"
    files: "array[int]"
    """A digest of each media path, whose record is in `file_rows`."""

    def repeats(self) -> set[int]:
        """A question that is asked twice, or shares a picture, is never chosen: its twin would stay in the test."""
        sharing = compress(self.file_rows, map(repeated([in_order(self.files)]).__contains__, self.files))
        return repeated([in_order(self.identities)]) | {self.identities[row] for row in sharing}


def choose_shots(candidates: Candidates, rows: Sequence[int], count: int) -> list[int]:
    """`count` of the rows, taken from each category in turn, the largest first.

    Within a category, the digest of the inputs decides, so the choice does not depend on the order of the source.
    """
    questions, categories, unanswered, *_ = candidates
    sizes = Counter(map(categories.__getitem__, rows))
    largest = heapq.nsmallest(count, sizes, key=lambda category: (-sizes[category], category))
    pools = {category: array("Q") for category in largest}
    for row in rows:
        if categories[row] in pools:
            pools[categories[row]].append(row)
    best = [heapq.nsmallest(count, pool, key=lambda row: (unanswered[row], questions[row])) for pool in pools.values()]
    in_turn = [row for row in chain.from_iterable(zip_longest(*best)) if row is not None]
    return sorted(in_turn, key=unanswered.__getitem__)[:count]
