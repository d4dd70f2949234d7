"""The batch job: files in; files or a BigQuery table out."""

import os
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from etv_beam.engine.settings import Options
from etv_beam.formats import per_document
from etv_beam.inputs.sources import Source, place_of
from etv_beam.pipelines.jobs import progress
from etv_beam.pipelines.jobs.beam_options import LOCAL_RUNNER, runner_of, with_hints
from etv_beam.pipelines.jobs.output_folder import OutputFolder
from etv_beam.records.codec import page_from_json
from etv_beam.records.page import Page
from etv_beam.transforms import (
    ExtractText,
    MatchDocuments,
    WriteBigQuery,
    WriteDocuments,
    WriteJsonl,
    WriteParquet,
    WriteReport,
    storage,
)
from etv_beam.transforms.write_records import CommitJsonlFn

FORMATS = ("jsonl", "parquet", *per_document.SUFFIXES, "html")


@dataclass(frozen=True)
class BatchJob:
    inputs: Sequence[str]
    output: OutputFolder
    options: Options
    formats: Sequence[str] = ("jsonl",)
    table: str | None = None
    replace_table: bool = False
    done_files: Sequence[str] = ()
    """An earlier run's files of pages."""
    ticks: str | None = None
    """The progress bar's file."""

    def build(self, pipeline: beam.Pipeline) -> None:
        # As bytes, because a file name need not be UTF-8.
        names = (
            pipeline | "Inputs" >> beam.Create(map(os.fsencode, self.inputs)) | beam.Map(_decode)
        )
        matches, unmatched = names | MatchDocuments().with_exception_handling()
        sources = matches | "EachOnce" >> _each_once(self.output)
        done = pipeline | "ReadDone" >> _read_pages(self.done_files) if self.done_files else None
        extract = ExtractText(done=done, **self.options).with_exception_handling()
        fresh, unread = sources | with_hints(extract, pipeline.options)

        if runner_of(pipeline.options) == LOCAL_RUNNER:
            fresh | "CommitPages" >> beam.ParDo(CommitJsonlFn(self.output.path))
        else:
            fresh | "WritePages" >> WriteJsonl(self.output.path, f"pages-{uuid.uuid4().hex[:8]}")
        if self.ticks:
            sources | "NoteDocuments" >> beam.Map(progress.note_document, self.ticks)
            for name, pages in (("Fresh", fresh), ("Done", done)):
                if pages is not None:
                    pages | f"Note{name}" >> beam.Map(progress.note_page, self.ticks)

        failures = (unmatched, unread) | "ReadFailures" >> beam.Flatten()
        if self.table or set(self.formats) - {"jsonl"}:
            pages = fresh if done is None else (fresh, done) | "AllPages" >> beam.Flatten()
            failures = self._derive(pages, failures)
        failures | "WriteFailures" >> WriteJsonl(self.output.path, "failures")

    def _derive(self, pages: beam.PCollection[Page], failures: Any) -> Any:
        """Write the other formats from all the pages, old and new, and add their failures."""
        folder = self.output.path
        if self.table:
            pages | WriteBigQuery(self.table, replace=self.replace_table)
        if "parquet" in self.formats:
            pages | WriteParquet(folder)
        if formats := [name for name in per_document.SUFFIXES if name in self.formats]:
            _, unwritten = (pages, failures) | WriteDocuments(
                folder, formats
            ).with_exception_handling()
            failures = (failures, unwritten) | "AllFailures" >> beam.Flatten()
        if "html" in self.formats:
            (pages, failures) | WriteReport(folder)
        return failures


def _decode(name: bytes) -> str:
    return os.fsdecode(name)


@beam.ptransform_fn
def _each_once(matches: beam.PCollection[Source], output: OutputFolder) -> Any:
    """Inputs may overlap, and may hold the output folder."""
    return (
        matches
        | beam.Filter(lambda source: not output.holds(source.name))
        | beam.Map(_by_place)
        | beam.GroupByKey()
        | beam.MapTuple(
            lambda _, same: min(same, key=lambda s: (s.is_listed, s.name))
        ).with_output_types(Source)
    )


def _by_place(source: Source) -> tuple[bytes, Any]:
    return os.fsencode(place_of(source.name)), source


@beam.ptransform_fn
def _read_pages(pipeline: beam.Pipeline, files: Sequence[str]) -> Any:
    return (
        pipeline | beam.Create(files) | beam.FlatMap(storage.read_lines) | beam.Map(page_from_json)
    )
