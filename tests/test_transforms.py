import inspect
import json
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import apache_beam as beam
import numpy as np
import pytest
from apache_beam.io import fileio
from apache_beam.ml.inference.base import KeyedModelHandler, RunInference
from apache_beam.transforms.error_handling import CollectingErrorHandler
from apache_beam.typehints.schemas import named_fields_from_element_type

from etv_beam import Page
from etv_beam.records.codec import to_dict
from etv_beam.transforms import (
    DetectText,
    DetectTextFn,
    EastModelHandler,
    EnrichLayout,
    EnrichWithText,
    ExtractText,
    LoadPagesFn,
    MatchDocumentsFn,
    ReadPages,
    RecognizeText,
    RecognizeTextFn,
    SplitPagesFn,
    SuppressOverlaps,
    SuppressOverlapsFn,
    WriteDocuments,
)
from etv_beam.transforms.coders import PageImageCoder
from tests import engines
from tests.drawing import NOTE, draw, encode, pdf, typed
from tests.running import run
from tests.test_formats import span

PRISM = shutil.which("prism", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
FLINK = os.environ.get("FLINK_JOB_SERVER_JAR")
ON_PRISM = ["--runner=PrismRunner", f"--prism_location={PRISM}"]
needs_prism = pytest.mark.skipif(
    not PRISM, reason="no prism binary: docs/dataflow.md says how to build it"
)
RUNNERS = [
    pytest.param([], id="FnApiRunner"),
    pytest.param(["--direct_running_mode=multi_threading", "--direct_num_workers=2"], id="threads"),
    pytest.param(
        ["--direct_running_mode=multi_processing", "--direct_num_workers=2"], id="processes"
    ),
    pytest.param(["--runner=BundleBasedDirectRunner"], id="BundleBasedDirectRunner"),
    pytest.param(ON_PRISM, id="Prism", marks=needs_prism),
    pytest.param(
        ["--runner=FlinkRunner", f"--flink_job_server_jar={FLINK}", "--environment_type=LOOPBACK"],
        id="Flink",
        marks=pytest.mark.skipif(
            not FLINK, reason="set FLINK_JOB_SERVER_JAR to Beam's Flink job server"
        ),
    ),
]


def stamped(record, timestamp=beam.DoFn.TimestampParam, window=beam.DoFn.WindowParam):
    return to_dict(record), float(timestamp), float(window.start)


@pytest.mark.parametrize("flags", RUNNERS)
def test_every_runner_gives_the_readers_pages_with_keys_timestamps_and_windows(reader, note, flags):
    book = pdf(*(typed(f"Chapter {number}") for number in range(3)))
    inputs = [(("a", str(note)), 12), (("b", book), 25), (("c", f"{note}.missing"), 38)]

    def build(pipeline):
        timed = pipeline | beam.Create(inputs) | beam.MapTuple(beam.window.TimestampedValue)
        windowed = timed | beam.WindowInto(beam.window.FixedWindows(10))
        pages, failures = windowed | ExtractText().with_exception_handling()
        return pages | "Pages" >> beam.Map(stamped), failures | "Failures" >> beam.Map(stamped)

    pages, [(failure, *when)] = run(build, *flags)
    expected = [(to_dict(page._replace(key="a")), 12, 10) for page in reader.read(note)]
    expected += [(to_dict(page._replace(key="b")), 25, 20) for page in reader.read(book)]
    assert sorted(pages, key=lambda page: (page[1], page[0]["page"])) == expected
    assert (failure["key"], failure["error"], when) == ("c", "FileNotFoundError", [38, 30])


def test_the_four_stages_compose_and_no_pixels_are_encoded(reader, note, monkeypatch):
    monkeypatch.setattr(PageImageCoder, "encode", None)
    stages = ReadPages() | DetectText() | SuppressOverlaps() | RecognizeText()
    assert run(lambda p: p | beam.Create([note]) | stages) == list(reader.read(note))


def test_pages_have_a_schema_and_the_graph_holds_no_model(reader, note):
    list(reader.read(note))
    pipeline = beam.Pipeline("FnApiRunner")
    pages = pipeline | beam.Create(["a.png"]) | ExtractText()
    assert [name for name, _ in named_fields_from_element_type(pages.element_type)] == list(
        Page._fields
    )
    assert pipeline.to_runner_api().ByteSize() < 200_000


def test_matched_and_readable_files_are_elements(note):
    def build(pipeline):
        matches = pipeline | fileio.MatchFiles(str(note))
        return (matches, matches | fileio.ReadMatches()) | beam.Flatten() | ExtractText()

    assert [page.text for page in run(build)] == [NOTE, NOTE]


def test_a_bad_input_fails_the_job_by_name(tmp_path):
    (tmp_path / "broken.png").write_bytes(b"nonsense")
    with pytest.raises(Exception, match=r"broken\.png: not an image"):
        run(lambda p: p | beam.Create([str(tmp_path)]) | ExtractText())


def test_an_error_handler_collects_what_is_not_a_document(note):
    def build(pipeline):
        with CollectingErrorHandler() as handler:
            pages = (
                pipeline
                | beam.Create([str(note), None, "nowhere/*.pdf", "odd://x"])
                | ExtractText().with_error_handler(handler)
            )
        return pages, handler.output()

    pages, failures = run(build)
    assert [page.text for page in pages] == [NOTE]
    assert sorted(failure.source for failure in failures) == [
        "<NoneType>",
        "nowhere/*.pdf",
        "odd://x",
    ]


def letters_and_faults(pipeline):
    return pipeline | beam.Create([pdf(typed("One"), typed("Two")), b"junk", "missing.png"])


def test_exception_handling_takes_beams_arguments():
    def names(method):
        return list(inspect.signature(method).parameters)

    assert names(ExtractText.with_exception_handling) == names(beam.ParDo.with_exception_handling)


def test_outputs_go_by_their_tags_and_a_callback_hears_of_each_failure(tmp_path):
    def note_down(error, element):
        (tmp_path / error.failure.error).touch()

    def build(pipeline):
        outputs = letters_and_faults(pipeline) | ExtractText().with_exception_handling(
            "pages", "dead letters", threshold=0.5, on_failure_callback=note_down
        )
        return outputs.pages, outputs["dead letters"]

    pages, failures = run(build)
    assert sorted(page.text for page in pages) == ["One", "Two"]
    assert sorted(failure.error for failure in failures) == sorted(os.listdir(tmp_path))
    assert len(failures) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"threshold": 0.4}, r"0\.5 failed, past the threshold of 0\.4"),
        ({"exc_class": OSError}, "UnsupportedFormatError"),
        ({"exc_class": (ValueError, KeyError)}, "FileNotFoundError"),
    ],
)
def test_failures_past_what_is_handled_fail_the_job(arguments, message):
    with pytest.raises(Exception, match=message):
        run(lambda p: letters_and_faults(p) | ExtractText().with_exception_handling(**arguments))


@pytest.mark.parametrize(
    ("arguments", "error"),
    [({"timeout": 1e-6}, "PageTimeoutError"), ({"use_subprocess": True}, "EngineCrashError")],
)
def test_timeout_and_use_subprocess_reach_the_engine(arguments, error):
    wide = encode(draw("Trouble", canvas=(engines.WIDE + 1, 120)))
    extract = ExtractText(recognizer=engines.Crashing()).with_exception_handling(**arguments)
    pages, [failure] = run(lambda p: p | beam.Create([wide]) | extract)
    assert (pages, failure.error) == ([], error)


def test_skipped_files_are_reported_only_if_asked(tmp_path):
    (tmp_path / "notes.txt").write_text("not a document")
    for report_skipped, stages in ((False, []), (True, ["skip"])):
        extract = ExtractText(report_skipped=report_skipped).with_exception_handling()
        _, failures = run(lambda p, extract=extract: p | beam.Create([tmp_path]) | extract)
        assert [failure.stage for failure in failures] == stages


def test_the_dofns_work_in_a_plain_pardo(reader, note):
    def build(pipeline):
        pcoll = pipeline | beam.Create([note])
        reading = (MatchDocumentsFn, SplitPagesFn, LoadPagesFn)
        for fn in (*reading, DetectTextFn, SuppressOverlapsFn, RecognizeTextFn):
            pcoll |= beam.ParDo(fn())
        return pcoll

    assert run(build) == list(reader.read(note))


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="language"):
        ExtractText(language="deu")


def test_a_writer_takes_pages_alone_and_reports_an_original_that_is_gone(tmp_path):
    writer = WriteDocuments(tmp_path, ["text", "pdf"]).with_exception_handling()
    [path], [failure] = run(
        lambda p: p | beam.Create([pdf(typed("Hello"))]) | ExtractText() | writer
    )
    assert Path(path).read_text() == "Hello\n"
    assert (failure.stage, failure.message[:13]) == ("write", "no pdf output")


class Claim(NamedTuple):
    number: int
    scan: bytes | None


@pytest.mark.parametrize("as_dicts", [False, True], ids=["schema rows", "dicts"])
def test_one_row_in_is_one_row_or_one_failure_out(as_dicts):
    book = pdf(typed("One"), typed("Two"))
    rows = [Claim(1, book), Claim(1, book), Claim(2, None), Claim(3, b"junk")]

    def build(pipeline):
        source = pipeline | beam.Create([row._asdict() for row in rows] if as_dicts else rows)
        sessions = (
            source
            | beam.Map(lambda row: beam.window.TimestampedValue(row, 5)).with_output_types(
                source.element_type
            )
            | beam.WindowInto(beam.window.Sessions(60))
        )
        enriched, failures = sessions | EnrichWithText("scan").with_exception_handling()
        if not as_dicts:
            assert dict(named_fields_from_element_type(enriched.element_type))["text"] is str
            enriched = enriched | beam.Reshuffle() | beam.Map(to_dict_with_pages)
        return enriched, failures

    enriched, failures = run(build)
    assert [(r["number"], r["scan"], r["text"]) for r in enriched] == [(1, book, "One\n\fTwo")] * 2
    assert [page["text"] for page in enriched[0]["pages"]] == ["One", "Two"]
    numbers = {
        (row["number"] if as_dicts else row.number): failure.error for row, failure in failures
    }
    assert numbers == {2: "ValueError", 3: "UnsupportedFormatError"}


def to_dict_with_pages(row):
    return row._asdict() | {"pages": [to_dict(page) for page in row.pages]}


def test_enrichment_never_replaces_a_field():
    rows = beam.Pipeline("FnApiRunner") | beam.Create([beam.Row(path="a.png", text="mine")])
    with pytest.raises(ValueError, match=r"already has .*text"):
        rows | EnrichWithText("path")


def test_layouts_are_enriched_in_a_pipeline(note):
    layout = [
        {
            "layout_dets": [span((30, 35, 400, 76))],
            "page_info": {"page_no": 0, "width": 560, "height": 220},
        }
    ]
    [(_, filled)] = run(
        lambda p: p | beam.Create([(json.dumps(layout).encode(), note)]) | EnrichLayout()
    )
    assert json.loads(filled)[0]["layout_dets"][0]["text"] == "Invoice number 7730"


class BatchSizes(EastModelHandler):
    def run_inference(self, batch, model, inference_args=None):
        return [(len(batch), result) for result in super().run_inference(batch, model)]


def test_run_inference_finds_words_in_batches_bounded_by_pixels():
    image = np.asarray(draw(NOTE))
    handler = KeyedModelHandler(BatchSizes(max_batch_pixels=2 * image.size))
    results = run(lambda p: p | beam.Create(enumerate([image] * 12)) | RunInference(handler))
    assert sorted(key for key, _ in results) == list(range(12))
    assert max(size for _, (size, _) in results) == 2
    assert {len(result.inference.quads) for _, (_, result) in results} == {len(NOTE.split())}
