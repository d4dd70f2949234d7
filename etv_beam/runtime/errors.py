"""What can go wrong with a document, and how that becomes a `Failure`."""

import errno
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from etv_beam.records.page import Failure

T = TypeVar("T")

PASSING_ERRNOS = {errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EMFILE, errno.ENOSPC}


class UnsupportedFormatError(ValueError):
    """The bytes are not an image or a PDF."""


class LimitError(ValueError):
    """The input is past a stated limit."""


class PageMemoryError(Exception):
    def __str__(self) -> str:
        return "the page took more memory than its limit, page_memory"


class EngineCrashError(Exception):
    def __str__(self) -> str:
        return "the process that worked on it died"


class SetupError(RuntimeError):
    """The machine lacks something that every document needs."""


class StorageError(OSError):
    """The storage failed, not the document, so another try may succeed."""


class DocumentError(Exception):
    """One document or page could not be read. `failure` says which, and why."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure

    def __str__(self) -> str:
        return describe(self.failure)


class Origin(NamedTuple):
    """What a piece of work is part of."""

    source: str
    key: str | None = None
    page: int | None = None
    page_count: int = 1


def describe(failure: Failure) -> str:
    page = f", page {failure.page}" if failure.page else ""
    return f"{failure.source}{page}: {failure.message} ({failure.error} in stage {failure.stage})"


@contextmanager
def as_document_error(origin: Origin, stage: str) -> Iterator[None]:
    """Turn an error into a `DocumentError`, unless the machine or the storage is at fault."""
    try:
        yield
    except (DocumentError, SetupError, StorageError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in PASSING_ERRNOS:
            raise
        page = origin.page
        failure = Failure(origin.source, page, stage, type(error).__name__, str(error), origin.key)
        raise DocumentError(failure) from error


def attempt(origin: Origin, stage: str, work: Callable[[], T]) -> T:
    """`as_document_error` around one call, in a form that can be pickled."""
    with as_document_error(origin, stage):
        return work()
