"""Child processes, so that work that hangs, crashes or fills the memory takes nothing with it.

Executors that exist cannot watch one call's memory, and copy its result several times.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any, TypeVar

import cloudpickle
import psutil

from etv_beam.runtime import child, deadlines
from etv_beam.runtime.child import Message
from etv_beam.runtime.errors import EngineCrashError, PageMemoryError, SetupError
from etv_beam.runtime.pools import CORES, shared_pool

T = TypeVar("T")

MAX_CHILDREN = max(CORES, 2)
"""Even on one core, a page that hangs leaves a child for the others."""
WATCH_SECONDS = 0.05
START_SECONDS = 300
PIPE_BYTES = 2**20
# Unlike multiprocessing, this neither forks a process with threads nor runs the user's script
# again. Ctrl-C is the parent's to handle.
PROGRAM = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN);"
    f"import {child.__name__} as child; child.serve()"
)
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
# glibc would hand each page's memory back, and faulting it in again costs as much as decoding.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20)}


def in_child(work: Callable[[], T], pickler: ModuleType = cloudpickle) -> T:
    """The result of `work`, from a process that is killed at the current deadline.

    Neither the wait for a free child nor its start counts against that deadline.
    Where `work` holds none of a user's own classes, `pickle` takes less than half the time.
    """
    if child.is_this_process():
        return work()
    with shared_pool(_Child, size=MAX_CHILDREN).borrow() as free:
        result: T = free.call(work, pickler)
        return result


def start_child(prepare: Callable[[], None]) -> None:
    """Have a child ready for later work, without waiting. That work will report any error."""

    def start() -> None:
        with suppress(Exception):
            in_child(prepare)

    threading.Thread(target=start, daemon=True).start()


class ChildError(Exception):
    """Carries a child's traceback, as the cause of the error that it raised."""


class _Child:
    """A process that is replaced when it has ended."""

    def __init__(self) -> None:
        self._start()

    def call(self, work: Callable[[], object], pickler: ModuleType) -> Any:
        deadlines.check()
        if self._process.poll() is not None:
            self._start()
        watch = _Watch(self._process)
        try:
            with watch:
                message, value = self._exchange(work, pickler, watch)
        except BaseException as error:
            self._end()
            if isinstance(error, EOFError | BrokenPipeError | pickle.UnpicklingError):
                raise watch.verdict() from None
            raise
        if watch.breach or not watch.has_started:
            self._end()
        if message is Message.RAISED:
            raised, traceback = value
            raise raised from ChildError(traceback)
        return value

    def _exchange(
        self, work: Callable[[], object], pickler: ModuleType, watch: "_Watch"
    ) -> tuple[Message, Any]:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        with deadlines.paused():
            with suppress(BrokenPipeError):  # its reply may say why
                request = (_working_folder(), deadlines.remaining(), work)
                pickler.dump(request, requests, child.PROTOCOL)
                requests.flush()
            message, value = pickle.load(replies)
        while message not in (Message.RETURNED, Message.RAISED):
            if message is Message.STARTED:
                watch.start_clock(deadlines.remaining())
            else:
                watch.memory_ceiling = value
            message, value = pickle.load(replies)
        return message, value

    def _start(self) -> None:
        path = os.pathsep.join(map(os.path.abspath, sys.path))
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", PROGRAM],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=KEEP_MEMORY | os.environ | ONE_THREAD | {"PYTHONPATH": path},
            )
        except OSError as error:
            raise SetupError(f"cannot start a child process: {error}") from error
        self._end = weakref.finalize(self, _kill, self._process)  # also called at exit
        if sys.platform == "linux":
            import fcntl

            # Pixels then cross in a few steps. A user may hold only so many large pipes.
            with suppress(PermissionError):
                for pipe in filter(None, (self._process.stdin, self._process.stdout)):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


class _Watch:
    """Kills a child that is past its time or its memory, from a thread of the parent.

    A limit on the address space would not do: a decoder may leave out what it cannot allocate.
    """

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.has_started = False
        self.memory_ceiling: float | None = None
        self.breach: Exception | None = None
        self._process = process
        self._deadline = time.monotonic() + START_SECONDS
        self._is_over = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._is_over.set()
        self._thread.join()

    def start_clock(self, seconds: float) -> None:
        self.has_started, self._deadline = True, time.monotonic() + seconds

    def verdict(self) -> Exception:
        """Why the child gave no answer."""
        if not self.has_started:
            return SetupError(f"a child process, {sys.executable}, ended before it began its work")
        return self.breach or EngineCrashError()

    def _run(self) -> None:
        with suppress(psutil.NoSuchProcess):
            while not self.breach and not self._is_over.wait(WATCH_SECONDS):
                if time.monotonic() > self._deadline:
                    self.breach = deadlines.PageTimeoutError()
                elif (ceiling := self.memory_ceiling) and _memory_of(self._process.pid) > ceiling:
                    self.breach = PageMemoryError()
        if self.breach:
            self._process.kill()


def _memory_of(pid: int) -> int:
    return psutil.Process(pid).memory_info().rss


def _working_folder() -> str | None:
    """Relative names must mean in the child what they mean here and now."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def _kill(process: "subprocess.Popen[bytes]") -> None:
    # Leaving the context closes the pipes and reaps the process.
    with suppress(BrokenPipeError), process:
        process.kill()
