"""The CreateEvaluationJob request: what a job still needs from the user, and the request once it has all."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import msgspec

from jsonl_lint.bedrock.custom_metrics import DEFINITION_KEY, CustomMetric
from jsonl_lint.bedrock.jobs import CUSTOM_METRIC, Job
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.facts.request import REQUEST
from jsonl_lint.core.wording import counted, quote

PLACEHOLDER = "REPLACE_WITH_YOUR_METRIC_NAME"

_FORMS = REQUEST.forms


class Choices(NamedTuple):
    """What the records cannot tell about a job."""

    role: str | None = None
    output: str | None = None
    models: tuple[str, ...] = ()
    judge: str | None = None
    knowledge_base: str | None = None
    custom_metrics: tuple[CustomMetric, ...] = ()
    name: str | None = None

    def by_option(self) -> dict[str, Any]:
        options = ("--role", "--output", "--model", "--judge", "--knowledge-base", "--custom-metric", "--name")
        return dict(zip(options, self, strict=True))


def is_judged(job: Job) -> bool:
    return job.kind in REQUEST.custom_metrics.judged_variables


def _has_own_outputs(job: Job) -> bool:
    return bool(job.usual.responses or job.usual.output)


def _needs(job: Job) -> dict[str, str]:
    """The options without which this job has no request, and what each says."""
    needs = {
        "--role": "the ARN of the IAM role that Bedrock takes on",
        "--output": "the s3://BUCKET/PREFIX/ for the results",
    }
    if job.facts.is_rag and not _has_own_outputs(job):
        needs["--knowledge-base"] = "the ID of the knowledge base, since the records hold no output"
    if job.kind != "retrieve" and not _has_own_outputs(job):
        otherwise = "; --job retrieve needs none" if job.facts.is_rag else ""
        needs["--model"] = f"the model that answers the prompts{otherwise}"
    if is_judged(job):
        needs["--judge"] = "the model that gives the scores"
    if is_judged(job) and CUSTOM_METRIC in job.metrics:
        needs["--custom-metric"] = "a JSON file that defines your metric"
    return needs


def missing_options(job: Job, choices: Choices) -> dict[str, str]:
    given = choices.by_option()
    return {option: meaning for option, meaning in _needs(job).items() if not given[option]}


def objections(job: Job, choices: Choices) -> Iterator[str]:
    """What is wrong with the options that were given."""
    given = choices.by_option()
    # Human workers may compare the records' own responses with those of a model.
    usable = {*_needs(job), "--name", *(["--model"] if job.kind == "human" else [])}
    for option in (option for option in given if given[option] and option not in usable):
        is_settled = _has_own_outputs(job) and option in ("--model", "--knowledge-base")
        yield f"{option} has no use " + ("when the records hold outputs" if is_settled else f"in this {job.kind} job")
    for option, form, values in (
        ("--role", _FORMS.role, [choices.role]),
        ("--output", _FORMS.address, [choices.output and _results_prefix(choices.output)]),
        ("--model", _FORMS.model, choices.models),
        ("--judge", _FORMS.model, [choices.judge]),
        ("--knowledge-base", _FORMS.knowledge_base, [choices.knowledge_base]),
        ("--name", _FORMS.name, [choices.name]),
    ):
        yield from (f"{option} {quote(text)} is not {form.wording}" for text in values if text and not form.fits(text))
    most = REQUEST.max_models if job.kind == "human" else 1
    if "--model" in usable and (count := len(choices.models) + job.usual.responses) > most:
        yield f"this {job.kind} job takes the responses of {counted(most, 'model')}, not {count}"
    for identifier in job.usual.identifiers:
        if not re.fullmatch(BEDROCK.identifier_pattern, identifier):
            yield f"a request cannot name the records' {quote(identifier)}: use ASCII letters, digits and ._- there"
    if is_judged(job):
        yield from _custom_metric_objections(job, choices.custom_metrics)


def _custom_metric_objections(job: Job, metrics: Sequence[CustomMetric]) -> Iterator[str]:
    limits = REQUEST.custom_metrics
    if len(metrics) > limits.most:
        yield f"a job takes {limits.most} custom metrics at most, not {len(metrics)}"
    variable, seen = limits.judged_variables[job.kind], set()
    for metric in metrics:
        if metric.name in seen:
            yield f"two custom metrics have the name {quote(metric.name)}"
        if variable not in metric.instructions:
            yield f"the instructions of {quote(metric.name)} lack {variable}, which shows the judge what to rate"
        seen.add(metric.name)


def metric_objections(job: Job) -> Iterator[str]:
    """Only a human job's metrics are named freely."""
    if (count := len(set(job.metrics))) > REQUEST.max_metrics:
        yield f"a job takes {REQUEST.max_metrics} metrics at most, not {count}"
    most = REQUEST.name_length
    for name in job.metrics:
        if _valid_name(name) != name:
            yield f"a job cannot name the metric {quote(name)}: use ASCII letters, digits and ._-, {most} at most"


def dataset_config(job: Job, address: str, metrics: Sequence[str], custom: Sequence[CustomMetric]) -> dict[str, Any]:
    """One entry of `datasetMetricConfigs`."""
    prefix = REQUEST.built_in_prefix if job.facts.metrics else ""
    own_names = [metric.name for metric in custom] or [PLACEHOLDER]
    names = (name for metric in metrics for name in (own_names if metric == CUSTOM_METRIC else [prefix + metric]))
    return {
        "taskType": job.facts.task_type or BEDROCK.tasks[str(job.task)].api_name,
        "dataset": {"name": _valid_name(PurePosixPath(address).stem), "datasetLocation": {"s3Uri": address}},
        "metricNames": list(dict.fromkeys(names)),
    }


def whole_request(job: Job, dataset: dict[str, Any], choices: Choices) -> dict[str, Any]:
    """For choices that lack nothing and meet no objection. A human job's workflow and rating methods are left out."""
    if _has_own_outputs(job) and not job.usual.identifiers:
        raise JobError("the records do not say whose outputs they hold", "Give each output its identifier.")
    evaluation: dict[str, Any] = {"datasetMetricConfigs": [dataset]}
    judge = {"evaluatorModelConfig": {"bedrockEvaluatorModels": [{"modelIdentifier": choices.judge}]}}
    if choices.judge:
        evaluation |= judge
    if choices.custom_metrics:
        definitions = [{DEFINITION_KEY: msgspec.to_builtins(metric)} for metric in choices.custom_metrics]
        evaluation["customMetricConfig"] = {"customMetrics": definitions, **judge}
    return {
        "jobName": choices.name or _job_name(dataset["dataset"]["name"]),
        "roleArn": choices.role,
        "applicationType": "RagEvaluation" if job.facts.is_rag else "ModelEvaluation",
        "evaluationConfig": {"human" if job.kind == "human" else "automated": evaluation},
        "inferenceConfig": {"ragConfigs": [_rag(job, choices)]} if job.facts.is_rag else _models(job, choices),
        "outputDataConfig": {"s3Uri": _results_prefix(str(choices.output))},
    }


def _models(job: Job, choices: Choices) -> dict[str, Any]:
    own = [{"precomputedInferenceSource": {"inferenceSourceIdentifier": name}} for name in job.usual.identifiers]
    return {"models": [*own, *({"bedrockModel": {"modelIdentifier": model}} for model in choices.models)]}


def _rag(job: Job, choices: Choices) -> dict[str, Any]:
    retrieves_only = job.kind == "retrieve"
    if _has_own_outputs(job):
        key = "retrieveSourceConfig" if retrieves_only else "retrieveAndGenerateSourceConfig"
        return {"precomputedRagSourceConfig": {key: {"ragSourceIdentifier": job.usual.identifiers[0]}}}
    base: dict[str, Any] = {"knowledgeBaseId": choices.knowledge_base}
    search = {"vectorSearchConfiguration": {"numberOfResults": REQUEST.passages}}
    if retrieves_only:
        return {"knowledgeBaseConfig": {"retrieveConfig": base | {"knowledgeBaseRetrievalConfiguration": search}}}
    base |= {"modelArn": choices.models[0], "retrievalConfiguration": search}
    generation = {"type": "KNOWLEDGE_BASE", "knowledgeBaseConfiguration": base}
    return {"knowledgeBaseConfig": {"retrieveAndGenerateConfig": generation}}


def _results_prefix(output: str) -> str:
    return output.removesuffix("/") + "/"


def _job_name(dataset_name: str) -> str:
    """No two jobs of an account may share a name, so it ends in the time."""
    time = datetime.now(UTC).strftime("-%Y%m%d-%H%M%S")
    words = "-".join(re.findall("[a-z0-9]+", dataset_name.lower())) or "job"
    return words[: _FORMS.name.length - len(time)].rstrip("-") + time


def _valid_name(text: str) -> str:
    return re.sub(f"[^{REQUEST.name_characters}]", "_", text)[: REQUEST.name_length]
