"""Bedrock's limits on a dataset."""

from collections.abc import Iterable, Iterator, Sequence

from jsonl_lint.bedrock.jobs import Job
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.suite import Suite

CHECKS = Suite("examples")


def record_numbers(examples: Examples[Job]) -> tuple[str, Sequence[int]]:
    return examples.file, examples.batch.numbers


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
def oversized_prompt(examples: Examples[Job]) -> Iterator[Finding]:
    quota, prompts = BEDROCK.prompt_quota_bytes, examples.prompts
    if max(prompts.sizes, default=0) > quota:
        for place, size in prompts.derive(prompts.sizes).where(lambda size: size > quota):
            hint = "Shorten it, or try a small job first: the quota is not known to be enforced."
            yield Finding(place, f"the prompt is {size:,} bytes, over Bedrock's quota of {quota:,}", hint)
