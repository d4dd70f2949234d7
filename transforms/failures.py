"""What every transform does with a bad document: fail the job by name, or set it aside."""

import copy
from collections.abc import Iterator
from typing import Any, Self

import apache_beam as beam
import cv2
from apache_beam.transforms.error_handling import ErrorHandler

from etv_beam.records.page import Failure
from etv_beam.runtime.errors import DocumentError
from etv_beam.transforms import coders, metrics

FAILURES = "failures"

coders.register()


class FallibleFn(beam.DoFn):
    """Subclasses write `outputs`. With `tag_failures`, failures go to a second output."""

    output_type: Any = Any
    tag_failures = False

    def setup(self) -> None:
        # The runner supplies the parallelism.
        cv2.setNumThreads(1)

    def outputs(self, element: Any, *side_inputs: Any) -> Iterator[Any]:
        raise NotImplementedError

    def process(self, element: Any, *side_inputs: Any) -> Iterator[Any]:
        try:
            yield from self.outputs(element, *side_inputs)
        except DocumentError as error:
            yield self.fail(element, error)

    def fail(self, element: Any, error: DocumentError) -> beam.pvalue.TaggedOutput:
        metrics.count(f"failures_{error.failure.stage}")
        if not self.tag_failures:
            raise error
        return beam.pvalue.TaggedOutput(FAILURES, self.failure_record(element, error.failure))

    def failure_record(self, element: Any, failure: Failure) -> Any:
        return failure

    def default_type_hints(self) -> Any:
        return beam.typehints.decorators.IOTypeHints.empty().with_output_types(self.output_type)


class Steps:
    """Applies a transform's steps, and keeps their failures if they are being collected."""

    def __init__(self, collects: bool) -> None:
        self._collects = collects
        self.failures: list[beam.PCollection[Any]] = []

    def apply(
        self, pcoll: Any, step: "FallibleFn | FallibleTransform", *side_inputs: Any
    ) -> beam.PCollection[Any]:
        if isinstance(step, FallibleFn):
            step = copy.copy(step)
            step.tag_failures = self._collects
            transform = beam.ParDo(step, *side_inputs)
            collecting = transform.with_outputs(FAILURES, main="results")
        else:
            transform, collecting = step, step.with_exception_handling()
        if not self._collects:
            return pcoll | type(step).__name__ >> transform
        results, failures = pcoll | type(step).__name__ >> collecting
        self.failures.append(failures)
        return results


class FallibleTransform(beam.PTransform):
    """Subclasses write `build`. By default a bad document fails the job, with its name."""

    failure_type: Any = Failure
    _returns_failures = False
    _error_handler: ErrorHandler | None = None

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        raise NotImplementedError

    def with_exception_handling(self) -> Self:
        """A copy that gives the pair (results, failures)."""
        handling = copy.copy(self)
        handling._returns_failures = True
        return handling

    def with_error_handler(self, handler: ErrorHandler | None) -> Self:
        """A copy that gives the results, and sends the failures to `handler`."""
        handling = copy.copy(self)
        handling._error_handler = handler
        return handling

    def expand(self, pcoll: Any) -> Any:
        steps = Steps(self._returns_failures or self._error_handler is not None)
        results = self.build(pcoll, steps)
        if not steps.failures:
            return results
        for failures in steps.failures:
            failures.element_type = self.failure_type
        failures = steps.failures | "Failures" >> beam.Flatten()
        if self._error_handler is not None:
            self._error_handler.add_error_pcollection(failures)
        return (results, failures) if self._returns_failures else results
