"""The main transform."""

from typing import Any, Unpack

import apache_beam as beam

from etv_beam.engine.settings import Options, check, select
from etv_beam.records.page import Page
from etv_beam.transforms.failures import FallibleTransform, Steps
from etv_beam.transforms.reading import ReadPages
from etv_beam.transforms.stages import DetectText, RecognizeText, SuppressOverlaps


class ExtractText(FallibleTransform):
    """Documents in; a `Page` for each page out, with its input's key, timestamp and window.

    This is `ReadPages | DetectText | SuppressOverlaps | RecognizeText`. `ReadPages` describes
    the elements and `done`, and `Reader` the other options.
    """

    def __init__(
        self, *, done: beam.PCollection[Page] | None = None, **options: Unpack[Options]
    ) -> None:
        super().__init__()
        check(options)
        self._stages = (
            ReadPages(done=done, **select(options, ReadPages)),
            DetectText(**select(options, DetectText)),
            SuppressOverlaps(),
            RecognizeText(**select(options, RecognizeText)),
        )

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        for stage in self._stages:
            pcoll = steps.apply(pcoll, stage)
        return pcoll
