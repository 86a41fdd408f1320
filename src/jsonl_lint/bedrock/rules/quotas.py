"""Bedrock's limits on a dataset."""

from collections.abc import Iterable, Iterator, Sequence

from jsonl_lint.bedrock.jobs import Job
from jsonl_lint.checks.suite import Suite
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.views import View

CHECKS = Suite()


def record_numbers(view: View[Job]) -> tuple[str, Sequence[int]]:
    return view.batch.file, view.batch.numbers


@CHECKS.across(record_numbers)
def too_many_records(batches: Iterable[tuple[str, Sequence[int]]], job: Job) -> Iterator[Finding]:
    limit = BEDROCK.max_records
    total, first_extra = 0, None
    for file, numbers in batches:
        if total <= limit < total + len(numbers):
            first_extra = Place(file, numbers[limit - total])
        total += len(numbers)
    if first_extra:
        hint = f"Use convert with --sample {limit} or --split, or allow it with --ignore too-many-records."
        yield Finding(first_extra, f"there are {total:,} records, and a job takes {limit:,} at most", hint)


@CHECKS.each_batch
def oversized_prompt(view: View[Job]) -> Iterator[Finding]:
    quota = BEDROCK.prompt_quota_bytes
    for prompts in view.texts("prompt"):
        sizes = prompts.derive(prompts.sizes)
        if max(sizes.values) > quota:
            for place, size in sizes.where(lambda size: size > quota):
                hint = "Shorten it, or try a small job first: the quota is not known to be enforced."
                yield Finding(place, f"the prompt is {size:,} bytes, over Bedrock's quota of {quota:,}", hint)


@CHECKS.each_batch
def too_many_turns(view: View[Job]) -> Iterator[Finding]:
    for conversations in view.values("turns"):
        limit = view.context.facts.max_turns
        for place, turns in conversations.only(list):
            if len(turns) > limit:
                message = f"there are {len(turns)} turns, and a {view.context.kind} job takes {limit} at most"
                yield Finding(place.at(limit), message, "Split the conversation into several records.")
