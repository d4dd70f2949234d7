"""An image with its words, as the trainer sees it."""

from typing import NamedTuple

from etv_beam.imaging.arrays import Array, Pixels, Quads


class Sample(NamedTuple):
    pixels: Pixels
    quads: Quads
    ignored: Array
    """For each quad, whether it counts as neither text nor background."""
