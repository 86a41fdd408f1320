"""Which metrics the records of a job can be scored by."""

from collections.abc import Iterable

from jsonl_lint.bedrock.custom_metrics import CustomMetric
from jsonl_lint.bedrock.inspection import inspect_bedrock
from jsonl_lint.bedrock.jobs import CUSTOM_METRIC, Job
from jsonl_lint.bedrock.paths import dig
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK, TURNS
from jsonl_lint.core.facts.request import REQUEST
from jsonl_lint.core.records import Record, as_object
from jsonl_lint.core.settings import Settings
from jsonl_lint.core.wording import counted, quote
from jsonl_lint.files.storage import Stored


def supported_metrics(stored: Stored, settings: Settings, job: Job, sample: list[Record]) -> tuple[str, ...]:
    """The built-in metrics for which the records hold what is needed."""
    if not job.facts.metrics:
        return (CUSTOM_METRIC,)
    offered = BEDROCK.tasks[str(job.task)].metrics if job.facts.uses_task else job.facts.metrics
    unsupported = {CUSTOM_METRIC}
    if needy := job.facts.reference_metrics:
        only = frozenset(["missing-reference"])
        trial = settings._replace(rules=only, job=job.kind, metrics=tuple(needy))
        unsupported.update(needy if inspect_bedrock(stored, trial, Policy(only), None).report.errors else ())
    if job.usual.output and not all(map(_has_citations, sample)):
        unsupported.update(job.facts.citation_metrics)
    return tuple(name for name in offered if name not in unsupported) or tuple(offered)


def _has_citations(record: Record) -> bool:
    return "citations" in as_object(_last_turn(record).get("output"))


def require_references(metrics: Iterable[CustomMetric], sample: list[Record]) -> None:
    variable = REQUEST.custom_metrics.reference_variable
    turns = map(_last_turn, sample)
    lacking = sum(not (turn.get("referenceResponse") or turn.get("referenceResponses")) for turn in turns)
    for metric in metrics:
        if lacking and variable in metric.instructions:
            message = (
                f"{quote(metric.name)} uses {variable}, but the reference is absent in {counted(lacking, 'record')}"
            )
            raise JobError(message, "Add the references, or take the variable out of the instructions.")


def _last_turn(record: Record) -> Record:
    """A flat record is its own."""
    return as_object(dig(record, TURNS, -1)) or record
