"""The password for PDFs, which holds for all that one piece of work opens."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

current: ContextVar[str | None] = ContextVar("password", default=None)


def with_password(password: str | None, work: Callable[[], T]) -> T:
    token = current.set(password)
    try:
        return work()
    finally:
        current.reset(token)
