"""The formats that write one file a document."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems

from etv_beam.formats import per_document
from etv_beam.formats.document import Document
from etv_beam.inputs.sources import Source
from etv_beam.runtime.errors import DocumentError, Origin, as_document_error
from etv_beam.transforms import metrics, storage
from etv_beam.transforms.failures import FallibleFn, FallibleTransform, Steps
from etv_beam.transforms.gathering import GatherDocuments


class _WriteDocumentFn(FallibleFn):
    output_type = str

    def __init__(self, folder: str, formats: Sequence[str]) -> None:
        self._folder, self._formats = folder, formats

    def outputs(self, element: tuple[str, Document]) -> Iterator[Any]:
        stem, document = element
        original = partial(storage.BeamStorage().fetch, Source(document.source))
        for name in self._formats:
            try:
                with metrics.timed("write"), as_document_error(Origin(document.source), "write"):
                    data = per_document.render(name, document, original)
            except DocumentError as error:
                message = f"no {name} output: {error.failure.message}"
                yield self.fail(
                    element, DocumentError(error.failure._replace(stage="write", message=message))
                )
            else:
                path = FileSystems.join(self._folder, stem + per_document.SUFFIXES[name])
                storage.write(path, data)
                yield path


class WriteDocuments(FallibleTransform):
    """Writes each document as `text`, `hocr`, `alto`, `layout` or `pdf`, and gives the paths.

    It takes pages, or the pair (pages, failures), which lets a file say why a page is missing.
    `pdf` reads the source again, so it needs inputs that came as paths or URIs.
    """

    def __init__(
        self, folder: str | os.PathLike[str], formats: str | Sequence[str] = "text"
    ) -> None:
        super().__init__()
        formats = formats.split(",") if isinstance(formats, str) else list(formats)
        if not formats or set(formats) - per_document.SUFFIXES.keys():
            raise ValueError(f"formats must be among {list(per_document.SUFFIXES)}: {formats}")
        self._fn = _WriteDocumentFn(os.fspath(folder), formats)

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        return steps.apply(pcoll | GatherDocuments(), self._fn)
