"""`etv-beam extract`: the batch job as a command."""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions
from apache_beam.runners.runner import PipelineResult, PipelineState

from etv_beam.engine.settings import DESCRIPTIONS, Options, Settings
from etv_beam.formats.registry import FORMATS
from etv_beam.inputs.images import prepare_pillow
from etv_beam.inputs.sources import place_of
from etv_beam.pipelines.commands.arguments import add_reading_arguments, positive, reading_options
from etv_beam.pipelines.jobs import beam_options, bigquery, migration
from etv_beam.pipelines.jobs.batch import BatchJob
from etv_beam.pipelines.jobs.manifest import VERSION, Manifest
from etv_beam.pipelines.jobs.output_folder import OutputFolder
from etv_beam.pipelines.jobs.progress import showing_progress
from etv_beam.records.codec import failure_from_json
from etv_beam.records.page import Failure
from etv_beam.runtime.errors import describe
from etv_beam.runtime.isolation import start_child
from etv_beam.runtime.pools import CORES, MAX_ENGINES
from etv_beam.transforms import files, metrics

FAILURES_SHOWN = 10
STAGES = ("read", "detect", "suppress", "recognize", "write")


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    job, options = prepare(parser, argv)
    if options.view_as(DirectOptions).direct_num_workers > 1:
        start_child(prepare_pillow)  # on a core that would idle while Beam builds the job
    with showing_progress() if beam_options.is_local(options) else nullcontext() as ticks:
        pipeline = beam.Pipeline(options=options)
        replace(job, ticks=ticks).build(pipeline)
        if job.manifest.table and not beam_options.is_dry_run(options):
            bigquery.check_loadable(job.manifest.table, job.replaces_table, options)
        result = _run(pipeline, job.output)
    if result is None:
        return 0
    lines = (line for path in job.output.records("failures-") for line in files.read_lines(path))
    failures = list(map(failure_from_json, lines))
    print(*_summary(metrics.totals(result), failures), sep="\n", file=sys.stderr)
    return 1 if failures else 0


def prepare(
    parser: argparse.ArgumentParser, argv: Sequence[str]
) -> tuple[BatchJob, PipelineOptions]:
    """Check the arguments against each other and against the output folder. It writes nothing."""
    _add_arguments(parser)
    arguments, options = beam_options.parse(parser, argv)
    FileSystems.set_options(options)
    output = OutputFolder(arguments.output, ends_with_launcher=beam_options.is_local(options))
    manifest = _manifest(arguments, options, output)
    if not manifest.inputs:
        parser.error("name at least one INPUT")
    if arguments.rerun is None:
        output.check_empty()
    elif arguments.rerun == "resume":
        output.check_resumable(manifest)
    reading: Options = _given(reading_options(arguments)) | manifest.settings
    Settings(**reading)
    if beam_options.is_local(options):
        direct = options.view_as(DirectOptions)
        if arguments.workers or direct.direct_num_workers == 1:
            direct.direct_num_workers = arguments.workers or CORES
        # A larger machine needs processes, and Beam's own listen on every network interface.
        if min(direct.direct_num_workers, CORES) > MAX_ENGINES:
            reading["isolate"] = True
    return BatchJob(output, manifest, reading, arguments.rerun), options


def _manifest(
    arguments: argparse.Namespace, options: PipelineOptions, output: OutputFolder
) -> Manifest:
    """What is given, over what a resumed run's folder has, over the defaults."""
    defaults = {
        n: getattr(Settings, n) for n, about in DESCRIPTIONS.items() if about.shapes_records
    }
    base, earlier = Manifest({}, {}), output.manifest()
    if earlier and arguments.rerun == "resume":
        is_old = earlier.version < VERSION
        base = replace(earlier, formats=migration.formats(output.path)) if is_old else earlier
    table = arguments.table or base.table
    return Manifest(
        {name: place_of(name) for name in [*arguments.inputs, *arguments.input] or base.inputs},
        defaults | base.settings | _given(vars(arguments)),
        # A format that was left out would keep files that lack the new pages.
        [name for name in FORMATS if name in ("jsonl", *base.formats, *arguments.format)],
        table and bigquery.full_name(table, options),
        earlier.filled_tables if earlier else [],
    )


def _given(values: Mapping[str, Any]) -> Options:
    return {name: values[name] for name in DESCRIPTIONS if values.get(name) is not None}


def _run(pipeline: beam.Pipeline, output: OutputFolder) -> PipelineResult | None:
    """The finished job's result, or None if no job has started."""
    output.lock.take()
    result = None
    try:
        launched = pipeline.run()
        if beam_options.starts_job(pipeline.options):
            result = launched
            result.wait_until_finish()
        return result
    finally:
        # A job on a cluster outlives its launcher, and keeps the folder.
        if result is None or PipelineState.is_terminal(result.state):
            with suppress(OSError):  # or this would hide why the job failed
                output.clear_staging()
            output.lock.release()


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
        action="extend",
        default=[],
        help=f"any of {','.join(FORMATS)}; jsonl is always written",
    )
    add("--table", metavar="PROJECT:DATASET.TABLE", help="also load the pages into BigQuery")
    add("--workers", type=positive, metavar="N", help="for a local run (default: one a core)")
    rerun = parser.add_mutually_exclusive_group().add_argument
    for name, meaning in (
        ("resume", "read only the pages that are missing or failed, with the first run's options"),
        ("overwrite", "replace an earlier run's outputs"),
    ):
        rerun(f"--{name}", dest="rerun", action="store_const", const=name, help=meaning)
    add_reading_arguments(parser)
    parser.set_defaults(**dict.fromkeys(DESCRIPTIONS))  # to tell which were given


def _formats(text: str) -> list[str]:
    """gcloud splits a template's parameters at commas, so a plus does as well."""
    names = [name.strip() for name in re.split("[,+]", text)]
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
