"""The limits around work on a document: its time, and for decoders a child process and memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from etv_beam.engine.settings import Settings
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


def decode(
    step: str, origin: Origin, content: Content, work: Callable[[Content], T], settings: Settings
) -> T:
    """`work(content)`, in a child process with a memory limit. Every file is opened through this.

    `work` is pickled. The child imports its module, so that should be one that loads no model.
    """
    size = len(content) if isinstance(content, bytes) else content.stat().st_size
    allowance = settings.page_memory * GIB + COPIES_OF_A_FILE * size
    # The error is named in the child, as some libraries' own errors cannot be pickled.
    return in_child(
        partial(child.within_memory, allowance, partial(attempt, origin, step, work, content))
    )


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
