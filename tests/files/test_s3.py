"""Reading from S3, and what its failures become."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from support import editing, lines, run, sample_folder, sums, write

from jsonl_lint import JobError, check, fix, upload
from jsonl_lint.files.s3 import S3

pytestmark = [pytest.mark.usefixtures("s3"), pytest.mark.filterwarnings("ignore")]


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


@pytest.mark.skipif("S3_TEST_ENDPOINT" in os.environ, reason="only moto archives objects")
def test_an_archived_object_hides_no_other_finding(s3, bucket):
    s3.put_object(Bucket=bucket, Key="a.jsonl", Body=b"{}", StorageClass="GLACIER")
    s3.put_object(Bucket=bucket, Key="b.jsonl", Body=b'{"prompt": 1}')
    done = run(f"s3://{bucket}/", "--format", "concise", code=2)
    assert "b.jsonl:1:12: error wrong-type" in done.out and "a.jsonl: the object is archived" in done.err
