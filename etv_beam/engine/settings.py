"""Every option of the engine. Keywords, flags and YAML options all come from this one class."""

# ruff: noqa: RUF009 (`_option` makes a field, not a shared default)

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from typing import Any, Literal, TypeAlias, get_args

from etv_beam.detection.decoding import MIN_SCORE
from etv_beam.detection.detector import Detector
from etv_beam.detection.runtimes import Runtime
from etv_beam.imaging.suppression import MAX_OVERLAP
from etv_beam.inputs.page_ranges import chosen_pages
from etv_beam.recognition import choice, signs
from etv_beam.recognition.own_model import OwnModel
from etv_beam.recognition.recognizer import Recognizer

OcrMode: TypeAlias = Literal["auto", "always"]
Options: TypeAlias = dict[str, Any]
"""Keywords of `Settings`."""


@dataclass(frozen=True)
class Description:
    """What the command, the template and the output folder know of an option."""

    meaning: str
    choices: Sequence[str] | None = None
    metavar: str | None = None
    shapes_records: bool = True
    """If so, a resumed run must keep its value."""
    is_secret: bool = False
    """If so, it is never shown or stored, and the command takes it from a file."""


def _option(default: object, meaning: str, **more: Any) -> Any:
    description = Description(meaning, **more)
    shown = not description.is_secret
    return field(default=default, repr=shown, metadata={"description": description})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Checked when it is made. It holds no model, so it is cheap to pickle and to share."""

    lang: str = _option(
        "auto", "auto finds each line's script; or languages, such as eng+deu or de"
    )
    recognizer: str | Recognizer = _option(
        "auto", "what reads the words; none gives the boxes alone", choices=choice.NAMES
    )
    ocr: OcrMode = _option(
        "auto", "always ignores the text layers of PDFs", choices=get_args(OcrMode)
    )
    pages: str | None = _option(
        None, "the pages to read of each document, such as 1-3,7,10-", metavar="RANGES"
    )
    password: str | None = _option(
        None, "opens encrypted PDFs", shapes_records=False, is_secret=True
    )
    weights: str | os.PathLike[str] | None = _option(
        None, "your own .tflite or .keras detector, by path or URI", metavar="FILE"
    )
    runtime: Runtime = _option(
        "auto", "auto is TensorFlow on a GPU and LiteRT elsewhere", choices=get_args(Runtime)
    )
    scale: float = _option(1.0, "multiplies the detection scale; time grows with its square")
    min_score: float = _option(MIN_SCORE, "the detector's score under which a word is dropped")
    max_overlap: float = _option(
        MAX_OVERLAP, "the share of the smaller of two boxes past which the worse one is dropped"
    )
    page_timeout: float = _option(
        300.0, "seconds of work after which a page fails", metavar="SECONDS", shapes_records=False
    )
    page_memory: float = _option(
        2.0,
        "GiB that a page may take in a child, beyond what its file's size and its pixels explain",
        metavar="GIB",
        shapes_records=False,
    )
    isolate: bool = _option(
        False, "runs the models in child processes too, as decoders always do", shapes_records=False
    )

    def __post_init__(self) -> None:
        if self.ocr not in get_args(OcrMode):
            raise ValueError(f"ocr must be one of {get_args(OcrMode)}: {self.ocr!r}")
        if not 0 < self.max_overlap <= 1:
            raise ValueError(f"max_overlap must be above 0 and at most 1: {self.max_overlap}")
        for name in ("page_timeout", "page_memory"):
            if not getattr(self, name) > 0:
                raise ValueError(f"{name} must be above zero: {getattr(self, name)}")
        if not isinstance(self.password, str | None):
            raise TypeError("password must be a string")
        chosen_pages(self.pages, page_count=0)
        # These check their own options: now, and not on a worker at its first page.
        _ = self.chosen_recognizer, self.detector

    @cached_property
    def chosen_recognizer(self) -> Recognizer | None:
        return choice.choose_recognizer(self.recognizer, self.lang)

    @cached_property
    def detector(self) -> Detector:
        weights = os.fspath(self.weights) if self.weights else None
        skims = weights is None and self.recognizer == "auto"
        # A score that was asked for is a firm limit, and other recognisers are slow or costly.
        confirms = self.min_score == MIN_SCORE and self.recognizer in ("auto", "tesseract")
        own = self.chosen_recognizer if confirms else None
        count = partial(signs.count_letters, own) if isinstance(own, OwnModel) else None
        return Detector(weights, self.runtime, self.scale, self.min_score, skims, count)

    def options(self) -> Options:
        """The keywords that would make these settings."""
        return {name: getattr(self, name) for name in DESCRIPTIONS}


DESCRIPTIONS: dict[str, Description] = {f.name: f.metadata["description"] for f in fields(Settings)}
