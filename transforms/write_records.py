"""Pages or failures, as JSON Lines, Parquet or a BigQuery table."""

import os
import time
import uuid
from typing import Any

import apache_beam as beam
from apache_beam.io import fileio
from apache_beam.io.filesystems import FileSystems

from etv_beam.records.codec import to_dict, to_json
from etv_beam.records.page import Page
from etv_beam.transforms import storage
from etv_beam.transforms.schemas import arrow_schema, bigquery_schema

MAX_COMMIT_SECONDS = 30.0
PARQUET_BATCH_ROWS = 50


class WriteJsonl(beam.PTransform):
    """Writes `folder/prefix*.jsonl`. A windowed collection gets files for each window."""

    def __init__(self, folder: str | os.PathLike[str], prefix: str = "pages") -> None:
        super().__init__()
        self._folder, self._prefix = os.fspath(folder), prefix

    def expand(self, records: beam.PCollection[Any]) -> beam.PCollection[Any]:
        lines = records | beam.Map(to_json)
        if records.windowing.is_default():
            # Beam cannot write an empty file to S3.
            return lines | beam.io.WriteToText(
                FileSystems.join(self._folder, self._prefix), ".jsonl", skip_if_empty=True
            )
        naming = fileio.default_file_naming(self._prefix, ".jsonl")
        return lines | fileio.WriteToFiles(
            self._folder, file_naming=naming, max_writers_per_bundle=0
        )

    def default_label(self) -> str:
        return f"WriteJsonl({self._prefix})"


class WriteParquet(beam.PTransform):
    """Writes `folder/prefix*.parquet`, with the schema of `record`."""

    def __init__(
        self, folder: str | os.PathLike[str], prefix: str = "pages", record: type = Page
    ) -> None:
        super().__init__()
        self._path, self._record = FileSystems.join(os.fspath(folder), prefix), record

    def expand(self, records: beam.PCollection[Any]) -> beam.PCollection[Any]:
        return (
            records
            | beam.Map(to_dict)
            | beam.io.WriteToParquet(
                self._path,
                arrow_schema(self._record),
                record_batch_size=PARQUET_BATCH_ROWS,
                codec="zstd",
                file_name_suffix=".parquet",
            )
        )

    def default_label(self) -> str:
        return f"WriteParquet({self._record.__name__})"


class WriteBigQuery(beam.PTransform):
    """Loads pages into a table, which is made if need be and must be empty unless `replace`."""

    def __init__(self, table: str, *, replace: bool = False) -> None:
        super().__init__()
        self._table, self._replace = table, replace

    def expand(self, pages: beam.PCollection[Page]) -> Any:
        disposition = "WRITE_TRUNCATE" if self._replace else "WRITE_EMPTY"
        return (
            pages
            | beam.Map(to_dict)
            | beam.io.WriteToBigQuery(
                self._table,
                schema=bigquery_schema(Page),
                write_disposition=disposition,
                method="FILE_LOADS",
            )
        )


class CommitJsonlFn(beam.DoFn):
    """Writes whole files of pages as the work goes, so that a killed run keeps what it finished.

    A retried bundle would write its pages twice, so this is for runners that never retry.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def start_bundle(self) -> None:
        self._lines: list[str] = []
        self._started = self._committed = time.monotonic()

    def process(self, page: Page) -> None:
        self._lines.append(f"{to_json(page)}\n")
        # Often at first, then less often, so that a long run does not leave a mass of files.
        interval = min(1 + (self._committed - self._started) / 4, MAX_COMMIT_SECONDS)
        if time.monotonic() - self._committed > interval:
            self._commit()

    def finish_bundle(self) -> None:
        if self._lines:
            self._commit()

    def _commit(self) -> None:
        path = FileSystems.join(self._folder, f"pages-{uuid.uuid4().hex[:16]}.jsonl")
        storage.write(path, "".join(self._lines).encode())
        self._lines, self._committed = [], time.monotonic()
