"""Checks a file, uploads those same bytes to S3, and describes them for a CreateEvaluationJob request."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from jsonl_lint.bedrock.inspection import inspect_bedrock
from jsonl_lint.bedrock.jobs import CUSTOM_METRIC, Job, plan_job
from jsonl_lint.checks.engine import Progress
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.commands.configuration import load_configuration
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.report import Report
from jsonl_lint.core.settings import Names, Settings
from jsonl_lint.core.wording import quote
from jsonl_lint.files.head import Opened
from jsonl_lint.files.json.file import LinesFile
from jsonl_lint.files.s3 import S3, Address
from jsonl_lint.files.storage import Stored, StrPath, plain_errors

_API = BEDROCK.api
_PLACEHOLDER = "REPLACE_WITH_YOUR_METRIC_NAME"


@dataclass
class Upload:
    """Unless `ok`, nothing was uploaded, and `report` says why."""

    report: Report
    address: str
    ok: bool = False
    dataset: dict[str, Any] = field(default_factory=dict)
    """One entry of `datasetMetricConfigs`."""
    notes: list[str] = field(default_factory=list)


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
    isolated: bool = False,
    progress: Progress | None = None,
) -> Upload:
    """Never starts a job, and replaces an object only with `force`."""
    given = {"task": task, "job": job, "metrics": metrics, "ignore": ignore, "strict": strict}
    settings = load_configuration(isolated).settings(Path(path), given)
    address = _address(destination, Path(path).name)
    with plain_errors(f"read {path}"), Path(path).open("rb") as file:
        # A copy, so that what was checked is what is sent, whatever happens to the file meanwhile.
        stored = Stored(file, str(path))
        sample = Opened(LinesFile(stored)).sample
        planned = plan_job(settings, sample)
        if planned.facts.uses_task and not planned.task:
            raise JobError("an automatic job needs a task", "Add --task, or name another --job.")
        rules = settings.rules - {"wrong-extension"}
        result = Upload(
            inspect_bedrock(stored, settings._replace(rules=rules), Policy(rules), progress).report, str(address)
        )
        if not result.report.ok:
            return result
        names = _metric_names(planned, planned.metrics or _supported(stored, settings, planned, sample))
    s3 = S3()
    s3.put(address, stored.seekable(), replace=force)
    result.ok, result.dataset = True, _dataset_config(planned, address, names)
    if _PLACEHOLDER in names:
        result.notes.append(f"Put your own metric's name in place of {_PLACEHOLDER}.")
    if set_cors:
        try:
            result.notes.append(_allow_workers(s3, set_cors.removeprefix("s3://").rstrip("/")))
        except JobError as error:
            raise JobError(f"{address} was uploaded, but: {error.message}", error.hint) from error
    elif planned.kind == "human":
        result.notes.append(
            "A human job made in the console needs a CORS rule on its output bucket: --set-cors BUCKET adds it."
        )
    return result


def _address(destination: str, file_name: str) -> Address:
    address, extension = Address.of(destination), BEDROCK.extension
    if not address.key.lower().endswith(extension):
        address = address._replace(key=f"{address.key.removesuffix('/')}/{file_name}" if address.key else file_name)
    if not (re.fullmatch(_API.uri_pattern, str(address)) and len(str(address)) <= _API.uri_length):
        hint = "Use only ASCII letters, digits, / and -!_*'(). in the key, or give the full address of another name."
        raise JobError(f"a Bedrock job cannot name {address}", hint)
    if not address.key.lower().endswith(extension):
        raise JobError(
            f"{address} does not end in {extension}", "Use jsonl-lint convert first, or give the full address."
        )
    return address


def _supported(stored: Stored, settings: Settings, job: Job, sample: list[dict[str, Any]]) -> tuple[str, ...]:
    """The built-in metrics for which the records hold what is needed."""
    if not job.facts.metrics:
        return (CUSTOM_METRIC,)
    offered = BEDROCK.tasks[str(job.task)].metrics if job.facts.uses_task else job.facts.metrics
    unsupported = {CUSTOM_METRIC}
    if needy := job.facts.reference_metrics:
        only = frozenset(["missing-reference"])
        trial = settings._replace(rules=only, job=job.kind, metrics=tuple(needy))
        unsupported.update(needy if inspect_bedrock(stored, trial, Policy(only), None).report.errors else ())
    if job.habits.output and not all("'citations':" in repr(record) for record in sample):
        unsupported.update(job.facts.citation_metrics)
    return tuple(name for name in offered if name not in unsupported) or tuple(offered)


def _metric_names(job: Job, metrics: tuple[str, ...]) -> list[str]:
    prefix = _API.built_in_prefix if job.facts.metrics else ""
    names = list(dict.fromkeys(_PLACEHOLDER if name == CUSTOM_METRIC else prefix + name for name in metrics))
    if invalid := [name for name in names if _valid_name(name) != name]:
        raise JobError(
            f"a job cannot name the metric {quote(invalid[0])}",
            "Use ASCII letters, digits, dots, hyphens and underscores.",
        )
    return names


def _valid_name(text: str) -> str:
    return re.sub(f"[^{_API.name_characters}]", "_", text)[: _API.name_length]


def _dataset_config(job: Job, address: Address, metrics: list[str]) -> dict[str, Any]:
    return {
        "taskType": job.facts.task_type or BEDROCK.tasks[str(job.task)].api_name,
        "dataset": {"name": _valid_name(PurePosixPath(address.key).stem), "datasetLocation": {"s3Uri": str(address)}},
        "metricNames": metrics,
    }


def _allow_workers(s3: S3, bucket: str) -> str:
    needed, rules = BEDROCK.cors_rule, s3.cors_rules(bucket)
    (origin,) = needed["AllowedOrigins"]
    if any("GET" in rule["AllowedMethods"] and {origin, "*"} & set(rule["AllowedOrigins"]) for rule in rules):
        return f"{bucket} already has the CORS rule that a human job needs."
    s3.set_cors_rules(bucket, [*rules, needed])
    return f"Added the CORS rule for human jobs to {bucket}."
