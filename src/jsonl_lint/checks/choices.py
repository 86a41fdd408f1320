"""Multiple choice: the options, and the answers that name them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from jsonl_lint.checks.answers import NO_OPTION, read_answer
from jsonl_lint.checks.distribution import Kinds, advantage, is_significant, odd_ones
from jsonl_lint.checks.lists import label_order
from jsonl_lint.checks.options import Question, choices
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding, Group, Place
from jsonl_lint.core.records import Column
from jsonl_lint.core.suite import Scoring, Suite
from jsonl_lint.core.templates import option_labels
from jsonl_lint.core.wording import counted, listing, quote

T = TypeVar("T")

CHECKS = Suite("examples")


@CHECKS.each_batch
def repeated_option(examples: Examples[Scoring]) -> Iterator[Finding]:
    for question in choices(examples):
        first: dict[str, str] = {}
        for label, text in zip(question.labels, question.texts, strict=True):
            # In several lines of code, the spacing may be all that differs.
            earlier = first.setdefault(text if "\n" in text else " ".join(text.split()), label)
            if earlier != label:
                message = f"option {label} is the same as option {earlier}"
                yield Finding(question.place(question.number, label), message, "Write a different option.")


@CHECKS.each_batch
def option_order(examples: Examples[Scoring]) -> Iterator[Finding]:
    if not (questions := choices(examples)):
        return
    words = QUALITY.option_order
    refers_up, may_follow = (re.compile(pattern, re.IGNORECASE) for pattern in (words.refers_up, words.may_follow))
    for number, labels, texts, _, place, _ in questions:
        for position, text in enumerate(texts[:-1]):
            if refers_up.fullmatch(text) and not all(map(may_follow.match, texts[position + 1 :])):
                message = f"option {labels[position]} refers to those above it, but more follow"
                yield Finding(place(number, labels[position]), message, "Move it to the end, and correct the answer.")


@CHECKS.each_batch
def answer_not_an_option(examples: Examples[Scoring]) -> Iterator[Finding]:
    if not (strays := {question.number: question for question in choices(examples) if question.answer.stray}):
        return
    for column in examples.texts("reference"):
        for place, written in column.keep(map(strays.__contains__, column.numbers())):
            question = strays[place.record or 0]
            if span := read_answer(written, question.labels, question.texts).stray:
                label = written[slice(*span)]
                message = f"{quote(label)} {_foreignness(label, question)}names no option"
                yield Finding(place.characters(*span), message, f"Answer {listing(question.labels, 'or')}.")


@CHECKS.rules("answer-not-an-option")
def crossed_labels(examples: Examples[Scoring]) -> Iterator[Finding]:
    templates = examples.templates or []
    for template, uses in Counter(templates if examples.with_role("option") else ()).items():
        shown = option_labels(template)
        for name, expected in zip(sorted(shown, key=lambda name: label_order(shown[name])), sorted(shown), strict=True):
            if name != expected:
                place = examples.records.place(templates.index(template))
                message = f"the template puts the label {shown[name]} before {{{name}}}"
                hint = f"Write {{{expected}}} there, or the answers name the wrong options."
                yield Finding(place, message, hint, group=Group(message, uses))
                break


def _foreignness(label: str, question: Question) -> str:
    if not label.isalpha() or not (last := question.labels[-1]).isalpha() or label.isascii() == last.isascii():
        return ""
    return f"is a {'Latin' if label.isascii() else 'Cyrillic'} letter, and "


def option_counts(examples: Examples[Scoring]) -> list[Kinds] | None:
    counts = [(question.number, str(len(question.texts))) for question in choices(examples)]
    return [Kinds.of(Place(examples.file), counts)] if counts else None


@CHECKS.across(option_counts)
def option_count(batches: Iterable[list[Kinds]], scoring: Scoring) -> Iterator[Finding]:
    for place, count, usual, others in odd_ones(batches, most=QUALITY.option_count.share):
        message = f"the question has {counted(int(count), 'option')}, and {others:,} others have {usual}"
        yield Finding(place, message, "Check whether an option was lost, or split in two.")


def answer_forms(examples: Examples[Scoring]) -> list[Kinds] | None:
    if not (answers := [(question.number, question.answer) for question in choices(examples) if question.answer.form]):
        return None
    place = Column.join([part.column for part in examples.with_role("reference")]).place(0)
    return [
        Kinds.of(place, ((number, answer.form) for number, answer in answers)),
        Kinds.of(place, ((number, answer.joint) for number, answer in answers if answer.joint is not None)),
    ]


@CHECKS.across(answer_forms, rules=("answer-form", "answer-not-an-option"))
def odd_answers(batches: Iterable[list[Kinds]], scoring: Scoring) -> Iterator[Finding]:
    hint = "Write it like the others: a metric compares the characters."
    for place, form, usual, others in odd_ones(batches):
        if form == NO_OPTION:
            message = f"the answer is {NO_OPTION}"
            yield Finding(place, message, "Correct the answer, or the options.", rule="answer-not-an-option")
        elif usual != NO_OPTION:
            yield Finding(place, f"the answer is {form}, where {others:,} others are {usual}", hint)
    for place, joint, usual, others in odd_ones(batches, trait=1):
        yield Finding(
            place, f"the labels are joined by {quote(joint)}, and in {others:,} others by {quote(usual)}", hint
        )


class Keys(NamedTuple):
    """Where the right options are, among the questions of a batch that have just one."""

    file: str
    positions: Counter[tuple[int, int]]
    """By the number of options, and the right one."""
    longest: Counter[tuple[int, bool]]
    """By the number of options, and whether the longest is right."""
    labels: tuple[str, ...]


def answer_keys(examples: Examples[Scoring]) -> Keys | None:
    questions = [one for one in choices(examples) if len(one.answer.positions) == 1 and len(one.texts) > 1]
    if not questions:
        return None
    keyed = [(list(map(len, question.texts)), question.answer.positions[0]) for question in questions]
    return Keys(
        examples.file,
        Counter((len(lengths), right) for lengths, right in keyed),
        Counter(
            (len(lengths), lengths[right] == most)
            for lengths, right in keyed
            if lengths.count(most := max(lengths)) == 1
        ),
        max((question.labels for question in questions), key=len),
    )


@CHECKS.across(answer_keys, rules=("label-imbalance", "guessable-answer"))
def biased_keys(batches: Iterable[Keys], scoring: Scoring) -> Iterator[Finding]:
    positions, longest = Counter[tuple[int, int]](), Counter[tuple[int, bool]]()
    file, labels = "", tuple[str, ...]()
    for batch in batches:
        file, labels = file or batch.file, max(labels, batch.labels, key=len)
        positions += batch.positions
        longest += batch.longest
    limits = QUALITY.answer_keys
    skews = []
    for position, label in enumerate(labels):
        offered = Counter({key: count for key, count in positions.items() if key[0] > position})
        share, chance = _against_chance(offered, position)
        if advantage(share, chance) >= limits.position_advantage or share <= chance * limits.position_neglect:
            skews.append((abs(share - chance), label, share, chance))
    if skews:
        _, label, share, chance = max(skews)
        message = f"option {label} is right in {share:.0%} of its questions, where chance gives {chance:.0%}"
        yield Finding(Place(file), message, "Shuffle the options.")
    share, chance = _against_chance(longest, True)
    if advantage(share, chance) >= limits.length_advantage:
        message = f"the longest option is right in {share:.0%} of the questions, where chance gives {chance:.0%}"
        yield Finding(Place(file), message, "Make the wrong options as detailed.", rule="guessable-answer")


def _against_chance(counts: Mapping[tuple[int, T], int], guess: T) -> tuple[float, float]:
    """How often a guess is right, and how often it should be. They are equal unless the gap is significant."""
    total = sum(counts.values())
    hits = sum(count for (_, outcome), count in counts.items() if outcome == guess)
    chance = sum(count / options for (options, _), count in counts.items()) / total if total else 0.5
    return hits / total if is_significant(hits, total, chance) else chance, chance
