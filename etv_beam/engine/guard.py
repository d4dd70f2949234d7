"""The limits around work on a document: its time, and for decoders a child process and memory."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from etv_beam.engine.settings import Settings
from etv_beam.inputs.content import size_of
from etv_beam.inputs.passwords import with_password
from etv_beam.inputs.sources import Content
from etv_beam.runtime import child, deadlines
from etv_beam.runtime.errors import Origin, as_document_error, attempt
from etv_beam.runtime.isolation import in_child

T = TypeVar("T")

GIB = 2**30
COPIES_OF_A_FILE = 4
"""That a decoder or a writer may hold, on top of `page_memory`."""
PAGES_A_TIMEOUT = 10
"""A writer that goes through a whole document gets `page_timeout` anew for so many pages."""


@contextmanager
def guarded(step: str, origin: Origin, seconds: float) -> Iterator[None]:
    """Work that fails, or takes longer than `seconds`, raises `DocumentError`."""
    with as_document_error(origin, step), deadlines.within(seconds):
        yield
        deadlines.check()


def confine(
    step: str, origin: Origin, work: Callable[[], T], settings: Settings, more_memory: int = 0
) -> T:
    """The result of `work`, from a child process with a memory limit.

    `work` is pickled. The child imports its module, so that should be one that loads no model.
    """
    allowance = settings.page_memory * GIB + more_memory
    # The error is named in the child, as some libraries' own errors cannot be pickled.
    named = partial(attempt, origin, step, work)
    return in_child(partial(child.within_memory, allowance, named), pickle)


def decode(
    step: str, origin: Origin, content: Content, work: Callable[[Content], T], settings: Settings
) -> T:
    """`work(content)`, confined. Every file is opened through this."""
    unlocked = partial(with_password, settings.password, partial(work, content))
    return confine(step, origin, unlocked, settings, COPIES_OF_A_FILE * size_of(content))


def reopen(
    origin: Origin,
    content: Content,
    work: Callable[[Content], T],
    settings: Settings,
    pages: int = 1,
) -> T:
    """`decode`, for a writer that looks at `pages` of the original again."""
    with guarded("write", origin, settings.page_timeout * max(pages / PAGES_A_TIMEOUT, 1)):
        return decode("write", origin, content, work, settings)
