"""The stages composed in one process, without Beam."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from etv_beam.detection.decoding import MIN_SCORE
from etv_beam.detection.detector import Detector
from etv_beam.detection.runtimes import Runtime
from etv_beam.engine import stages
from etv_beam.engine.guard import PAGE_TIMEOUT, Guard
from etv_beam.engine.loader import OcrMode, PageLoader
from etv_beam.inputs.documents import count_pages, is_not_a_document
from etv_beam.inputs.sources import Content, Input, Source, Storage
from etv_beam.recognition.choice import choose_recognizer
from etv_beam.recognition.recognizer import Recognizer
from etv_beam.records.page import Failure, Page
from etv_beam.runtime.errors import DocumentError, Origin


class Reader:
    """Reads documents into pages. It is cheap to make, and safe to share between threads.

    Args:
        lang: Tesseract's languages, such as `eng+deu`.
        recognizer: `tesseract`, `pytesseract`, `ppocr`, `none` for boxes alone, or your own.
        ocr: `auto` uses a PDF's text layer where it can be trusted; `always` ignores it.
        weights: A `.tflite` or `.keras` file to use in place of the shipped ones.
        runtime: `litert`, `tensorflow`, or `auto` for TensorFlow on a GPU and LiteRT elsewhere.
        scale: Multiplies the detection scale. Time grows with its square.
        min_score: The detector's score under which a word is dropped.
        page_timeout: Seconds after which a page fails.
        isolate: Run the engines in child processes, so that a crash or a hang costs one page.
    """

    def __init__(
        self,
        *,
        lang: str = "eng",
        recognizer: str | Recognizer = "tesseract",
        ocr: OcrMode = "auto",
        weights: str | os.PathLike[str] | None = None,
        runtime: Runtime = "auto",
        scale: float = 1.0,
        min_score: float = MIN_SCORE,
        page_timeout: float = PAGE_TIMEOUT,
        isolate: bool = False,
    ) -> None:
        self.recognizer = choose_recognizer(recognizer, lang)
        self.loader = PageLoader(self.recognizer, ocr)
        self.detector = Detector.of(weights, runtime, scale, min_score)
        self.guard = Guard(page_timeout, isolate)

    def read(
        self, *inputs: Input, on_failure: Callable[[Failure], object] | None = None
    ) -> Iterator[Page]:
        """The pages of files, folders, globs or bytes, in order.

        A bad document or page raises `DocumentError`, or goes to `on_failure` if that is given.
        """
        storage = Storage()
        for named in map(Source.of, inputs):
            sources: list[Source] = []
            with _reporting(named, on_failure):
                sources = storage.expand(named)
            for source in sources:
                with _reporting(source, on_failure), storage.fetch(source) as content:
                    for origin in self.pages_of(content, source.origin):
                        with _reporting(source, on_failure):
                            yield self.read_page(content, origin)

    def pages_of(self, content: Content, document: Origin) -> list[Origin]:
        count = self.guard.run("read", document, partial(count_pages, content))
        return [document._replace(page=page, page_count=count) for page in range(1, count + 1)]

    def read_page(self, content: Content, origin: Origin) -> Page:
        image = self.guard.run("read", origin, partial(self.loader, content, origin))
        image = self.guard.advance(
            "detect", image, partial(stages.detect_text, detector=self.detector)
        )
        image = stages.suppress_overlaps(image)
        return self.guard.advance(
            "recognize", image, partial(stages.recognize_text, recognizer=self.recognizer)
        )


@contextmanager
def _reporting(source: Source, on_failure: Callable[[Failure], object] | None) -> Iterator[None]:
    try:
        yield
    except DocumentError as error:
        if is_not_a_document(source, error):
            return
        if on_failure is None:
            raise
        on_failure(error.failure)
