"""What every transform does with a bad document: fail the job by name, or set it aside."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Self

import apache_beam as beam
import cv2
from apache_beam.transforms.error_handling import ErrorHandler

from etv_beam.engine.settings import Settings
from etv_beam.records.page import Failure
from etv_beam.runtime.errors import DocumentError
from etv_beam.transforms import coders, metrics
from etv_beam.transforms.handling import Catch, ErrorClasses, Handling

FAILURES = "failures"

coders.register()


class FallibleFn(beam.DoFn):
    """Subclasses write `outputs`. The failures that `catch` covers go to a second output."""

    output_type: Any = Any
    catch: Catch | None = None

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
        if self.catch is None or not self.catch.covers(error):
            raise error
        metrics.count(f"failures_{error.failure.stage}")
        if self.catch.callback:
            self.catch.callback(error, element)
        return beam.pvalue.TaggedOutput(FAILURES, self.failure_record(element, error.failure))

    def failure_record(self, element: Any, failure: Failure) -> Any:
        return failure

    def default_type_hints(self) -> Any:
        return beam.typehints.decorators.IOTypeHints.empty().with_output_types(self.output_type)


class Steps:
    """Applies a transform's steps, and keeps their failures if they are being collected."""

    def __init__(self, catch: Catch | None) -> None:
        self._catch = catch
        self.failures: list[beam.PCollection[Any]] = []
        self.failure_type: Any = Failure

    def apply(
        self, pcoll: Any, step: "FallibleFn | FallibleTransform", *side_inputs: Any
    ) -> beam.PCollection[Any]:
        label = type(step).__name__
        if self._catch is None:
            is_fn = isinstance(step, FallibleFn)
            return pcoll | label >> (beam.ParDo(step, *side_inputs) if is_fn else step)
        step = copy.copy(step)
        if isinstance(step, FallibleFn):
            step.catch = self._catch
            collecting = beam.ParDo(step, *side_inputs).with_outputs(FAILURES, main="results")
        else:
            step.handling, collecting = Handling(self._catch), step
        results, failures = pcoll | label >> collecting
        self.failures.append(failures)
        return results


class FallibleTransform(beam.PTransform):
    """Subclasses write `build`. By default a bad document fails the job, with its name.

    The options are the fields of `Settings`.
    """

    handling: Handling | None = None

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self.settings = Settings(**options)

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        raise NotImplementedError

    def with_exception_handling(
        self,
        main_tag: str = "good",
        dead_letter_tag: str = "bad",
        *,
        exc_class: ErrorClasses = Exception,
        partial: bool = False,
        use_subprocess: bool = False,
        threshold: float = 1,
        threshold_windowing: Any = None,
        timeout: float | None = None,
        error_handler: ErrorHandler | None = None,
        on_failure_callback: Callable[[Exception, Any], object] | None = None,
        allow_unsafe_userstate_in_process: bool = False,
    ) -> Self:
        """A copy that gives the pair (results, failures). The arguments are those of Beam's.

        `timeout` is `page_timeout`, and `use_subprocess` is `isolate`. `partial` and
        `allow_unsafe_userstate_in_process` change nothing: each page succeeds or fails alone,
        and no DoFn here has state.
        """
        handled = copy.copy(self)
        handled.settings = replace(
            self.settings,
            page_timeout=self.settings.page_timeout if timeout is None else timeout,
            isolate=self.settings.isolate or use_subprocess,
        )
        handled.handling = Handling(
            Catch(exc_class, on_failure_callback),
            (main_tag, dead_letter_tag),
            threshold,
            threshold_windowing,
            error_handler,
        )
        return handled

    def with_error_handler(self, handler: ErrorHandler | None, **arguments: Any) -> Self:
        """A copy that gives the results, and sends the failures to `handler`."""
        if handler is None:
            return self
        return self.with_exception_handling(error_handler=handler, **arguments)

    def expand(self, pcoll: Any) -> Any:
        steps = Steps(self.handling.catch if self.handling else None)
        results = self.build(pcoll, steps)
        if self.handling is None:
            return results
        for failures in steps.failures:
            failures.element_type = steps.failure_type
        return self.handling.outputs(results, steps.failures | "Failures" >> beam.Flatten())
