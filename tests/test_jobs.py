"""The streaming job, Beam YAML, and the graphs that Dataflow would run."""

import argparse
import json
import shutil
import threading
import time
from pathlib import Path

import apache_beam as beam
import google.auth
import pytest
from apache_beam.io.gcp.pubsub import PubsubMessage
from apache_beam.testing.test_stream import TestStream as Stream
from apache_beam.yaml import main as yaml_main
from apache_beam.yaml import yaml_provider
from apache_beam.yaml.yaml_transform import YamlTransform

from etv_beam import Page
from etv_beam.inputs.sources import Source
from etv_beam.pipelines import streaming
from etv_beam.pipelines.jobs import beam_options
from etv_beam.pipelines.jobs.batch import FORMATS, BatchJob
from etv_beam.pipelines.jobs.output_folder import OutputFolder
from etv_beam.transforms.schemas import bigquery_schema
from tests.drawing import NOTE, pdf, typed
from tests.running import records, run
from tests.test_transforms import ON_PRISM, needs_prism

ROOT = Path(__file__).parents[1]
OFFLINE_DATAFLOW = [
    *(
        "--runner=DataflowRunner",
        "--dry_run=True",
        "--no_auth",
        "--project=example",
        "--region=europe-west1",
    ),
    *(
        "--temp_location=gs://example/temp",
        "--staging_location=gs://example/staging",
        "--sdk_location=container",
    ),
]


@pytest.mark.parametrize(
    "flags",
    [["--runner=BundleBasedDirectRunner"], pytest.param(ON_PRISM, marks=needs_prism)],
    ids=["direct", "Prism"],
)
def test_a_stream_is_written_by_window_and_a_bad_element_does_not_stall_it(tmp_path, flags):
    stream = Stream()
    for second, name in ((5, "early"), (7, "bad"), (65, "late")):
        (path := tmp_path / f"{name}.pdf").write_bytes(
            b"junk" if name == "bad" else pdf(typed(name))
        )
        stream = stream.advance_watermark_to(second).add_elements([str(path)])
    job = streaming.extract_by_window(str(tmp_path / "out"), 60, {})
    run(
        lambda p: (
            p | stream.advance_watermark_to_infinity() | beam.Map(lambda name: Source(name)) | job
        ),
        "--streaming",
        *flags,
    )
    assert [page["text"] for page in records(tmp_path / "out", "pages-1970-01-01T00:00:00")] == [
        "early"
    ]
    assert [page["text"] for page in records(tmp_path / "out", "pages-1970-01-01T00:01:00")] == [
        "late"
    ]
    assert [
        Path(f["source"]).name for f in records(tmp_path / "out", "failures-1970-01-01T00:00:00")
    ] == ["bad.pdf"]


@needs_prism
def test_a_watched_folder_is_read_while_files_arrive(tmp_path):
    (watched := tmp_path / "in").mkdir()
    out = watched / "out"
    (watched / "bad.pdf").write_bytes(b"junk")
    (watched / "first.pdf").write_bytes(pdf(typed("First")))
    flags = [f"--watch={watched}", f"--output={out}", "--window=1", "--poll=1", "--stop-after=30"]
    job = threading.Thread(target=streaming.main, args=([*flags, *ON_PRISM],))
    job.start()
    while job.is_alive() and not records(out):
        time.sleep(0.1)
    (tmp_path / "second.pdf").write_bytes(pdf(typed("Second")))
    shutil.move(tmp_path / "second.pdf", watched)
    job.join()
    assert [page["text"] for page in records(out)] == ["First", "Second"]
    assert len(records(out, "failures")) == 1


def test_only_notifications_of_new_files_are_read():
    def names(**attributes):
        return [
            s.name
            for s in streaming.notified_files(PubsubMessage(b"", {"bucketId": "b", **attributes}))
        ]

    assert names(eventType="OBJECT_FINALIZE", objectId="a [1].pdf") == ["gs://b/a [1].pdf"]
    assert names(eventType="OBJECT_DELETE", objectId="a.pdf") == []
    assert names(eventType="OBJECT_FINALIZE", objectId="folder/") == []
    assert names() == []


def test_the_yaml_pipeline(note, tmp_path):
    (tmp_path / "bad.png").write_bytes(b"")
    variables = json.dumps({"input": str(tmp_path / "*.png"), "output": str(tmp_path / "out")})
    file = ROOT / "pipelines" / "extract.yaml"
    yaml_main.run(
        [f"--yaml_pipeline_file={file}", f"--jinja_variables={variables}", "--runner=FnApiRunner"]
    )
    [page], [failure] = (
        [json.loads(f.read_text()) for f in tmp_path.glob(f"out/{n}*")]
        for n in ("pages", "failures")
    )
    assert page == {"source": str(note), "page": 1, "text": NOTE}
    assert failure["message"] == "the file is empty"


def test_yaml_enrichment_with_error_handling(note):
    listing = yaml_provider.load_providers(str(ROOT / "transforms" / "provider.yaml"))
    spec = "{type: EnrichWithText, config: {field: scan, error_handling: {output: errors}}}"

    def build(pipeline):
        rows = pipeline | beam.Create(
            [beam.Row(id=1, scan=str(note)), beam.Row(id=2, scan="gone.png")]
        )
        outputs = rows | YamlTransform(spec, providers=yaml_provider.merge_providers(listing))
        good = outputs["good"] | "Good" >> beam.Map(
            lambda row: (row.id, row.text, row.pages[0].width)
        )
        return good, outputs["errors"] | "Bad" >> beam.Map(
            lambda row: (row.element.id, row.failure.error)
        )

    assert run(build) == [[(1, NOTE, 560)], [(2, "FileNotFoundError")]]


def batch_job():
    _, options = beam_options.parse(argparse.ArgumentParser(), OFFLINE_DATAFLOW)
    pipeline = beam.Pipeline(options=options)
    BatchJob(
        ["gs://example/in"], OutputFolder("gs://example/out"), {}, FORMATS, "example:ocr.pages"
    ).build(pipeline)
    return pipeline


def streaming_job():
    flags = ["--subscription=projects/example/subscriptions/scans", "--output=gs://example/out"]
    return streaming.build(argparse.ArgumentParser(), [*flags, *OFFLINE_DATAFLOW])


@pytest.mark.parametrize("job", [batch_job, streaming_job])
def test_dataflow_graphs_build_offline_and_are_small(job, monkeypatch):
    monkeypatch.setattr(
        google.auth, "default", lambda *_, **__: pytest.fail("asked for credentials")
    )
    graph = job().run().job.proto_pipeline
    assert graph.ByteSize() < 1_000_000
    hints = [
        hint
        for environment in graph.components.environments.values()
        for hint in environment.resource_hints
    ]
    assert "beam:resources:min_ram_bytes:v1" in hints
    assert b"min_score" in b"".join(
        d.payload for t in graph.components.transforms.values() for d in t.display_data
    )


def test_the_bigquery_schema_follows_the_records():
    fields = {field["name"]: field for field in bigquery_schema(Page)["fields"]}
    assert list(fields) == list(Page._fields)
    assert (fields["page"]["type"], fields["key"]["mode"]) == ("INTEGER", "NULLABLE")
    assert fields["blocks"]["fields"][1] == {"name": "quad", "mode": "REPEATED", "type": "FLOAT"}
