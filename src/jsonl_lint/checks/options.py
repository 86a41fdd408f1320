"""The options of a batch's questions, whether they are fields of their own or lines of the prompt."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress, count, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from jsonl_lint.checks.answers import UNKNOWN, Answer, read_answer
from jsonl_lint.checks.lists import Listing, last_lists, with_lists
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Place
from jsonl_lint.core.records import Column
from jsonl_lint.core.suite import per_batch
from jsonl_lint.core.templates import option_labels


class Question(NamedTuple):
    number: int
    labels: tuple[str, ...]
    texts: Sequence[str]
    """Trimmed. An empty option is no option."""
    answer: Answer
    place: Callable[[int, str], Place]
    """Of an option, from the record's number and the option's label."""
    lines: str = ""
    """The piece of the prompt that lists the options, unless they are fields."""


@per_batch
def choices(examples: Examples[Any]) -> list[Question]:
    """The records that offer a choice."""
    questions = list(_from_fields(examples))
    if len(questions) < len(examples):
        questions += _from_lines(examples, {question.number for question in questions})
    return questions


def _from_fields(examples: Examples[Any]) -> Iterator[Question]:
    if not (parts := sorted(examples.with_role("option"), key=attrgetter("name"))):
        return
    names, columns = tuple(part.name for part in parts), [part.column for part in parts]
    cells = (
        ["" if value is None else str(value).strip() for value in column.aligned(examples.numbers)]
        for column in columns
    )

    @lru_cache(maxsize=1024)
    def labelled(template: str) -> tuple[tuple[str, ...], bool, Callable[[int, str], Place]]:
        shown = option_labels(template)
        labels = tuple(shown.get(name) or name[-1].upper() for name in names)
        return labels, bool(shown), partial(_field_place, labels, columns)

    rows = zip(examples.numbers, zip(*cells, strict=True), examples.values("reference"), strict=True)
    for (number, texts, written), template in zip(rows, examples.templates or repeat(""), strict=False):
        labels, is_shown, place = labelled(template)
        if not all(texts):
            labels, texts = tuple(compress(labels, texts)), tuple(filter(None, texts))
        if texts:
            yield Question(number, labels, texts, read_answer(written, labels, texts, is_shown), place)


def _field_place(labels: tuple[str, ...], columns: list[Column[Any]], number: int, label: str) -> Place:
    holders = (column for own, column in zip(labels, columns, strict=True) if own == label)
    return next(column.place(_rows(column)[number]) for column in holders if number in _rows(column))


@per_batch
def _rows(column: Column[Any]) -> dict[int, int]:
    return dict(zip(column.numbers(), count()))


def _line_place(column: Column[str], row: int, listing: Listing, number: int, label: str) -> Place:
    position = listing.labels.index(label)
    start = listing.starts[position]
    return column.place(row).characters(start, start + len(listing.texts[position]))


class _Candidate(NamedTuple):
    question: Question
    has_numbers: bool
    """In its labels or its answer. Those prove little alone, since steps are numbered and sums have small results."""
    is_named: bool
    """Its answer treats the list as options."""
    is_last: bool
    """No question follows the list."""


def _from_lines(examples: Examples[Any], taken: set[int]) -> list[Question]:
    """Steps and the points of a passage are listed in the same way, so the answers decide what a list is."""
    candidates = {
        found.question.number: found for found in _candidates(examples) if found.question.number not in taken
    }.values()
    limits = QUALITY.options
    listed = Counter(found.has_numbers for found in candidates)
    named = Counter(found.has_numbers for found in candidates if found.is_named)
    is_quiz = {
        False: named[False] > listed[False] * limits.lettered_share,
        True: named[True] >= max(listed[True] * limits.numbered_share, limits.numbered_records),
    }
    return [
        question
        for question, has_numbers, is_named, is_last in candidates
        if ((is_named or is_last) if is_quiz[has_numbers] else (is_named and not has_numbers))
    ]


def _candidates(examples: Examples[Any]) -> Iterator[_Candidate]:
    for column in examples.texts("context") + examples.texts("question"):
        if not (listing := with_lists(column)):
            continue
        answers = dict(zip(examples.numbers, examples.values("reference"), strict=True))
        # In a conversation, there is no telling which answer belongs to which turn.
        turns = Counter(column.numbers() if len(column) > len(examples) else ())
        for row, (number, text) in enumerate(zip(listing.numbers(), listing.values, strict=True)):
            found = [
                _candidate(listing, row, number, listed, answers.get(number))
                for listed in (last_lists(text) if turns[number] < 2 else ())
                if len(text) - listed.end <= QUALITY.options.longest_tail
            ]
            if found:
                yield max(
                    found, key=lambda one: (bool(one.question.answer.positions), one.is_named, not one.has_numbers)
                )


def _candidate(column: Column[str], row: int, number: int, listing: Listing, written: Any) -> _Candidate:
    text, labels = column.values[row], listing.labels
    answer = read_answer(written, labels, listing.texts)
    is_last = "?" not in text[listing.end :]
    stray = written[slice(*answer.stray)] if answer.stray and type(written) is str else ""
    if stray:
        # Under letters, an answer is often the position of its option.
        is_named = not listing.is_numbered and (stray.isalpha() or (is_last and int(stray) <= len(labels)))
    elif answer is UNKNOWN:
        # Two lettered lines may be a dialogue, and those in lower case the parts of an exercise.
        is_named = is_last and len(labels) > 2 and labels[0].isupper() and listing.mark != ":"
    else:
        is_named = bool(answer.positions)
    place, lines = partial(_line_place, column, row, listing), text[listing.start : listing.end]
    question = Question(number, labels, listing.texts, answer, place, lines)
    return _Candidate(question, listing.is_numbered or stray.isdecimal(), is_named, is_last)
