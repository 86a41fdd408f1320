"""Categories and class labels, taken together."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from jsonl_lint.checks.distribution import advantage, is_significant
from jsonl_lint.checks.options import choices
from jsonl_lint.core.digests import digests
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding, Fix, Place
from jsonl_lint.core.suite import Scoring, Suite
from jsonl_lint.core.wording import counted, quote

CHECKS = Suite("examples")


class Labels(NamedTuple):
    """One field's labels in one batch."""

    field: str
    first: Place
    numbers: Sequence[int]
    counts: Counter[str]
    codes: "array[int]"
    """Each record's label, as its position in `counts`."""


def labels(examples: Examples[Scoring]) -> list[Labels] | None:
    longest = QUALITY.labels.max_length
    notes = []
    for part in examples.with_role("category", "label", *["reference"] * examples.context.has_labels):
        if not (column := part.column.only(str)):
            continue
        counts = Counter(column.values)
        if max(map(len, counts)) > longest:
            column = column.where(lambda text: len(text) <= longest)
            counts = Counter(column.values)
        # A label inside a list has no one path, and is not a class.
        if column and not any(isinstance(step, int) for step in column.place(0).path):
            codes = array("I", map({label: code for code, label in enumerate(counts)}.__getitem__, column.values))
            notes.append(Labels(part.name, column.place(0), column.numbers(), counts, codes))
    return notes or None


def _totals(batches: Iterable[list[Labels]]) -> dict[str, Counter[str]]:
    """For each field, how often each trimmed label is used."""
    most = QUALITY.labels.max_distinct
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for note in (note for batch in batches for note in batch):
        total = totals[note.field]
        for label, count in zip(map(str.strip, note.counts), note.counts.values(), strict=True):
            if label and (len(total) < most or label in total):
                total[label] += count
    return totals


def _plain(label: str) -> str:
    return re.sub(r"(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])", "", label.casefold())


@CHECKS.across(labels)
def label_variant(batches: Iterable[list[Labels]], scoring: Scoring) -> Iterator[Finding]:
    for field, totals in _totals(batches).items():
        usual: dict[str, str] = {}
        rarer = {
            label: first
            for label, _ in totals.most_common()
            if (first := usual.setdefault(_plain(label), label)) != label
        }
        if not rarer:
            continue
        for note in (note for batch in batches for note in batch if note.field == field):
            spellings = [label.strip() for label in note.counts]
            for number, code in zip(note.numbers, note.codes, strict=True):
                if main := rarer.get(spellings[code]):
                    message = f"{quote(spellings[code])} is {quote(main)} in {counted(totals[main], 'other record')}"
                    hint = f"Write {quote(main)}, or they count as two labels."
                    yield Finding(note.first._replace(record=number), message, hint, Fix("unsafe", "replace", main))


def answer_labels(examples: Examples[Scoring]) -> tuple[str, "array[int]", tuple[str, int]] | None:
    """The digests of a batch's labels, and its commonest label."""
    if not examples.context.has_labels:
        return None
    # The labels of options are judged against the number of options.
    keyed = {question.number for question in choices(examples)}
    columns = (
        column.keep(number not in keyed for number in column.numbers()) for column in examples.texts("reference")
    )
    texts = [text for column in columns for text in column.trimmed if text]
    if not texts:
        return None
    commonest = Counter(texts).most_common(1)[0][0]
    values = digests(map(str.encode, texts))
    return examples.file, values, (commonest[:300], values[texts.index(commonest)])


@CHECKS.across(answer_labels, rules=("label-imbalance", "free-text-labels"))
def label_spread(batches: Iterable[tuple[str, "array[int]", tuple[str, int]]], scoring: Scoring) -> Iterator[Finding]:
    limits = QUALITY
    counts: Counter[int] = Counter()
    names: dict[int, str] = {}
    file = ""
    for name, values, (label, code) in batches:
        file = file or name
        if len(counts) < limits.labels.max_distinct:
            counts.update(values)
            names[code] = label
    total = counts.total()
    if total < limits.label_spread.min_records:
        return
    ((top, count),) = counts.most_common(1)
    chance = 1 / max(len(counts), 2)
    if len(counts) >= total * limits.label_spread.free_text_share:
        message = f"{len(counts):,} of {total:,} references differ, which class labels would not"
        yield Finding(Place(file), message, "Use a small set of labels, or another --task.", rule="free-text-labels")
    elif advantage(count / total, chance) > limits.label_spread.max_advantage and is_significant(count, total, chance):
        message = (
            f"always answering {quote(names.get(top, ''))} scores {count / total:.0%}, where chance gives {chance:.0%}"
        )
        yield Finding(Place(file), message, "Add records with the other answers.", rule="label-imbalance")
