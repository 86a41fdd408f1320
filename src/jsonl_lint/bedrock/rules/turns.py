"""The turns of RAG conversations."""

from collections.abc import Iterator

from jsonl_lint.bedrock.jobs import Job
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.views import View

CHECKS = Suite("records")


@CHECKS.each_batch
def too_many_turns(view: View[Job]) -> Iterator[Finding]:
    for conversations in view.values("turns"):
        limit = view.context.facts.max_turns
        for place, turns in conversations.only(list):
            if len(turns) > limit:
                message = f"there are {len(turns)} turns, and a {view.context.kind} job takes {limit} at most"
                yield Finding(place.at(limit), message, "Split the conversation into several records.")


@CHECKS.rules("response-count")
def output_count(view: View[Job]) -> Iterator[Finding]:
    with_turns = {number for objects, _ in view.holders("output") for number in objects.column.numbers()}
    answered = {number for outputs in view.values("output") for number in outputs.numbers()}
    expected = view.context.usual.output is not None
    message = 'no "output", while most records have one' if expected else 'an "output", while most records have none'
    for number in sorted(with_turns - answered if expected else answered):
        yield Finding(Place(view.batch.file, number), message, "Give every record an output, or none.")
