"""The program of a child process: it takes pickled work from its parent, one piece at a time."""

import gc
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import IO, TypeVar

import psutil

from etv_beam.runtime import deadlines
from etv_beam.runtime.errors import SetupError

T = TypeVar("T")

PROTOCOL = 5
"""With it, pickle moves an array between its own memory and the pipe, through no copy."""
FIRST_TO_BE_KILLED = "1000"
ORPHAN_CHECK_SECONDS = 1
OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""More than a page has. At Python's 700, its words would be searched over and over."""


class Message(Enum):
    """What a child tells its parent, each with a value."""

    STARTED = auto()
    MEMORY_CEILING = auto()
    RETURNED = auto()
    RAISED = auto()


_this_process = cache(psutil.Process)
_to_parent: IO[bytes] | None = None
_ceiling: float | None = None


def is_this_process() -> bool:
    return _to_parent is not None


def within_memory(allowance: float, work: Callable[[], T]) -> T:
    """The parent ends this process if it grows by more than `allowance` bytes during `work`."""
    _set_ceiling(_this_process().memory_info().rss + allowance)
    try:
        return work()
    finally:
        _set_ceiling(None)


def allow_memory(more: float) -> None:
    """Raise the limit in force, if any, for a need that has been checked: a large image's."""
    if _ceiling is not None:
        _set_ceiling(_ceiling + more)


def serve() -> None:
    global _to_parent
    # The pipes move aside, so that a library that prints or prompts cannot garble them.
    from_parent, _to_parent = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    with open(os.devnull, "r+b") as nowhere:
        os.dup2(nowhere.fileno(), 0)
        os.dup2((sys.stderr or nowhere).fileno(), 1)
    with suppress(OSError):  # Linux alone has it
        Path("/proc/self/oom_score_adj").write_text(FIRST_TO_BE_KILLED)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    with suppress(BrokenPipeError):
        while from_parent.peek():
            _answer(from_parent)
    os._exit(0)


def _answer(from_parent: IO[bytes]) -> None:
    try:
        folder, seconds, work = pickle.load(from_parent)
    except Exception as error:
        _tell(Message.RAISED, (SetupError(f"a child process cannot load its work: {error}"), ""))
        os._exit(1)  # the rest of that pickle is still in the pipe
    _tell(Message.STARTED)
    try:
        if folder is not None:
            os.chdir(folder)
        with deadlines.within(seconds):
            result = work()
    except Exception as error:
        _tell(Message.RAISED, (error, traceback.format_exc()))
    else:
        _tell(Message.RETURNED, result)


def _set_ceiling(ceiling: float | None) -> None:
    global _ceiling
    _ceiling = ceiling
    _tell(Message.MEMORY_CEILING, ceiling)


def _tell(message: Message, value: object = None) -> None:
    assert _to_parent is not None
    pickle.dump((message, value), _to_parent, PROTOCOL)
    _to_parent.flush()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot end a child that hangs."""
    while os.getppid() == parent:
        time.sleep(ORPHAN_CHECK_SECONDS)
    os._exit(1)
