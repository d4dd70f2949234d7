"""The detection stage: pixels in, a rotated box for each word out."""

import math
import os
from dataclasses import dataclass
from typing import get_args

from etv_beam.arrays import Pixels
from etv_beam.detection import scales
from etv_beam.detection.boxes import Boxes
from etv_beam.detection.decoding import MIN_SCORE
from etv_beam.detection.orientation import orient, page_direction
from etv_beam.detection.runtimes import SUFFIXES, Runtime, borrow_network
from etv_beam.detection.view import View
from etv_beam.inputs.sources import is_uri
from etv_beam.shades import is_print

MAX_SLANT = math.radians(25)
MIN_AGREEMENT = 0.8
PAPER_LENIENCE = 0.04
"""Off the least score. Little on paper looks like text without being text."""


@dataclass(frozen=True)
class Detector:
    """Holds settings alone. The network loads on first use, once a process."""

    weights: str | None = None
    runtime: Runtime = "auto"
    scale: float = 1.0
    min_score: float = MIN_SCORE

    def __post_init__(self) -> None:
        if self.runtime not in get_args(Runtime):
            raise ValueError(f"runtime must be one of {get_args(Runtime)}: {self.runtime!r}")
        suffixes = tuple(s for name, s in SUFFIXES.items() if self.runtime in ("auto", name))
        if self.weights is not None and not self.weights.endswith(suffixes):
            raise ValueError(f"weights must name a {' or '.join(suffixes)} file: {self.weights}")
        if (
            self.weights is not None
            and not is_uri(self.weights)
            and not os.path.isfile(self.weights)
        ):
            raise ValueError(f"weights must name a file that exists: {self.weights}")
        if not 0.25 <= self.scale <= 4:
            raise ValueError(f"scale must be from 0.25 to 4: {self.scale}")
        if not 0.5 <= self.min_score < 1:
            raise ValueError(f"min_score must be at least 0.5 and under 1: {self.min_score}")

    @staticmethod
    def of(
        weights: str | os.PathLike[str] | None, runtime: Runtime, scale: float, min_score: float
    ) -> "Detector":
        """From the options as users give them."""
        return Detector(os.fspath(weights) if weights else None, runtime, scale, min_score)

    def load(self) -> None:
        """Load now, so that bad weights fail before any page does."""
        with borrow_network(self.weights, self.runtime):
            pass

    def __call__(self, pixels: Pixels) -> Boxes:
        on_paper = is_print(pixels)
        scale = self.scale * scales.first_scale(pixels, on_paper)
        min_score = self.min_score - PAPER_LENIENCE * on_paper
        with borrow_network(self.weights, self.runtime) as network:
            boxes = View(pixels, scale).detect(network, min_score)
            angle, agreement = page_direction(boxes)
            # The network is at its best on level text, so a turned page gets a second look.
            if abs(angle) > MAX_SLANT and agreement > MIN_AGREEMENT:
                boxes = View(pixels, scale, angle).detect(network, min_score)
            else:
                angle = 0.0
            if on_paper or scales.may_have_large_words(boxes, scale):
                boxes = scales.add_large_words(network, pixels, boxes, scale, min_score)
            boxes = scales.add_small_words(network, pixels, boxes, scale, angle, min_score)
        return orient(boxes)
