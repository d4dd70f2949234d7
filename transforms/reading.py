"""From whatever names documents to their pages. Only references are ever shuffled."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.io.fileio import ReadableFile
from apache_beam.io.filesystem import FileMetadata

from etv_beam.engine.guard import PAGE_TIMEOUT, Guard
from etv_beam.engine.loader import OcrMode, PageLoader
from etv_beam.engine.state import PageImage
from etv_beam.inputs.documents import count_pages, is_not_a_document
from etv_beam.inputs.sources import Source
from etv_beam.recognition.choice import choose_recognizer
from etv_beam.recognition.recognizer import Recognizer
from etv_beam.records.page import Page
from etv_beam.runtime.errors import DocumentError, Origin, as_document_error
from etv_beam.transforms import metrics
from etv_beam.transforms.failures import FallibleFn, FallibleTransform, Steps
from etv_beam.transforms.storage import BeamStorage

MAX_SHUFFLED_BYTES = 64 * 2**20
"""For all the references to a document that came as bytes, as each carries those bytes."""


class PageBatch(NamedTuple):
    """A reference to some pages of one document."""

    source: Source
    pages: tuple[int, ...]
    page_count: int


def to_source(element: object) -> Source:
    """Any other element raises `DocumentError`, which names its type but not its value."""
    key = None
    if isinstance(element, Source):
        return element
    if isinstance(element, tuple) and len(element) == 2 and isinstance(element[0], str | int):
        key, element = str(element[0]), element[1]
    if isinstance(element, ReadableFile):
        element = element.metadata
    with as_document_error(Origin(f"<{type(element).__name__}>", key), "read"):
        return Source.of(element.path if isinstance(element, FileMetadata) else element, key)


class MatchDocumentsFn(FallibleFn):
    """Expands folders and globs. Unlike `MatchFiles`, it reports one that matches nothing."""

    output_type = Source

    def outputs(self, element: object) -> Iterator[Source]:
        if isinstance(element, Source):
            yield element
        else:
            yield from BeamStorage().expand(to_source(element))


class SplitPagesFn(FallibleFn):
    """Counts a document's pages, and gives references to those that are not yet done."""

    output_type = PageBatch

    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def outputs(
        self, source: Source, done: Mapping[str, Iterable[tuple[int, int]]] | None = None
    ) -> Iterator[PageBatch]:
        finished = {} if done is None else dict(done[source.origin.source])
        if finished and len(finished) == max(finished.values()):
            return
        try:
            with metrics.timed("read"), BeamStorage().fetch(source) as content:
                count = self._guard.run("read", source.origin, partial(count_pages, content))
        except DocumentError as error:
            if not is_not_a_document(source, error):
                raise
            metrics.count("skipped")
            return
        metrics.count("documents")
        pages = [page for page in range(1, count + 1) if page not in finished]
        size = _batch_size(source, len(pages))
        for start in range(0, len(pages), size):
            yield PageBatch(source, tuple(pages[start : start + size]), count)


class LoadPagesFn(FallibleFn):
    output_type = PageImage

    def __init__(self, loader: PageLoader, guard: Guard) -> None:
        self._loader, self._guard = loader, guard

    def outputs(self, batch: PageBatch) -> Iterator[Any]:
        for page in batch.pages:
            origin = batch.source.origin._replace(page=page, page_count=batch.page_count)
            try:
                with metrics.timed("read"), BeamStorage().fetch(batch.source) as content:
                    image = self._guard.run("read", origin, partial(self._loader, content, origin))
            except DocumentError as error:
                yield self.fail(batch, DocumentError(error.failure._replace(page=page)))
            else:
                yield image

    def display_data(self) -> dict[str, str]:
        return {"ocr": self._loader.ocr}


class MatchDocuments(FallibleTransform):
    """Paths, URIs, folders and globs in; one `Source` a file out."""

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        return steps.apply(pcoll, MatchDocumentsFn())


class ReadPages(FallibleTransform):
    """Documents in; a `PageImage` for each page out, spread over the workers.

    An element is a path, a URI, a folder, a glob, bytes, a `FileMetadata` or a `ReadableFile`,
    or a pair of a key and one of those. The recogniser only checks PDFs' text layers here.
    Pages that are in `done`, an earlier run's results, are left out.
    """

    def __init__(
        self,
        *,
        ocr: OcrMode = "auto",
        recognizer: str | Recognizer = "tesseract",
        lang: str = "eng",
        page_timeout: float = PAGE_TIMEOUT,
        isolate: bool = False,
        done: beam.PCollection[Page] | None = None,
    ) -> None:
        super().__init__()
        self._loader = PageLoader(choose_recognizer(recognizer, lang), ocr)
        self._guard = Guard(page_timeout, isolate)
        self._done = done

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        side_inputs = []
        if self._done is not None:
            numbers = self._done | "PagesDone" >> beam.Map(_page_number)
            side_inputs.append(beam.pvalue.AsMultiMap(numbers))
        sources = steps.apply(pcoll, MatchDocumentsFn()) | "SpreadDocuments" >> beam.Reshuffle()
        batches = steps.apply(sources, SplitPagesFn(self._guard), *side_inputs)
        return steps.apply(
            batches | "SpreadPages" >> beam.Reshuffle(), LoadPagesFn(self._loader, self._guard)
        )


def _page_number(page: Page) -> tuple[str, tuple[int, int]]:
    return page.source, (page.page, page.page_count)


def _batch_size(source: Source, pages: int) -> int:
    """A reference to a remote document may cost a download, so it covers several pages."""
    if source.is_local:
        return 1
    batches = min(math.isqrt(pages) + 1, MAX_SHUFFLED_BYTES // len(source.data or b" "))
    return max(math.ceil(pages / max(batches, 1)), 1)
