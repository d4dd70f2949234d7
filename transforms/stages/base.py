"""What the DoFns that run the engine have in common."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import apache_beam as beam

from etv_beam.engine.running import advance
from etv_beam.engine.settings import DESCRIPTIONS, Settings
from etv_beam.engine.stages import Step
from etv_beam.engine.state import PageImage
from etv_beam.records.page import Page, words_of
from etv_beam.transforms import metrics
from etv_beam.transforms.failures import FallibleFn, FallibleTransform, Steps
from etv_beam.transforms.storage import with_local_weights


class EngineFn(FallibleFn):
    """The options are the fields of `Settings`."""

    def __init__(self, **options: Any) -> None:
        self.settings = Settings(**options)

    def display_data(self) -> dict[str, str]:
        shown = (name for name, about in DESCRIPTIONS.items() if not about.is_secret)
        return {name: str(getattr(self.settings, name)) for name in shown}


class StepFn(EngineFn):
    """Takes a `PageImage` through one step."""

    step: Step
    output_type: Any = PageImage

    def outputs(self, page: PageImage) -> Iterator[Any]:
        yield self.advance(page, self.settings)

    def advance(self, page: PageImage, settings: Settings) -> PageImage:
        with metrics.timed(self.step.name):
            return advance(page, self.step, settings)


class OneFn(FallibleTransform):
    """A transform that is one DoFn."""

    fn: type[EngineFn]

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        return steps.apply(pcoll, self.fn(**self.settings.options()))


def on_this_machine(settings: Settings) -> Settings:
    """The settings, with weights that a URI names downloaded."""
    local = with_local_weights(settings.detector)
    return settings if local is settings.detector else replace(settings, weights=local.weights)


def count_page(page: Page) -> None:
    metrics.count("pages")
    metrics.count("words", sum(1 for _ in words_of(page)))
