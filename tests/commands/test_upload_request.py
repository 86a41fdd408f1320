"""The whole CreateEvaluationJob request, held against botocore's model of it."""

import json
import re
from pathlib import Path

import botocore.session
import pytest
from botocore.validate import validate_parameters
from support import SAMPLES, document, read, records, run, sums, write

from jsonl_lint import JobError, upload

pytestmark = [pytest.mark.usefixtures("s3"), pytest.mark.filterwarnings("ignore")]

SHAPE = botocore.session.get_session().get_service_model("bedrock").operation_model("CreateEvaluationJob").input_shape
ROLE = "arn:aws:iam::123456789012:role/evals"
MODEL, JUDGE, BASE = "us.amazon.nova-lite-v1:0", "amazon.nova-pro-v1:0", "AB12CD34EF"
USUAL = {"request": "job.json", "role": ROLE, "output": "s3://results/run"}
JUDGED = {"evaluatorModelConfig": {"bedrockEvaluatorModels": [{"modelIdentifier": JUDGE}]}}
BY_MODEL = {"bedrockModel": {"modelIdentifier": MODEL}}
SEARCH = {"vectorSearchConfiguration": {"numberOfResults": 5}}
TONE = {
    "name": "tone",
    "instructions": "Вежлив ли ответ?\n{{prompt}}\n{{prediction}}",
    "ratingScale": [
        {"definition": "Rude", "value": {"floatValue": 0}},
        {"definition": "Kind", "value": {"floatValue": 1.5}},
    ],
}


def assert_fits(value, shape):
    """botocore's validator leaves out patterns, enums and upper limits."""
    limits = shape.metadata
    size = len(value) if isinstance(value, str | list) else value
    assert "max" not in limits or size <= limits["max"], shape.name
    assert "pattern" not in limits or re.fullmatch(limits["pattern"], value), shape.name
    # AWS's own samples send this task type, which the list lacks.
    assert "enum" not in limits or value in limits["enum"] or (shape.name, value) == ("EvaluationTaskType", "General")
    if shape.type_name == "structure":
        for key in value:
            assert_fits(value[key], shape.members[key])
    if shape.type_name == "list":
        for item in value:
            assert_fits(item, shape.member)


def requested(bucket, source, **options):
    done = upload(source, f"s3://{bucket}/", **USUAL | options)
    assert done.ok and done.request == document("job.json") and read("job.json").isascii()
    validate_parameters(done.request, SHAPE)
    assert_fits(done.request, SHAPE)
    return done


def refusal(s3, bucket, source, **options):
    before = set(Path().iterdir())
    with pytest.raises(JobError) as caught:
        upload(source, f"s3://{bucket}/", **USUAL | options)
    assert not s3.list_objects_v2(Bucket=bucket)["KeyCount"] and set(Path().iterdir()) == before
    return str(caught.value)


def sample(name):
    """With `-asked`, the sample's questions alone."""
    rows = records(SAMPLES / f"{name.removesuffix('-asked')}.jsonl")
    for row in rows if name.endswith("-asked") else ():
        row.pop("modelResponses", None)
        for turn in row.get("conversationTurns", ()):
            turn.pop("output", None)
    return write("set.jsonl", rows)


def own(name):
    return {"precomputedInferenceSource": {"inferenceSourceIdentifier": name}}


def test_an_automatic_job(bucket):
    done = requested(bucket, sample("qa"), task="qa", models=MODEL, name="first")
    assert done.request == {
        "jobName": "first",
        "roleArn": ROLE,
        "applicationType": "ModelEvaluation",
        "evaluationConfig": {"automated": {"datasetMetricConfigs": [done.dataset]}},
        "inferenceConfig": {"models": [BY_MODEL]},
        "outputDataConfig": {"s3Uri": "s3://results/run/"},
    }
    assert done.next_command == "aws bedrock create-evaluation-job --cli-input-json file://job.json"


@pytest.mark.parametrize(
    ("name", "options", "source"), [("judge", {}, own("model-a")), ("judge-asked", {"models": MODEL}, BY_MODEL)]
)
def test_a_judge_job(bucket, name, options, source):
    done = requested(bucket, sample(name), judge=JUDGE, **options)
    assert done.request["inferenceConfig"] == {"models": [source]}
    assert done.request["evaluationConfig"] == {"automated": {"datasetMetricConfigs": [done.dataset], **JUDGED}}
    assert len(done.dataset["metricNames"]) == 11 and "Chose 11 metrics by default" in done.notes[0]


@pytest.mark.parametrize(
    ("name", "key"), [("retrieve", "retrieveSourceConfig"), ("retrieve-generate", "retrieveAndGenerateSourceConfig")]
)
def test_a_rag_job_with_its_own_outputs(bucket, name, key):
    request = requested(bucket, sample(name), judge=JUDGE).request
    assert request["applicationType"] == "RagEvaluation"
    assert request["inferenceConfig"] == {
        "ragConfigs": [{"precomputedRagSourceConfig": {key: {"ragSourceIdentifier": "pool-guide"}}}]
    }


def test_a_rag_job_on_a_knowledge_base(bucket):
    def config(**options):
        done = requested(bucket, sample("retrieve-asked"), judge=JUDGE, knowledge_base=BASE, force=True, **options)
        return done.request["inferenceConfig"]["ragConfigs"][0]["knowledgeBaseConfig"]

    assert config(job="retrieve") == {
        "retrieveConfig": {"knowledgeBaseId": BASE, "knowledgeBaseRetrievalConfiguration": SEARCH}
    }
    assert config(models=MODEL)["retrieveAndGenerateConfig"] == {
        "type": "KNOWLEDGE_BASE",
        "knowledgeBaseConfiguration": {"knowledgeBaseId": BASE, "modelArn": MODEL, "retrievalConfiguration": SEARCH},
    }


def test_a_human_job_says_what_is_left(bucket):
    done = requested(bucket, sample("human"), metrics="Tone")
    assert done.request["inferenceConfig"] == {"models": [own("model-a"), own("model-b")]}
    assert all(word in done.notes[0] for word in ("not complete", "flowDefinitionArn", "ratingMethod"))
    assert not done.next_command


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("saved", [TONE, {"customMetricDefinition": TONE}, [TONE]], ids=["bare", "wrapped", "list"])
def test_a_custom_metric(bucket, saved, encoding):
    write("tone.json", json.dumps(saved, ensure_ascii=False).encode(encoding))
    done = requested(bucket, sample("judge"), judge=JUDGE, custom_metrics="tone.json")
    config = done.request["evaluationConfig"]["automated"]["customMetricConfig"]
    assert config == {"customMetrics": [{"customMetricDefinition": TONE}], **JUDGED}
    assert done.dataset["metricNames"] == ["tone"]


def test_custom_and_built_in_metrics_together(bucket):
    files = [write("a.json", TONE), write("b.json", {"name": "b", "instructions": "{{prediction}} {{ground_truth}}"})]
    done = requested(bucket, sample("judge"), judge=JUDGE, custom_metrics=files, metrics="tone,correctness")
    assert done.dataset["metricNames"] == ["Builtin.Correctness", "tone", "b"]
    assert not any("by default" in note for note in done.notes)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ('{"name": "a",\n "instructions": "b",}', "m.json:2:21: a comma follows the last entry"),
        ("", "m.json: the file is empty"),
        ("[]", "not a custom metric"),
        ({"name": "a"}, 'missing required field "instructions"'),
        (TONE | {"name": "a b"}, 'at "name"'),
        (TONE | {"instructions": "x" * 5001}, 'length <= 5000 at "instructions"'),
        (TONE | {"ratingScale": [{"definition": "a", "value": {}}]}, r'at "ratingScale\[0\].value"'),
        (TONE | {"instructions": "Rate {{response}}"}, "lack {{prediction}}"),
        (TONE | {"instructions": "{{prediction}} {{ground_truth}}"}, "reference is absent in 1 record"),
        (json.dumps([TONE, TONE]), "two custom metrics"),
        (json.dumps([TONE | {"name": f"m{n}"} for n in range(11)]), "10 custom metrics at most"),
    ],
    ids=range(11),
)
def test_a_faulty_custom_metric(s3, bucket, saved, cause):
    source = write("set.jsonl", [*sums(2), {"prompt": "Why?"}])
    assert re.search(
        cause, refusal(s3, bucket, source, judge=JUDGE, models=MODEL, custom_metrics=write("m.json", saved))
    )


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("qa", {}, "automatic job needs --task and --model"),
        ("qa", {"request": None}, "--role and --output can be used only with --request"),
        ("qa", {"request": "s3://results/job.json"}, "local file"),
        ("qa", {"request": "set.jsonl", "force": True}, "never overwritten"),
        ("qa", {"task": "qa", "models": MODEL, "request": "set.jsonl/job.json"}, "cannot write"),
        ("qa", {"task": "qa", "models": [MODEL, JUDGE]}, "1 model, not 2"),
        ("qa", {"job": "automatic", "judge": JUDGE}, "--judge has no use"),
        ("judge", {"judge": JUDGE, "models": MODEL}, "--model has no use when the records hold outputs"),
        ("judge", {"judge": JUDGE, "metrics": "custom"}, "needs --custom-metric"),
        ("judge", {"judge": "Nova Pro"}, "is not a model's ID"),
        ("judge", {"output": "results/"}, "is not s3://BUCKET/PREFIX/"),
        ("judge", {"name": "My_Job"}, "lower-case"),
        ("retrieve-asked", {}, "needs --knowledge-base, --model and --judge"),
        ("retrieve-asked", {"knowledge_base": "our handbook"}, "is not a knowledge base's ID"),
        ("human", {"models": MODEL}, "2 models, not 3"),
        ("human", {"metrics": [f"m{n}" for n in range(26)]}, "25 metrics at most"),
        ("human", {"metrics": "Good tone"}, "cannot name the metric"),
    ],
)
def test_nothing_is_uploaded_for_a_request_that_would_fail(s3, bucket, name, options, cause):
    assert cause in refusal(s3, bucket, sample(name), **options)


def test_an_identifier_that_no_request_can_hold(s3, bucket):
    source = write("set.jsonl", [{"prompt": "Why?", "modelResponses": [{"response": "So.", "modelIdentifier": JUDGE}]}])
    assert "cannot name the records'" in refusal(s3, bucket, source, judge=JUDGE)


def test_the_command_names_everything_at_once(bucket):
    command = ["upload", sample("judge"), f"s3://{bucket}/", "--request", write("job.json", "mine")]
    error = run(*command, "--role", "evals", code=2).err
    assert all(part in error for part in ("needs --output and --judge", "a role's ARN", "job.json already exists"))
    assert read("job.json") == "mine"
    done = run(*command, "--role", ROLE, "--output", "s3://results", "--judge", JUDGE, "--force", code=0)
    assert document("job.json")["evaluationConfig"]["automated"]["datasetMetricConfigs"] == [json.loads(done.out)]
    assert "aws bedrock create-evaluation-job --cli-input-json file://job.json" in done.err


def test_no_request_is_written_unless_the_upload_happens(s3, bucket):
    options = USUAL | {"task": "qa", "models": MODEL}
    assert not upload(write("a.jsonl", [{"prompt": 1}]), f"s3://{bucket}/", **options).ok
    s3.put_object(Bucket=bucket, Key="taken/a.jsonl", Body=b"{}")
    with pytest.raises(JobError, match="already exists"):
        upload(write("a.jsonl", sums(2)), f"s3://{bucket}/taken/", **options)
    assert upload("a.jsonl", f"s3://{bucket}/", **options | {"request": True}).request["roleArn"] == ROLE
    assert [path.name for path in Path().iterdir()] == ["a.jsonl"]


@pytest.mark.parametrize(
    ("stem", "start"), [("Judge_Set", "judge-set"), ("(!)", "job"), ("a" * 46 + "_b" * 20, "a" * 46)]
)
def test_the_jobs_name_comes_from_the_file(bucket, stem, start):
    done = requested(bucket, write(f"{stem}.jsonl", sums(2)), task="qa", models=MODEL)
    assert re.fullmatch(start + r"-\d{8}-\d{6}", done.request["jobName"])
