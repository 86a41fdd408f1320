"""Fixtures for S3, on moto or on the loopback server that S3_TEST_ENDPOINT names. They reach no other host."""

import os
import uuid

import boto3
import pytest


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


@pytest.fixture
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
