"""The formats whose files each belong to one document."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems

from etv_beam.engine.guard import reopen
from etv_beam.engine.settings import Settings
from etv_beam.formats.document import Document
from etv_beam.formats.registry import DOCUMENT_FORMATS, DocumentFormat
from etv_beam.inputs.sources import Source
from etv_beam.runtime.errors import DocumentError, as_document_error
from etv_beam.transforms import files, metrics, storage
from etv_beam.transforms.failures import FallibleFn, FallibleTransform, Steps
from etv_beam.transforms.gathering import GatherDocuments
from etv_beam.transforms.versions import Version, version_of

Versions = Mapping[str, Iterable[Version]]


class _WriteDocumentFn(FallibleFn):
    output_type = str

    def __init__(self, folder: str, formats: Sequence[str], settings: Settings) -> None:
        self._folder, self._formats, self._settings = folder, formats, settings

    def outputs(
        self, element: tuple[str, Document], versions: Versions | None = None
    ) -> Iterator[Any]:
        stem, document = element[0], replace(element[1], ranges=self._settings.pages)
        for name in self._formats:
            try:
                with metrics.timed("write"), files.scratch_for(self._folder) as scratch:
                    made = self._write(DOCUMENT_FORMATS[name], document, scratch / stem, versions)
                    paths = [FileSystems.join(self._folder, file.name) for file in made]
                    for file, path in zip(made, paths, strict=True):
                        files.put(file, path)
            except DocumentError as error:
                message = f"no {name} output: {error.failure.message}"
                yield self.fail(
                    element, DocumentError(error.failure._replace(stage="write", message=message))
                )
            else:
                yield from paths

    def _write(
        self, format: DocumentFormat, document: Document, stem: Path, versions: Versions | None
    ) -> list[Path]:
        source = Source.named(document.source)
        with as_document_error(source.origin, "write"):
            if not format.reads_original:
                return format.write(document, stem)
            with storage.BeamStorage().fetch(source) as content:
                work = partial(format.write, document, stem)
                made = reopen(source.origin, content, work, self._settings, document.page_count)
            # Or one version's words would lie over another's picture.
            for read in () if versions is None else versions[document.source]:
                if not version_of(source, read).has_content_of(read):
                    raise ValueError("the document has changed since it was read")
            return made


class WriteDocuments(FallibleTransform):
    """Writes each document in formats such as `text`, `hocr` or `pdf`, and gives the paths.

    It takes pages, or the pair (pages, failures), which lets a file say why a page is missing.
    `pdf` reads the source again, within the limits that the options set, so it needs inputs that
    came as paths or URIs. With `versions`, pairs of a source and the `Version` that was read, it
    fails for a document that has changed. It needs the reading's `pages` and `password`.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        formats: str | Sequence[str] = "text",
        *,
        versions: beam.PCollection[tuple[str, Version]] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        formats = formats.split(",") if isinstance(formats, str) else list(formats)
        if not formats or set(formats) - DOCUMENT_FORMATS.keys():
            raise ValueError(f"formats must be among {list(DOCUMENT_FORMATS)}: {formats}")
        self._folder, self._formats, self._versions = os.fspath(folder), formats, versions

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        write = _WriteDocumentFn(self._folder, self._formats, self.settings)
        sides = [] if self._versions is None else [beam.pvalue.AsMultiMap(self._versions)]
        return steps.apply(pcoll | GatherDocuments(), write, *sides)
