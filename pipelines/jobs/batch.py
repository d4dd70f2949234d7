"""The batch job: files in; files or a BigQuery table out."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.pvalue import AsIter

from etv_beam import transforms
from etv_beam.engine.settings import Options
from etv_beam.formats.registry import DOCUMENT_FORMATS, RUN_FORMATS
from etv_beam.pipelines.jobs import progress
from etv_beam.pipelines.jobs.beam_options import is_local, with_hints
from etv_beam.pipelines.jobs.ledger import Kind
from etv_beam.pipelines.jobs.manifest import Manifest
from etv_beam.pipelines.jobs.output_folder import OutputFolder, Rerun
from etv_beam.pipelines.jobs.preparation import Preparation, Work
from etv_beam.pipelines.jobs.skipping import split_skipped
from etv_beam.records.codec import page_from_json, to_json
from etv_beam.records.page import Failure, Page
from etv_beam.runtime.paths import is_uri
from etv_beam.transforms import (
    ExtractText,
    MatchDocuments,
    WriteBigQuery,
    WriteDocuments,
    WriteJsonl,
    files,
)
from etv_beam.transforms.failures import FallibleTransform

MAX_COMMIT_SECONDS = 30.0
COMMIT_SHARE = 0.25
"""Of the time worked so far, which may pass until the next commit."""


@dataclass(frozen=True)
class BatchJob:
    output: OutputFolder
    manifest: Manifest
    options: Options = field(repr=False)  # they may hold a password
    rerun: Rerun = None
    ticks: str | None = None
    """The progress bar's file."""

    @property
    def replaces_table(self) -> bool:
        return self.rerun is not None and self.manifest.table in self.manifest.filled_tables

    def build(self, pipeline: beam.Pipeline) -> None:
        # As bytes, because a file name need not be UTF-8.
        encoded = pipeline | "Inputs" >> beam.Create(map(os.fsencode, self.manifest.inputs))
        matches, unmatched = (
            encoded | beam.Map(_decode) | MatchDocuments().with_exception_handling()
        )
        work = Preparation(self.output, self.manifest, self.rerun).apply(matches)
        extract = ExtractText(done=work.done, report_skipped=True, **self.options)
        fresh, unread = work.sources | with_hints(
            extract.with_exception_handling(), pipeline.options
        )
        if self.ticks:
            work.sources | "NoteDocuments" >> beam.Map(progress.note_document, self.ticks)
            for name, pages in (("Fresh", fresh), ("Done", work.done)):
                if pages is not None:
                    note = beam.Map(progress.note_page, self.ticks, self.options.get("pages"))
                    pages | f"Note{name}" >> note

        fresh |= "KeepLock" >> beam.Map(self._keep_lock)
        if is_local(pipeline.options):
            kept = fresh | "CommitPages" >> beam.ParDo(_CommitFn(self.output))
        else:
            write = WriteJsonl(self.output.staging(Kind.PAGES), f"pages-{self.output.run}")
            kept = fresh | "WritePages" >> write
        pages_files = _after("PublishPages", [kept], self._publish_pages)

        failures, skipped = split_skipped((unmatched, unread) | "Unread" >> beam.Flatten())
        written = [pages_files]
        if self.manifest.table or set(self.manifest.formats) - {"jsonl"}:
            failures, derived = self._derive(pages_files, failures, work)
            written += derived
        _after("Finish", [failures, skipped, *written], self._finish)

    def _derive(self, pages_files: Any, failures: Any, work: Work) -> tuple[Any, list[Any]]:
        """The other formats, from all the stored pages, old and new. It adds their failures."""
        pages = (
            pages_files
            | "SpreadPagesFiles" >> beam.Reshuffle()
            | beam.FlatMap(files.read_lines)
            | beam.Map(page_from_json)
            | "StillKeepLock" >> beam.Map(self._keep_lock).with_output_types(Page)
        )
        formats, written = self.manifest.formats, []
        if self.manifest.table:
            jobs = pages | WriteBigQuery(self.manifest.table, replace=self.replaces_table)
            loads = [jobs.destination_load_jobid_pairs, jobs.destination_copy_jobid_pairs]
            written.append(_after("NoteTable", loads, self._note_table))
        if names := [name for name in formats if name in DOCUMENT_FORMATS]:
            folder = self.output.staging(Kind.DOCUMENT)
            write = WriteDocuments(folder, names, versions=work.versions, **self.options)
            paths, unwritten = (pages, failures) | write.with_exception_handling()
            written.append(paths | "KeepLockWriting" >> beam.Map(self._keep_lock))
            failures = (failures, unwritten) | "AllFailures" >> beam.Flatten()
        for name in formats:
            if name != "jsonl" and (format := RUN_FORMATS.get(name)):
                writer = getattr(transforms, format.writer)
                options = self.options if issubclass(writer, FallibleTransform) else {}
                write = writer(self.output.staging(Kind.SUMMARY), **options)
                written.append(((pages, failures) if format.takes_failures else pages) | write)
        return failures, written

    def _keep_lock(self, element: Any) -> Any:
        self.output.lock.renew()
        return element

    def _publish_pages(self, *_: object) -> Iterator[str]:
        self.output.publish(Kind.PAGES)
        # On a disk, readers find files of pages and of failures even if there are none.
        if not is_uri(self.output.path) and not self.output.records("pages-"):
            self.output.commit_pages(b"")
        yield from self.output.records("pages-")

    def _note_table(self, *_: object) -> None:
        self.output.note_filled(str(self.manifest.table))

    def _finish(self, failures: Iterable[Failure], skipped: Iterable[Failure], *_: object) -> None:
        """These are few, and each of Beam's file sinks adds a dozen steps to a job."""
        self._list("failures", failures, even_if_none=not is_uri(self.output.path))
        self._list("skipped", skipped)
        self.output.finish()

    def _list(self, prefix: str, records: Iterable[Failure], even_if_none: bool = False) -> None:
        if even_if_none or any(records):
            folder = self.output.staging(Kind.SUMMARY)
            with files.writing(
                FileSystems.join(folder, f"{prefix}-{self.output.run}.jsonl")
            ) as file:
                file.writelines(f"{to_json(record)}\n".encode() for record in records)


class _CommitFn(beam.DoFn):
    """Writes whole files of pages as the work goes, so that a killed run keeps what it finished.

    A retried bundle would write its pages twice, so this is for runners that never retry.
    """

    def __init__(self, output: OutputFolder) -> None:
        self._output = output

    def start_bundle(self) -> None:
        self._lines: list[str] = []
        self._started = self._committed = time.monotonic()

    def process(self, page: Page) -> None:
        self._lines.append(f"{to_json(page)}\n")
        # Often at first, then less often, so that a long run does not leave a mass of files.
        interval = min(1 + (self._committed - self._started) * COMMIT_SHARE, MAX_COMMIT_SECONDS)
        if time.monotonic() - self._committed > interval:
            self._commit()

    def finish_bundle(self) -> None:
        if self._lines:
            self._commit()

    def _commit(self) -> None:
        self._output.commit_pages("".join(self._lines).encode())
        self._lines, self._committed = [], time.monotonic()


def _decode(name: bytes) -> str:
    return os.fsdecode(name)


def _after(label: str, collections: Sequence[Any], step: Any) -> Any:
    """Calls `step` with all the collections once they are complete, and gives what it yields."""
    once = collections[0].pipeline | f"Before{label}" >> beam.Impulse()
    return once | label >> beam.FlatMap(
        lambda _, *complete: step(*complete), *map(AsIter, collections)
    )
