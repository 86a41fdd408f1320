"""The answers of MERA questions, and the options that they choose from."""

import re
from collections.abc import Iterator
from operator import not_

from jsonl_lint.checks.suite import Suite
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.mera.questions import is_option, options_of
from jsonl_lint.mera.view import QuestionView

CHECKS = Suite()


@CHECKS.each_batch
def missing_reference(view: QuestionView) -> Iterator[Finding]:
    if needed_by := view.context.reference_needed_by:
        outputs = view.top.under("outputs")
        for place, _ in (*outputs.only(str).blank, *outputs.only(list, dict).where(not_)):
            yield Finding(place, f"the answer is empty, but {needed_by} needs one", "Write the right answer.")


@CHECKS.each_batch
def repeated_option(view: QuestionView) -> Iterator[Finding]:
    if not (names := list(filter(is_option, view.input_names))):
        return
    inputs = view.inputs.only(dict)
    for row, given in enumerate(inputs.values):
        seen: dict[str, str] = {}
        for name in names:
            text = "" if given.get(name) is None else " ".join(str(given[name]).split())
            if text and seen.setdefault(text, name) != name:
                yield Finding(
                    inputs.place(row).at(name), f"{name} is the same as {seen[text]}", "Write a different option."
                )


@CHECKS.each_batch
def answer_not_an_option(view: QuestionView) -> Iterator[Finding]:
    if not any(map(is_option, view.input_names)):
        return
    alike = QUALITY.mixed_alphabet
    inputs = view.inputs.only(dict)
    options = dict(zip(inputs.numbers(), map(options_of, inputs.values), strict=True))
    for column in view.texts("reference"):
        for row, (number, answer) in enumerate(zip(column.numbers(), column.values, strict=True)):
            offered = {
                letter: text
                for letter, text in options.get(number, {}).items()
                if text is not None and str(text).strip()
            }
            if not offered or answer in offered or answer in offered.values():
                continue
            if not re.fullmatch(r"\s*[^\W\d_](\s*[,;]\s*[^\W\d_])*\s*", answer):
                continue
            for letter in re.finditer(r"\w", answer):
                if letter[0].upper() not in offered:
                    is_look_alike = letter[0] in alike.cyrillic
                    message = (
                        f"{quote(letter[0])} {'is a Cyrillic letter, and ' if is_look_alike else ''}names no option"
                    )
                    yield Finding(
                        column.place(row).characters(*letter.span()), message, f"Answer {listing(offered, 'or')}."
                    )
                    break
