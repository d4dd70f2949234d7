"""Beam's pipeline options, parsed beside a command's own."""

import argparse
from collections.abc import Sequence

import apache_beam as beam
from apache_beam.options.pipeline_options import (
    GoogleCloudOptions,
    PipelineOptions,
    StandardOptions,
    _BeamArgumentParser,
)
from apache_beam.runners.runner import PipelineResult

LOCAL_RUNNER = "FnApiRunner"
"""Unlike DirectRunner, it downloads nothing."""
MIN_RAM = "4GB"


def parse(
    parser: argparse.ArgumentParser, argv: Sequence[str]
) -> tuple[argparse.Namespace, PipelineOptions]:
    """An option that neither side knows is refused. Beam alone would ignore it."""
    beam_parser = _BeamArgumentParser(parser.prog, add_help=False, allow_abbrev=False)
    for group in {group.__name__: group for group in PipelineOptions.__subclasses__()}.values():
        group._add_argparse_args(beam_parser)
    values, rest = beam_parser.parse_known_args(argv)
    defaults = vars(beam_parser.parse_args([]))
    given = {name: value for name, value in vars(values).items() if value != defaults[name]}
    if "dask" in given.get("runner", "").lower():
        parser.error("DaskRunner discards output tags, so it would mix failures into the pages")
    parser.epilog = "Any Beam pipeline option may follow, such as --runner."
    return parser.parse_args(rest), PipelineOptions([], **{"runner": LOCAL_RUNNER, **given})


def runner_of(options: PipelineOptions) -> str:
    return str(options.view_as(StandardOptions).runner)


def run(pipeline: beam.Pipeline) -> PipelineResult | None:
    """The finished job's result, or None for a template, whose job has not started yet."""
    result = pipeline.run()
    cloud = pipeline.options.view_as(GoogleCloudOptions)
    if cloud.template_location:
        return None
    result.wait_until_finish()
    return result


def with_hints(transform: beam.PTransform, options: PipelineOptions) -> beam.PTransform:
    """On Dataflow, ask for enough memory. Elsewhere a hint would only split fused stages."""
    is_dataflow = "dataflow" in runner_of(options).lower()
    return transform.with_resource_hints(min_ram=MIN_RAM) if is_dataflow else transform
