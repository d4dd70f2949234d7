"""What the network says about each cell of an image."""

from typing import NamedTuple

from etv_beam.imaging.arrays import Array

STRIDE = 4
"""Pixels along a cell's side."""

SIDE_MULTIPLE = 32
"""The network's coarsest stride, which must divide both sides of its input."""

DISTANCE_UNIT = 16.0

CHANNELS = (1, 4, 1, 2)
"""Of each field of `TextMaps`."""


class TextMaps(NamedTuple):
    """The network's raw outputs, each (rows, columns, channels)."""

    score: Array
    """The logit that the cell lies in the core of a word."""
    distances: Array
    """log(pixels / DISTANCE_UNIT) to the left, top, right and bottom edges of that word's box."""
    angle: Array
    """The box's tilt, within 45 degrees of level."""
    direction: Array
    """The cosine and sine of the reading direction, shorter when it is in doubt."""
