"""Where a picture may hold a barcode. Decoding all of a page would take a fifth of its time.

A code has many edges and is half ink. Those of bars all run one way, and those of squares both.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from etv_beam.imaging.arrays import Array, Pixels

MAX_PIXELS = 1_500_000
"""Of the finest view. Each further one is half as wide, for coarser codes."""
VIEWS = 5
CELL = 4
"""Pixels on a side of the squares that are judged."""
# The mean change of shade from pixel to pixel.
MIN_BAR_STEP, MIN_SQUARE_STEP = 12, 16
MIN_ANISOTROPY = 2
"""The ratio of the change across bars to that along them."""
# The share of the paper's light that is taken. Text takes less.
MIN_BAR_INK, MIN_SQUARE_INK = 0.22, 0.33
# In cells.
WINDOW, PAPER_WINDOW, MIN_CORE = (7, 7), (21, 21), (3, 3)
MAX_SLENDERNESS = 25
"""A longer patch is a rule, or the edge of the paper."""


class Spot(NamedTuple):
    bounds: Array
    """Left, top, right and bottom, in the picture."""
    strength: float
    has_bars: bool


def find_spots(greys: Pixels) -> list[Spot]:
    """The likeliest first. One code may give several."""
    scale = CELL
    while greys.size > MAX_PIXELS and min(greys.shape) > CELL:
        greys, scale = _halved(greys), 2 * scale
    spots: list[Spot] = []
    for _ in range(VIEWS):
        if min(greys.shape) > max(WINDOW) * CELL:
            spots += [spot._replace(bounds=spot.bounds * scale) for spot in _spots(greys)]
            greys, scale = _halved(greys), 2 * scale
    return sorted(spots, key=lambda spot: -spot.strength)


def _spots(greys: Pixels) -> Iterator[Spot]:
    """In cells."""
    rows, columns = ((side - 1) // CELL * CELL for side in greys.shape)
    own, right, below, beyond = (
        greys[y : y + rows, x : x + columns] for y in (0, 1) for x in (0, 1)
    )
    cells = _halved(_halved(own))
    shades, paper = cv2.blur(cells, WINDOW), cv2.dilate(cells, np.ones(PAPER_WINDOW, np.uint8))
    ink = cv2.divide(cv2.subtract(paper, shades), paper, scale=255)
    if not cv2.countNonZero(_core(ink) // round(255 * MIN_BAR_INK)):
        return
    across, down, rising, falling = (
        cv2.blur(_halved(_halved(cv2.absdiff(*pair))), WINDOW)
        for pair in ((own, right), (own, below), (right, below), (own, beyond))
    )
    bars = cv2.max(_excess(across, down), _excess(rising, falling)) * (ink > 255 * MIN_BAR_INK)
    squares = cv2.min(across, down) * (ink > 255 * MIN_SQUARE_INK)
    for steps, least in ((bars, MIN_BAR_STEP), (squares, MIN_SQUARE_STEP)):
        is_code = cv2.dilate((_core(steps) > least).view(np.uint8), np.ones(WINDOW, np.uint8))
        outlines, _ = cv2.findContours(is_code, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        for x, y, width, height in map(cv2.boundingRect, outlines):
            if max(width, height) < MAX_SLENDERNESS * min(width, height):
                strength = float(steps[y : y + height, x : x + width].max())
                yield Spot(np.array([x, y, x + width, y + height]), strength, steps is bars)


def _excess(one: Pixels, other: Pixels) -> Pixels:
    """Of either over the other, where that is great."""
    least = cv2.convertScaleAbs(cv2.min(one, other), alpha=MIN_ANISOTROPY)
    return np.asarray(cv2.absdiff(one, other) * (cv2.max(one, other) > least))


def _core(values: Pixels) -> Pixels:
    return cv2.erode(values, np.ones(MIN_CORE, np.uint8))


def _halved(greys: Pixels) -> Pixels:
    return cv2.resize(greys, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
