"""The ids of MERA questions, and how many there are."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, pairwise
from typing import NamedTuple

from jsonl_lint.core.findings import Finding, Fix, Place
from jsonl_lint.core.records import Column
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.wording import counted
from jsonl_lint.mera.dataset import Dataset
from jsonl_lint.mera.view import QuestionView

CHECKS = Suite("records")

_PATH = ("meta", "id")


class Ids(NamedTuple):
    file: str
    records: int
    numbers: Sequence[int]
    ids: Sequence[int]


def ids(view: QuestionView) -> Ids:
    column = Column.join(list(view.values("id"))).only(int)
    fits = max(map(abs, column.values), default=0) < 1 << 63
    return Ids(
        view.batch.file, len(view.batch.values), column.numbers(), array("q", column.values) if fits else column.values
    )


@CHECKS.across(ids, rules=("duplicate-id", "id-gap"))
def id_runs(batches: Iterable[Ids], dataset: Dataset) -> Iterator[Finding]:
    domains: dict[str | None, list[Ids]] = defaultdict(list)
    for batch in batches:
        domains[dataset.splits[batch.file].domain].append(batch)
    everything = list(chain.from_iterable(domains.values()))
    if _is_one_run(everything):
        return
    runs = [everything] if _run_on(list(domains.values())) else domains.values()
    for run in runs:
        if any(_repeats(run)):
            yield from _duplicates(run)
        # An id that cannot be read leaves a gap too, and has its own finding.
        elif all(len(batch.ids) == batch.records for batch in run) and not _is_one_run(run):
            yield from _gap(run)


def _run_on(domains: list[list[Ids]]) -> bool:
    """Ids may start again in each domain, or run on through all of them. A few slips do not hide which."""
    each = [set(chain.from_iterable(batch.ids for batch in run)) for run in domains]
    total = sum(map(len, each))
    shared, later = total - len(set().union(*each)), total - max(map(len, each))
    return not shared or (2 * shared < later and sum(1 in used for used in each) <= 1)


def _each(run: list[Ids]) -> Iterator[tuple[str, int, int]]:
    return (
        (batch.file, number, value) for batch in run for number, value in zip(batch.numbers, batch.ids, strict=True)
    )


def _ordered(run: list[Ids]) -> list[int]:
    return sorted(chain.from_iterable(batch.ids for batch in run))


def _is_one_run(run: list[Ids]) -> bool:
    return all(map(int.__eq__, _ordered(run), count(1)))


def _repeats(run: list[Ids]) -> Iterator[tuple[Place, Place, int]]:
    """Each later use of an id, its first use, and the id."""
    twice = {value for value, following in pairwise(_ordered(run)) if value == following}
    if not twice:
        return
    first: dict[int, tuple[str, int]] = {}
    for file, number, value in _each(run):
        if value in twice and first.setdefault(value, (file, number)) != (file, number):
            yield Place(file, number, _PATH), Place(*first[value], _PATH), value


def _duplicates(run: list[Ids]) -> Iterator[Finding]:
    taken = set(chain.from_iterable(batch.ids for batch in run))
    free = (value for value in count(1) if value not in taken)
    for place, earlier, value in _repeats(run):
        hint = "Give each question its own id: answers are submitted by id."
        yield Finding(place, f"id {value} is already used on", hint, Fix("unsafe", "replace", next(free)), earlier)


def _gap(run: list[Ids]) -> Iterator[Finding]:
    ordered = _ordered(run)
    wanted = {value: position for position, value in enumerate(ordered, 1) if value != position}
    first = min(wanted)
    place = next(Place(file, number, _PATH) for file, number, value in _each(run) if value == first)
    fixes = (
        (Place(file, number, _PATH), Fix("unsafe", "replace", wanted[value]))
        for file, number, value in _each(run)
        if value in wanted
    )
    message = f"the ids do not run from 1 to {len(ordered):,}: {first} comes where {wanted[first]} should"
    hint = "Number the test and the shots in one run from 1."
    yield Finding(place, message, hint, Fix("unsafe", "elsewhere", fixes), rule="id-gap")


def sizes(view: QuestionView) -> tuple[str, int]:
    return view.batch.file, len(view.batch.values)


@CHECKS.across(sizes)
def few_questions(batches: Iterable[tuple[str, int]], dataset: Dataset) -> Iterator[Finding]:
    totals: Counter[str] = Counter()
    for file, size in batches:
        totals[file] += size
    tests = {file: total for file, total in totals.items() if dataset.splits[file].is_test and total}
    hint = "Add questions, or set min-questions."
    if 0 < (in_all := sum(tests.values())) < dataset.min_total:
        message = f"the test has {counted(in_all, 'question')}, and a Text set needs {dataset.min_total:,} in all"
        yield Finding(Place(next(iter(tests))), message, hint)
        if len(tests) == 1:
            return
    for file, total in tests.items():
        if total < dataset.min_questions:
            message = f"the test has {counted(total, 'question')}, and MERA's review asks for {dataset.min_questions:,}"
            yield Finding(Place(file), message, hint)
