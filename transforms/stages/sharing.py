"""Keeps the local runner's workers busy to the end. It deals out all the work beforehand."""

import threading
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.utils.windowed_value import WindowedValue

_queues: WeakValueDictionary[str, deque[WindowedValue]] = WeakValueDictionary()
_joining = threading.Lock()


def shared_out(elements: beam.PCollection[Any]) -> beam.PCollection[Any]:
    """The same elements. Another runner balances its own work, and may retry a bundle."""
    workers = elements.pipeline.options.view_as(DirectOptions).direct_num_workers
    if type(elements.pipeline.runner) is not FnApiRunner or workers == 1:
        return elements
    return elements | "ShareOut" >> beam.ParDo(_ShareFn()).with_output_types(elements.element_type)


class _ShareFn(beam.DoFn):
    """The threads of a process pool their elements, and each takes the next when it is free."""

    def __init__(self) -> None:
        self._name = uuid.uuid4().hex

    def start_bundle(self) -> None:
        with _joining:
            self._queue = _queues.setdefault(self._name, deque())

    def process(self, _: Any, element: WindowedValue = beam.DoFn.WindowedValueParam) -> None:
        self._queue.append(element)

    def finish_bundle(self) -> Iterator[WindowedValue]:
        try:
            with suppress(IndexError):
                while True:
                    yield self._queue.popleft()
        except GeneratorExit:  # a later step has failed the job
            self._queue.clear()
            raise
