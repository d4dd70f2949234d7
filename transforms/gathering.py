"""Brings each document's pages and failures together."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from etv_beam.formats.document import Document, file_stem
from etv_beam.formats.packed_pages import PackedPages, pack
from etv_beam.records.page import Failure, Page

Part = tuple[int | None, bytes | str]
"""A page's number, with the packed page or else the reason for its failure."""


def pages_and_failures(
    inputs: Any,
) -> tuple[beam.PCollection[Page], list[beam.PCollection[Failure]]]:
    """A writer takes pages alone, or the pair that `with_exception_handling()` gives."""
    pages, *failures = inputs if isinstance(inputs, tuple | list) else [inputs]
    return pages, failures


class GatherDocuments(beam.PTransform):
    """Gives (file stem, `Document`) for each source that has a page."""

    def expand(self, inputs: Any) -> beam.PCollection[Any]:
        pages, failures = pages_and_failures(inputs)
        parts = [pages | beam.Map(_page_part)]
        parts += [one | f"Failures{i}" >> beam.Map(_failure_part) for i, one in enumerate(failures)]
        return parts | beam.Flatten() | beam.GroupByKey() | beam.FlatMapTuple(_document)


def _page_part(page: Page) -> tuple[str, Any]:
    # A local runner holds the whole shuffle in memory.
    return file_stem(page.source, page.key), (page.page, pack(page))


def _failure_part(failure: Failure) -> tuple[str, Any]:
    return file_stem(failure.source, failure.key), (failure.page, failure.message)


def _document(stem: str, parts: Iterable[Part]) -> Iterator[tuple[str, Document]]:
    packed, reasons = {}, {}
    for number, part in parts:
        if isinstance(part, str):
            reasons[number] = part
        elif number is not None:
            packed[number] = part
    if pages := PackedPages(packed):
        first = next(iter(pages.values()))
        yield stem, Document(first.source, first.page_count, pages, reasons)
