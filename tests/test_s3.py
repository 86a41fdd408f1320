"""S3, on moto or on the loopback server that S3_TEST_ENDPOINT names. No test can reach any other host."""

import json
import os
import re
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import boto3
import botocore.session
import pytest
from botocore.validate import ParamValidator
from support import SAMPLES, editing, lines, run, sample_folder, sums, write

from jsonl_lint import JobError, check, fix, upload
from jsonl_lint.files.s3 import S3

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def endpoint():
    if given := os.environ.get("S3_TEST_ENDPOINT"):
        assert given.startswith("http://127.0.0.1:")
        yield given
        return
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture(autouse=True)
def s3(endpoint, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": "absent",
        "AWS_SHARED_CREDENTIALS_FILE": "absent",
        "AWS_MAX_ATTEMPTS": "1",
        "NO_PROXY": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    return boto3.Session().client("s3")


@pytest.fixture
def bucket(s3):
    name = f"evals-{uuid.uuid4().hex[:12]}"
    s3.create_bucket(Bucket=name)
    return name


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


def test_a_prefix_is_searched_past_the_first_page(s3, bucket):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: s3.put_object(Bucket=bucket, Key=f"evals/{n}.txt", Body=b""), range(1001)))
    sample_folder()
    with editing("Sums/shots.json") as shots:
        shots["data"][0]["meta"]["id"] = 1
    for path in Path("Sums").iterdir():
        s3.put_object(Bucket=bucket, Key=f"evals/{path.as_posix()}", Body=path.read_bytes())
    for key in ("evals/z.jsonl", "evals-old/z.jsonl"):
        s3.put_object(Bucket=bucket, Key=key, Body=b'{"prompt": ""}\r\n')
    report = check(f"s3://{bucket}/evals")
    assert [(item.file.removeprefix(f"s3://{bucket}/"), item.rule, item.fix) for item in report] == [
        ("evals/Sums/shots.json", "duplicate-id", None),
        ("evals/z.jsonl", "empty-prompt", None),
    ]
    with pytest.raises(JobError, match="Download it"):
        fix(f"s3://{bucket}/evals/z.jsonl")


def test_what_is_not_there(bucket, monkeypatch):
    for address, cause in (
        (f"{bucket}/a.jsonl", "no such object"),
        (f"{bucket}/a/", "nothing to check"),
        ("absent/a.jsonl", "no such bucket"),
    ):
        with pytest.raises(JobError, match=cause):
            check(f"s3://{address}")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(JobError, match="no AWS credentials"):
        check(f"s3://{bucket}/a.jsonl")


@contextmanager
def answering(status, body, length, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if status:
                self.send_response(status)
                self.send_header("Content-Length", str(length or len(body)))
                self.end_headers()
                self.wfile.write(body)

    with serving(Handler, monkeypatch):
        yield


@contextmanager
def serving(handler, monkeypatch):
    handler.log_message = lambda *_: None
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        try:
            yield
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("status", "body", "length", "cause"),
    [
        (403, b"<Error><Code>AccessDenied</Code></Error>", None, "access is denied"),
        (400, b"<Error><Code>AuthorizationHeaderMalformed</Code></Error>", None, "another region"),
        (403, b"<Error><Code>InvalidObjectState</Code></Error>", None, "the object is archived"),
        (200, lines(sums(2)).encode(), 9000, "connection dropped"),
        (None, b"", None, "connection dropped"),
    ],
    ids=["denied", "region", "archived", "cut-short", "hung-up"],
)
def test_failures_are_plain(status, body, length, cause, monkeypatch):
    with answering(status, body, length, monkeypatch), pytest.raises(JobError, match=cause):
        check("s3://bucket/a.jsonl")


def forgetful_server(held, readable=True):
    """It hangs up on the first upload, having stored it unless it holds another."""

    class Handler(BaseHTTPRequestHandler):
        attempts = 0

        def do_PUT(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            held.setdefault(self.path, body)
            Handler.attempts += 1
            if Handler.attempts > 1:
                self.answer(412, b"<Error><Code>PreconditionFailed</Code></Error>")

        def do_GET(self):
            self.answer(*((200, held[self.path]) if readable else (403, b"<Error><Code>AccessDenied</Code></Error>")))

        def answer(self, status, body):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    return Handler


def test_an_upload_whose_reply_was_lost_succeeds(monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "2")
    with serving(forgetful_server(held := {}), monkeypatch):
        assert upload(write("a.jsonl", sums(2)), "s3://bucket/", task="qa").ok
    assert held == {"/bucket/a.jsonl": lines(sums(2)).encode()}


@pytest.mark.parametrize(
    ("count", "readable", "cause"), [(1, True, "already exists"), (3, True, "already exists"), (2, False, "sent twice")]
)
def test_a_second_attempt_does_not_claim_another_object(count, readable, cause, monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "2")
    server = forgetful_server({"/bucket/a.jsonl": lines(sums(count)).encode()}, readable)
    with serving(server, monkeypatch), pytest.raises(JobError, match=cause):
        upload(write("a.jsonl", sums(2)), "s3://bucket/", task="qa")


@pytest.mark.parametrize("body", [b"", b"<CORSConfiguration/>"])
def test_an_empty_reply_means_no_cors_rules(body, monkeypatch):
    with answering(200, body, None, monkeypatch):
        assert S3().cors_rules("bucket") == []


def test_an_archived_object_hides_no_other_finding(s3, bucket):
    s3.put_object(Bucket=bucket, Key="a.jsonl", Body=b"{}", StorageClass="GLACIER")
    s3.put_object(Bucket=bucket, Key="b.jsonl", Body=b'{"prompt": 1}')
    done = run(f"s3://{bucket}/", "--format", "concise", code=2)
    assert "b.jsonl:1:12: error wrong-type" in done.out and "a.jsonl: the object is archived" in done.err
