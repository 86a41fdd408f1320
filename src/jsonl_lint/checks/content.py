"""Values that should not be there: placeholders, stray spaces, answers that give themselves away."""

import re
from collections.abc import Iterator
from itertools import starmap

from jsonl_lint.checks.encoding import is_garbled
from jsonl_lint.checks.options import choices
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding, Fix, Place
from jsonl_lint.core.suite import Scoring, Suite
from jsonl_lint.core.wording import quote

CHECKS = Suite("examples")

_INDENTED_CODE = re.compile(r" {4}|\t| {2}.*(?:[=(;{]|\breturn\b)")


@CHECKS.each_batch
def placeholder_text(examples: Examples[Scoring]) -> Iterator[Finding]:
    placeholders = set(QUALITY.placeholder_text.values)
    longest = max(map(len, placeholders))
    for column in examples.texts():
        # Looking a text up reads all of it, so a column of long ones is passed over.
        if min(map(len, column.values)) <= longest and not placeholders.isdisjoint(column.values):
            yield from starmap(_stands_in, column.where(placeholders.__contains__))


@CHECKS.rules("placeholder-text")
def placeholder_option(examples: Examples[Scoring]) -> Iterator[Finding]:
    placeholders = QUALITY.placeholder_text.values
    for number, labels, texts, _, place, lines in choices(examples):
        if lines and not placeholders.isdisjoint(texts):
            pairs = zip(labels, texts, strict=True)
            yield from (_stands_in(place(number, label), text) for label, text in pairs if text in placeholders)


def _stands_in(place: Place, text: str) -> Finding:
    return Finding(place, f"{quote(text)} stands in for a real value", "Write the value, or delete the record.")


@CHECKS.each_batch
def stray_whitespace(examples: Examples[Scoring]) -> Iterator[Finding]:
    for role, roles in (("reference", ["reference"]), ("category", ["category", "label"]), ("option", ["option"])):
        for column in examples.texts(*roles):
            if column.trimmed == column.values:
                continue
            for place, text in column.where(lambda text: text.strip() not in (text, "")):
                is_code = role != "category" and _INDENTED_CODE.match(text)
                trimmed = text.rstrip() if is_code else text.strip()
                if trimmed == text or (role != "category" and "\n" in text) or is_garbled(text):
                    continue
                leading = 0 if is_code else len(text) - len(text.lstrip())
                spot = place.characters(0, leading) if leading else place.characters(len(trimmed), len(text))
                message = f"the {role} {'starts' if leading else 'ends'} with white space"
                yield Finding(
                    spot,
                    message,
                    "Delete it: it makes equal values differ.",
                    Fix("unsafe", "replace", trimmed),
                )


@CHECKS.each_batch
def answer_in_prompt(examples: Examples[Scoring]) -> Iterator[Finding]:
    # A classification prompt lists its labels on purpose, and a question its options.
    if examples.context.has_labels:
        return
    shortest = QUALITY.answer_in_prompt.min_length
    references = examples.texts_by_record("reference")
    for question in choices(examples):
        references.pop(question.number, None)
    for column in examples.texts("instruction", "context", "question"):
        for row, (number, prompt) in enumerate(zip(column.numbers(), column.values, strict=True)):
            for answer in references[number]:
                if len(answer) < shortest or answer.casefold() not in prompt.casefold():
                    continue
                if match := re.search(rf"(?<!\w){re.escape(answer)}(?!\w)", prompt, re.IGNORECASE):
                    hint = "Reword the prompt, unless the task is to find the answer in it."
                    yield Finding(column.place(row).characters(*match.span()), "the prompt holds its reference", hint)
