"""Checks a file, uploads those same bytes to S3, and writes the CreateEvaluationJob request for them."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jsonl_lint.bedrock.custom_metrics import read_custom_metrics
from jsonl_lint.bedrock.inspection import inspect_bedrock
from jsonl_lint.bedrock.jobs import CUSTOM_METRIC, Job, plan_job
from jsonl_lint.bedrock.metrics import require_references, supported_metrics
from jsonl_lint.bedrock.request import (
    PLACEHOLDER,
    Choices,
    dataset_config,
    is_judged,
    metric_objections,
    missing_options,
    objections,
    whole_request,
)
from jsonl_lint.checks.engine import Progress
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.commands.configuration import load_configuration
from jsonl_lint.commands.remote import fetched
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.facts.request import REQUEST
from jsonl_lint.core.records import Record
from jsonl_lint.core.report import Report
from jsonl_lint.core.settings import Names, Settings, each_once
from jsonl_lint.core.wording import counted, listing, shell_words
from jsonl_lint.files.head import Opened
from jsonl_lint.files.json.file import LinesFile
from jsonl_lint.files.s3 import S3, SCHEME, Address
from jsonl_lint.files.staging import Staging, real_path
from jsonl_lint.files.storage import Stored, StrPath, plain_errors


@dataclass
class Upload:
    """Unless `ok`, nothing was uploaded, and `report` says why."""

    report: Report
    address: str
    ok: bool = False
    dataset: dict[str, Any] = field(default_factory=dict)
    """One entry of `datasetMetricConfigs`."""
    notes: list[str] = field(default_factory=list)
    request: dict[str, Any] = field(default_factory=dict)
    """The keywords of boto3's `create_evaluation_job`, if the request was asked for."""
    next_command: str = ""
    """Starts the job, if its request was written whole to a file."""


def upload(
    path: StrPath,
    destination: str,
    *,
    task: str | None = None,
    job: str | None = None,
    metrics: Names = None,
    ignore: Names = None,
    strict: bool | None = None,
    force: bool = False,
    set_cors: str | None = None,
    request: StrPath | bool | None = None,
    role: str | None = None,
    output: str | None = None,
    models: Names = None,
    judge: str | None = None,
    knowledge_base: str | None = None,
    custom_metrics: StrPath | Iterable[StrPath] | None = None,
    name: str | None = None,
    isolated: bool = False,
    progress: Progress | None = None,
) -> Upload:
    """Never starts a job, and replaces an object or a request file only with `force`.

    `request` names the file for the whole request, or is True to have it in the result alone.
    """
    definitions = [custom_metrics] if isinstance(custom_metrics, str | os.PathLike) else list(custom_metrics or ())
    custom = tuple(metric for file in definitions for metric in read_custom_metrics(file))
    choices = Choices(role, output, each_once(models), judge, knowledge_base, custom, name)
    if not request and (idle := [option for option, value in choices.by_option().items() if value]):
        raise JobError(f"{listing(idle)} can be used only with --request", "Add --request job.json.")
    given = {"task": task, "job": job, "metrics": metrics, "ignore": ignore, "strict": strict}
    settings = load_configuration(isolated).settings(Path(path), given)
    address = _address(destination, Path(path).name)
    target = _request_file(request, [path, *definitions])
    stored = _copy_of(path)
    with plain_errors(f"write {target}" if target else f"read {path}"), Staging(target and target.parent) as staging:
        sample = Opened(LinesFile(stored)).sample
        settings = _implied(settings, choices, sample)
        planned = plan_job(settings, sample)
        _require_complete(planned, choices if request else None, None if force else target)
        report = inspect_bedrock(stored, settings, Policy(settings.rules), progress).report
        result = Upload(report, str(address))
        if not report.ok:
            return result
        require_references(custom, sample)
        chosen = planned.metrics or supported_metrics(stored, settings, planned, sample)
        result.dataset = dataset_config(planned, result.address, chosen, custom)
        result.request = whole_request(planned, result.dataset, choices) if request else {}
        if target:
            # The AWS CLI reads the file in the system's encoding, so only ASCII is safe.
            staging.write(target.name, [json.dumps(result.request, indent=2).encode(), b"\n"])
        s3 = S3()
        s3.put(address, stored.seekable(), replace=force)
        result.ok, result.notes = True, list(_notes(result, planned, target))
        with _owning_up(address), plain_errors(f"write {target}"):
            staging.commit()
    if set_cors:
        with _owning_up(address):
            result.notes.append(_allow_workers(s3, set_cors.removeprefix(SCHEME).rstrip("/")))
    elif planned.kind == "human":
        result.notes.append(
            "A human job made in the console needs a CORS rule on its output bucket: --set-cors BUCKET adds it."
        )
    if target and planned.kind != "human":
        start = ["aws", "bedrock", "create-evaluation-job", "--cli-input-json", f"file://{target}"]
        result.next_command = shell_words(start)
    return result


def _copy_of(path: StrPath) -> Stored:
    """So that what was checked is what is sent, whatever happens to the file meanwhile."""
    if isinstance(path, str) and path.startswith(SCHEME):
        return fetched(S3(), Address.of(path))
    with plain_errors(f"read {path}"), Path(path).open("rb") as file:
        return Stored(file, str(path))


def _request_file(request: StrPath | bool | None, sources: list[StrPath]) -> Path | None:
    if not request or request is True:
        return None
    if request == "-" or "://" in str(request) or Path(request).is_dir():
        raise JobError("--request needs the name of a local file", "Write --request job.json.")
    if real_path(Path(request)) in (real_path(Path(source)) for source in sources):
        raise JobError(f"{request} is a source of this upload, and is never overwritten", "Choose another --request.")
    return Path(request)


def _implied(settings: Settings, choices: Choices, sample: list[Record]) -> Settings:
    """The settings, with what the request's options say about the job. The file's own name does not matter."""
    settings = settings._replace(rules=settings.rules - {"wrong-extension"})
    own_names = {metric.name for metric in choices.custom_metrics}
    is_open = not settings.job and plan_job(settings._replace(metrics=()), sample).kind == "automatic"
    return settings._replace(
        job="judge" if is_open and (choices.judge or own_names) else settings.job,
        metrics=(*(name for name in settings.metrics if name not in own_names), *[CUSTOM_METRIC] * bool(own_names)),
    )


def _require_complete(job: Job, choices: Choices | None, new_file: Path | None) -> None:
    """Names everything that is missing or wrong at once."""
    missing, faults = {}, list(metric_objections(job))
    if job.facts.uses_task and not job.task:
        missing["--task"] = f"{listing(BEDROCK.tasks, 'or')}; or name another --job"
    if choices:
        missing |= missing_options(job, choices)
        faults += objections(job, choices)
    if new_file and os.path.lexists(new_file):
        faults.append(f"{new_file} already exists: choose another name, or add --force")
    if missing or faults:
        message = f"this {job.kind} job needs {listing(missing)}" if missing else faults.pop(0)
        details = (*(f"{option}: {meaning}" for option, meaning in missing.items()), *faults)
        raise JobError(message, "Nothing was uploaded.", details)


def _notes(result: Upload, job: Job, request_file: Path | None) -> Iterator[str]:
    names = result.dataset["metricNames"]
    if is_judged(job) and not job.metrics:
        yield (
            f"Chose {counted(len(names), 'metric')} by default. Each is a paid call to the judge for every record: "
            "--metric names your own choice."
        )
    if PLACEHOLDER in names:
        yield f"Put your own metric's name in place of {PLACEHOLDER}."
    if result.request and job.kind == "human":
        yield (
            f"{request_file or 'The request'} is not complete. Under evaluationConfig.human, add humanWorkflowConfig, "
            "with the flowDefinitionArn of your work team's SageMaker flow and the workers' instructions; and "
            "customMetrics, with the name and ratingMethod of each metric."
        )
    elif request_file:
        yield f"Wrote {request_file}, for the job {result.request['jobName']}. It has not been started."


@contextmanager
def _owning_up(address: Address) -> Iterator[None]:
    try:
        yield
    except JobError as error:
        raise JobError(f"{address} was uploaded, but: {error.message}", error.hint) from error


def _address(destination: str, file_name: str) -> Address:
    address, extension = Address.of(destination), BEDROCK.extension
    if not address.key.lower().endswith(extension):
        address = address._replace(key=f"{address.key.removesuffix('/')}/{file_name}" if address.key else file_name)
    if not (REQUEST.forms.address.fits(str(address))):
        hint = "Use only ASCII letters, digits, / and -!_*'(). in the key, or give the full address of another name."
        raise JobError(f"a Bedrock job cannot name {address}", hint)
    if not address.key.lower().endswith(extension):
        raise JobError(
            f"{address} does not end in {extension}", "Use jsonl-lint convert first, or give the full address."
        )
    return address


def _allow_workers(s3: S3, bucket: str) -> str:
    needed, rules = REQUEST.cors_rule, s3.cors_rules(bucket)
    (origin,) = needed["AllowedOrigins"]
    if any("GET" in rule["AllowedMethods"] and {origin, "*"} & set(rule["AllowedOrigins"]) for rule in rules):
        return f"{bucket} already has the CORS rule that a human job needs."
    s3.set_cors_rules(bucket, [*rules, needed])
    return f"Added the CORS rule for human jobs to {bucket}."
