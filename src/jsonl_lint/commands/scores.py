"""The scores in a job's results: each metric's mean, and the records that did worst."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from jsonl_lint.bedrock.paths import listed, text_at
from jsonl_lint.bedrock.scores import Score, is_lower_better
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import CATEGORY, PROMPT, REFERENCE, RESPONSES, TURNS
from jsonl_lint.core.masking import mask_text
from jsonl_lint.core.records import Record

_WORST = 5
_MOST_GROUPS = 5000
"""Of categories, or of ratings, for one metric. A job has fewer records than that."""


@dataclass
class Metric:
    mean: float | None
    """None when no result is a number."""
    scored: int
    unscored: int
    categories: dict[str, float]
    """The mean in each category that has a score."""
    lower_is_better: bool
    scale: float
    """1, or the highest result if that is higher, as a custom metric's may be."""
    ratings: dict[str, int] = field(default_factory=dict)
    """For a custom metric that rates in words: how often each was given."""
    scored_by_category: dict[str, int] = field(default_factory=dict)
    """How many numbers each mean of `categories` is over."""


@dataclass
class Judged:
    """A record, or one turn of a conversation, as a report quotes it."""

    prompt: str
    reference: str | None
    response: str | None
    category: str | None
    scores: dict[str, float]
    """Only those that it is listed for, the worst first."""
    explanations: dict[str, str]
    before: dict[str, float]
    """In a comparison, the same scores in the old run."""


class Scored(NamedTuple):
    """A record, or one turn of a conversation."""

    prompts: tuple[str, ...]
    """Of the conversation so far."""
    reference: str | None
    response: str | None
    category: str | None
    scores: list[Score]

    def numbers(self) -> dict[str, float]:
        return {score.metric: score.result for score in self.scores if type(score.result) is float}

    def judged(self, metrics: Iterable[str], old: Mapping[str, float] | None = None) -> Judged:
        numbers, reasons = self.numbers(), {score.metric: score.explanation for score in self.scores}
        scores = {metric: numbers[metric] for metric in metrics}
        reference, response, category = (text and mask_text(text) for text in self[1:4])
        explanations = {metric: mask_text(reasons[metric]) for metric in scores if reasons[metric]}
        before = {metric: old[metric] for metric in scores} if old else {}
        return Judged(mask_text(self.prompts[-1]), reference, response, category, scores, explanations, before)


def scored_in(examples: Examples[Any]) -> list[Scored]:
    pairs = zip(examples.records.values, examples.values("scores"), strict=True)
    return [scored for record, scores in pairs for scored in _turns(record, scores)]


def _turns(record: Record, scores: list[Score]) -> Iterator[Scored]:
    if not (turns := listed(record, TURNS)):
        response = text_at(record, RESPONSES, 0, "response")
        yield Scored((record[PROMPT],), record.get(REFERENCE), response, record.get(CATEGORY) or None, scores)
    prompts = tuple(text_at(turn, PROMPT, "content", 0, "text") or "" for turn in turns)
    for index, turn in enumerate(turns):
        # An earlier turn with no scores is only the history of the last.
        if (own := [score for score in scores if score.turn == index]) or index == len(turns) - 1:
            reference = text_at(turn, "referenceResponses", 0, "content", 0, "text")
            yield Scored(prompts[: index + 1], reference, text_at(turn, "output", "text"), None, own)


class Mean:
    def __init__(self) -> None:
        self.total = 0.0
        self.count = 0

    def add(self, number: float, times: int = 1) -> None:
        self.total += number * times
        self.count += times

    @property
    def value(self) -> float:
        """Rounded past the error of adding floats up."""
        return round(self.total / self.count, 12)


class _Tally:
    def __init__(self) -> None:
        self.overall = Mean()
        self.categories: dict[str, Mean] = defaultdict(Mean)
        self.ratings: Counter[str] = Counter()
        self.rated = 0
        self.scale = 1.0

    def add(self, result: float | str | None, category: str | None) -> None:
        if isinstance(result, str):
            self.rated += 1
            if result in self.ratings or len(self.ratings) < _MOST_GROUPS:
                self.ratings[result] += 1
        elif result is not None:
            self.overall.add(result)
            self.scale = max(self.scale, result)
            if category and (category in self.categories or len(self.categories) < _MOST_GROUPS):
                self.categories[category].add(result)

    def metric(self, name: str, among: int) -> Metric:
        scored = self.overall.count + self.rated
        return Metric(
            self.overall.value if self.overall.count else None,
            scored,
            max(among - scored, 0),
            {mask_text(category): mean.value for category, mean in self.categories.items()},
            is_lower_better(name),
            self.scale,
            {mask_text(rating): count for rating, count in self.ratings.most_common()},
            {mask_text(category): mean.count for category, mean in self.categories.items()},
        )


def metrics_of(items: Iterable[Scored]) -> dict[str, Metric]:
    tallies: dict[str, _Tally] = defaultdict(_Tally)
    count = 0
    for item in items:
        count += 1
        for score in item.scores:
            tallies[score.metric].add(score.result, item.category)
    return {name: tally.metric(name, count) for name, tally in tallies.items()}


def worst_of(items: Iterable[Scored], metrics: Mapping[str, Metric]) -> list[Judged]:
    """By how far their scores are from the best, each as a share of its metric's scale."""

    def shortfalls(item: Scored) -> dict[str, float]:
        shares = ((name, number / metrics[name].scale) for name, number in item.numbers().items())
        return {name: share if metrics[name].lower_is_better else 1 - share for name, share in shares}

    return [item.judged(names) for item, names in furthest((item, shortfalls(item)) for item in items)]


def furthest(items: Iterable[tuple[Scored, dict[str, float]]]) -> list[tuple[Scored, list[str]]]:
    """Those whose losses add up to the most, each with the metrics where it lost, the worst first."""
    losing = ((item, {name: loss for name, loss in losses.items() if loss > 0}) for item, losses in items)
    worst = heapq.nlargest(_WORST, (pair for pair in losing if pair[1]), key=lambda pair: sum(pair[1].values()))
    return [(item, sorted(losses, key=losses.__getitem__, reverse=True)) for item, losses in worst]
