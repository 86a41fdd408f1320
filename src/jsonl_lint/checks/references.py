"""Prompts and references that are absent or empty."""

from collections.abc import Iterator
from operator import not_

from jsonl_lint.bedrock.jobs import CUSTOM_METRIC, Job
from jsonl_lint.checks.suite import Suite
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.layouts.names import answer_key

CHECKS = Suite()


def _empty(view: View[Job], text_role: str, *list_roles: str) -> Iterator[Place]:
    for texts in view.texts(text_role):
        yield from (place for place, _ in texts.blank)
    for role in list_roles:
        for lists in view.values(role):
            yield from (place for place, _ in lists.only(list).where(not_))


@CHECKS.each_batch
def empty_prompt(view: View[Job]) -> Iterator[Finding]:
    for place in _empty(view, "prompt", "prompt-parts", "turns"):
        yield Finding(place, "the prompt is empty", "Write the question, or delete the record.")


@CHECKS.each_batch
def missing_reference(view: View[Job]) -> Iterator[Finding]:
    if needed_by := view.context.reference_needed_by:
        for objects, field in (*view.holders("reference"), *view.holders("references")):
            # A required key that is absent is missing-key's to report.
            if field.required:
                continue
            for place, record in objects.lacking(field.name):
                other = answer_key(record)
                hint = (
                    f'Rename {quote(other)} to "{field.name}".'
                    if other
                    else f'Add "{field.name}" with the right answer.'
                )
                yield Finding(place, f"no reference, which {needed_by} needs", hint)
        for place in _empty(view, "reference", "references"):
            yield Finding(place, f"the reference is empty, but {needed_by} needs one", "Write the right answer.")
    elif CUSTOM_METRIC in view.context.metrics:
        for place in _empty(view, "reference", "references"):
            hint = "Write the right answer: users report that one empty reference fails such a job."
            yield Finding(place, "the reference is empty, in a job with a custom metric", hint)


@CHECKS.each_batch
def unreferenced_prompts(view: View[Job]) -> Iterator[Finding]:
    job = view.context
    if not (job.task and job.facts.uses_task) or job.metrics or job.reference_needed_by:
        return
    if lacking := view.top.lacking("referenceResponse"):
        message = f"no reference, which {listing(job.facts.reference_metrics)} would need"
        hint = 'Add "referenceResponse", or say that you measure only toxicity: --metric toxicity.'
        yield Finding(lacking.place(0), message, hint, group=lacking.group())


@CHECKS.each_batch
def empty_value(view: View[Job]) -> Iterator[Finding]:
    if not (view.context.reference_needed_by or CUSTOM_METRIC in view.context.metrics):
        for place in _empty(view, "reference", "references"):
            yield Finding(place, "the reference is empty", "Write the right answer, or leave the key out.")
    for place in _empty(view, "category"):
        yield Finding(place, "the category is empty", "Name the category, or leave the key out.")
    for place in _empty(view, "response"):
        yield Finding(place, "the model's response is empty", "If the call to the model failed, run it again.")
