"""Brings each document's pages and failures together."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from etv_beam.formats.document import Document, file_stem
from etv_beam.records.codec import failure_from_json, page_from_json, to_json
from etv_beam.records.page import Failure, Page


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
        packed = [
            records | f"Pack{index}" >> beam.Map(_pack, is_page=records is pages)
            for index, records in enumerate([pages, *failures])
        ]
        return packed | beam.Flatten() | beam.GroupByKey() | beam.FlatMapTuple(_unpack)


def _pack(record: Any, is_page: bool) -> tuple[str, tuple[bool, bytes]]:
    # A local runner holds the whole shuffle in memory.
    packed = zlib.compress(to_json(record).encode(), 1)
    return file_stem(record.source, record.key), (is_page, packed)


def _unpack(stem: str, records: Iterable[tuple[bool, bytes]]) -> Iterator[tuple[str, Document]]:
    pages, failures = [], []
    for is_page, packed in records:
        if is_page:
            pages.append(page_from_json(zlib.decompress(packed)))
        else:
            failures.append(failure_from_json(zlib.decompress(packed)))
    if pages:
        yield stem, Document.gather(pages, failures)
