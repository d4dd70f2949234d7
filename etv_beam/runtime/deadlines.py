"""A deadline that long loops check, as a thread cannot be stopped from outside."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class PageTimeoutError(Exception):
    def __str__(self) -> str:
        return "the page ran past its time limit, page_timeout"


@contextmanager
def within(seconds: float) -> Iterator[None]:
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def remaining() -> float:
    return _deadline.get() - time.monotonic()


def check() -> None:
    if remaining() < 0:
        raise PageTimeoutError
