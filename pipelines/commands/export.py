"""`etv-beam export`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from etv_beam.pipelines.commands.train import add_data_arguments, recipe_of


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    parser.add_argument(
        "source",
        type=Path,
        metavar="SOURCE",
        help="a run's folder, its checkpoint, or a .keras file",
    )
    parser.add_argument("--output", required=True, type=Path, metavar="DIR")
    parser.epilog = "Give the run's own data: it sets the int8 ranges, and adds to the dictionary."
    add_data_arguments(parser)
    parser.set_defaults(steps=1)
    arguments = parser.parse_args(argv)
    if not arguments.data:
        arguments.synthetic_pages = arguments.synthetic_signs = 0.5
    recipe = recipe_of(arguments)

    from etv_beam.training import checkpoint
    from etv_beam.training.export import export

    source = (
        arguments.source / checkpoint.FILE_NAME if arguments.source.is_dir() else arguments.source
    )

    print(*export(source, arguments.output, recipe), sep="\n")
    return 0
