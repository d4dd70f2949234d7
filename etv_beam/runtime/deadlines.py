"""A deadline that long loops check, as a thread cannot be stopped from outside."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_waited: ContextVar[float] = ContextVar("waited", default=0.0)


class PageTimeoutError(Exception):
    def __str__(self) -> str:
        return "the page ran past its time limit, page_timeout"


def worked() -> float:
    """This thread's clock, in seconds. It leaves out the time that was `paused`."""
    return time.monotonic() - _waited.get()


@contextmanager
def paused() -> Iterator[None]:
    """Time that is spent waiting for others is not this work's."""
    stopped_at = worked()
    try:
        yield
    finally:
        _waited.set(time.monotonic() - stopped_at)


@contextmanager
def within(seconds: float) -> Iterator[None]:
    token = _deadline.set(worked() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def remaining() -> float:
    return _deadline.get() - worked()


def check() -> None:
    if remaining() < 0:
        raise PageTimeoutError
