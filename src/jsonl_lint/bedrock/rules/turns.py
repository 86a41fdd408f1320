"""The turns of RAG conversations."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jsonl_lint.bedrock.jobs import Job
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.records import Column, as_object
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


class _Outputs(NamedTuple):
    first: Place
    total: int
    with_passages: int
    with_citations: int


def outputs(view: View[Job]) -> _Outputs | None:
    if not view.context.metrics or not (found := Column.join(list(view.values("output"))).only(dict)):
        return None
    held = (as_object(output.get("retrievedPassages") or output.get("retrievedResults")) for output in found.values)
    passages = sum(bool(results.get("retrievalResults")) for results in held)
    return _Outputs(found.place(0), len(found), passages, sum(bool(output.get("citations")) for output in found.values))


@CHECKS.across(outputs)
def missing_passages(batches: Iterable[_Outputs], job: Job) -> Iterator[Finding]:
    limits, notes = QUALITY.missing_passages, list(batches)
    total = sum(note.total for note in notes)
    for what, metrics, present in (
        ("retrieved passages", limits.metrics, sum(note.with_passages for note in notes)),
        ("citations", job.facts.citation_metrics, sum(note.with_citations for note in notes)),
    ):
        needy = [metric for metric in job.metrics if metric in metrics]
        if needy and total - present > total * limits.share:
            message = f"{total - present:,} of {total:,} outputs have no {what}, which the {needy[0]} metric needs"
            yield Finding(notes[0].first, message, "Save them with each output, or choose other metrics.")
            return
