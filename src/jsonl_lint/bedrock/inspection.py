"""Checks one Bedrock JSONL file."""

from collections.abc import Iterator

from jsonl_lint.bedrock.jobs import Job, plan_job
from jsonl_lint.bedrock.mistakes import given_by_mistake
from jsonl_lint.bedrock.reader import RECORD_SUITES, BedrockReader
from jsonl_lint.bedrock.rules import outputs, quotas, references, responses
from jsonl_lint.checks import presence
from jsonl_lint.checks.engine import Inspection, Progress
from jsonl_lint.checks.outcomes import Checker, Policy
from jsonl_lint.checks.presence import empty_file
from jsonl_lint.checks.quality import QUALITY_SUITES
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.report import Checked
from jsonl_lint.core.settings import Settings
from jsonl_lint.core.shapes import meant_key
from jsonl_lint.core.suite import chosen
from jsonl_lint.files.head import SAMPLE_RECORDS, Opened
from jsonl_lint.files.json.file import LinesFile
from jsonl_lint.files.storage import Stored
from jsonl_lint.layouts.names import are_mera_keys, common_keys

JOB_SUITES = (presence.CHECKS, references.CHECKS, quotas.CHECKS, responses.CHECKS, outputs.CHECKS, *QUALITY_SUITES)
"""What the examples of a job must pass, whatever they were read from."""


def inspect_bedrock(stored: Stored, settings: Settings, policy: Policy, progress: Progress | None) -> Inspection:
    opened = Opened(LinesFile(stored))
    job = plan_job(settings, opened.sample)
    inspection = Inspection(policy, settings.strict, progress, settings.lists_all)
    mistake = list(given_by_mistake(opened, job)) if "other-format" in settings.rules else []
    checks = chosen((*RECORD_SUITES, *JOB_SUITES), () if mistake else settings.rules)
    checker = Checker(checks, BedrockReader(job.shape, job), job)
    records, _ = inspection.check(opened.source, opened.chunks(), checker)
    inspection.add(mistake)
    misnamed = [] if stored.is_piped else list(wrong_extension(stored.name))
    inspection.add([] if mistake else misnamed)
    # A search or a wildcard takes in logs and settings too, and those are not ours to rewrite.
    if not _mostly_prompts(opened, job, among=records if misnamed else len(opened.sample)):
        inspection.report.unfixable.add(stored.name)
    if not records and not inspection.incomplete:
        inspection.add([empty_file(stored.name)])
    inspection.add(inspection.conclusions(checker))
    inspection.report.files.append(
        Checked(stored.name, records, job.kind, job.inferred, job.task, are_mera_keys(common_keys(opened.sample)))
    )
    if note := task_note(job):
        inspection.report.note(note)
    inspection.finish()
    return inspection


def _mostly_prompts(opened: Opened, job: Job, among: int) -> bool:
    required = {key for key, field in job.shape.fields.items() if field.required}
    asking = sum(required <= {meant_key(key, job.shape) for key in record} for record in opened.sample)
    return 2 * asking > min(among, SAMPLE_RECORDS)


def wrong_extension(file: str) -> Iterator[Finding]:
    extension = BEDROCK.extension
    if not file.lower().endswith(extension):
        message = f"the name does not end in {extension}, which Bedrock requires"
        yield Finding(Place(file), message, "Rename the file.", rule="wrong-extension")


def task_note(job: Job) -> str | None:
    if not job.facts.uses_task:
        return f"A {job.kind} job has no task, so --task requires no reference." if job.task else None
    return None if job.task else "Task rules were not applied: name the task with --task."
