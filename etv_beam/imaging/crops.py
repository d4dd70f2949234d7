"""Level strips of text, cut from a page's full-resolution pixels."""

from typing import NamedTuple

import cv2
import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.imaging.ink import border_shade, grey

MAX_WIDTH = 8000
CONTEXT_HEIGHT = 48
CONTEXT_STRIDE = 4
"""Our recogniser has a step for so many columns of its strip."""
USUAL_ASPECT, WIDENING, MAX_WIDENING = 3.0, 0.35, 1.25
# Margins, in text heights.
CONTEXT_SIDES, PRINT_ENDS, SCENE_ENDS = 0.27, 0.35, 0.25
BLACK, WHITE = 0.03, 0.9
"""Quantiles of a strip's middle rows."""
MIN_CONTRAST = 0.6
"""As a share of the darkest pixel's, since a lone stop or dash has too few to set black."""


class Crop(NamedTuple):
    """A word or a line on a page. Each recogniser cuts it at the size and margins that it likes."""

    page: Pixels
    quad: Quads
    is_print: bool = False
    """Whether the page is paper or a screen, and not a scene."""
    has_blank_ends: bool = False
    """Whether what stands before and after it is hidden, as a table's next cell must be."""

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
        if self.has_blank_ends and (margin := int(ends * size * scale * stretch)):
            strip[:, :margin] = strip[:, -margin:] = np.median(strip, axis=(0, 1))
        return strip

    def with_context(self, widening: float = 1.0, sides: float = CONTEXT_SIDES) -> Pixels:
        """For our own model, which is trained to see some of what surrounds its text."""
        # A word seen from the side is widened, so that its letters stay apart.
        width, height = float(geometry.widths(self.quad)), float(geometry.heights(self.quad))
        stretch = min(max((USUAL_ASPECT * height / max(width, 1)) ** WIDENING, 1.0), MAX_WIDENING)
        strip = self.cut(CONTEXT_HEIGHT, self.context_ends, sides, stretch * widening)
        return _levelled(dark_on_light(strip, self.is_print))

    @property
    def context_ends(self) -> float:
        return PRINT_ENDS if self.is_print else SCENE_ENDS

    def share(self, length: float) -> float:
        """From text heights to a share of the quad's width."""
        width, height = float(geometry.widths(self.quad)), float(geometry.heights(self.quad))
        return length * max(height, 1) / max(width, 1)

    def part(self, start: float, end: float) -> "Crop":
        """Between two shares of the quad's width."""
        edges = self.quad[[0, 3]] + np.multiply.outer(
            (start, end), self.quad[[1, 2]] - self.quad[[0, 3]]
        )
        return self._replace(quad=edges[[0, 1, 1, 0], [0, 0, 1, 1]])


def dark_on_light(strip: Pixels, is_print: bool) -> Pixels:
    """Grey, at full contrast."""
    greys = grey(strip)
    # On paper the edges of a strip may be mostly the lines above and below.
    background = _quantiles(greys[::2, ::2], 0.5)[0] if is_print else border_shade(greys)
    if background < cv2.mean(greys)[0]:
        greys = 255 - greys
    return cv2.normalize(greys, np.empty(0), 0, 255, cv2.NORM_MINMAX)


def network_input(line: Pixels) -> Array:
    return np.asarray(line[..., None] * np.float32(2 / 255) - 1)


def with_fixed_levels(line: Pixels) -> Pixels:
    """For Tesseract, which takes black and white from the dips and peaks of the middle row.

    Around a short word most of those are a JPEG's ripples, which would all turn black.
    """
    line, middle = line.copy(), len(line) // 2
    line[middle] = 255 * (line[middle] > 127)
    return line


def _levelled(greys: Pixels) -> Pixels:
    """With the text's own ink black and its paper white, whatever lies above and below."""
    quarter = len(greys) // 4
    darkest, black, white = _quantiles(greys[quarter:-quarter:2, ::2], 0, BLACK, WHITE)
    contrast = max(white - black, MIN_CONTRAST * (white - darkest), 2)
    gain = 255 / contrast
    return cv2.addWeighted(greys, gain, greys, 0, 255 - gain * white)


def _quantiles(greys: Pixels, *shares: float) -> list[int]:
    # Bytes are sorted by counting, several times as fast as NumPy's quantiles are found.
    shades = np.sort(greys, axis=None, kind="stable")
    return [int(shades[int(share * len(shades))]) for share in shares]
