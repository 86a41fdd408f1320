"""Uploading a dataset, and its entry in a request."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

import botocore.session
import pytest
from botocore.validate import ParamValidator
from support import SAMPLES, lines, run, sums, write

from jsonl_lint import JobError, upload

pytestmark = [pytest.mark.usefixtures("s3"), pytest.mark.filterwarnings("ignore")]


def stored(s3, bucket, key):
    return s3.get_object(Bucket=bucket, Key=key)["Body"].read()


@pytest.mark.parametrize(
    ("sample", "options", "task_type", "metrics"),
    [
        ("classification", {"task": "classification"}, "Classification", ["Builtin.Accuracy", "Builtin.Robustness"]),
        ("human", {}, "Custom", ["REPLACE_WITH_YOUR_METRIC_NAME"]),
        ("human", {"metrics": "Tone"}, "Custom", ["Tone"]),
        ("judge", {"metrics": "correctness"}, "General", ["Builtin.Correctness"]),
        ("retrieve", {}, "General", ["Builtin.ContextRelevance", "Builtin.ContextCoverage"]),
    ],
)
def test_the_request_fits_botocores_model(s3, bucket, sample, options, task_type, metrics):
    config = upload(SAMPLES / f"{sample}.jsonl", f"s3://{bucket}/a/it's(1).jsonl", **options).dataset
    assert (config["taskType"], config["metricNames"], config["dataset"]["name"]) == (task_type, metrics, "it_s_1_")
    assert stored(s3, bucket, "a/it's(1).jsonl") == (SAMPLES / f"{sample}.jsonl").read_bytes()
    model = botocore.session.get_session().get_service_model("bedrock").shape_for("EvaluationDatasetMetricConfig")
    assert not ParamValidator().validate(config, model).has_errors()
    # The validator checks neither patterns nor enums.
    dataset = model.members["dataset"].members
    assert task_type in [*model.members["taskType"].enum, "General"]
    assert re.fullmatch(dataset["name"].metadata["pattern"], config["dataset"]["name"])
    assert re.fullmatch(
        dataset["datasetLocation"].members["s3Uri"].metadata["pattern"], config["dataset"]["datasetLocation"]["s3Uri"]
    )
    assert all(re.fullmatch(model.members["metricNames"].member.metadata["pattern"], name) for name in metrics)


def test_metrics_default_to_what_the_records_support(bucket):
    done = run("upload", write("a.jsonl", [{"prompt": "Go on."}]), f"s3://{bucket}", "--task", "generation", code=0)
    assert json.loads(done.out)["metricNames"] == ["Builtin.Toxicity"]
    assert not any(
        "Citation" in name
        for name in upload(SAMPLES / "retrieve-generate.jsonl", f"s3://{bucket}").dataset["metricNames"]
    )


def test_the_bytes_that_were_checked_are_the_ones_sent(s3, bucket):
    upload(write("a.jsonl", sums(2)), f"s3://{bucket}/", task="qa", progress=lambda *_: write("a.jsonl", "{broken"))
    assert stored(s3, bucket, "a.jsonl") == lines(sums(2)).encode()


def test_of_racing_uploads_one_wins(s3, bucket):
    def attempt(size):
        try:
            return upload(write(f"{size}.jsonl", sums(size)), f"s3://{bucket}/qa.jsonl", task="qa").ok and size
        except JobError:
            return 0

    # moto checks the condition and writes in two steps, so only a real server is raced.
    with ThreadPoolExecutor(4 if "S3_TEST_ENDPOINT" in os.environ else 1) as pool:
        (winner,) = filter(None, pool.map(attempt, range(1, 5)))
    assert stored(s3, bucket, "qa.jsonl") == lines(sums(winner)).encode()
    assert upload(write("new.jsonl", sums(9)), f"s3://{bucket}/qa.jsonl", task="qa", force=True).ok


def test_the_cors_rule_is_added_once(s3, bucket):
    for name in "ab":
        upload(SAMPLES / "human.jsonl", f"s3://{bucket}/{name}/", set_cors=bucket)
    assert [rule["AllowedMethods"] for rule in s3.get_bucket_cors(Bucket=bucket)["CORSRules"]] == [["GET"]]


def test_the_same_bytes_can_be_uploaded_again(s3, bucket):
    assert all(upload(write("a.jsonl", sums(2)), f"s3://{bucket}/", task="qa").ok for _ in range(2))
    with pytest.raises(JobError, match="already exists"):
        upload(write("a.jsonl", sums(3)), f"s3://{bucket}/", task="qa")
    assert stored(s3, bucket, "a.jsonl") == lines(sums(2)).encode()
