"""How a command ends: with a line that names the cause, a status, and no temporary file left."""

import logging
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from etv_beam.runtime.errors import DocumentError, SetupError

FAILED, WRONG_USAGE = 1, 2
EXPECTED = (ValueError, OSError, SetupError, DocumentError)
"""Errors that get a line, not a traceback."""
BEAM_NOISE = (
    "apitools not found",  # a client that only runs with the gcp extra use
    "No shards found to finalize",  # there was nothing to write
    "Could not find a compatible bson",  # MongoDB's client was left out
    "Could not load ML transform",  # and so was TensorFlow
    "If direct_num_workers is not equal to 1",  # the engines do run in parallel
)
SIGNALLED = 128
"""Plus the signal's number, as shells have it."""


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds as Ctrl-C does."""


def status_of(name: str, command: Callable[[], int]) -> int:
    try:
        return command()
    except Exception as raised:
        error = _original(raised)
        if isinstance(error, KeyboardInterrupt):
            raise error from None
        if not isinstance(error, EXPECTED):
            raise
        print(f"{name}: {error}", file=sys.stderr)
        return WRONG_USAGE if isinstance(error, ValueError | SetupError) else FAILED


@contextmanager
def owning_process(advice: str = "") -> Iterator[None]:
    """For a command that has the process to itself. Its children share its scratch folder."""
    signal.signal(signal.SIGTERM, _terminate)
    logging.basicConfig()
    logging.getLogger().handlers[0].addFilter(_is_news)
    scratch = tempfile.tempdir = os.environ["TMPDIR"] = tempfile.mkdtemp(prefix="etv-beam-")
    try:
        yield
    except KeyboardInterrupt as stop:
        print(f"\ninterrupted{advice}", file=sys.stderr, flush=True)
        shutil.rmtree(scratch, ignore_errors=True)
        number = signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT
        os._exit(SIGNALLED + number)  # the runner's threads would work on to the end
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _original(error: BaseException) -> BaseException:
    """Beam raises a step's error anew, with the step's name and often as a `RuntimeError`."""
    is_copy = " [while running " in str(error)
    return _original(error.__context__) if is_copy and error.__context__ else error


def _is_news(record: logging.LogRecord) -> bool:
    """Beam also logs each error that it raises."""
    error = record.exc_info[1] if record.exc_info else None
    if record.name == "apache_beam.runners.common" and isinstance(
        error, (*EXPECTED, KeyboardInterrupt)
    ):
        return False
    return not any(words in str(record.msg) for words in BEAM_NOISE)


def _terminate(*_: object) -> NoReturn:
    raise _Terminated
