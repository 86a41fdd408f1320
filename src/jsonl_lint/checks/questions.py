"""Digests by which a question is known again in another dataset, however each of the two wraps it."""

import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import compress, count, product, repeat
from operator import eq, mod
from typing import Any, NamedTuple

from jsonl_lint.checks.lists import without_lists
from jsonl_lint.checks.options import choices
from jsonl_lint.core.digests import digest
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.quality import QUALITY

_NONE = 0
_ANY = 1
_READINGS_AT_ONCE = 100_000


class Readings(NamedTuple):
    """The ways in which a batch's prompts can be read as a question, with its passage and options or with none."""

    file: str
    numbers: "array[int]"
    questions: "array[int]"
    passages: "array[int]"
    options: "array[int]"


def _digest(text: str) -> int:
    return digest(plain.encode()) if (plain := " ".join(text.casefold().split())) else _NONE


def readings(examples: Examples[Any]) -> Readings:
    found = Readings(examples.file, array("q"), array("Q"), array("Q"), array("Q"))
    offered = {question.number: question for question in choices(examples)}
    questions, passages = examples.texts_by_record("question"), examples.texts_by_record("context", "media")
    # A finished prompt elsewhere may have been made with this very template.
    filled = dict(zip(examples.prompts.numbers(), examples.prompts.values, strict=True)) if examples.templates else {}
    for number in examples.numbers:
        question, passage, options = "\n".join(questions[number]), "\n".join(passages[number]), _NONE
        prompt = filled.get(number, "")
        if choice := offered.get(number):
            options = digest(array("Q", sorted(map(_digest, choice.texts))).tobytes())
            question, passage = question.replace(choice.lines, ""), passage.replace(choice.lines, "")
            prompt = without_lists(prompt)
        for asked, beside in dict.fromkeys(_splits(question, passage, prompt)):
            if asked != _NONE:
                found.numbers.append(number)
                found.questions.append(asked)
                found.passages.append(beside)
                found.options.append(options)
    return found


def _splits(question: str, passage: str, prompt: str) -> Iterator[tuple[int, int]]:
    for whole in filter(None, (question, passage and f"{passage}\n{question}", prompt)):
        text = _without_cues(whole)
        yield _digest(text), _digest(passage) if whole is question else _NONE
        # In a finished prompt, a last line that asks something is the question, and the rest is its passage.
        if not passage and whole is question:
            before, _, last = text.rpartition("\n")
            if before and "?" in last:
                yield _digest(last), _digest(before)


def _without_cues(text: str) -> str:
    return (re.sub(QUALITY.overlap.cues, "", text) if ":" in text else text).strip()


def shared_questions(own: Iterable[Readings], other: Iterable[Readings]) -> Iterator[tuple[str, int, str, int]]:
    """The file and number of each own record that the other dataset has too, and of that one. Some come twice.

    Passages and options must agree only if both have them: "Which is true?" is not one question.
    """
    # A part of the digests at a time, so that two large datasets fit in memory.
    parts = 1 + sum(len(batch.numbers) for batch in own) // _READINGS_AT_ONCE
    for part in range(parts):
        wanted: set[int] = set()
        for batch in own:
            wanted.update(compress(batch.questions, map(eq, map(mod, batch.questions, repeat(parts)), repeat(part))))
        known: dict[int, tuple[str, int]] = {}
        for file, number, question, passage, options in _among(other, wanted):
            place = file, number
            for beside, offered in product((passage, _ANY), (options, _ANY)):
                known.setdefault(question << 128 | beside << 64 | offered, place)
        for file, number, question, passage, options in _among(own, wanted) if known else ():
            for beside, offered in product(_fitting(passage), _fitting(options)):
                if twin := known.get(question << 128 | beside << 64 | offered):
                    yield file, number, *twin
                    break


def _fitting(value: int) -> tuple[int, ...]:
    return (_ANY,) if value == _NONE else (value, _NONE)


def _among(batches: Iterable[Readings], questions: set[int]) -> Iterator[tuple[str, int, int, int, int]]:
    for batch in batches:
        for row in compress(count(), map(questions.__contains__, batch.questions)):
            yield batch.file, batch.numbers[row], batch.questions[row], batch.passages[row], batch.options[row]
