"""Which way a page and each of its words read."""

import math

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.boxes import Boxes

PAGE_PULL = 0.7
"""How sure the network must be of a word's direction to set it against its page's."""
UPRIGHT_PULL = 0.2
"""Likewise, to call a level page upside down."""
MIN_AGREEMENT = 0.8
"""Among words, for their page to have one direction."""
MIN_TELLING_ASPECT, MAX_WEIGHT = 1.8, 4
MAX_TALLNESS, MIN_LEAN = 3.5, 0.1


def page_direction(boxes: Boxes) -> tuple[float, float]:
    """The main reading direction, and from 0 to 1 how well the words' long sides agree on it."""
    widths, heights = geometry.widths(boxes.quads), geometry.heights(boxes.quads)
    long_sides = geometry.angles(boxes.quads) + (heights > widths) * math.pi / 2
    # A near-square word says little, and an upright "I" or "1" misleads.
    weights = np.clip(np.maximum(widths, heights) / boxes.sizes - MIN_TELLING_ASPECT, 0, MAX_WEIGHT)
    if not weights.any():
        return 0.0, 0.0
    axis = geometry.mean_angle(2 * long_sides, weights) / 2
    agreement = float(weights @ np.cos(2 * (long_sides - axis)) / weights.sum())
    forward = weights @ geometry.rotate(boxes.directions, -axis)[:, 0] / weights.sum()
    is_upright = abs(axis) < math.pi / 4
    return (axis + math.pi if forward < (-UPRIGHT_PULL if is_upright else 0) else axis), agreement


def orient(boxes: Boxes) -> Boxes:
    """Start each quad at the top left of its text as it is read."""
    direction, _ = page_direction(boxes)
    wanted = boxes.directions + PAGE_PULL * np.array([math.cos(direction), math.sin(direction)])
    offset = np.arctan2(wanted[:, 1], wanted[:, 0]) - geometry.angles(boxes.quads)
    quads = geometry.turn(boxes.quads, np.rint(offset / (math.pi / 2)).astype(int))
    # No word is this much taller than it is long, so such a one reads sideways.
    is_tall = geometry.heights(quads) > MAX_TALLNESS * geometry.widths(quads)
    leans = geometry.rotate(boxes.directions, -geometry.angles(quads))[:, 1]
    return boxes._replace(
        quads=geometry.turn(
            quads, is_tall * (np.abs(leans) > MIN_LEAN) * np.sign(leans).astype(int)
        )
    )
