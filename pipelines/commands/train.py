"""`etv-beam train`."""

import argparse
import logging
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from etv_beam.training.recipe import Recipe, Source


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    add = parser.add_argument
    add(
        "--output",
        required=True,
        type=Path,
        metavar="RUN",
        help="a folder for the checkpoint and the log",
    )
    add("--resume", action="store_true", help="go on from RUN's checkpoint")
    add_data_arguments(parser)
    add(
        "--model",
        choices=("detector", "small-detector", "recognizer", "tables"),
        help="default: detector",
    )
    add(
        "--start",
        help="shipped (the default), a .keras file, imagenet (detector) or random (the others)",
    )
    add(
        "--widths",
        type=_widths,
        help="prune the detector to nine widths first, or grow the recogniser to six",
    )
    add("--steps", type=int, help="a budget, which makes the run reproducible")
    add("--minutes", type=float, help="a budget of time spent training")
    add(
        "--precision",
        choices=("float32", "mixed_bfloat16"),
        help="the second is faster where the hardware has it",
    )
    add("--drop-every", type=int, metavar="STEPS", help="the paper's schedule: 27300")
    add("--mine", metavar="WEIGHTS", help="train most where these err: shipped, or a file")
    add("--teacher", action="store_true", help="let PP-OCR label the words marked unreadable")
    for name in (
        "flips",
        "seed",
        "batch_size",
        "crop_size",
        "learning_rate",
        "decay",
        "cached_images",
        "checkpoint_every",
        "validate_every",
    ):
        _add_setting(parser, name)
    arguments = parser.parse_args(argv)
    recipe = recipe_of(arguments)

    from etv_beam.training import checkpoint, fitting

    has_checkpoint = (arguments.output / checkpoint.FILE_NAME).exists()
    if has_checkpoint and not arguments.resume:
        parser.error(f"{arguments.output} has a checkpoint: pass --resume to go on from it")
    if arguments.resume and not has_checkpoint:
        parser.error(f"{arguments.output} has no checkpoint to resume")
    logging.basicConfig(format="%(message)s")
    fitting.logger.setLevel(logging.INFO)
    fitting.train(recipe, arguments.output)
    print(arguments.output / checkpoint.FILE_NAME)
    return 0


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        action="append",
        type=_source,
        default=[],
        metavar="FOLDER[=WEIGHT]",
        help="labelled images; repeat it to mix folders in proportion to their weights",
    )
    for name in ("synthetic_pages", "synthetic_signs", "fonts", "words"):
        _add_setting(parser, name)
    parser.add_argument("--prose", type=Path, help="running text to draw synthetic lines from")
    parser.add_argument("--languages", type=Path, help="a folder of it, with a file a language")


def recipe_of(arguments: argparse.Namespace) -> Recipe:
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Recipe)}
    given["data"] = tuple(arguments.data)
    return Recipe(**{name: value for name, value in given.items() if value is not None})


def _add_setting(parser: argparse.ArgumentParser, name: str) -> None:
    default = getattr(Recipe, name)
    parser.add_argument(
        f"--{name.replace('_', '-')}", type=type(default), help=f"default: {default}"
    )


def _source(text: str) -> Source:
    folder, _, weight = text.rpartition("=")
    return (
        Source(Path(folder), float(weight))
        if folder and not Path(text).is_dir()
        else Source(Path(text))
    )


def _widths(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(",")))
