"""The streaming job as a command: `python -m etv_beam.pipelines.streaming`."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import StandardOptions

from etv_beam.pipelines import exits
from etv_beam.pipelines.commands.arguments import add_reading_arguments, positive, reading_options
from etv_beam.pipelines.jobs import beam_options
from etv_beam.pipelines.jobs.arrivals import Arrivals
from etv_beam.pipelines.jobs.locks import FolderLock
from etv_beam.pipelines.jobs.output_folder import OutputFolder
from etv_beam.pipelines.jobs.streaming import extract_by_window, notified_files, watch
from etv_beam.runtime.paths import is_uri
from etv_beam.transforms import files

NAME = "python -m etv_beam.pipelines.streaming"


def main(argv: Sequence[str]) -> int:
    return exits.status_of(NAME, lambda: _run(argv))


def build(argv: Sequence[str]) -> tuple[beam.Pipeline, OutputFolder]:
    parser = argparse.ArgumentParser(NAME, allow_abbrev=False)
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
    if beam_options.is_local(options):
        parser.error("name a --runner that streams, such as PrismRunner or DataflowRunner")
    options.view_as(StandardOptions).streaming = True
    pipeline, output = beam.Pipeline(options=options), OutputFolder(arguments.output)
    FileSystems.set_options(options)
    if arguments.watch:
        if output.name_of(f"{arguments.watch.rstrip('/')}/any") is not None:
            parser.error("nothing within --output is read, so --watch must lie outside it")
        if not beam_options.is_dry_run(options):
            files.under(arguments.watch, os.urandom(8).hex())  # a wrong bucket fails here
        sources = pipeline | watch(arguments.watch, arguments.poll, arguments.stop_after)
    else:
        read = beam.io.ReadFromPubSub(subscription=arguments.subscription, with_attributes=True)
        sources = pipeline | read | beam.FlatMap(notified_files)
    sources | extract_by_window(output, arguments.window, reading_options(arguments))
    return pipeline, output


def _run(argv: Sequence[str]) -> int:
    pipeline, output = build(argv)
    if not beam_options.is_dry_run(pipeline.options):
        # A streaming runner would retry a write for ever.
        Arrivals(output.path).check_writable()
    # A lease would keep a job's successor on Dataflow from starting.
    with nullcontext() if is_uri(output.path) else FolderLock(output.path).held():
        result = pipeline.run()
        if beam_options.starts_job(pipeline.options):
            result.wait_until_finish()
    return 0


if __name__ == "__main__":
    with exits.owning_process():
        sys.exit(main(sys.argv[1:]))
