"""`etv-beam enrich`."""

import argparse
import os
from collections.abc import Sequence

from etv_beam.engine.enrichment import enrich_layout
from etv_beam.engine.reader import Reader
from etv_beam.engine.settings import Settings
from etv_beam.inputs.sources import Source
from etv_beam.pipelines.commands.arguments import add_reading_arguments, reading_options
from etv_beam.transforms import files, storage
from etv_beam.transforms.stages.base import on_this_machine


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    parser.add_argument("layout", metavar="LAYOUT.json")
    parser.add_argument("document", metavar="DOCUMENT")
    parser.add_argument("--output", required=True, metavar="FILE")
    add_reading_arguments(parser)
    arguments = parser.parse_args(argv)
    if os.path.realpath(arguments.output) == os.path.realpath(arguments.document):
        parser.error("--output would replace the document")
    reader = Reader(**on_this_machine(Settings(**reading_options(arguments))).options())
    layout, document = Source(arguments.layout), Source(arguments.document)
    files.write(arguments.output, enrich_layout(layout, document, reader, storage.BeamStorage()))
    return 0
