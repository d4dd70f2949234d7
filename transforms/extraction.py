"""The main transform."""

from typing import Any

import apache_beam as beam

from etv_beam.engine.stages import DETECT, RECOGNIZE, STEPS, SUPPRESS
from etv_beam.records.page import Page
from etv_beam.transforms.failures import FallibleTransform, Steps
from etv_beam.transforms.stages.detection import DetectText, SuppressOverlaps
from etv_beam.transforms.stages.reading import ReadPages
from etv_beam.transforms.stages.recognition import RecognizeText

_AFTER_READING = {DETECT: DetectText, SUPPRESS: SuppressOverlaps, RECOGNIZE: RecognizeText}


class ExtractText(FallibleTransform):
    """Documents in; a `Page` for each page out, with its input's key, timestamp and window.

    This is `ReadPages | DetectText | SuppressOverlaps | RecognizeText`. `ReadPages` describes
    the elements, `done` and `report_skipped`. The other options are the fields of `Settings`.
    """

    def __init__(
        self,
        *,
        done: beam.PCollection[Page] | None = None,
        report_skipped: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._done, self._report_skipped = done, report_skipped

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        options = self.settings.options()
        read = ReadPages(done=self._done, report_skipped=self._report_skipped, **options)
        pcoll = steps.apply(pcoll, read)
        for step in STEPS[1:]:
            pcoll = steps.apply(pcoll, _AFTER_READING[step](**options))
        return pcoll
