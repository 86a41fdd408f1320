"""MERA questions that a text-only destination cannot hold."""

from collections.abc import Iterable, Iterator
from typing import Any

from jsonl_lint.core.facts.files import FILES
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.shapes import NUMBERS, TYPE_NAMES
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.wording import quote
from jsonl_lint.mera.dataset import Dataset
from jsonl_lint.mera.questions import is_media
from jsonl_lint.mera.rules.prompts import invalid_prompts
from jsonl_lint.mera.view import QuestionView

CHECKS = Suite("records")
TEMPLATE_CHECKS = Suite("records")
"""For any destination."""

_FEW_SLOTS = 16


@CHECKS.each_batch
def unconvertible(view: QuestionView) -> Iterator[Finding]:
    yield from _media(view)
    yield from _structured_answers(view)
    yield from _runaway_prompts(view)


def _media(view: QuestionView) -> Iterator[Finding]:
    inputs, templates = view.filled
    for name in sorted(filter(is_media, set().union(*inputs.values))):
        for row, (given, template) in enumerate(zip(inputs.values, templates, strict=True)):
            # Written as {image}, it is text: the name of a container image, say.
            if given.get(name) and name not in template.names:
                message = f"the question has media ({quote(name)}), which a Bedrock prompt cannot hold"
                yield Finding(inputs.place(row).at(name), message, "Leave such questions out with --skip-invalid.")


def _structured_answers(view: QuestionView) -> Iterator[Finding]:
    def is_text(item: Any) -> bool:
        return type(item) is str or type(item) in NUMBERS

    outputs = view.top.under("outputs")
    for place, value in (
        *outputs.only(dict).where(bool),
        *outputs.only(list).items().where(lambda item: not is_text(item)),
    ):
        message = f"the answer is {TYPE_NAMES[type(value)]}, and a reference must be text"
        yield Finding(place, message, "Write it as text, or leave the question out with --skip-invalid.")


def _runaway_prompts(view: QuestionView) -> Iterator[Finding]:
    """A template that repeats a placeholder could fill the memory before its prompt was measured."""
    inputs, templates = view.filled
    limit = FILES.limits.record_bytes
    for row, template in enumerate(templates):
        if len(template.slots) > _FEW_SLOTS:
            sizes = {name: len(str(value)) for name, value in inputs.values[row].items()}
            if sum(sizes.get(name, 0) for name in template.slots) > limit:
                yield Finding(inputs.place(row), f"the filled prompt would be over {limit >> 20} MiB", "Shorten it.")


def prompts_used(view: QuestionView) -> set[int]:
    return set(view.instructions.only(int).values)


@TEMPLATE_CHECKS.across(prompts_used, rules=("invalid-template",))
def invalid_used_prompts(batches: Iterable[set[int]], dataset: Dataset) -> Iterator[Finding]:
    """A template that no question uses cannot affect the output."""
    if prompts := dataset.prompts:
        used = {index for batch in batches for index in batch if 0 <= index < len(prompts.texts)}
        yield from invalid_prompts(prompts, sorted(used))
