"""Pages, failures, chunks or enriched rows as JSON Lines or Parquet; pages as a BigQuery table."""

import hashlib
import os
import zlib
from collections.abc import Iterable
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.utils.timestamp import Timestamp

from etv_beam.records.codec import to_dict
from etv_beam.records.page import Page
from etv_beam.transforms import files
from etv_beam.transforms.rows import json_line, plain_row, row_fields
from etv_beam.transforms.schemas import arrow_schema, bigquery_schema

SHARDS_A_WINDOW = 5
DIGEST_LENGTH = 16
PARQUET_BATCH_ROWS = 50


class WriteJsonl(beam.PTransform):
    """Writes `folder/prefix*.jsonl`. A windowed collection gets files for each window."""

    def __init__(self, folder: str | os.PathLike[str], prefix: str = "pages") -> None:
        super().__init__()
        self._folder, self._prefix = os.fspath(folder), prefix

    def expand(self, records: beam.PCollection[Any]) -> beam.PCollection[Any]:
        if records.windowing.is_default():
            # Beam cannot write an empty file to S3.
            return (
                records
                | beam.Map(json_line)
                | beam.io.WriteToText(
                    FileSystems.join(self._folder, self._prefix), ".jsonl", skip_if_empty=True
                )
            )
        shards = records | beam.Map(sharded_line) | beam.GroupByKey()
        return shards | beam.Map(_write_shard, self._folder, self._prefix)

    def default_label(self) -> str:
        return f"WriteJsonl({self._prefix})"


class WriteParquet(beam.PTransform):
    """Writes `folder/prefix*.parquet`, with the schema of `record`, a NamedTuple.

    By default that is the elements' own type, or `Page` if Beam does not know theirs.
    """

    def __init__(
        self, folder: str | os.PathLike[str], prefix: str = "pages", record: type | None = None
    ) -> None:
        super().__init__()
        self._path, self._record = FileSystems.join(os.fspath(folder), prefix), record
        self._prefix = prefix

    def expand(self, records: beam.PCollection[Any]) -> beam.PCollection[Any]:
        own = records.element_type if row_fields(records.element_type) else Page
        schema = arrow_schema(self._record or own)
        return (
            records
            | beam.Map(_arrow_row, schema.names)
            | beam.io.WriteToParquet(
                self._path,
                schema,
                record_batch_size=PARQUET_BATCH_ROWS,
                codec="zstd",
                file_name_suffix=".parquet",
            )
        )

    def default_label(self) -> str:
        return f"WriteParquet({self._prefix}, {getattr(self._record, '__name__', 'rows')})"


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


def _arrow_row(element: Any, names: list[str]) -> dict[str, Any]:
    return {
        name: value.to_utc_datetime(has_tz=True) if isinstance(value, Timestamp) else value
        for name, value in plain_row(element, names).items()
    }


def shard_of(source: str) -> int:
    """A document's records stay together."""
    return zlib.crc32(source.encode()) % SHARDS_A_WINDOW


def sharded_line(record: Any) -> tuple[int, str]:
    line = json_line(record)
    return shard_of(getattr(record, "source", line)), line


def window_file(prefix: str, window: Any, lines: Iterable[str], pane: int = 0) -> tuple[str, bytes]:
    """A name and a content, which the name follows from.

    So a retry writes the same file again, and a job that is restarted within a window another.
    """
    data = "".join(f"{line}\n" for line in sorted(lines)).encode()
    edges = () if isinstance(window, beam.window.GlobalWindow) else (window.start, window.end)
    times = "".join(f"{edge.to_utc_datetime().isoformat()}-" for edge in edges)
    digest = hashlib.sha256(b"%d\n%b" % (pane, data)).hexdigest()[:DIGEST_LENGTH]
    return f"{prefix}-{times}{digest}.jsonl", data


def _write_shard(
    shard: tuple[int, Iterable[str]],
    folder: str,
    prefix: str,
    window: Any = beam.DoFn.WindowParam,
    pane: Any = beam.DoFn.PaneInfoParam,
) -> str:
    """Unlike Beam's `WriteToFiles`, it fails if it cannot write."""
    name, data = window_file(prefix, window, shard[1], pane.index)
    files.write(path := FileSystems.join(folder, name), data)
    return str(path)
