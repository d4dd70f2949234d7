"""The stages composed without Beam."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from etv_beam.engine.running import advance, find_pages
from etv_beam.engine.settings import Settings
from etv_beam.engine.stages import STEPS
from etv_beam.engine.state import PageImage
from etv_beam.inputs.documents import is_not_a_document
from etv_beam.inputs.sources import Content, Input, Source, Storage
from etv_beam.records.page import Failure, Page
from etv_beam.runtime.errors import DocumentError, Origin


class Reader:
    """Reads documents into pages. It is cheap to make, and safe to share between threads.

    The options are the fields of `Settings`.
    """

    def __init__(self, **options: Any) -> None:
        self.settings = Settings(**options)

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
        numbers, count = find_pages(content, document, self.settings)
        return [document._replace(page=page, page_count=count) for page in numbers]

    def read_page(self, content: Content, origin: Origin) -> Page:
        page = PageImage(origin, content=content)
        for step in STEPS:
            page = advance(page, step, self.settings)
        assert page.record is not None
        return page.record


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
