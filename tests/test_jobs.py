"""The streaming job, Beam YAML, and the graphs that Dataflow would run."""

import argparse
import json
import os
import shutil
import sys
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

from etv_beam import Failure, Page
from etv_beam.formats.registry import FORMATS
from etv_beam.inputs.sources import Source
from etv_beam.pipelines import streaming
from etv_beam.pipelines.jobs import beam_options
from etv_beam.pipelines.jobs.batch import BatchJob
from etv_beam.pipelines.jobs.manifest import Manifest
from etv_beam.pipelines.jobs.output_folder import OutputFolder
from etv_beam.pipelines.jobs.streaming import extract_by_window, notified_files
from etv_beam.pipelines.samples import draw_samples
from etv_beam.transforms import WriteJsonl
from etv_beam.transforms.schemas import bigquery_schema
from tests.drawing import NOTE, pdf, typed
from tests.running import OFFLINE_DATAFLOW, modules_of_command, records, run
from tests.test_transforms import ON_PRISM, needs_prism

ROOT = Path(__file__).parents[1]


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
    job = extract_by_window(OutputFolder(str(tmp_path / "out")), 60, {})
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
    (watched := tmp_path / "in [1]").mkdir()
    out = watched / "out"
    (watched / "bad.pdf").write_bytes(b"junk")
    (watched / "first.pdf").write_bytes(pdf(typed("First")))
    flags = [f"--watch={watched}", f"--output={out}", "--window=1", "--poll=1", "--stop-after=20"]
    job = threading.Thread(target=streaming.main, args=([*flags, *ON_PRISM],))
    job.start()
    while job.is_alive() and not records(out):
        time.sleep(0.1)
    (tmp_path / "second.pdf").write_bytes(pdf(typed("Second")))
    shutil.move(tmp_path / "second.pdf", watched)
    job.join()
    assert [page["text"] for page in records(out)] == ["First", "Second"]
    assert len(records(out, "failures")) == 1

    (watched / "third.pdf").write_bytes(pdf(typed("Third")))
    assert streaming.main([*flags, "--stop-after=2", *ON_PRISM]) == 0
    assert [page["text"] for page in records(out)] == ["First", "Second", "Third"]
    assert len(records(out, "failures")) == 1


def stream_once(out, *paths):
    """As a job that starts, gets these files within the first minute, and is drained."""
    job = extract_by_window(OutputFolder(str(out)), 60, {})
    arrivals = [Source(str(path), is_listed=True, stamp=str(path.stat().st_size)) for path in paths]
    run(lambda p: p | beam.Create(arrivals) | beam.Map(beam.window.TimestampedValue, 5) | job)


def test_a_restart_within_a_window_keeps_the_earlier_pages_and_doubles_none(tmp_path):
    out, first, second, notes = (tmp_path / n for n in ("out", "1.pdf", "2.pdf", "notes.txt"))
    first.write_bytes(pdf(typed("First")))
    second.write_bytes(pdf(typed("Second")))
    notes.write_text("not a document")
    stream_once(out, first, first, notes)
    assert [file["source"] for file in records(out, "skipped")] == [str(notes)]
    stream_once(out, first, second)
    assert [page["text"] for page in records(out)] == ["First", "Second"]

    for file in out.glob("*.jsonl"):  # as a loader does that has taken them
        file.unlink()
    second.write_bytes(pdf(typed("Second, revised and enlarged")))
    stream_once(out, first, second, notes)
    assert [record["text"] for record in records(out, "")] == ["Second, revised and enlarged"]


def test_an_arrival_whose_pages_were_never_written_is_read_after_a_restart(tmp_path, monkeypatch):
    (file := tmp_path / "a.pdf").write_bytes(pdf(typed("Kept")))
    replace = os.replace

    def refuse_pages(source, target):
        if "pages-" in str(target):
            raise PermissionError("no pages here")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refuse_pages)
        with pytest.raises(PermissionError, match="no pages here"):
            stream_once(tmp_path / "out", file)
    stream_once(tmp_path / "out", file)
    assert [page["text"] for page in records(tmp_path / "out")] == ["Kept"]


def test_two_jobs_that_write_one_window_keep_both_their_records(tmp_path):
    def write(message):
        failure = beam.window.TimestampedValue(Failure("a", None, "read", "Error", message), 5)
        window = beam.WindowInto(beam.window.FixedWindows(60))
        run(
            lambda p: (
                p | beam.Create([0]) | beam.Map(lambda _: failure) | window | WriteJsonl(tmp_path)
            )
        )

    write("first")
    write("second")
    assert {record["message"] for record in records(tmp_path)} == {"first", "second"}


@pytest.mark.parametrize(
    ("output", "cause"), [("file/out", "Not a directory"), (".", "must lie outside")]
)
def test_a_stream_that_could_write_nothing_does_not_start(tmp_path, output, cause, capsys):
    (tmp_path / "file").touch()
    flags = [f"--watch={tmp_path}/in", f"--output={tmp_path / output}", "--stop-after=1"]
    with pytest.raises(SystemExit, match=r"[12]"):
        sys.exit(streaming.main([*flags, "--runner=BundleBasedDirectRunner"]))
    assert cause in capsys.readouterr().err


def test_only_notifications_of_new_files_are_read():
    def names(**attributes):
        return [s.name for s in notified_files(PubsubMessage(b"", {"bucketId": "b", **attributes}))]

    assert names(eventType="OBJECT_FINALIZE", objectId="a [1].pdf") == ["gs://b/a [1].pdf"]
    assert names(eventType="OBJECT_DELETE", objectId="a.pdf") == []
    assert names(eventType="OBJECT_FINALIZE", objectId="folder/") == []
    assert names() == []


def test_the_yaml_pipeline_starts_without_tensorflow(note, tmp_path):
    (tmp_path / "bad.png").write_bytes(b"")
    variables = json.dumps({"input": str(tmp_path / "*.png"), "output": str(tmp_path / "out")})
    file = ROOT / "pipelines" / "extract.yaml"
    assert "tensorflow" not in modules_of_command("yaml", file, f"--jinja_variables={variables}")
    [page], [failure] = (
        [json.loads(f.read_text()) for f in tmp_path.glob(f"out/{n}*")]
        for n in ("pages", "failures")
    )
    assert page == {"source": str(note), "page": 1, "text": NOTE}
    assert failure["message"] == "the file is empty"


def test_yaml_maps_and_writes_a_forms_fields(tmp_path):
    draw_samples(tmp_path)
    spec = f"""
    pipeline:
      type: chain
      transforms:
        - {{type: Create, config: {{elements: [{{path: "{tmp_path}/claim.png"}}]}}}}
        - type: ExtractText
        - type: MapToFields
          config:
            language: python
            fields:
              fields: fields
              claim: "next(one.value for one in fields if one.name == 'Claim No')"
        - {{type: WriteToJson, config: {{path: "{tmp_path}/forms.json"}}}}
    providers:
      - include: {ROOT}/transforms/provider.yaml
    """
    yaml_main.run([f"--yaml_pipeline={spec}", "--runner=FnApiRunner"])
    [row] = (json.loads(file.read_text()) for file in tmp_path.glob("forms.json*"))
    found = {(field["kind"], field["name"], field["value"]) for field in row["fields"]}
    assert row["claim"] == "48213"
    assert found >= {
        ("text", "Claim No", "48213"),
        ("checkbox", "Yes", "checked"),
        ("barcode", "QR Code", "LC-48213"),
    }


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


def batch_job(*flags):
    _, options = beam_options.parse(argparse.ArgumentParser(), [*OFFLINE_DATAFLOW, *flags])
    pipeline = beam.Pipeline(options=options)
    manifest = Manifest({"gs://b/in": "gs://b/in"}, {}, list(FORMATS), "example:ocr.pages")
    BatchJob(OutputFolder("gs://b/out"), manifest, {}, "resume").build(pipeline)
    return pipeline


def streaming_job(*flags):
    own = ["--subscription=projects/example/subscriptions/scans", "--output=gs://b/out"]
    return streaming.build([*own, *OFFLINE_DATAFLOW, *flags])[0]


@pytest.fixture
def no_credentials(monkeypatch):
    monkeypatch.setattr(
        google.auth, "default", lambda *_, **__: pytest.fail("asked for credentials")
    )


def hints_of(graph):
    return [
        hint for place in graph.components.environments.values() for hint in place.resource_hints
    ]


def test_a_job_with_a_gpu_has_no_resource_hint(no_credentials):
    gpu = "--dataflow_service_options=worker_accelerator=type:nvidia-l4;count:1"
    assert not hints_of(streaming_job(gpu).run().job.proto_pipeline)


@pytest.mark.parametrize("job", [batch_job, streaming_job])
def test_dataflow_graphs_build_offline_and_are_small(job, no_credentials):
    graph = job().run().job.proto_pipeline
    assert graph.ByteSize() < 1_000_000
    assert "beam:resources:min_ram_bytes:v1" in hints_of(graph)
    assert b"min_score" in b"".join(
        d.payload for t in graph.components.transforms.values() for d in t.display_data
    )


def test_the_bigquery_schema_follows_the_records():
    fields = {field["name"]: field for field in bigquery_schema(Page)["fields"]}
    assert list(fields) == list(Page._fields)
    assert (fields["page"]["type"], fields["key"]["mode"]) == ("INTEGER", "NULLABLE")
    assert fields["blocks"]["fields"][1] == {"name": "quad", "mode": "REPEATED", "type": "FLOAT"}
