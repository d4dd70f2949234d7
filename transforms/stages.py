"""Detection, suppression and recognition, each as a DoFn and as a transform."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

import apache_beam as beam

from etv_beam.detection.decoding import MIN_SCORE
from etv_beam.detection.detector import Detector
from etv_beam.detection.runtimes import Runtime
from etv_beam.engine import stages
from etv_beam.engine.guard import PAGE_TIMEOUT, Guard
from etv_beam.engine.state import PageImage
from etv_beam.imaging.suppression import MAX_OVERLAP
from etv_beam.recognition.choice import choose_recognizer
from etv_beam.recognition.recognizer import Recognizer
from etv_beam.records.page import Page, words_of
from etv_beam.runtime.errors import as_document_error
from etv_beam.transforms import metrics
from etv_beam.transforms.failures import FallibleFn, FallibleTransform, Steps
from etv_beam.transforms.storage import with_local_weights


class DetectTextFn(FallibleFn):
    output_type = PageImage

    def __init__(self, detector: Detector, guard: Guard) -> None:
        self._detector, self._guard = detector, guard

    def outputs(self, image: PageImage) -> Iterator[PageImage]:
        detect = partial(stages.detect_text, detector=with_local_weights(self._detector))
        with metrics.timed("detect"):
            image = self._guard.advance("detect", image, detect)
        yield image

    def display_data(self) -> dict[str, Any]:
        return (
            vars(self._detector)
            | vars(self._guard)
            | {"weights": self._detector.weights or "shipped"}
        )


class SuppressOverlapsFn(FallibleFn):
    output_type = PageImage

    def __init__(self, max_overlap: float = MAX_OVERLAP) -> None:
        if not 0 < max_overlap <= 1:
            raise ValueError(f"max_overlap must be above 0 and at most 1: {max_overlap}")
        self._max_overlap = max_overlap

    def outputs(self, image: PageImage) -> Iterator[PageImage]:
        with metrics.timed("suppress"), as_document_error(image.origin, "suppress"):
            image = stages.suppress_overlaps(image, self._max_overlap)
        yield image

    def display_data(self) -> dict[str, float]:
        return {"max_overlap": self._max_overlap}


class RecognizeTextFn(FallibleFn):
    output_type = Page

    def __init__(self, recognizer: Recognizer | None, guard: Guard) -> None:
        self._recognizer, self._guard = recognizer, guard

    def outputs(self, image: PageImage) -> Iterator[Page]:
        recognize = partial(stages.recognize_text, recognizer=self._recognizer)
        with metrics.timed("recognize"):
            page = self._guard.advance("recognize", image, recognize)
        count_page(page)
        yield page

    def display_data(self) -> dict[str, str]:
        return {"recognizer": repr(self._recognizer)}


def count_page(page: Page) -> None:
    metrics.count("pages")
    metrics.count("words", sum(1 for _ in words_of(page)))


class SingleStep(FallibleTransform):
    def __init__(self, fn: FallibleFn) -> None:
        super().__init__()
        self._fn = fn

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        return steps.apply(pcoll, self._fn)


class DetectText(SingleStep):
    """Adds the detector's boxes to each `PageImage`. `Reader` describes the options."""

    def __init__(
        self,
        *,
        weights: str | os.PathLike[str] | None = None,
        runtime: Runtime = "auto",
        scale: float = 1.0,
        min_score: float = MIN_SCORE,
        page_timeout: float = PAGE_TIMEOUT,
        isolate: bool = False,
    ) -> None:
        detector = Detector.of(weights, runtime, scale, min_score)
        super().__init__(DetectTextFn(detector, Guard(page_timeout, isolate)))


class SuppressOverlaps(SingleStep):
    """Drops each box that shares over `max_overlap` of the smaller area with a better one."""

    def __init__(self, *, max_overlap: float = MAX_OVERLAP) -> None:
        super().__init__(SuppressOverlapsFn(max_overlap))


class RecognizeText(SingleStep):
    """Reads each `PageImage`'s boxes and lays them out as a `Page`."""

    def __init__(
        self,
        *,
        recognizer: str | Recognizer = "tesseract",
        lang: str = "eng",
        page_timeout: float = PAGE_TIMEOUT,
        isolate: bool = False,
    ) -> None:
        super().__init__(
            RecognizeTextFn(choose_recognizer(recognizer, lang), Guard(page_timeout, isolate))
        )
