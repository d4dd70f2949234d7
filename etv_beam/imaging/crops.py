"""Level strips of text, cut from a page's full-resolution pixels."""

from typing import NamedTuple

import cv2
import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels, Quads
from etv_beam.imaging.ink import border_shade, grey

MAX_WIDTH = 8000
CONTEXT_HEIGHT = 48
USUAL_ASPECT = 3.0
SHARP_HEIGHT, SQUEEZE = 22, 0.82
"""Tesseract's time follows a strip's width, and print this high stays legible when narrowed."""


class Crop(NamedTuple):
    """A word or a line on a page. Each recogniser cuts it at the size and margins that it likes."""

    page: Pixels
    quad: Quads
    is_print: bool = False
    """Whether the page is paper or a screen, and not a scene."""

    def cut(
        self, height: int = 48, ends: float = 0.15, sides: float = 0.05, stretch: float = 1.0
    ) -> Pixels:
        """In grey or RGB, as the page is. The margins, `ends` and `sides`, are in text heights."""
        size = max(float(geometry.heights(self.quad)), 1.0)
        width = float(geometry.widths(self.quad)) + 2 * ends * size
        scale = min(height / (size * (1 + 2 * sides)), MAX_WIDTH / width / stretch)
        shape = (max(round(width * scale * stretch), 8), height)
        angle = float(geometry.angles(self.quad))
        matrix = geometry.affine(
            -angle, (scale * stretch, scale), self.quad.mean(axis=0), np.array(shape) / 2
        )
        strip = geometry.warp(self.page, matrix, shape)
        if self.quad.min() < 1 or (self.quad + 1 > self.page.shape[1::-1]).any():
            # Past the page's edge, repeated pixels would stretch the strokes that touch it.
            strip = geometry.warp(self.page, matrix, shape, fill=float(np.median(strip)))
        return strip

    def with_context(self) -> Pixels:
        """For our own Tesseract model, which is trained to see some of what surrounds its text."""
        # A word seen from the side is widened, so that its letters stay apart.
        width, height = float(geometry.widths(self.quad)), float(geometry.heights(self.quad))
        least = SQUEEZE if self.is_print and height > SHARP_HEIGHT else 1.0
        stretch = min(max((USUAL_ASPECT * height / max(width, 1)) ** 0.35, least), 1.25)
        ends = 0.35 if self.is_print else 0.25  # a line's last full stop may lie past its box
        return dark_on_light(self.cut(CONTEXT_HEIGHT, ends=ends, sides=0.27, stretch=stretch))


def dark_on_light(strip: Pixels) -> Pixels:
    """Grey, at full contrast."""
    shades = grey(strip)
    if border_shade(shades) < shades.mean():
        shades = 255 - shades
    return cv2.normalize(shades, np.empty(0), 0, 255, cv2.NORM_MINMAX)
