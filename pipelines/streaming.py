"""The streaming job: files as they arrive, written out window by window.

Run it as `python -m etv_beam.pipelines.streaming`.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.io import fileio
from apache_beam.options.pipeline_options import StandardOptions
from apache_beam.utils.timestamp import MAX_TIMESTAMP, Timestamp

from etv_beam.engine.settings import Options
from etv_beam.inputs.sources import Source, place_of
from etv_beam.pipelines import beam_options
from etv_beam.pipelines.arguments import add_reading_arguments, positive, reading_options
from etv_beam.transforms import ExtractText, WriteJsonl


def build(parser: argparse.ArgumentParser, argv: Sequence[str]) -> beam.Pipeline:
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("--watch", metavar="FOLDER", help="a folder to poll, by path or URI")
    source("--subscription", help="Cloud Storage notifications: projects/P/subscriptions/S")
    add = parser.add_argument
    add("--output", required=True, metavar="DIR")
    add("--window", type=positive, default=60, metavar="SECONDS", help="default: %(default)s")
    add("--poll", type=positive, default=10, metavar="SECONDS", help="default: %(default)s")
    add("--stop-after", type=positive, metavar="SECONDS", help="stop watching (default: never)")
    add_reading_arguments(parser)
    arguments, options = beam_options.parse(parser, argv)
    if beam_options.runner_of(options) == beam_options.LOCAL_RUNNER:
        parser.error("name a --runner that streams, such as PrismRunner or DataflowRunner")
    options.view_as(StandardOptions).streaming = True
    pipeline = beam.Pipeline(options=options)
    if arguments.watch:
        arrivals = pipeline | watch(arguments.watch, arguments.poll, arguments.stop_after)
    else:
        read = beam.io.ReadFromPubSub(subscription=arguments.subscription, with_attributes=True)
        arrivals = pipeline | read | beam.FlatMap(notified_files)
    arrivals | extract_by_window(arguments.output, arguments.window, reading_options(arguments))
    return pipeline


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


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser("python -m etv_beam.pipelines.streaming", allow_abbrev=False)
    beam_options.run(build(parser, argv))


if __name__ == "__main__":
    # Workers find functions by their module's name, which must not be __main__.
    from etv_beam.pipelines import streaming

    streaming.main(sys.argv[1:])
