"""The streaming job: files as they arrive, written out window by window."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.io import fileio
from apache_beam.utils.timestamp import MAX_TIMESTAMP, Timestamp

from etv_beam.engine.settings import Options
from etv_beam.inputs.sources import Source, place_of
from etv_beam.pipelines.jobs import beam_options
from etv_beam.transforms import ExtractText, WriteJsonl


@beam.ptransform_fn
def watch(pipeline: beam.Pipeline, folder: str, poll: float, stop_after: float | None) -> Any:
    """Each file under a folder, and again whenever it changes."""
    stop = Timestamp.now() + stop_after if stop_after else MAX_TIMESTAMP
    pattern = f"{folder.rstrip('/')}/**"
    matches = fileio.MatchContinuously(
        pattern,
        poll,
        start_timestamp=Timestamp.now(),
        stop_timestamp=stop,
        match_updated_files=True,
    )
    return pipeline | matches | beam.Map(lambda file: Source(file.path, is_listed=True))


def notified_files(message: Any) -> Iterator[Source]:
    """The object that a Cloud Storage notification announces, if it is a new one."""
    fields = message.attributes
    is_file = not fields.get("objectId", "/").endswith("/")
    if fields.get("eventType") == "OBJECT_FINALIZE" and is_file:
        yield Source(f"gs://{fields.get('bucketId')}/{fields['objectId']}", is_listed=True)


@beam.ptransform_fn
def extract_by_window(
    arrivals: beam.PCollection[Source], output: str, seconds: int, options: Options
) -> Any:
    folder = place_of(output).rstrip("/")
    windowed = (
        arrivals
        # Our own files may land where we are watching.
        | beam.Filter(lambda source: not place_of(source.name).startswith(f"{folder}/"))
        | beam.WindowInto(beam.window.FixedWindows(seconds))
    )
    extract = ExtractText(**options).with_exception_handling()
    pages, failures = windowed | beam_options.with_hints(extract, arrivals.pipeline.options)
    return pages | WriteJsonl(folder), failures | WriteJsonl(folder, "failures")
