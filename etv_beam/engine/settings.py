"""The options of `Reader`, for everything that passes them on."""

import inspect
import os
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from etv_beam.detection.runtimes import Runtime
from etv_beam.engine.loader import OcrMode
from etv_beam.recognition.recognizer import Recognizer


class Options(TypedDict, total=False):
    lang: str
    recognizer: str | Recognizer
    ocr: OcrMode
    weights: str | os.PathLike[str] | None
    runtime: Runtime
    scale: float
    min_score: float
    page_timeout: float
    isolate: bool


def check(options: Mapping[str, object]) -> None:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(
            f"unknown options {sorted(unknown)}: expected {list(Options.__annotations__)}"
        )


def select(options: Mapping[str, object], taker: Callable[..., object]) -> dict[str, Any]:
    """Those of the options that `taker` has parameters for."""
    return {name: options[name] for name in options.keys() & inspect.signature(taker).parameters}
