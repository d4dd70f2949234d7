"""`etv-beam extract`: the batch job as a command."""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions

from etv_beam.engine.reader import Reader
from etv_beam.engine.settings import DESCRIPTIONS
from etv_beam.pipelines.commands.arguments import add_reading_arguments, positive, reading_options
from etv_beam.pipelines.jobs import beam_options
from etv_beam.pipelines.jobs.batch import FORMATS, BatchJob
from etv_beam.pipelines.jobs.output_folder import OutputFolder
from etv_beam.pipelines.jobs.progress import showing_progress
from etv_beam.records.page import Failure
from etv_beam.runtime.errors import describe
from etv_beam.runtime.pools import CORES, MAX_ENGINES
from etv_beam.transforms import metrics

FAILURES_SHOWN = 10
STAGES = ("read", "detect", "suppress", "recognize", "write")


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    job, options = prepare(parser, argv)
    is_local = beam_options.runner_of(options) == beam_options.LOCAL_RUNNER
    with showing_progress() if is_local else nullcontext() as ticks:
        pipeline = beam.Pipeline(options=options)
        replace(job, ticks=ticks).build(pipeline)
        result = beam_options.run(pipeline)
    if result is None:
        return 0
    failures = job.output.finish()
    print(*_summary(metrics.totals(result), failures), sep="\n", file=sys.stderr)
    return 1 if failures else 0


def prepare(
    parser: argparse.ArgumentParser, argv: Sequence[str]
) -> tuple[BatchJob, PipelineOptions]:
    """Check the arguments, and only then make the output folder ready."""
    _add_arguments(parser)
    arguments, options = beam_options.parse(parser, argv)
    inputs = [*arguments.inputs, *arguments.input]
    if not inputs:
        parser.error("name at least one INPUT")
    reading = reading_options(arguments)
    Reader(**reading)
    beam.runners.create_runner(beam_options.runner_of(options))
    if beam_options.runner_of(options) == beam_options.LOCAL_RUNNER:
        direct = options.view_as(DirectOptions)
        if arguments.workers or direct.direct_num_workers == 1:
            direct.direct_num_workers = arguments.workers or CORES
        # Beam warns that these threads will not run in parallel, but the engines release the lock.
        logging.getLogger(f"{beam.__name__}.runners.portability.fn_api_runner.fn_runner").setLevel(
            logging.ERROR
        )
        # A larger machine does need processes, and Beam's own listen on every network interface.
        reading["isolate"] |= min(direct.direct_num_workers, CORES) > MAX_ENGINES

    # Beam would warn about an empty file of failures.
    logging.getLogger("apache_beam.io.filebasedsink").setLevel(logging.ERROR)
    FileSystems.set_options(options)
    output = OutputFolder(arguments.output)
    settings = {k: v for k, v in reading.items() if DESCRIPTIONS[k].shapes_records}
    done = output.start(inputs, settings, overwrite=arguments.overwrite, resume=arguments.resume)
    is_rerun = arguments.overwrite or arguments.resume
    job = BatchJob(inputs, output, reading, arguments.format, arguments.table, is_rerun, done)
    return job, options


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="*", metavar="INPUT", help="a file, a folder, a glob or a URI")
    add(
        "--input",
        action="append",
        default=[],
        help="the same, for launchers that pass options only",
    )
    add("--output", required=True, metavar="DIR", help="a folder, by path or URI")
    add(
        "--format",
        type=_formats,
        default=["jsonl"],
        help=f"any of {','.join(FORMATS)}; jsonl is always written",
    )
    add("--table", metavar="PROJECT:DATASET.TABLE", help="also load the pages into BigQuery")
    add("--workers", type=positive, metavar="N", help="for a local run (default: one a core)")
    rerun = parser.add_mutually_exclusive_group().add_argument
    rerun("--resume", action="store_true", help="read only the pages that are missing or failed")
    rerun("--overwrite", action="store_true", help="replace an earlier run's outputs")
    add_reading_arguments(parser)


def _formats(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    if unknown := [name for name in names if name not in FORMATS]:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(FORMATS)}")
    return names


def _summary(totals: dict[str, int], failures: list[Failure]) -> list[str]:
    counts = [
        f"{name} {totals.get(name, 0):,}" for name in ("documents", "pages", "words", "skipped")
    ]
    times = [
        f"{stage} {totals[f'{stage}_us'] / 1e6:.1f}" for stage in STAGES if f"{stage}_us" in totals
    ]
    lines = [
        ", ".join([*counts, f"failures {len(failures):,}"]),
        f"seconds: {', '.join(times) or 0}",
    ]
    causes = Counter((failure.stage, failure.error) for failure in failures)
    lines += [
        f"failed in {stage}: {count:,} {error}" for (stage, error), count in causes.most_common()
    ]
    lines += [
        f"  {describe(failure)}" for failure in sorted(failures, key=describe)[:FAILURES_SHOWN]
    ]
    if len(failures) > FAILURES_SHOWN:
        lines.append("  and more, in failures*.jsonl")
    return lines
