"""The HTML report."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems

from etv_beam.engine.guard import reopen
from etv_beam.engine.settings import Settings
from etv_beam.formats.document import file_stem
from etv_beam.formats.report import bundle, images
from etv_beam.formats.report.sheets import sheet_of
from etv_beam.inputs.sources import Source
from etv_beam.records.page import Failure, Page
from etv_beam.runtime.errors import DocumentError
from etv_beam.transforms import files, metrics, storage
from etv_beam.transforms.failures import FallibleTransform, Steps
from etv_beam.transforms.gathering import pages_and_failures


class WriteReport(FallibleTransform):
    """Writes `folder/report.html`, its data and its images, from a bounded collection.

    It takes pages, or the pair (pages, failures). The images come from reading the sources
    again, within the options' limits, so a page that came as bytes shows its boxes alone.
    """

    def __init__(self, folder: str | os.PathLike[str], **options: Any) -> None:
        super().__init__(**options)
        self._folder = os.fspath(folder)

    def build(self, inputs: Any, steps: Steps) -> beam.PCollection[Any]:
        pages, failures = pages_and_failures(inputs)
        sheets = pages | beam.Map(_sheet, self._folder, self.settings)
        sides = [
            beam.pvalue.AsIter(
                side | f"OneWindow{index}" >> beam.WindowInto(beam.window.GlobalWindows())
            )
            for index, side in enumerate([sheets, *failures])
        ]
        return pages.pipeline | beam.Create([self._folder]) | beam.FlatMap(_write, *sides)


def _sheet(page: Page, folder: str, settings: Settings) -> tuple[str, int, bytes]:
    source, address = Source.named(page.source), None
    with (
        metrics.timed("write"),
        suppress(DocumentError),
        storage.BeamStorage().fetch(source) as content,
    ):
        work = partial(images.image_of, number=page.page, scale=images.scale_for(page))
        image = reopen(source.origin, content, work, settings)
        name = f"{file_stem(page.source)}-{page.page}{image.suffix}"
        files.write(FileSystems.join(folder, bundle.IMAGE_FOLDER, name), image.data)
        address = f"{bundle.IMAGE_FOLDER}/{quote(name)}"
    return page.source, page.page, bundle.pack(sheet_of(page, address))


def _write(
    folder: str, sheets: Iterable[tuple[str, int, bytes]], failures: Iterable[Failure] = ()
) -> Iterator[str]:
    ordered = [sheet for *_, sheet in sorted(sheets)]
    failed = sorted(failures, key=lambda failure: (failure.source, failure.page or 0))
    for name, content in bundle.report_files(ordered, failed):
        files.write(FileSystems.join(folder, *name.split("/")), content)
    yield FileSystems.join(folder, bundle.MAIN_FILE)
