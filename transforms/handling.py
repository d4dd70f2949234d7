"""The arguments of `with_exception_handling`, put into effect."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import apache_beam as beam
from apache_beam.transforms.error_handling import ErrorHandler

from etv_beam.runtime.errors import DocumentError

ErrorClasses: TypeAlias = type[BaseException] | tuple[type[BaseException], ...]


class Catch(NamedTuple):
    """Which failures a DoFn sets aside, and whom it tells."""

    classes: ErrorClasses = Exception
    callback: Callable[[Exception, Any], object] | None = None

    def covers(self, error: DocumentError) -> bool:
        # The cause is known by its name alone, as it may have been raised in another process.
        classes = self.classes if isinstance(self.classes, tuple) else (self.classes,)
        names = (name for kind in classes for name in _names_under(kind))
        return isinstance(error, classes) or error.failure.error in names


class Outputs(tuple[Any, Any]):
    """The pair (results, failures). As with Beam's, each can also be had by its tag."""

    tags: tuple[str, ...] = ()

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return dict(zip(self.tags, self, strict=True))[key]
        return super().__getitem__(key)

    def __getattr__(self, tag: str) -> Any:
        if tag not in self.tags:
            raise AttributeError(tag)
        return self[tag]


class Handling(NamedTuple):
    catch: Catch
    tags: tuple[str, str] = ("good", "bad")
    threshold: float = 1
    windowing: Any = None
    error_handler: ErrorHandler | None = None

    def outputs(self, results: beam.PCollection[Any], failures: beam.PCollection[Any]) -> Any:
        if self.threshold < 1:
            (results, failures) | "Threshold" >> _check_share(self.threshold, self.windowing)
        if self.error_handler is not None:
            self.error_handler.add_error_pcollection(failures)
            return results
        outputs = Outputs((results, failures))
        outputs.tags = self.tags
        return outputs


@beam.ptransform_fn
def _check_share(pair: tuple[Any, Any], threshold: float, windowing: Any) -> Any:
    results, failures = pair
    marks = (
        results | "Good" >> beam.Map(lambda _: 0),
        failures | "Bad" >> beam.Map(lambda _: 1),
    ) | beam.Flatten()
    if windowing:
        marks |= beam.WindowInto(windowing)
    shares = marks | beam.combiners.Mean.Globally().without_defaults()
    return shares | beam.Map(_refuse_past, threshold)


def _refuse_past(share: float, threshold: float) -> None:
    if share > threshold:
        raise ValueError(f"a share of {share:.3g} failed, past the threshold of {threshold}")


def _names_under(kind: type[BaseException]) -> Iterator[str]:
    yield kind.__name__
    for subclass in kind.__subclasses__():
        yield from _names_under(subclass)
