"""What a job's metrics ask of references, and values that are there but empty."""

from collections.abc import Iterator

from jsonl_lint.bedrock.jobs import CUSTOM_METRIC, Job
from jsonl_lint.checks.presence import empty
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.wording import listing

CHECKS = Suite("examples")


@CHECKS.rules("missing-reference")
def empty_for_a_custom_metric(examples: Examples[Job]) -> Iterator[Finding]:
    if CUSTOM_METRIC in examples.context.metrics and not examples.context.reference_needed_by:
        for place in empty(examples, "reference"):
            hint = "Write the right answer: users report that one empty reference fails such a job."
            yield Finding(place, "the reference is empty, in a job with a custom metric", hint)


@CHECKS.each_batch
def unreferenced_prompts(examples: Examples[Job]) -> Iterator[Finding]:
    job = examples.context
    if not (job.task and job.facts.uses_task) or job.metrics or job.reference_needed_by:
        return
    if lacking := examples.unanswered():
        message = f"no reference, which {listing(job.facts.reference_metrics)} would need"
        hint = 'Add "referenceResponse", or say that you measure only toxicity: --metric toxicity.'
        yield Finding(lacking.place(0), message, hint, group=lacking.group())


@CHECKS.each_batch
def empty_value(examples: Examples[Job]) -> Iterator[Finding]:
    if not (examples.context.reference_needed_by or CUSTOM_METRIC in examples.context.metrics):
        for place in empty(examples, "reference"):
            yield Finding(place, "the reference is empty", "Write the right answer, or leave the key out.")
    for place in empty(examples, "category"):
        yield Finding(place, "the category is empty", "Name the category, or leave the key out.")
    for place in empty(examples, "response"):
        yield Finding(place, "the model's response is empty", "If the call to the model failed, run it again.")
