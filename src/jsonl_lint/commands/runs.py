"""Two runs of a job side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from jsonl_lint.bedrock.scores import is_lower_better, short_name
from jsonl_lint.commands.comparison import Change, Comparison, RatingChange, key_of
from jsonl_lint.commands.scores import Judged, Mean, Scored, furthest, scored_in
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.masking import mask_text
from jsonl_lint.core.wording import listing
from jsonl_lint.core.writer import Consumer

_MOST_SHARED = 1000

_Results = tuple[tuple[str, float | str | None], ...]
"""Each metric with its result. A prompt that was asked several times has a metric several times."""


class ScoreTaker(Consumer[list[Scored]]):
    def take(self, examples: Examples[Any]) -> list[Scored]:
        return scored_in(examples)


def _by_prompt(batches: Iterable[list[Scored]]) -> dict[int, _Results]:
    found: dict[int, _Results] = {}
    repeats: dict[int, list[_Results]] = defaultdict(list)
    # Few scores are distinct, so sharing equal ones saves most of the memory.
    shared: dict[Any, Any] = {}
    for item in (item for batch in batches for item in batch):
        pairs = [(score.metric, score.result) for score in item.scores]
        results = tuple(map(shared.get, pairs, pairs))
        if len(shared) < _MOST_SHARED and results not in shared:
            shared.update((value, value) for value in (*results, results))
        results = shared.get(results, results)
        if (key := key_of(item.prompts)) in found:
            repeats[key].append(results)
        else:
            found[key] = results
    for key, later in repeats.items():
        found[key] += tuple(pair for results in later for pair in results)
    return found


def _numbers(results: _Results) -> dict[str, float]:
    """A prompt that was asked several times has the mean of its scores, since their order tells nothing."""
    means: dict[str, Mean] = defaultdict(Mean)
    for metric, result in results:
        if type(result) is float:
            means[metric].add(result)
    return {metric: mean.value for metric, mean in means.items()}


def _ratings(results: _Results) -> dict[str, list[str]]:
    ratings = defaultdict(list)
    for metric, rating in sorted((metric, result) for metric, result in results if type(result) is str):
        ratings[metric].append(mask_text(rating))
    return ratings


class _Moves:
    """Of one metric."""

    def __init__(self) -> None:
        self._old, self._new = Mean(), Mean()
        self._directions: Counter[int] = Counter()
        self._scored_old = self._scored_new = 0
        self._old_ratings, self._new_ratings = Counter[str](), Counter[str]()
        self._rated_alike: Counter[bool] = Counter()

    def add_numbers(self, old: float | None, new: float | None, prompts: int) -> None:
        self._scored_old += prompts * (old is not None)
        self._scored_new += prompts * (new is not None)
        if old is not None and new is not None:
            self._old.add(old, prompts)
            self._new.add(new, prompts)
            self._directions[(new > old) - (new < old)] += prompts

    def add_ratings(self, old: list[str], new: list[str], prompts: int) -> None:
        self._rated_alike[set(old) == set(new)] += prompts
        for counts, ratings in ((self._old_ratings, old), (self._new_ratings, new)):
            counts.update(dict.fromkeys(ratings, prompts))

    def change(self, metric: str, among: int) -> Change | None:
        if not self._directions:
            return None
        old, new, moves = self._old.value, self._new.value, self._directions
        unscored = among - self._scored_old, among - self._scored_new
        return Change(old, new, round(new - old, 12), moves[1], moves[-1], moves[0], is_lower_better(metric), *unscored)

    def rating_change(self) -> RatingChange | None:
        old, new = (dict(counts.most_common()) for counts in (self._old_ratings, self._new_ratings))
        return RatingChange(old, new, self._rated_alike[False], self._rated_alike[True]) if old else None


def compare_runs(comparison: Comparison, old: Iterable[list[Scored]], new: Iterable[list[Scored]]) -> None:
    before, after = _by_prompt(old), _by_prompt(new)
    outcomes = Counter((before[key], results) for key, results in after.items() if key in before)
    comparison.same = outcomes.total()
    comparison.added, comparison.removed = len(after) - comparison.same, len(before) - comparison.same
    metrics = dict.fromkeys(metric for run in (after, before) for results in run.values() for metric, _ in results)
    moves = {metric: _Moves() for metric in metrics}
    for outcome, prompts in outcomes.items():
        was, now = map(_numbers, outcome)
        for metric in was | now:
            moves[metric].add_numbers(was.get(metric), now.get(metric), prompts)
        was_rated, is_rated = map(_ratings, outcome)
        for metric in was_rated.keys() & is_rated.keys():
            moves[metric].add_ratings(was_rated[metric], is_rated[metric], prompts)
    comparison.metrics = {name: found for name in moves if (found := moves[name].change(name, comparison.same))}
    comparison.ratings = {name: rated for name in moves if (rated := moves[name].rating_change())}
    if comparison.same and (lone := moves.keys() - comparison.metrics.keys() - comparison.ratings.keys()):
        comparison.notes.append(f"No prompt has a score in both runs for {listing(map(short_name, sorted(lone)))}.")
    comparison.worsened = _worsened(new, before, after)


def _worsened(new: Iterable[list[Scored]], before: dict[int, _Results], after: dict[int, _Results]) -> list[Judged]:
    @lru_cache(maxsize=_MOST_SHARED)
    def losses_between(earlier: _Results, later: _Results) -> dict[str, float]:
        was, now = _numbers(earlier), _numbers(later)
        gains = ((name, (now[name] - was[name]) / max(now[name], was[name], 1)) for name in now if name in was)
        return {name: gain if is_lower_better(name) else -gain for name, gain in gains}

    def losses(item: Scored) -> dict[str, float]:
        if (key := key_of(item.prompts)) not in before or before[key] == after[key]:
            return {}
        own = item.numbers()
        return {name: loss for name, loss in losses_between(before[key], after[key]).items() if name in own}

    worst = furthest((item, losses(item)) for batch in new for item in batch)
    return [item.judged(metrics, _numbers(before[key_of(item.prompts)])) for item, metrics in worst]
