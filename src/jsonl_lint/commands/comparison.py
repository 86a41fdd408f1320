"""Two runs of a job side by side, or two versions of a dataset."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from jsonl_lint.bedrock.joining import ids_of
from jsonl_lint.bedrock.scores import is_lower_better, short_name
from jsonl_lint.commands.scores import Judged, Mean, Scored, furthest, scored_in
from jsonl_lint.core.digests import digest
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.masking import mask_text
from jsonl_lint.core.records import Column
from jsonl_lint.core.wording import listing
from jsonl_lint.core.writer import Consumer

_LISTED = BEDROCK.max_records
_KEPT_CHARACTERS = 200


@dataclass
class Change:
    """Of one metric, over the prompts that have a score in both runs."""

    old: float
    new: float
    change: float
    rose: int
    fell: int
    same: int
    lower_is_better: bool


@dataclass
class Difference:
    """A question that is not the same in both. Long texts are cut short."""

    kind: str
    """added, removed or changed."""
    prompt: str
    changes: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The old and the new text of its prompt, reference or category."""


@dataclass
class Comparison:
    old: str
    new: str
    same: int = 0
    """The questions that both have: for runs with any scores, and for datasets unchanged."""
    added: int = 0
    removed: int = 0
    changed: int = 0
    metrics: dict[str, Change] | None = None
    """None for datasets."""
    worsened: list[Judged] = field(default_factory=list)
    """The new run's records that lost the most."""
    differences: list[Difference] = field(default_factory=list)
    """For datasets: up to 1000 of each kind."""
    notes: list[str] = field(default_factory=list)
    private: bool = False


class ScoreTaker(Consumer[list[Scored]]):
    def take(self, examples: Examples[Any]) -> list[Scored]:
        return scored_in(examples)


def _key(prompts: Iterable[str]) -> int:
    return digest(b"\xff".join(map(str.encode, prompts)))


_Numbers = tuple[tuple[str, float], ...]


def _by_prompt(items: Iterable[Scored]) -> dict[int, _Numbers]:
    """A prompt that was asked several times has the mean of its scores, since their order tells nothing."""
    first: dict[int, _Numbers] = {}
    repeats: dict[int, dict[str, Mean]] = {}
    # Few scores are distinct, so sharing equal ones saves most of the memory.
    shared: dict[Any, Any] = {}
    for item in items:
        key, numbers = _key(item.prompts), tuple(shared.get(pair, pair) for pair in item.numbers().items())
        if len(shared) < _LISTED:
            shared.update((value, value) for value in (*numbers, numbers) if value not in shared)
        if key not in first:
            first[key] = shared.get(numbers, numbers)
            continue
        earlier = () if key in repeats else first[key]
        means = repeats.setdefault(key, defaultdict(Mean))
        for metric, number in (*earlier, *numbers):
            means[metric].add(number)
    first.update((key, tuple((name, mean.value) for name, mean in means.items())) for key, means in repeats.items())
    return first


def compare_runs(comparison: Comparison, old: Iterable[list[Scored]], new: Iterable[list[Scored]]) -> None:
    before, after = (_by_prompt(item for batch in batches for item in batch) for batches in (old, new))
    means: dict[str, tuple[Mean, Mean]] = defaultdict(lambda: (Mean(), Mean()))
    moves: Counter[tuple[str, int]] = Counter()
    for key, numbers in after.items():
        comparison.same += key in before
        earlier = dict(before.get(key, ()))
        for metric, number in numbers:
            if metric in earlier:
                means[metric][0].add(earlier[metric])
                means[metric][1].add(number)
                moves[metric, (number > earlier[metric]) - (number < earlier[metric])] += 1
    comparison.added, comparison.removed = len(after) - comparison.same, len(before) - comparison.same
    order = list(dict.fromkeys(score.metric for batch in new for item in batch for score in item.scores))
    comparison.metrics = {
        name: Change(
            was.value,
            now.value,
            round(now.value - was.value, 12),
            moves[name, 1],
            moves[name, -1],
            moves[name, 0],
            is_lower_better(name),
        )
        for name, (was, now) in sorted(means.items(), key=lambda pair: order.index(pair[0]))
    }
    if lone := {*order, *(name for numbers in before.values() for name, _ in numbers)} - means.keys():
        comparison.notes += [
            f"No prompt has a number in both runs for {listing(map(short_name, sorted(lone)))}."
        ] * bool(comparison.same)

    def losses(item: Scored) -> dict[str, float]:
        key = _key(item.prompts)
        earlier, own = dict(before.get(key, ())), item.numbers()
        gains = (
            (name, (number - earlier[name]) / max(number, earlier[name], 1))
            for name, number in after[key]
            if name in earlier and name in own
        )
        return {name: gain if is_lower_better(name) else -gain for name, gain in gains}

    for item, metrics in furthest((item, losses(item)) for batch in new for item in batch):
        comparison.worsened.append(item.judged(metrics, dict(before[_key(item.prompts)])))


class _Question(NamedTuple):
    id: int | None
    digests: tuple[int, ...]
    texts: tuple[str, ...]
    """The start of its prompt, reference and category, like `digests`."""


_FIELDS = ("prompt", "reference", "category")


class QuestionTaker(Consumer[list[_Question]]):
    def take(self, examples: Examples[Any]) -> list[_Question]:
        prompts, references = _joined(examples, [examples.prompts]), _joined(examples, examples.texts("reference"))
        categories = (str(category or "") for category in examples.categories)
        return [
            _Question(_key([own]) if own else None, tuple(_key([text]) for text in texts), tuple(map(_start, texts)))
            for own, *texts in zip(ids_of(examples), prompts, references, categories, strict=True)
        ]


def _joined(examples: Examples[Any], columns: Iterable[Column[str]]) -> Iterator[str]:
    """A record may have several texts, as a conversation does."""
    found = defaultdict(list)
    for column in columns:
        for number, text in zip(column.numbers(), column.values, strict=True):
            found[number].append(text)
    return (" | ".join(found[number]) for number in examples.numbers)


def _start(text: str) -> str:
    return text if len(text) <= _KEPT_CHARACTERS else f"{mask_text(text)[:_KEPT_CHARACTERS]}..."


def compare_datasets(comparison: Comparison, old: Iterable[list[_Question]], new: Iterable[list[_Question]]) -> None:
    """Questions are paired by all that they hold, then by their prompts, and then by their ids."""

    def numbered(batches: Iterable[list[_Question]]) -> Iterator[tuple[int, _Question]]:
        return enumerate(question for batch in batches for question in batch)

    partners: dict[int, int] = {}
    taken = bytearray(sum(map(len, old)))
    for key_of in _PAIRINGS:
        waiting: dict[int | None, list[int]] = defaultdict(list)
        for index, question in numbered(old):
            if not taken[index] and (key := key_of(question)) is not None:
                waiting[key].append(index)
        for index, question in numbered(new) if waiting else ():
            if index not in partners and (found := waiting.get(key_of(question))):
                partners[index] = found.pop()
                taken[partners[index]] = 1
        comparison.same = len(partners) if key_of is _PAIRINGS[0] else comparison.same
    comparison.changed = len(partners) - comparison.same
    comparison.added, comparison.removed = sum(map(len, new)) - len(partners), len(taken) - len(partners)
    changed = dict(islice(partners.items(), comparison.same, comparison.same + _LISTED))
    wanted = set(changed.values())
    earlier = {index: question for index, question in numbered(old) if index in wanted}
    added = (question for index, question in numbered(new) if index not in partners)
    removed = (question for index, question in numbered(old) if not taken[index])
    for kind, questions in (("added", added), ("removed", removed)):
        comparison.differences += (Difference(kind, mask_text(item.texts[0])) for item in islice(questions, _LISTED))
    comparison.differences += (
        _changed(earlier[changed[index]], item) for index, item in numbered(new) if index in changed
    )


_PAIRINGS: tuple[Callable[[_Question], int | None], ...] = (
    lambda question: hash(question.digests),
    lambda question: question.digests[0],
    lambda question: question.id,
)


def _changed(old: _Question, new: _Question) -> Difference:
    differing = (index for index in range(len(_FIELDS)) if old.digests[index] != new.digests[index])
    changes = {_FIELDS[index]: (mask_text(old.texts[index]), mask_text(new.texts[index])) for index in differing}
    return Difference("changed", mask_text(new.texts[0]), changes)
