"""What a comparison gives, and how two versions of a dataset are compared."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from jsonl_lint.bedrock.joined_file import ids_of
from jsonl_lint.commands.scores import Judged
from jsonl_lint.core.digests import digest
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.masking import mask_text
from jsonl_lint.core.records import SEPARATOR, Column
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
    unscored_old: int
    """Of the prompts that both runs have, how many have no number in the old one."""
    unscored_new: int


@dataclass
class RatingChange:
    """Of a metric that rates in words, over the prompts that have a rating in both runs."""

    old: dict[str, int]
    """How often each rating was given."""
    new: dict[str, int]
    changed: int
    same: int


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
    ratings: dict[str, RatingChange] = field(default_factory=dict)
    worsened: list[Judged] = field(default_factory=list)
    """The new run's records that lost the most."""
    differences: list[Difference] = field(default_factory=list)
    """For datasets: up to 1000 of each kind."""
    notes: list[str] = field(default_factory=list)
    private: bool = False


def key_of(texts: Iterable[str]) -> int:
    return digest(SEPARATOR.join(map(str.encode, texts)))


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
            _Question(
                key_of([own]) if own else None, tuple(key_of([text]) for text in texts), tuple(map(_start, texts))
            )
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
    for pairing in _PAIRINGS:
        waiting: dict[int | None, list[int]] = defaultdict(list)
        for index, question in numbered(old):
            if not taken[index] and (key := pairing(question)) is not None:
                waiting[key].append(index)
        for index, question in numbered(new) if waiting else ():
            if index not in partners and (found := waiting.get(pairing(question))):
                partners[index] = found.pop()
                taken[partners[index]] = 1
        comparison.same = len(partners) if pairing is _PAIRINGS[0] else comparison.same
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
