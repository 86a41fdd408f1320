"""The user's own model responses, in judge, human and RAG jobs."""

import re
from collections.abc import Iterator

from jsonl_lint.bedrock.jobs import Job
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.records import Column
from jsonl_lint.core.shapes import NUMBERS
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.wording import counted, listing, quote

CHECKS = Suite("examples")


@CHECKS.each_batch
def response_count(examples: Examples[Job]) -> Iterator[Finding]:
    job = examples.context
    if not job.facts.max_responses:
        return
    limit = job.facts.max_responses
    usual = min(job.usual.responses, limit)
    hint = "Give every record the same number of responses."
    if usual:
        for place, _ in examples.lacking("responses"):
            yield Finding(place, f'no "modelResponses", while most records have {usual}', hint)
    for _, _, lists, _ in examples.with_role("responses"):
        for place, responses in lists.only(list).where(lambda found: not found or len(found) != usual):
            count = counted(len(responses), "response")
            if len(responses) > limit:
                yield Finding(
                    place,
                    f"{count}, and a {job.kind} job takes {limit} at most",
                    "Make a file for each model.",
                )
            elif not responses:
                yield Finding(place, '"modelResponses" is empty', "Add the model's response.")
            else:
                yield Finding(place, f"{count}, while most records have {usual or 'none'}", hint)


@CHECKS.each_batch
def mixed_identifiers(examples: Examples[Job]) -> Iterator[Finding]:
    job = examples.context
    usual = job.usual.identifiers
    if not usual or len(usual) > max(job.facts.max_responses, 1):
        return
    # A response too many is one cause, and response-count names it.
    miscounted = {
        number
        for _, _, lists, _ in examples.with_role("responses")
        for number, found in zip(lists.numbers(), lists.values, strict=True)
        if type(found) is list and len(found) != job.usual.responses
    }
    if parts := examples.with_role("identifier"):
        names = Column.join([part.column for part in parts]).only(str, *NUMBERS)
        names = names.derive(list(map(str, names.values)))
        for place, name in names.where(lambda name: name not in usual):
            if place.record not in miscounted:
                message = f"{quote(name)} differs from the file's usual {listing(map(quote, usual))}"
                yield Finding(place, message, "Correct it, or move the record to a file of its own.")
        if job.usual.responses > 1:
            seen = set()
            for row, pair in enumerate(zip(names.numbers(), names.values, strict=True)):
                if pair in seen and pair[0] not in miscounted and pair[1] in usual:
                    hint = "Give each of the two models its own identifier."
                    yield Finding(names.place(row), f"both responses come from {quote(pair[1])}", hint)
                seen.add(pair)


@CHECKS.each_batch
def unusable_identifier(examples: Examples[Job]) -> Iterator[Finding]:
    pattern = BEDROCK.identifier_pattern
    for names in examples.texts("identifier"):
        for name in dict.fromkeys(names.values):
            if not re.fullmatch(pattern, name):
                uses = names.where(name.__eq__)
                hint = "Start with a letter or digit, and use only letters, digits, dots, hyphens and underscores."
                yield Finding(
                    uses.place(0),
                    f"a job cannot name {quote(name)} as its source",
                    hint,
                    group=uses.group(name),
                )
