"""The HTML report."""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems

from etv_beam.engine.guard import reopen
from etv_beam.engine.settings import Settings
from etv_beam.formats import report
from etv_beam.formats.document import file_stem
from etv_beam.inputs.sources import Source
from etv_beam.records.page import Failure, Page
from etv_beam.runtime.errors import DocumentError
from etv_beam.transforms import files, metrics, storage
from etv_beam.transforms.failures import FallibleTransform, Steps
from etv_beam.transforms.gathering import pages_and_failures


class WriteReport(FallibleTransform):
    """Writes `folder/report.html` and its images, from a bounded collection.

    It takes pages, or the pair (pages, failures). The images come from reading the sources
    again, within the options' limits, so a page that came as bytes shows its boxes alone.
    """

    def __init__(self, folder: str | os.PathLike[str], **options: Any) -> None:
        super().__init__(**options)
        self._folder = os.fspath(folder)

    def build(self, inputs: Any, steps: Steps) -> beam.PCollection[Any]:
        pages, failures = pages_and_failures(inputs)
        sections = pages | beam.Map(_section, self._folder, self.settings)
        sides = [
            beam.pvalue.AsIter(
                side | f"OneWindow{index}" >> beam.WindowInto(beam.window.GlobalWindows())
            )
            for index, side in enumerate([sections, *failures])
        ]
        return pages.pipeline | beam.Create([self._folder]) | beam.FlatMap(_write, *sides)


def _section(page: Page, folder: str, settings: Settings) -> tuple[str, int, bytes]:
    source, image = Source.named(page.source), None
    with (
        metrics.timed("write"),
        suppress(DocumentError),
        storage.BeamStorage().fetch(source) as content,
    ):
        work = partial(report.preview_of, number=page.page)
        preview = reopen(source.origin, content, work, settings)
        name = f"{file_stem(page.source)}-{page.page}.jpg"
        files.write(FileSystems.join(folder, report.IMAGE_FOLDER, name), preview)
        image = f"{report.IMAGE_FOLDER}/{quote(name)}"
    return page.source, page.page, zlib.compress(report.section(page, image).encode(), 1)


def _write(
    folder: str, sections: Iterable[tuple[str, int, bytes]], failures: Iterable[Failure] = ()
) -> Iterator[str]:
    ordered = sorted(sections)
    failed = sorted(failures, key=lambda failure: (failure.source, failure.page or 0))
    for part, first in enumerate(range(0, max(len(ordered), 1), report.PAGES_PER_FILE)):
        own = (
            zlib.decompress(html).decode()
            for *_, html in ordered[first : first + report.PAGES_PER_FILE]
        )
        path = FileSystems.join(folder, report.file_name(part))
        files.write(path, report.render(own, failed, len(ordered)))
        yield path
