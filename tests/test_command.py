import os
import signal
import subprocess
import sys
import time

import pyarrow.parquet as parquet
import pytest

from etv_beam.pipelines.jobs.batch import FORMATS
from etv_beam.records.codec import to_dict
from tests.drawing import NOTE, draw, pdf, typed
from tests.running import command, records


@pytest.fixture
def folder(tmp_path):
    """Two documents of one name, a bad file and a bystander."""
    folder = tmp_path / "in [2027]"
    for name in ("a", "b"):
        (folder / name).mkdir(parents=True)
        (folder / name / "same.pdf").write_bytes(
            pdf(typed(f"First {name}"), typed(f"Second {name}"))
        )
    (folder / "bad.png").write_bytes(b"")
    (folder / "notes.txt").write_text("not a document")
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out [1]"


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
    ],
    ids=" ".join,
)
def test_wrong_usage_exits_2_and_writes_nothing(note, out, wrong):
    assert command("extract", note, "--output", out, *wrong) == 2
    assert not out.exists()


def test_a_used_folder_is_refused_and_overwriting_spares_the_users_files(folder, note, out):
    command("extract", folder, "--output", out, "--format", "text,parquet,html")
    (out / "pages-mine.jsonl.txt").write_text("keep")
    assert command("extract", note, "--output", out) == 2
    assert command("extract", note, "--output", out, "--overwrite") == 0
    assert [page["text"] for page in records(out)] == [NOTE]
    others = [file.name for file in out.rglob("*.*") if file.suffix not in (".jsonl", "")]
    assert others == ["pages-mine.jsonl.txt"]


def test_resume_reads_only_what_failed_even_with_its_output_among_its_inputs(folder, capsys):
    arguments = ["extract", folder, "--output", folder / "out", "--format", "pdf,parquet,html"]
    assert command(*arguments) == 1
    draw("Mended").save(folder / "bad.png")
    assert command(*arguments, "--resume") == 0
    assert "documents 1, pages 1," in capsys.readouterr().err
    assert [page["text"] for page in records(folder / "out")] == [
        "First a",
        "Second a",
        "First b",
        "Second b",
        "Mended",
    ]
    assert not records(folder / "out", "failures")
    assert sum(parquet.read_table(file).num_rows for file in folder.glob("out/*.parquet")) == 5


def test_resume_refuses_to_mix_runs(folder, note, out, capsys):
    command("extract", folder, "--output", out)
    assert command("extract", note, "--output", out, "--resume") == 2
    assert command("extract", folder, "--output", out, "--resume", "--lang", "deu") == 2
    os.utime(folder / "a" / "same.pdf")
    assert command("extract", folder, "--output", out, "--resume") == 2
    errors = capsys.readouterr().err
    assert all(
        cause in errors for cause in ("first run's inputs", "lang was 'auto'", "has changed")
    )


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["killed", "interrupted"])
def test_a_stopped_run_keeps_its_work_and_resumes(tmp_path, out, stop):
    count, page = 150, draw(NOTE)  # enough to outlast the first commit on a fast machine
    page.save(tmp_path / "long.tif", save_all=True, append_images=[page] * (count - 1))
    arguments = ["extract", tmp_path / "long.tif", "--output", out]
    with subprocess.Popen([sys.executable, "-m", "etv_beam", *arguments, "--workers=1"]) as process:
        while not records(out) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
    assert 0 < len(records(out)) < count
    assert command(*arguments, "--resume") == 0
    assert [page["page"] for page in records(out)] == list(range(1, count + 1))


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
