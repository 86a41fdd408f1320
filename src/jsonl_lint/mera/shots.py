"""Settles which records become shots, and which must then stay out of the test."""

import heapq
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from jsonl_lint.commands.opening import open_origin
from jsonl_lint.commands.origins import Origin
from jsonl_lint.commands.pipeline import Pipeline
from jsonl_lint.commands.plan import Plan
from jsonl_lint.commands.route import Parcel
from jsonl_lint.core.digests import digests, in_order, repeated
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PLAIN_INPUT, PLAIN_TEMPLATE, Example
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.settings import NO_SOURCE_OPTIONS
from jsonl_lint.core.wording import counted
from jsonl_lint.mera.existing import Existing
from jsonl_lint.mera.folder import SHOTS, TEST
from jsonl_lint.mera.questions import identities
from jsonl_lint.mera.spreading import Templates


class ShotsPlan(NamedTuple):
    other: Pipeline | None
    """The run over the source that --shots-from names."""
    taken: list[Example]
    """From that source."""
    moved: set[int]
    """The identities of the main source's records that become shots."""
    barred: set[int]
    """And of those that are shown elsewhere, and so must not be in the test."""


def plan_shots(origin: Origin, plan: Plan, templates: Templates, existing: Existing) -> ShotsPlan:
    barred = existing.example | existing.in_other_domains(SHOTS)
    if plan.shots:
        moved = _choose(_trial_run(origin, plan, templates), plan.shots, existing.in_other_domains(TEST))
        return ShotsPlan(None, [], moved, barred)
    if not (path := plan.shots_from):
        return ShotsPlan(None, [], set(), barred)
    plan = replace(plan, subset="shots", renders=not origin.is_hub_file)
    if path.is_dir() or path.name in (TEST, SHOTS):
        plan = replace(plan, settings=plan.settings._replace(source=NO_SOURCE_OPTIONS))
    source = open_origin(path, plan)
    templates = templates.reading(source)
    other, read = _read(source, plan, templates)
    if source.dataset and not origin.is_hub_file and not templates.texts:
        taken = [shot._replace(template=PLAIN_TEMPLATE, inputs={PLAIN_INPUT: shot.prompt()}) for shot in read]
    else:
        taken = templates.fitted(read)
    if not existing.in_other_domains(TEST).isdisjoint(identities(shot.inputs for shot in taken)):
        raise JobError(f"a shot in {path} repeats a test question of another domain", "Take it out.")
    return ShotsPlan(other, taken, set(), barred | _ways_to_ask([*read, *taken]))


def _read(source: Origin, plan: Plan, templates: Templates) -> tuple[Pipeline, list[Example]]:
    pipeline = Pipeline(source, plan, templates.refusals)
    shots = [example for examples in pipeline.run(Parcel.examples) for example in examples]
    for file, access in pipeline.access_of.items():
        if access == "private" and source.dataset and source.dataset.splits[file].is_test:
            raise JobError(
                f"{file} is a private test, and shots are published with their answers",
                f'Take them from its {SHOTS}, or change its "access".',
            )
    return pipeline, shots


def _ways_to_ask(shots: list[Example]) -> set[int]:
    """The identities of the records that would repeat these. A lone input is a question under any name."""
    lone = ({PLAIN_INPUT: text} for shot in shots if len(shot.inputs) == 1 for text in shot.inputs.values())
    return set(identities([*(shot.inputs for shot in shots), *lone]))


class Candidates(NamedTuple):
    questions: "array[int]"
    categories: "array[int]"
    unanswered: bytes


def _trial_run(origin: Origin, plan: Plan, templates: Templates) -> Iterator[Candidates]:
    """The valid records. Errors are left for the real run to report."""
    errors = frozenset(rule for rule in plan.settings.rules if RULES[rule].severity == "error")
    quiet = replace(plan, settings=plan.settings._replace(rules=errors))
    return Pipeline(origin, quiet, templates.refusals).run(partial(_candidates, templates))


def _candidates(templates: Templates, parcel: Parcel) -> Candidates:
    examples = templates.fitted(parcel.examples())
    return Candidates(
        identities(example.inputs for example in examples),
        digests((example.category or "").encode() for example in examples),
        bytes(not any(example.references) for example in examples),
    )


def _choose(batches: Iterable[Candidates], count: int, unwanted: set[int]) -> set[int]:
    """The identities of `count` records, taken from each category in turn, the largest first.

    Within a category, the digest of the inputs decides, so the choice does not depend on the order of the
    source. A question that is asked twice is never chosen: its twin would stay in the test.
    """
    questions, categories, unanswered = array("Q"), array("Q"), bytearray()
    ordered = []
    for batch in batches:
        questions += batch.questions
        ordered.append(in_order(batch.questions))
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
