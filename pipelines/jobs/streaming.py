"""The streaming job: files as they arrive, written out window by window."""

import glob
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.io import fileio
from apache_beam.utils.timestamp import MAX_TIMESTAMP, Timestamp

from etv_beam.engine.settings import Options
from etv_beam.inputs.sources import Source
from etv_beam.pipelines.jobs import beam_options
from etv_beam.pipelines.jobs.arrivals import Arrivals, mark_of
from etv_beam.pipelines.jobs.output_folder import OutputFolder
from etv_beam.pipelines.jobs.skipping import split_skipped
from etv_beam.transforms import ExtractText, files, storage
from etv_beam.transforms.write_records import shard_of, sharded_line, window_file

PREFIXES = ("skipped", "failures", "pages")
"""In the order of writing."""


@beam.ptransform_fn
def watch(pipeline: beam.Pipeline, folder: str, poll: float, stop_after: float | None) -> Any:
    """Each file under a folder, and again whenever it changes."""
    stop = Timestamp.now() + stop_after if stop_after else MAX_TIMESTAMP
    matches = fileio.MatchContinuously(
        f"{glob.escape(folder.rstrip('/'))}/**",
        poll,
        start_timestamp=Timestamp.now(),
        stop_timestamp=stop,
        match_updated_files=True,
    )
    is_file = beam.Filter(lambda file: not file.path.endswith("/"))
    return pipeline | matches | is_file | beam.Map(storage.listed)


def notified_files(message: Any) -> Iterator[Source]:
    """The object that a Cloud Storage notification announces, if it is a new one."""
    fields = message.attributes
    is_file = not fields.get("objectId", "/").endswith("/")
    if fields.get("eventType") == "OBJECT_FINALIZE" and is_file:
        name = f"gs://{fields.get('bucketId')}/{fields['objectId']}"
        yield Source(name, is_listed=True, stamp=fields.get("objectGeneration", ""))


@beam.ptransform_fn
def extract_by_window(
    sources: beam.PCollection[Source], output: OutputFolder, seconds: int, options: Options
) -> Any:
    arrivals = Arrivals(output.path)
    new = (
        sources
        # Our own files may land where we are watching.
        | beam.Filter(lambda source: output.name_of(source.name) is None)
        | beam.WindowInto(beam.window.FixedWindows(seconds))
        | "IsNew" >> beam.Filter(arrivals.is_new)
    )
    extract = ExtractText(report_skipped=True, **options).with_exception_handling()
    pages, unread = new | beam_options.with_hints(extract, sources.pipeline.options)
    failures, skipped = split_skipped(unread)
    parts = {
        prefix: records | f"Shard({prefix})" >> beam.Map(sharded_line)
        for prefix, records in zip(PREFIXES, (skipped, failures, pages), strict=True)
    }
    parts["marks"] = new | "Marks" >> beam.Map(lambda s: (shard_of(s.origin.source), mark_of(s)))
    return parts | beam.CoGroupByKey() | beam.FlatMap(_write_shard, arrivals)


def _write_shard(
    shard: tuple[int, dict[str, Iterable[str]]],
    arrivals: Arrivals,
    window: Any = beam.DoFn.WindowParam,
) -> Iterator[str]:
    parts = shard[1]
    # Notifications may come twice, and so may then a record.
    lines = {prefix: unique for prefix in PREFIXES if (unique := set(parts[prefix]))}
    contents = dict(window_file(prefix, window, lines[prefix]) for prefix in lines)
    if not contents:
        return
    with arrivals.recording(set(parts["marks"]), list(contents)[-1]):
        for name, data in contents.items():
            files.write(arrivals.path(name), data)
    yield from map(arrivals.path, contents)
