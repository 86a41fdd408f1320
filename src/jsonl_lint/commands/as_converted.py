"""Checks a source that is not Bedrock's own, as the Bedrock file that it would become."""

from jsonl_lint.bedrock.inspection import task_note
from jsonl_lint.bedrock.writer import BedrockWriter
from jsonl_lint.checks.engine import Inspection, Progress
from jsonl_lint.commands.pipeline import Pipeline, read
from jsonl_lint.commands.readers import open_source
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.settings import Settings
from jsonl_lint.core.wording import as_argument, as_arguments
from jsonl_lint.files.memory import Data
from jsonl_lint.files.storage import Stored


def inspect_as_converted(stored: Stored | Data, settings: Settings, progress: Progress | None) -> Inspection:
    options = as_arguments({"task": settings.task, "job": settings.job, "metric": settings.metrics})
    command = (
        "check",
        as_argument(stored.name if isinstance(stored, Stored) and not stored.is_piped else None),
        *options,
    )
    request = Request(settings, "bedrock", answers="first", command=command)
    source = open_source(stored, request)
    writer = BedrockWriter(source, request, read)
    pipeline = Pipeline(source, request, writer, progress)
    for _ in pipeline.run():
        pass
    report, job = pipeline.report, writer.scoring
    report.fixed.clear()
    report.note("Checked as convert would read it: Bedrock itself takes only JSONL.")
    if note := task_note(job):
        report.note(note)
    return pipeline.inspection
