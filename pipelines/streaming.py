"""The streaming job as a command: `python -m etv_beam.pipelines.streaming`."""

import argparse
import sys
from collections.abc import Sequence

import apache_beam as beam
from apache_beam.options.pipeline_options import StandardOptions

from etv_beam.pipelines.commands.arguments import add_reading_arguments, positive, reading_options
from etv_beam.pipelines.jobs import beam_options
from etv_beam.pipelines.jobs.streaming import extract_by_window, notified_files, watch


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


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser("python -m etv_beam.pipelines.streaming", allow_abbrev=False)
    beam_options.run(build(parser, argv))


if __name__ == "__main__":
    main(sys.argv[1:])
