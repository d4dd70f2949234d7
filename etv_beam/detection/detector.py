"""The detection stage: pixels in, a rotated box for each word out."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

import numpy as np

from etv_beam.detection import scales
from etv_beam.detection.decoding import MIN_SCORE
from etv_beam.detection.orientation import MIN_AGREEMENT, orient, page_direction
from etv_beam.detection.runtimes import SUFFIXES, Network, Runtime, borrow_network, on_tensorflow
from etv_beam.detection.second_look import look_again
from etv_beam.detection.skimming import skim
from etv_beam.detection.view import Scan, View
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.ink import grey, is_print
from etv_beam.runtime.paths import is_uri

MIN_SCALE, MAX_SCALE = 0.25, 4
MAX_SLANT = math.radians(25)
LOOKS = 3
"""At the likely words of a scene, when the scale is 1."""
LEAST_SCORE, SURE_SCORE = 0.8, 0.92
"""Between these, a scene's box is as often an icon or a pattern as a word."""
MIN_LETTERS = 3
"""In a box under the least score that is asked for. Fewer are read into many an icon."""


@dataclass(frozen=True)
class Detector:
    """Holds settings alone. The network loads on first use, once a process."""

    weights: str | None = None
    runtime: Runtime = "auto"
    scale: float = 1.0
    min_score: float = MIN_SCORE
    skims: bool = False
    """Whether a page of print is first left to the small network."""
    count_letters: Callable[[Pixels, Quads], Array] | None = None
    """Reads a scene's doubtful boxes, to tell which are words."""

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
        if not MIN_SCALE <= self.scale <= MAX_SCALE:
            raise ValueError(f"scale must be from {MIN_SCALE} to {MAX_SCALE}: {self.scale}")
        if not 0.5 <= self.min_score < 1:
            raise ValueError(f"min_score must be at least 0.5 and under 1: {self.min_score}")

    def load(self) -> None:
        """Load now, so that bad weights fail before any page does."""
        with borrow_network(self.weights, self.runtime):
            pass

    def __call__(self, pixels: Pixels, on_paper: bool | None = None) -> Boxes:
        on_paper = is_print(pixels) if on_paper is None else on_paper
        # Print is read in grey, and one channel is three times as fast to resample.
        pixels = grey(pixels) if on_paper else pixels
        scale = self.scale * scales.first_scale(pixels, on_paper)
        with borrow_network(self.weights, self.runtime) as network:
            may_skim = on_paper and self.skims and not on_tensorflow(self.runtime)
            skimmed = skim(pixels, scale, self.min_score, network) if may_skim else None
            return orient(skimmed or self._search(network, pixels, scale, on_paper))

    def _search(self, network: Network, pixels: Pixels, scale: float, on_paper: bool) -> Boxes:
        min_score = self.min_score
        scan = (view := View(pixels, scale)).scan(network)
        boxes = scan(min_score)
        # The network is at its best on level text, so a turned page is scanned anew.
        if angle := _turn_of_page(boxes, on_paper):
            scan = (view := View(pixels, scale, angle)).scan(network)
            boxes = scan(min_score)
        # More looks would slow a photo of a document for little gain.
        if not (on_paper or boxes.fill_a_page):
            boxes = self._look_again(network, pixels, scan, boxes)
        if on_paper or scales.may_have_large_words(boxes, scale):
            boxes = scales.add_large_words(network, pixels, boxes, scale, min_score)
        return scales.add_small_words(network, view, boxes, min_score, on_paper)

    def _look_again(self, network: Network, pixels: Pixels, scan: Scan, first: Boxes) -> Boxes:
        looks = max(round(LOOKS * self.scale**2), 2)
        if self.count_letters is None:
            return look_again(network, pixels, scan, first, looks, [self.min_score])
        boxes = look_again(network, pixels, scan, first, looks, [self.min_score, LEAST_SCORE])
        is_word = boxes.scores >= SURE_SCORE
        if (doubtful := np.flatnonzero(~is_word)).size:
            needed = np.where(boxes.scores[doubtful] < self.min_score, MIN_LETTERS, 1)
            is_word[doubtful] = self.count_letters(pixels, orient(boxes).quads[doubtful]) >= needed
        return boxes.take(is_word)


def _turn_of_page(boxes: Boxes, on_paper: bool) -> float:
    """Zero for a page that is near level, and for a scene with a few slanted signs."""
    angle, agreement = page_direction(boxes)
    is_page = on_paper or len(boxes.scores) >= scales.FEW_WORDS
    return angle if is_page and abs(angle) > MAX_SLANT and agreement > MIN_AGREEMENT else 0.0
