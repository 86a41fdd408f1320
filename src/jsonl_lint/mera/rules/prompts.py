"""MERA's prompt templates, and the questions that fill them."""

from collections.abc import Iterable, Iterator

from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.templates import BRACES_HINT, parse_template
from jsonl_lint.core.wording import counted, listing, quote
from jsonl_lint.mera.folder import Prompts
from jsonl_lint.mera.view import QuestionView

CHECKS = Suite("records")


@CHECKS.each_batch
def unknown_instruction(view: QuestionView) -> Iterator[Finding]:
    if view.context.prompts is None:
        return
    known = range(len(view.context.prompts.texts))
    indexes = view.instructions.only(int)
    if not all(map(known.__contains__, set(indexes.values))):
        for place, index in indexes.where(lambda index: index not in known):
            message = f"prompt {index} does not exist: the list has {counted(len(known), 'prompt')}"
            yield Finding(place, message, f"Use a number from 0 to {known[-1]}: they count from 0.")


def invalid(place: Place, text: str) -> Iterator[Finding]:
    template = parse_template(text)
    if template.problem:
        yield Finding(
            place.characters(*template.problem_at),
            template.problem,
            "Take the quotes off." if text.strip().isdecimal() else BRACES_HINT,
            rule="invalid-template",
        )


@CHECKS.each_batch
def invalid_template(view: QuestionView) -> Iterator[Finding]:
    written = view.instructions.only(str)
    if any(parse_template(text).problem for text in set(written.values)):
        for place, text in written:
            yield from invalid(place, text)


def invalid_prompts(prompts: Prompts, indexes: Iterable[int]) -> Iterator[Finding]:
    """A listed template is reported where it is written, not at each question that uses it."""
    for index in indexes:
        yield from invalid(prompts.place.at(index), prompts.texts[index])


@CHECKS.each_batch
def missing_input(view: QuestionView) -> Iterator[Finding]:
    if view.fits_its_templates:
        return
    inputs, templates = view.filled
    for row, (given, template) in enumerate(zip(inputs.values, templates, strict=True)):
        for name in template.slots:
            if given.get(name) is None:
                yield no_input(
                    inputs.place(row),
                    [name for name in dict.fromkeys(template.slots) if given.get(name) is None],
                )
                break


def no_input(place: Place, names: list[str]) -> Finding:
    message = f"the template names {listing(map(quote, names))}, with no value to fill in"
    return Finding(place, message, "Add the value, or correct the placeholder.", rule="missing-input")
