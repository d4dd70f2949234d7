"""A hang, a crash or a blow-up costs one page, with no option set."""

import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import apache_beam as beam
import numpy as np
import psutil
import pytest

from etv_beam import DocumentError, Reader, SetupError
from etv_beam.runtime import child, deadlines
from etv_beam.runtime.errors import PageMemoryError
from etv_beam.runtime.isolation import MAX_CHILDREN, in_child
from etv_beam.runtime.pools import Pool
from etv_beam.transforms import WriteDocuments, WriteReport
from tests import hostile
from tests.drawing import NOTE, draw, encode, page_of, pdf, text_of, typed, typeset
from tests.running import records, run

MIB = 2**20


def test_twelve_letters_come_out_beside_a_hang_a_crash_and_a_blow_up(tmp_path):
    (folder := tmp_path / "in").mkdir()
    letters = {f"{number}.{'pdf' if number % 2 else 'png'}": number for number in range(10, 22)}
    for name, number in letters.items():
        text = f"Dear customer {number}"
        (folder / name).write_bytes(pdf(typed(text)) if number % 2 else encode(draw(text)))
    (folder / "12-hang.pdf").write_bytes(hostile.hanging())
    (folder / "15-crash.png").write_bytes(hostile.crashing())
    (folder / "18-blow-up.pdf").write_bytes(hostile.exhausting())
    (tmp_path / "sitecustomize.py").write_text(hostile.PLANTED_BUG)

    limits = ["--page-timeout=8", "--page-memory=0.1"]  # only to spare the test five minutes
    command = [sys.executable, "-m", "etv_beam", "extract", folder, "--output", tmp_path / "out"]
    path = os.pathsep.join([str(tmp_path), *sys.path])
    finished = subprocess.run([*command, *limits], env=os.environ | {"PYTHONPATH": path})

    assert finished.returncode == 1
    assert [page["text"] for page in records(tmp_path / "out")] == [
        f"Dear customer {number}" for number in letters.values()
    ]
    assert [(f["page"], f["stage"], f["error"]) for f in records(tmp_path / "out", "failures")] == [
        (1, "read", "PageTimeoutError"),
        (1, "read", "EngineCrashError"),
        (1, "read", "PageMemoryError"),
    ]


def test_the_wait_for_a_child_is_not_charged_to_a_page():
    letter = pdf(typed("Hello"))
    with ThreadPoolExecutor(2 * MAX_CHILDREN) as threads:
        for _ in range(MAX_CHILDREN):
            threads.submit(in_child, partial(time.sleep, 3))
        time.sleep(0.2)
        assert text_of(Reader(page_timeout=2), letter) == "Hello"


def test_neither_is_the_wait_for_an_engine_or_its_loading():
    with deadlines.within(0.2), Pool(lambda: time.sleep(0.3), size=1).borrow():
        deadlines.check()
        time.sleep(0.3)
        with pytest.raises(deadlines.PageTimeoutError):
            deadlines.check()


def test_a_checked_need_raises_the_memory_limit_for_that_work_alone():
    def fill(mebibytes, allowed=0):
        child.allow_memory(allowed * MIB)
        held = np.ones(mebibytes * MIB, np.uint8)
        time.sleep(0.5)
        return held.size // MIB

    def limited(*arguments):
        return in_child(partial(child.within_memory, 10 * MIB, partial(fill, *arguments)))

    assert limited(40, 50) == 40
    with pytest.raises(PageMemoryError):
        limited(40)
    assert in_child(partial(fill, 40)) == 40


def test_a_child_that_died_while_idle_is_no_fault_of_the_next_page(reader):
    idle = psutil.Process(in_child(os.getpid))
    idle.kill()
    while idle.status() != psutil.STATUS_ZOMBIE or idle.num_threads() > 1:
        time.sleep(0.01)
    assert text_of(reader, pdf(typed("Hello"))) == "Hello"


def test_a_child_follows_the_working_folder(reader, tmp_path, monkeypatch):
    for text in ("First", "Second"):
        (tmp_path / text).mkdir()
        monkeypatch.chdir(tmp_path / text)
        (tmp_path / text / "a.pdf").write_bytes(pdf(typed(text)))
        assert text_of(reader, "a.pdf") == text


def test_a_library_that_prints_cannot_garble_the_reply():
    assert in_child(partial(os.write, 1, b"\n")) == 1


class Unloadable:
    def __reduce__(self):
        return __import__, ("no_such_module",)


def test_work_that_a_child_cannot_load_is_the_machines_fault():
    with pytest.raises(SetupError, match="no_such_module"):
        in_child(partial(print, Unloadable(), bytes(4 * MIB)))
    assert in_child(partial(sum, [1, 2])) == 3


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_has_children_of_its_own():
    ours = in_child(os.getpid)
    with multiprocessing.get_context("fork").Pool(1) as forked:
        assert forked.apply(in_child, [os.getppid]) != os.getpid()
    assert in_child(os.getpid) == ours


def test_a_hanging_child_does_not_outlive_a_killed_parent():
    script = (
        "import os, time; from etv_beam.runtime.isolation import in_child;"
        "in_child(lambda: (print('busy', flush=True), time.sleep(600)))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as parent:
        assert parent.stderr.readline() == b"busy\n"
        parent.kill()
        parent.communicate(timeout=30)  # the child holds that pipe open for as long as it lives


def test_isolate_gives_the_same_records_and_keeps_the_models_out_of_this_process(reader, note):
    assert list(Reader(isolate=True).read(note)) == list(reader.read(note))
    script = (
        "import sys, etv_beam; print(next(etv_beam.Reader(isolate=True).read(sys.argv[1])).text);"
        "print({'ai_edge_litert', 'tesserocr'} & sys.modules.keys())"
    )
    output = subprocess.check_output([sys.executable, "-c", script, note], text=True)
    assert output == f"{NOTE}\nset()\n"


def test_isolate_keeps_the_memory_limit():
    with pytest.raises(DocumentError, match="page_memory"):
        list(Reader(isolate=True, page_memory=0.1).read(hostile.exhausting()))


def test_a_text_layer_that_is_past_laying_out_fails_alone():
    failures, reader = [], Reader(page_memory=0.1)
    [page] = reader.read(hostile.piled(), pdf(typed("Hello")), on_failure=failures.append)
    assert page.text == "Hello"
    assert [failure.error for failure in failures] == ["PageMemoryError"]


def test_the_writers_second_look_is_confined_too(tmp_path):
    (original := tmp_path / "swapped.pdf").write_bytes(hostile.exhausting())
    page = page_of(typeset("Lemons"), str(original))

    def build(pipeline):
        pages = pipeline | beam.Create([page])
        pages | WriteReport(tmp_path, page_memory=0.1)
        writer = WriteDocuments(tmp_path, ["pdf", "text"], page_memory=0.1)
        return pages | writer.with_exception_handling()

    [text], [failure] = run(build)
    assert text.endswith(".txt")
    assert (failure.stage, failure.error) == ("write", "PageMemoryError")
    assert "Lemons" in (tmp_path / "report.html").read_text()
