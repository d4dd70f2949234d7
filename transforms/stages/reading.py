"""From whatever names documents to their pages. Only references are ever shuffled."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.io.fileio import ReadableFile
from apache_beam.io.filesystem import FileMetadata

from etv_beam.engine.running import advance, find_pages
from etv_beam.engine.stages import READ
from etv_beam.engine.state import PageImage
from etv_beam.inputs.documents import is_not_a_document
from etv_beam.inputs.sources import Source
from etv_beam.records.page import Page
from etv_beam.runtime.errors import DocumentError, Origin, as_document_error
from etv_beam.transforms import metrics
from etv_beam.transforms.failures import FAILURES, FallibleFn, FallibleTransform, Steps
from etv_beam.transforms.stages.base import EngineFn
from etv_beam.transforms.stages.sharing import shared_out
from etv_beam.transforms.storage import BeamStorage

SKIP = "skip"
"""The `stage` of a skipped file, where those are reported."""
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


class SplitPagesFn(EngineFn):
    """Counts a document's pages, and gives references to those that are not yet done."""

    output_type = PageBatch

    def __init__(self, *, report_skipped: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self._report_skipped = report_skipped

    def outputs(
        self, source: Source, done: Mapping[str, Iterable[tuple[int, int]]] | None = None
    ) -> Iterator[Any]:
        finished = {} if done is None else dict(done[source.origin.source])
        if finished and len(finished) == max(finished.values()):
            return
        try:
            with metrics.timed(READ.name), BeamStorage().fetch(source) as content:
                numbers, count = find_pages(content, source.origin, self.settings)
        except DocumentError as error:
            if not is_not_a_document(source, error):
                raise
            metrics.count("skipped")
            if self._report_skipped and self.catch is not None:
                yield beam.pvalue.TaggedOutput(FAILURES, error.failure._replace(stage=SKIP))
            return
        metrics.count("documents")
        pages = [page for page in numbers if page not in finished]
        size = _batch_size(source, len(pages))
        for start in range(0, len(pages), size):
            yield PageBatch(source, tuple(pages[start : start + size]), count)


class LoadPagesFn(EngineFn):
    output_type = PageImage

    def outputs(self, batch: PageBatch) -> Iterator[Any]:
        with ExitStack() as fetched:
            fetch, content = BeamStorage().fetch, None
            for number in batch.pages:
                origin = batch.source.origin._replace(page=number, page_count=batch.page_count)
                try:
                    with metrics.timed(READ.name):
                        content = content or fetched.enter_context(fetch(batch.source))
                        page = advance(PageImage(origin, content=content), READ, self.settings)
                except DocumentError as error:
                    yield self.fail(batch, DocumentError(error.failure._replace(page=number)))
                else:
                    yield page


class MatchDocuments(FallibleTransform):
    """Paths, URIs, folders and globs in; one `Source` a file out."""

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        return steps.apply(pcoll, MatchDocumentsFn())


class ReadPages(FallibleTransform):
    """Documents in; a `PageImage` for each page out, spread over the workers.

    An element is a path, a URI, a folder, a glob, bytes, a `FileMetadata` or a `ReadableFile`,
    or a pair of a key and one of those. The recogniser only checks PDFs' text layers here.
    Pages that are in `done`, an earlier run's results, are left out. With `report_skipped`, a
    file that is skipped as no document joins the collected failures, with the stage `skip`.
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
        side_inputs = []
        if self._done is not None:
            numbers = self._done | "PagesDone" >> beam.Map(_page_number)
            side_inputs.append(beam.pvalue.AsMultiMap(numbers))
        sources = steps.apply(pcoll, MatchDocumentsFn()) | "SpreadDocuments" >> beam.Reshuffle()
        options = self.settings.options()
        split = SplitPagesFn(report_skipped=self._report_skipped, **options)
        batches = steps.apply(sources, split, *side_inputs) | "SpreadPages" >> beam.Reshuffle()
        return steps.apply(shared_out(batches), LoadPagesFn(**options))


def _page_number(page: Page) -> tuple[str, tuple[int, int]]:
    return page.source, (page.page, page.page_count)


def _batch_size(source: Source, pages: int) -> int:
    """A reference to a remote document may cost a download, so it covers several pages."""
    if source.is_local:
        return 1
    batches = min(math.isqrt(pages) + 1, MAX_SHUFFLED_BYTES // len(source.data or b" "))
    return max(math.ceil(pages / max(batches, 1)), 1)
