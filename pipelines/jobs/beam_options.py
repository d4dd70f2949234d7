"""Beam's pipeline options, parsed beside a command's own."""

import argparse
from collections.abc import Sequence

import apache_beam as beam
from apache_beam.options.pipeline_options import (
    DebugOptions,
    GoogleCloudOptions,
    PipelineOptions,
    StandardOptions,
    TestOptions,
)

LOCAL_RUNNER = "FnApiRunner"
"""Unlike DirectRunner, it downloads nothing."""
MIN_RAM = "4GB"


def parse(
    parser: argparse.ArgumentParser, argv: Sequence[str]
) -> tuple[argparse.Namespace, PipelineOptions]:
    """An option that neither side knows is refused. Beam alone would ignore it."""
    parser.epilog = "Any Beam pipeline option may follow, such as --runner."
    if {"-h", "--help"} & set(argv):  # Beam's parser would answer with its own
        parser.parse_args(["--help"])
    beam_parsers: list[argparse.ArgumentParser] = []
    defaults = PipelineOptions([]).get_all_options(add_extra_args_fn=beam_parsers.append)
    beam_parsers[0].prog, beam_parsers[0].usage = parser.prog, argparse.SUPPRESS
    values, rest = beam_parsers[0].parse_known_args(argv)
    given = {name: value for name, value in vars(values).items() if value != defaults[name]}
    if "dask" in given.get("runner", "").lower():
        parser.error("DaskRunner discards output tags, so it would mix failures into the pages")
    return parser.parse_args(rest), PipelineOptions([], **{"runner": LOCAL_RUNNER, **given})


def is_local(options: PipelineOptions) -> bool:
    return bool(options.view_as(StandardOptions).runner == LOCAL_RUNNER)


def is_dry_run(options: PipelineOptions) -> bool:
    return bool(options.view_as(TestOptions).dry_run)


def starts_job(options: PipelineOptions) -> bool:
    """A template's job starts later, and a dry run's never."""
    return not (options.view_as(GoogleCloudOptions).template_location or is_dry_run(options))


def with_hints(transform: beam.PTransform, options: PipelineOptions) -> beam.PTransform:
    """On Dataflow, ask for enough memory. Elsewhere a hint would only split fused stages."""
    is_dataflow = "dataflow" in str(options.view_as(StandardOptions).runner).lower()
    # A hint turns on right fitting, which Dataflow does not allow beside `worker_accelerator`.
    extras = [
        *(options.view_as(GoogleCloudOptions).dataflow_service_options or ()),
        *(options.view_as(DebugOptions).experiments or ()),
    ]
    has_gpu = any("worker_accelerator" in extra for extra in extras)
    return (
        transform.with_resource_hints(min_ram=MIN_RAM) if is_dataflow and not has_gpu else transform
    )
