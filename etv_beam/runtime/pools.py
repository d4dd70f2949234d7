"""Engines that are costly to load and safe for one thread at a time."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Generic, TypeVar

from etv_beam.runtime import deadlines

T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MAX_ENGINES = min(CORES, 4)
"""Of one kind in a process. A streaming worker has 12 threads, and each engine takes memory."""


class Pool(Generic[T]):
    """Lends up to `size` engines, and loads one only when all the others are out."""

    def __init__(self, load: Callable[[], T], size: int) -> None:
        self._load = load
        self._idle: list[T] = []
        self._places = threading.Semaphore(size)

    @contextmanager
    def borrow(self) -> Iterator[T]:
        """Neither waiting for an engine nor loading one counts against the current deadline."""
        with ExitStack() as loan:
            with deadlines.paused():
                loan.enter_context(self._places)
                try:
                    engine = self._idle.pop()
                except IndexError:
                    engine = self._load()
            loan.callback(self._idle.append, engine)
            yield engine


_pools: dict[Hashable, Pool[Any]] = {}


def shared_pool(load: Callable[..., T], *arguments: Hashable, size: int = MAX_ENGINES) -> Pool[T]:
    """This process's one pool of `load(*arguments)`. A forked process must not use its parent's."""
    return _pools.setdefault((os.getpid(), load, arguments), Pool(lambda: load(*arguments), size))
