"""Reruns: the user's files stay, and each page is there once."""

import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet as parquet
import pytest

from etv_beam.formats.document import file_stem
from etv_beam.pipelines.jobs.manifest import Manifest
from etv_beam.pipelines.jobs.output_folder import OutputFolder
from etv_beam.transforms import files
from tests.cloud_storage import serving
from tests.drawing import NOTE, draw, pdf, typed
from tests.running import command, records
from tests.test_transforms import ON_PRISM, needs_prism

LOOK_ALIKES = (
    "statement-4000123412341234.pdf",
    "report.html",
    "report-2025.html",
    "report-images/photo-0123456789abcdef-1.jpg",
    "pages-00000-of-00001.parquet",
    "beam-temp-pages-notes/a",
    ".partial-draft",
)
RELEASED = Path(__file__).parent / "released" / "output_folder"


@pytest.fixture
def letter(tmp_path):
    (path := tmp_path / "letter.pdf").write_bytes(pdf(typed("100 dollars")))
    return path


def contents(folder):
    found = {str(p.relative_to(folder)): p for p in folder.rglob("*") if p.is_file()}
    return {name: p.read_bytes() for name, p in found.items() if not name.startswith(".etv-beam/")}


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"mine")
    return dict.fromkeys(names, b"mine")


def texts(folder):
    return [page["text"] for page in records(folder)]


def test_reruns_replace_our_files_and_none_that_only_look_like_them(folder, letter, out):
    mine = plant(out, *LOOK_ALIKES, "pages-0123456789abcdef.jsonl", "failures-00000-of-00001.jsonl")
    assert command("extract", folder, "--output", out) == 2
    assert command("extract", folder, "--output", out, "--format=text,pdf", "--overwrite") == 1
    assert command("extract", "--output", out, "--resume") == 1
    assert command("extract", letter, "--output", out, "--overwrite") == 0
    after = contents(out)
    assert mine.items() <= after.items()
    ours = sorted(name.partition("-")[0] for name in after.keys() - mine.keys())
    assert ours == [".etv", "failures", "pages"]


@pytest.mark.parametrize("format", ["html", "parquet", "text"])
def test_a_users_file_in_the_way_is_refused_before_any_work(letter, out, format, capsys):
    mine = plant(out, *LOOK_ALIKES, f"{file_stem(str(letter))}.txt")
    assert command("extract", letter, "--output", out, "--overwrite", "--format", format) == 2
    assert "is not a file that etv-beam wrote" in capsys.readouterr().err
    assert contents(out) == mine


def test_a_file_that_the_user_corrected_is_no_longer_ours(letter, out, capsys):
    command("extract", letter, "--output", out, "--format=text")
    [text] = out.glob("*.txt")
    text.write_text(text.read_text().replace("100", "700"))
    before = contents(out)
    assert command("extract", letter, "--output", out, "--overwrite") == 2
    assert f"{text} has changed since it was written" in capsys.readouterr().err
    assert contents(out) == before


def test_a_folder_that_lost_its_hidden_files_doubles_no_page(letter, out, capsys):
    command("extract", letter, "--output", out)
    shutil.rmtree(out / ".etv-beam")
    (out / ".etv-beam-run").unlink()
    assert command("extract", letter, "--output", out, "--resume") == 2
    assert "holds pages that the folder has no record of" in capsys.readouterr().err
    assert texts(out) == ["100 dollars"]


def test_a_file_that_takes_a_name_during_the_run_stays(letter, out, monkeypatch):
    commit = OutputFolder.commit_pages
    monkeypatch.setattr(
        OutputFolder, "commit_pages", lambda *a: plant(out, "report.html") and commit(*a)
    )
    assert command("extract", letter, "--output", out, "--format=html") == 2
    assert (out / "report.html").read_bytes() == b"mine"


def test_the_output_may_be_the_input_folder_by_another_name(letter, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    (link := tmp_path / "link").symlink_to(inbox)
    statement = letter.rename(inbox / LOOK_ALIKES[0])
    for rerun in ("--overwrite", "--resume", "--overwrite"):
        assert command("extract", inbox, "--output", link, "--format=pdf", rerun) == 0
        assert [record["source"] for record in records(inbox, "")] == [str(statement)]
    assert statement.exists()


@pytest.mark.parametrize(
    "mistake",
    [
        ["letter.pdf", "--table=no such table"],
        ["letter.pdf", "--table=ocr.pages"],
        ["letter.pdf", "--table=example:ocr.pages"],
        [
            "letter.pdf",
            "--runner=DataflowRunner",
            "--dry_run=True",
            "--temp_location=gs://example/t",
        ],
        ["leter.pdf"],
    ],
    ids=" ".join,
)
def test_a_launch_that_fails_deletes_nothing(letter, out, mistake, monkeypatch):
    monkeypatch.chdir(letter.parent)
    command("extract", letter, "--output", out)
    before = contents(out)
    with serving():
        assert command("extract", "--output", out, "--overwrite", *mistake) == 2
    assert contents(out) == before


def test_resume_reads_only_what_failed_and_takes_the_first_runs_options(folder, capsys):
    out = folder / "out"
    assert command("extract", folder, "--output", out, "--format=pdf,parquet", "--scale=1.1") == 1
    draw("Mended").save(folder / "bad.png")
    assert command("extract", "--output", out, "--resume", "--format=html") == 0
    assert "documents 1, pages 1," in capsys.readouterr().err
    assert texts(out) == ["First a", "Second a", "First b", "Second b", "Mended"]
    assert not records(out, "failures")
    assert sum(parquet.read_table(file).num_rows for file in out.glob("*.parquet")) == 5
    assert len([*out.glob("*.pdf"), *out.glob("report.html")]) == 4
    assert OutputFolder(str(out)).manifest().settings["scale"] == 1.1


def test_resume_refuses_to_mix_runs(letter, note, out, capsys):
    command("extract", letter, "--output", out, "--lang=eng")
    assert command("extract", note, "--output", out, "--resume") == 2
    assert command("extract", letter, "--output", out, "--resume", "--lang=deu") == 2
    errors = capsys.readouterr().err
    assert all(cause in errors for cause in ("first run's inputs", "lang was 'eng'"))


def test_another_spelling_of_an_input_doubles_no_page(letter, out, monkeypatch):
    monkeypatch.chdir(letter.parent)
    command("extract", "*.pdf", "--output", out)
    assert command("extract", "*.pdf", letter, "--output", out, "--resume") == 0
    assert texts(out) == ["100 dollars"]


def test_resume_goes_by_a_documents_content_and_not_its_time(letter, out, capsys):
    command("extract", letter, "--output", out)
    os.utime(letter)
    assert command("extract", "--output", out, "--resume") == 0
    before = letter.stat()
    letter.write_bytes(pdf(typed("999 dollars")))
    os.utime(letter, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert command("extract", "--output", out, "--resume", "--format=pdf") == 2
    assert f"{letter} has changed since it was read" in capsys.readouterr().err


def test_a_document_replaced_during_the_run_gets_no_searchable_pdf(letter, out, monkeypatch):
    commit, other = OutputFolder.commit_pages, pdf(typed("999 dollars"))
    monkeypatch.setattr(
        OutputFolder, "commit_pages", lambda *a: letter.write_bytes(other) and commit(*a)
    )
    assert command("extract", letter, "--output", out, "--format=pdf") == 1
    assert "has changed" in records(out, "failures")[0]["message"]
    assert not list(out.glob("*.pdf"))


@pytest.mark.parametrize(
    "stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name
)
def test_a_run_keeps_a_second_out_and_once_stopped_resumes(tmp_path, out, stop, capsys):
    count, page = 150, draw(NOTE)  # enough to outlast the first commit on a fast machine
    page.save(tmp_path / "long.tif", save_all=True, append_images=[page] * (count - 1))
    (temporary := tmp_path / "tmp").mkdir()
    arguments = ["extract", tmp_path / "long.tif", "--output", out]
    with subprocess.Popen(
        [sys.executable, "-m", "etv_beam", *arguments, "--workers=1"],
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(temporary)},
        # A shell's background jobs ignore SIGINT, and so would their children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not records(out) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGSTOP)
        statuses = [command(*arguments, rerun) for rerun in ("--resume", "--overwrite")]
        process.send_signal(stop)
        process.send_signal(signal.SIGCONT)
        assert b"Traceback" not in process.stderr.read()
    assert statuses == [2, 2]
    assert "another run is writing" in capsys.readouterr().err
    assert 0 < len(records(out)) < count
    if stop != signal.SIGKILL:
        assert process.returncode == 128 + stop
        assert not [*temporary.iterdir(), *out.glob(".etv-beam/staging/*")]
    assert command(*arguments, "--resume") == 0
    assert [page["page"] for page in records(out)] == list(range(1, count + 1))
    assert not list(out.glob(".etv-beam/staging/*"))


@pytest.mark.parametrize("writes", range(0, 12, 3))
def test_a_full_disk_is_one_line_and_the_run_goes_on_later(
    letter, out, writes, monkeypatch, capsys
):
    put, left = files.put, iter(range(writes))

    def put_while_there_is_room(*arguments):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        put(*arguments)

    arguments = ["extract", letter, "--output", out, "--format=text,hocr,alto,html"]
    with monkeypatch.context() as patch:
        patch.setattr(files, "put", put_while_there_is_room)
        assert command(*arguments) == 1
    assert capsys.readouterr().err.endswith(
        "etv-beam extract: [Errno 28] No space left on device\n"
    )
    assert not list(out.rglob(".partial-*"))
    assert command(*arguments, *["--resume"] * bool(records(out))) == 0
    assert texts(out) == ["100 dollars"]


@pytest.mark.parametrize(
    "runner",
    [["--runner=BundleBasedDirectRunner"], pytest.param(ON_PRISM, marks=needs_prism)],
    ids=["direct", "Prism"],
)
def test_other_runners_resume_too(folder, out, runner):
    arguments = ["extract", folder, "--output", out, "--format=pdf", *runner]
    assert command(*arguments) == command(*arguments, "--resume") == 1
    assert texts(out) == ["First a", "Second a", "First b", "Second b"]
    assert len([*records(out, "failures"), *records(out, "skipped"), *out.glob("*.pdf")]) == 4


@pytest.fixture
def released(tmp_path, monkeypatch):
    """The output folder of version 0.1.0, beside its inputs."""
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    manifest = tmp_path / "out" / ".etv-beam-run"
    manifest.write_text(manifest.read_text().replace("/FOLDER", str(tmp_path)))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "out"


def test_a_released_folder_resumes_whole(released, letter, capsys):
    mine, pages = plant(released, *LOOK_ALIKES[:4]), records(released)
    letter.rename("in/z.pdf")
    assert command("extract", "in", "--output", "out", "--resume") == 0
    assert "documents 1, pages 1," in capsys.readouterr().err
    assert records(released)[:-1] == pages
    assert sum(parquet.read_table(file).num_rows for file in released.glob("*.parquet")) == 4
    assert len(list(released.glob("*.txt"))) == 3
    assert mine.items() <= contents(released).items()
    assert OutputFolder("out").manifest().settings["lang"] == "eng"


def test_a_released_folder_is_overwritten_whole(released, letter):
    mine = plant(released, *LOOK_ALIKES, "pages-0123456789abcdef.jsonl")
    earlier = contents(released).keys() - mine.keys() - {".etv-beam-run"}
    assert command("extract", letter, "--output", "out", "--overwrite") == 0
    assert mine.items() <= contents(released).items()
    assert not earlier & contents(released).keys()


def test_a_released_folder_does_not_resume_past_a_newer_document(released, capsys):
    for file in released.iterdir():
        os.utime(file, (time.time() - 60,) * 2)
    assert command("extract", "--output", "out", "--resume") == 2
    assert "has changed since it was read" in capsys.readouterr().err


@pytest.mark.parametrize("rerun", ["--resume", "--overwrite"])
def test_a_later_versions_folder_is_left_alone(released, rerun, capsys):
    (released / ".etv-beam-run").write_text('{"version": 3, "jobs": []}')
    before = contents(released)
    assert command("extract", "in", "--output", "out", rerun) == 2
    assert "upgrade etv-beam" in capsys.readouterr().err
    assert contents(released) == before


def test_any_manifest_is_either_usable_or_refused():
    rng = random.Random(0)
    good = Manifest({"in": "/in"}, {"lang": "eng", "scale": 1.0}, ["pdf"], "p:d.t", ["p:d.t"])
    odd = [None, True, -1, 1, 2.5, "", "x", [], [[]], ["x"], {}, {"scale": "x"}, {"lang": []}]
    accepted = 0
    for _ in range(3000):
        fields = json.loads(good.encode()) | {rng.choice([*vars(good), "x"]): rng.choice(odd)}
        data = bytearray(rng.choice([good.encode(), json.dumps(fields).encode()]))
        for _ in range(rng.randrange(3)):
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(3)] = rng.randbytes(rng.randrange(2))
        with suppress(ValueError):
            manifest = Manifest.decode(bytes(data))
            accepted += 1
            assert Manifest.decode(manifest.encode()) == manifest
            assert isinstance(good.conflict_with(manifest), str | None)
            assert not isinstance(manifest.settings.get("scale"), str)
    assert 0 < accepted < 3000
    for data in (b"", b"[]", b"1", b'"version"', b"[" * 100_000):
        with pytest.raises(ValueError, match="damaged"):
            Manifest.decode(data)
