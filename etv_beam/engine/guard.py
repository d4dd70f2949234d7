"""Runs one stage for one page: within its time limit and, if asked, in a process of its own."""

import time
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import loky

from etv_beam.engine.state import PageImage
from etv_beam.runtime import deadlines
from etv_beam.runtime.errors import Origin, as_document_error
from etv_beam.runtime.pools import CORES, shared_pool

T = TypeVar("T")

PAGE_TIMEOUT = 300.0
IDLE_SECONDS = 60


class EngineCrashError(Exception):
    def __str__(self) -> str:
        return "the process that worked on it died"


@dataclass(frozen=True)
class Guard:
    page_timeout: float = PAGE_TIMEOUT
    isolate: bool = False

    def __post_init__(self) -> None:
        if self.page_timeout <= 0:
            raise ValueError(f"page_timeout must be above zero: {self.page_timeout}")

    def run(self, stage: str, origin: Origin, work: Callable[[], T], spent: float = 0.0) -> T:
        """The result of `work`, or a `DocumentError`. The page has used `spent` seconds so far."""
        with as_document_error(origin, stage):
            if not self.isolate:
                return _timed(stage, origin, work, self.page_timeout, spent)
            with shared_pool(_Child, size=CORES).borrow() as child:
                seconds = self.page_timeout - spent
                result: T = child.call(seconds, stage, origin, work, self.page_timeout, spent)
                return result

    def advance(self, stage: str, image: PageImage, work: Callable[[PageImage], T]) -> T:
        return self.run(stage, image.origin, partial(work, image), image.seconds)


def _timed(stage: str, origin: Origin, work: Callable[[], T], limit: float, spent: float) -> T:
    started = time.monotonic()
    with as_document_error(origin, stage), deadlines.within(limit - spent):
        result = work()
        deadlines.check()
    if isinstance(result, PageImage):
        return replace(result, seconds=spent + time.monotonic() - started)
    return result


class _Child:
    """A process that is replaced when it dies or overruns."""

    def __init__(self) -> None:
        self._start()

    def call(self, seconds: float, *arguments: Any) -> Any:
        try:
            return self._executor.submit(_timed, *arguments).result(seconds)
        except (TimeoutError, BrokenProcessPool) as error:
            self._executor.shutdown(kill_workers=True)
            self._start()
            if isinstance(error, TimeoutError):
                raise deadlines.PageTimeoutError from None
            raise EngineCrashError from None

    def _start(self) -> None:
        # Unlike multiprocessing, loky does not import the user's main script again.
        self._executor = loky.ProcessPoolExecutor(1, timeout=IDLE_SECONDS)
        # Start-up and imports should not count against the first page's time.
        self._executor.submit(_timed, "start", Origin(""), int, IDLE_SECONDS, 0).result()
