"""Inputs and outputs on a stand-in for Cloud Storage, and on the other file systems' habits."""

import argparse
import gzip
import json
import time

import pytest
from apache_beam.io.filesystem import BeamIOError, FileMetadata
from apache_beam.io.gcp.gcsio import BeamBlobReader
from apache_beam.io.localfilesystem import LocalFileSystem

from etv_beam import DocumentError
from etv_beam.inputs import limits
from etv_beam.inputs.sources import Source
from etv_beam.pipelines import streaming
from etv_beam.pipelines.commands import extract
from etv_beam.pipelines.jobs import locks
from etv_beam.pipelines.jobs.manifest import Manifest
from etv_beam.pipelines.jobs.output_folder import OutputFolder
from etv_beam.runtime.errors import StorageError
from etv_beam.transforms import files
from etv_beam.transforms.storage import BeamStorage
from tests.cloud_storage import serving
from tests.drawing import pdf, typed
from tests.running import OFFLINE_DATAFLOW, command

TREE = [
    "2024-01.pdf",
    "2024-02/a.pdf",
    "2024-02/deep/b.png",
    "2025.pdf",
    ".hidden.pdf",
    "x [1]/c.pdf",
]


@pytest.fixture
def store():
    with serving() as store:
        store.put("in [1]/letter.pdf", pdf(typed("100 dollars")))
        yield store


def extract_letter(*flags, output="gs://b/out [1]"):
    return command("extract", "gs://b/in [1]", "--output", output, *flags)


def names(pattern, root):
    try:
        return [s.name.removeprefix(root) for s in BeamStorage().expand(Source(root + pattern))]
    except DocumentError as error:
        return error.failure.error


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("2024-*", TREE[:3]),
        ("2024-*/", TREE[1:3]),
        ("*.pdf", [TREE[0], TREE[3]]),
        ("**/*.pdf", [*TREE[:2], TREE[3], TREE[5]]),
        ("**.pdf", [*TREE[:2], TREE[3], TREE[5]]),
        ("2024-0[2-9]/*.pdf", [TREE[1]]),
        ("2024-02?a.pdf", "FileNotFoundError"),
        ("2024", "FileNotFoundError"),
        ("x [1]", [TREE[5]]),
        ("x [1]/*.pdf", [TREE[5]]),
        ("", sorted(TREE)),
    ],
)
def test_uris_and_paths_match_alike(store, tmp_path, pattern, expected):
    store.put("tree/2024-02/", b"")  # the console's mark of a folder
    for name in TREE:
        store.put(f"tree/{name}", b"x")
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"x")
    assert names(pattern, "gs://b/tree/") == names(pattern, f"{tmp_path}/") == expected


def test_a_folder_with_brackets_resumes_and_is_overwritten(store):
    store.put("out [1]/report-2025.html", b"mine")
    store.put("out 1/report.html", b"mine")
    for rerun in ("--overwrite", "--resume", "--overwrite"):
        assert extract_letter("--format=text,pdf,html,parquet", "--workers=1", rerun) == 0
        assert [page["text"] for page in store.records("out [1]/pages-")] == ["100 dollars"]
    assert list(store.contents("out").values()).count(b"mine") == 2
    assert store.objects["out [1]/report.html"][1]["contentType"] == "text/html; charset=utf-8"
    assert not store.contents("out [1]/.etv-beam/staging") | store.contents("out [1]/.etv-beam/lea")


def test_a_bare_bucket_serves_as_input_and_output(store):
    for rerun in ("--overwrite", "--resume"):
        assert command("extract", "gs://b", "--output=gs://b", "--format=pdf", rerun) == 0
        assert [page["source"] for page in store.records("pages-")] == ["gs://b/in [1]/letter.pdf"]


def test_lasting_errors_fail_one_input_each(store):
    store.put("in [1]/locked.pdf", b"needs the customer's key")
    store.put("in [1]/secret.pdf", b"forbidden")
    store.statuses = {"locked.pdf.*alt=media": 400, "secret.pdf": 403}
    assert extract_letter("--input=gs://mistyped/in", "--input=nope://b/in") == 1
    assert [(f["source"], f["error"]) for f in store.records("out [1]/failures")] == [
        ("gs://b/in [1]/locked.pdf", "OSError"),
        ("gs://b/in [1]/secret.pdf", "PermissionError"),
        ("gs://mistyped/in", "FileNotFoundError"),
        ("nope://b/in", "ValueError"),
    ]
    assert len(store.records("out [1]/pages")) == 1


def test_an_outage_is_no_failure_of_the_document(store):
    store.statuses = {"/o[?]": 501}  # one that the client does not spend two minutes retrying
    with pytest.raises(StorageError, match="says 501"):
        BeamStorage().expand(Source("gs://b/in [1]"))


def test_a_gzip_encoded_object_is_read_within_the_limit(store, monkeypatch):
    data = pdf(typed("Packed"))
    store.put("a.pdf", gzip.compress(data), contentEncoding="gzip")
    with BeamStorage().fetch(Source("gs://b/a.pdf")) as content:
        assert content.read_bytes() == data
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    store.put("a.pdf", gzip.compress(bytes(20_000)), contentEncoding="gzip")
    with (
        pytest.raises(DocumentError, match="LimitError"),
        BeamStorage().fetch(Source("gs://b/a.pdf")),
    ):
        pass


def test_lines_are_not_read_byte_by_byte(store, monkeypatch):
    store.put("lines", b"a line of a record\n" * 10_000)
    calls, read = [], BeamBlobReader.read
    monkeypatch.setattr(BeamBlobReader, "read", lambda *a: calls.append(a) or read(*a))
    assert len(list(files.read_lines("gs://b/lines"))) == 10_000
    assert len(calls) < 10


def test_a_resume_asks_nothing_about_documents_that_are_done(store):
    assert extract_letter() == 0
    store.requests.clear()
    assert extract_letter("--resume", *OFFLINE_DATAFLOW) == 0
    assert not [line for line in store.requests if "/in [1]" in line or "/pages-" in line]
    assert extract_letter("--resume") == 0
    assert not [line for line in store.requests if "letter.pdf" in line]


def test_resume_goes_by_an_objects_checksum(store, capsys):
    assert extract_letter() == 0
    store.put("in [1]/letter.pdf", store.objects["in [1]/letter.pdf"][0])
    assert extract_letter("--resume") == 0
    store.put("in [1]/letter.pdf", pdf(typed("999 dollars")))
    assert extract_letter("--resume") == 2
    assert "has changed since it was read" in capsys.readouterr().err


def test_a_lease_keeps_a_second_run_out_until_it_lapses(store, monkeypatch, capsys):
    first = OutputFolder("gs://b/out [1]").lock
    first.take()
    assert extract_letter() == 2
    assert "another run is writing" in capsys.readouterr().err
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + locks.LAPSE_SECONDS)
    assert extract_letter() == 0
    with pytest.raises(ValueError, match="taken over"):
        first.renew()


def test_the_lease_of_a_run_that_was_killed_on_this_machine_lapses_at_once(store):
    first = OutputFolder("gs://b/out [1]", ends_with_launcher=True).lock
    first.take()
    assert extract_letter() == 2
    [lease] = store.contents("out [1]/.etv-beam/leases").values()
    locks.FolderLock(json.loads(lease)["local"]).release()  # as the system does at a kill
    assert extract_letter() == 0
    first.release()


@pytest.mark.parametrize(
    ("datasets", "cause"),
    [({}, "there is no data set example:ocr"), ({"ocr": {"pages": 7}}, "name another table")],
)
def test_a_table_that_cannot_be_loaded_is_refused_before_any_work(store, datasets, cause, capsys):
    store.datasets = datasets
    for rerun in ([], ["--resume"], ["--overwrite"]):
        assert extract_letter("--table=example:ocr.pages", "--temp_location=gs://b/t", *rerun) == 2
        assert cause in capsys.readouterr().err
    assert not store.contents("out")


def test_only_a_table_that_the_folder_filled_is_replaced(store):
    def replaces(table):
        flags = ["gs://b/in", "--output=gs://b/out", "--project=example", "--overwrite"]
        return extract.prepare(argparse.ArgumentParser(), [*flags, "--table", table])[
            0
        ].replaces_table

    store.put("out/.etv-beam-run", Manifest({}, {}, table="example:ocr.pages").encode())
    assert not replaces("example:ocr.pages")
    OutputFolder("gs://b/out").note_filled("example:ocr.pages")
    assert replaces("ocr.pages")
    assert not replaces("example:ocr.other")


@pytest.mark.parametrize("flag", ["--watch=gs://mistyped/in", "--output=gs://b/closed"])
def test_a_stream_does_not_start_on_a_bucket_that_it_cannot_use(store, flag, capsys):
    store.statuses = {"POST /upload": 403} if "closed" in flag else {}
    flags = ["--watch=gs://b/in", "--output=gs://b/out", "--stop-after=1", flag]
    assert streaming.main([*flags, "--runner=BundleBasedDirectRunner"]) == 1
    assert flag.partition("=")[2] in capsys.readouterr().err


class Imitation(LocalFileSystem):
    """Beam's Azure or HDFS file system, as far as they differ from the others, over `TREE`."""

    @classmethod
    def scheme(cls):
        return "imitation"

    is_hdfs = False
    root = "imitation://host/"

    def has_dirs(self):
        return self.is_hdfs

    def exists(self, path):
        name = path.removeprefix(self.root).rstrip("/")
        if self.is_hdfs:
            return any(f"{file}/".startswith(f"{name}/") for file in TREE) or path == self.root[:-1]
        if name not in TREE:
            error = Exception("not found")
            error.code = 404
            raise BeamIOError("Exists operation failed", {path: error})
        return True

    def metadata(self, path):
        return FileMetadata(path, int(path.removeprefix(self.root) in TREE[1:]))

    def _list(self, start):
        paths = [self.root + name for name in TREE]
        if not self.is_hdfs:
            return [self.metadata(path) for path in paths if path.startswith(start)]
        if start in paths:
            raise BeamIOError("List operation failed", {start: Exception("is not a directory.")})
        inside = {p[len(start) + 1 :].split("/")[0] for p in paths if p.startswith(f"{start}/")}
        return [self.metadata(f"{start}/{name}") for name in inside]


@pytest.mark.parametrize("is_hdfs", [False, True], ids=["Azure", "HDFS"])
def test_folders_are_found_where_exists_raises_or_says_yes(is_hdfs, monkeypatch):
    monkeypatch.setattr(Imitation, "is_hdfs", is_hdfs)
    assert names("2024-02", Imitation.root) == TREE[1:3]
    assert names("2024-*", Imitation.root) == TREE[:3]
    assert names(TREE[0], Imitation.root) == TREE[:1]
    assert names("none", Imitation.root) == "FileNotFoundError"
