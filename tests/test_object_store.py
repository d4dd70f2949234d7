"""Inputs, outputs and weights on an S3 server on loopback."""

import json
import uuid
from types import SimpleNamespace

import apache_beam as beam
import boto3
import pytest
from apache_beam.io.aws.clients.s3.boto3_client import Client
from apache_beam.io.aws.clients.s3.messages import S3ClientError
from apache_beam.io.aws.s3filesystem import S3FileSystem
from moto.server import ThreadedMotoServer

from etv_beam.transforms import EnrichWithText, ExtractText
from etv_beam.weights import INT8_FILE
from tests.drawing import NOTE, draw, encode, pdf, typed
from tests.running import command, run

KEYS = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}


@pytest.fixture(scope="module")
def endpoint():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def flags(endpoint, monkeypatch):
    # Beam starts a session for each call, which would take most of these tests' time.
    client = boto3.client("s3", "us-east-1", endpoint_url=endpoint, **KEYS)
    monkeypatch.setattr(
        boto3.session, "Session", lambda: SimpleNamespace(client=lambda **_: client)
    )
    return [
        f"--s3_endpoint_url={endpoint}",
        "--s3_access_key_id=test",
        "--s3_secret_access_key=test",
        "--s3_region_name=us-east-1",
    ]


@pytest.fixture
def bucket(endpoint):
    return boto3.resource("s3", "us-east-1", endpoint_url=endpoint, **KEYS).create_bucket(
        Bucket=uuid.uuid4().hex
    )


def test_the_command_reads_writes_and_resumes_there(bucket, flags):
    root = f"s3://{bucket.name}"
    bucket.put_object(Key="in/sub/note [1].png", Body=encode(draw(NOTE)))
    bucket.upload_file(str(INT8_FILE), "mine.tflite")
    arguments = [
        "extract",
        f"{root}/in",
        f"{root}/late.pdf",
        f"--output={root}/out",
        "--format=text,pdf",
        f"--weights={root}/mine.tflite",
        *flags,
    ]

    def contents(prefix):
        return b"".join(
            item.get()["Body"].read() for item in bucket.objects.filter(Prefix=f"out/{prefix}")
        )

    assert command(*arguments) == 1
    assert json.loads(contents("failures"))["error"] == "FileNotFoundError"
    bucket.put_object(Key="late.pdf", Body=pdf(typed("Late")))
    assert command(*arguments) == 2
    assert command(*arguments, "--resume") == 0
    assert sorted(json.loads(line)["text"] for line in contents("pages").splitlines()) == [
        NOTE,
        "Late",
    ]
    assert contents("note").startswith(b"%PDF")
    assert contents("failures") == b""


def test_a_long_document_is_downloaded_once(bucket, flags, monkeypatch):
    bucket.put_object(Key="book.pdf", Body=pdf(*[typed("Page")] * 30))
    opened, open_file = [], S3FileSystem.open
    monkeypatch.setattr(
        S3FileSystem, "open", lambda *a, **k: opened.append(a[1]) or open_file(*a, **k)
    )
    pages = run(lambda p: p | beam.Create([f"s3://{bucket.name}/*.pdf"]) | ExtractText(), *flags)
    assert (len(pages), len(opened)) == (30, 1)


def test_a_missing_object_is_a_failure_but_an_outage_is_left_to_the_runner(
    bucket, flags, monkeypatch
):
    def build(pipeline):
        rows = pipeline | beam.Create([{"uri": f"s3://{bucket.name}/a.pdf"}])
        return rows | EnrichWithText("uri").with_exception_handling()

    def unavailable(*_):
        raise S3ClientError("slow down", 503)

    _, [(_, failure)] = run(build, *flags)
    assert failure.error == "FileNotFoundError"
    monkeypatch.setattr(Client, "get_object_metadata", unavailable)
    monkeypatch.setattr("apache_beam.utils.retry.Clock.sleep", lambda *_: None)
    with pytest.raises(Exception, match="slow down"):
        run(build, *flags)
