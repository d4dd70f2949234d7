import logging
import os
import signal
import subprocess
import sys

import pyarrow.parquet as parquet
import pytest

from etv_beam.formats.registry import FORMATS
from etv_beam.pipelines import startup
from etv_beam.records.codec import to_dict
from tests.drawing import draw, pdf, typed
from tests.running import command, modules_of_command, records


def test_every_format_and_a_summary_of_failures(reader, folder, note, out, capsys):
    assert (
        command(
            "extract", folder, note, folder / "a", "--output", out, "--format", ",".join(FORMATS)
        )
        == 1
    )
    assert records(out) == [to_dict(page) for page in reader.read(folder / "a", folder / "b", note)]
    assert [failure["source"] for failure in records(out, "failures")] == [str(folder / "bad.png")]
    rows = [row for file in out.glob("*.parquet") for row in parquet.read_table(file).to_pylist()]
    assert sorted(rows, key=lambda row: (row["source"], row["page"])) == records(out)
    assert [
        len(list(out.glob(f"*.{suffix}"))) for suffix in ("txt", "hocr", "xml", "json", "pdf")
    ] == [3] * 5
    assert [file["source"] for file in records(out, "skipped")] == [str(folder / "notes.txt")]
    summary = capsys.readouterr().err
    assert "documents 3, pages 5, words 21, skipped 1, failures 1" in summary
    assert "bad.png: the file is empty" in summary
    assert "lemons" not in summary


@pytest.mark.parametrize(
    "wrong",
    [
        ["--format", "docx"],
        ["--lang", "klingon"],
        ["--langg", "eng"],
        ["--workers", "0"],
        ["--runner", "Nope"],
        ["--runner", "DaskRunner"],
        ["--resume", "--overwrite"],
        ["--table", "no such table"],
    ],
    ids=" ".join,
)
def test_wrong_usage_exits_2_and_writes_nothing(note, out, wrong):
    assert command("extract", note, "--output", out, *wrong) == 2
    assert not out.exists()


def test_a_name_that_is_not_utf8_gets_every_format_and_resumes(tmp_path, out):
    draw("Lemons").save(tmp_path / os.fsdecode(b"caf\xe9.png"))
    (tmp_path / os.fsdecode(b"caf\xe9.pdf")).write_bytes(pdf(typed("Limes")))
    arguments = ["extract", tmp_path / "caf*", "--output", out, "--format=pdf+csv", "--format=html"]
    assert command(*arguments) == command(*arguments, "--resume") == 0
    assert [page["source"] for page in records(out)] == [
        rf"{tmp_path}/caf\xe9.{suffix}" for suffix in ("pdf", "png")
    ]
    assert len([*out.glob("*.pdf"), *out.glob("report-images/*")]) == 4


def test_a_run_within_a_callers_process_leaves_its_logging_alone(note, out):
    def state():
        loggers = [logging.root, *logging.root.manager.loggerDict.values()]
        levels = {one.name: one.level for one in loggers if getattr(one, "level", 0)}
        return levels, list(logging.root.filters), signal.getsignal(signal.SIGTERM)

    before = state()
    assert command("extract", note, "--output", out) == 0
    assert state() == before


def test_cloud_clients_are_imported_only_for_a_run_that_may_need_them(note, out):
    clients = {"boto3", "google.cloud.storage"}
    assert not clients & {*modules_of_command("extract", note, "--output", out)}
    assert clients < {*modules_of_command("extract", "--output", out, "--resume")}
    for asked in (["s3://b/in"], ["--output=gs://b/out"], ["--table", "t"], ["--runner=Dataflow"]):
        assert "boto3" not in startup.idle_packages(["extract", *asked])


@pytest.mark.parametrize(
    ("extra", "missing", "arguments"),
    [
        ("gcp", "google.cloud", ["extract", "a.png", "--output=out", "--table=p:d.t"]),
        ("yaml", "jinja2", ["yaml", "a.yaml"]),
    ],
)
def test_a_missing_extra_is_named(extra, missing, arguments, tmp_path):
    program = f"import sys; sys.modules['{missing}'] = None; import etv_beam.__main__"
    ended = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, cwd=tmp_path
    )
    assert ended.returncode == 2
    assert ended.stderr.endswith(f"needs the {extra} extra\n")


def test_evaluate_scores_stored_results_and_fresh_ones(tmp_path, out, capsys):
    (data := tmp_path / "data").mkdir()
    draw("Lemons").save(data / "a.png")
    (data / "gt_a.txt").write_text(
        "40,42,150,42,150,70,40,70,LEMONS\n300,9,400,9,400,40,300,40,absent\n"
    )
    command("extract", data, "--output", out)
    for source in ([], ["--results", out]):
        assert command("evaluate", data, *source) == 0
        assert "end to end     P 1.000  R 0.500  F 0.667" in capsys.readouterr().out
