"""Command-line arguments that several commands share."""

import argparse
from typing import cast, get_args

from etv_beam.detection.decoding import MIN_SCORE
from etv_beam.detection.runtimes import Runtime
from etv_beam.engine.guard import PAGE_TIMEOUT
from etv_beam.engine.loader import OcrMode
from etv_beam.engine.settings import Options
from etv_beam.recognition.choice import NAMES


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("--lang", default="eng", help="Tesseract's languages, such as eng+deu (default: eng)")
    add("--recognizer", choices=NAMES, default="tesseract", help="none gives the boxes alone")
    add("--ocr", choices=get_args(OcrMode), default="auto", help="always ignores PDFs' text layers")
    add("--weights", metavar="FILE", help="your own .tflite or .keras file, by path or URI")
    add(
        "--runtime",
        choices=get_args(Runtime),
        default="auto",
        help="auto: TensorFlow on a GPU, else LiteRT",
    )
    add(
        "--scale",
        type=float,
        default=1.0,
        help="multiplies the detection scale; time grows with its square",
    )
    add(
        "--min-score",
        type=float,
        default=MIN_SCORE,
        help="of a word, from the detector (default: %(default)s)",
    )
    add(
        "--page-timeout",
        type=float,
        default=PAGE_TIMEOUT,
        metavar="SECONDS",
        help="default: %(default)s",
    )
    add(
        "--isolate",
        action="store_true",
        help="run engines in child processes: a crash costs one page",
    )


def reading_options(arguments: argparse.Namespace) -> Options:
    return cast(Options, {name: getattr(arguments, name) for name in Options.__annotations__})


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1: {text}")
    return int(text)
