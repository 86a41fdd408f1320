"""Multiple choice: the options, and the answers that name them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.records import Column
from jsonl_lint.core.suite import Scoring, Suite
from jsonl_lint.core.templates import option_labels
from jsonl_lint.core.wording import listing, quote

CHECKS = Suite("examples")

_LABELS_ALONE = r"\s*[^\W_](\s*[,;]\s*[^\W_])*\s*"


class Option(NamedTuple):
    label: str
    text: str
    column: Column[Any]
    row: int


def offered(examples: Examples[Scoring]) -> dict[int, list[Option]]:
    """The options of each record that has some, under the labels that its prompt shows."""
    templates = dict(zip(examples.numbers, examples.templates or (), strict=False))
    found = defaultdict(list)
    for _, name, column, _ in sorted(examples.with_role("option"), key=attrgetter("name")):
        for row, (number, value) in enumerate(zip(column.numbers(), column.values, strict=True)):
            if text := " ".join(str(value).split()):
                label = option_labels(templates.get(number, "")).get(name) or name[-1].upper()
                found[number].append(Option(label, text, column, row))
    return found


@CHECKS.each_batch
def repeated_option(examples: Examples[Scoring]) -> Iterator[Finding]:
    for options in offered(examples).values():
        first: dict[str, str] = {}
        for label, text, column, row in options:
            if first.setdefault(text, label) != label:
                message = f"option {label} is the same as option {first[text]}"
                yield Finding(column.place(row), message, "Write a different option.")


@CHECKS.each_batch
def answer_not_an_option(examples: Examples[Scoring]) -> Iterator[Finding]:
    by_record = offered(examples)
    for column in examples.texts("reference") if by_record else ():
        for row, (number, answer) in enumerate(zip(column.numbers(), column.values, strict=True)):
            options = by_record.get(number, [])
            labels = [option.label for option in options]
            if not options or answer in labels or any(answer.strip() == option.text for option in options):
                continue
            letters = re.finditer(r"\w", answer) if re.fullmatch(_LABELS_ALONE, answer) else ()
            if stray := next((letter for letter in letters if letter[0].upper() not in map(str.upper, labels)), None):
                is_foreign = labels[0].isascii() and stray[0] in QUALITY.mixed_alphabet.cyrillic
                message = f"{quote(stray[0])} {'is a Cyrillic letter, and ' if is_foreign else ''}names no option"
                yield Finding(column.place(row).characters(*stray.span()), message, f"Answer {listing(labels, 'or')}.")
