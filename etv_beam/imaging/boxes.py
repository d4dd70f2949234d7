"""Detected words, as parallel arrays."""

from typing import NamedTuple

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads

PAGE_OF_WORDS = 60


class Boxes(NamedTuple):
    quads: Quads
    scores: Array
    directions: Array
    """(n, 2): the network's guess at each reading direction, shorter when in doubt."""

    @staticmethod
    def empty() -> "Boxes":
        return Boxes(np.empty((0, 4, 2)), np.empty(0), np.empty((0, 2)))

    @property
    def sizes(self) -> Array:
        """Short sides, which are the letters' height whichever way a word reads."""
        return np.asarray(np.minimum(geometry.widths(self.quads), geometry.heights(self.quads)))

    @property
    def fill_a_page(self) -> bool:
        """A photo of so many words is of a document, and not of a scene with signs."""
        return len(self.scores) >= PAGE_OF_WORDS

    def take(self, index: Array | slice) -> "Boxes":
        return Boxes(*(values[index] for values in self))

    def moved(self, matrix: Array) -> "Boxes":
        """Through a map that turns, scales and shifts."""
        turned = geometry.rotate(self.directions, np.arctan2(matrix[1, 0], matrix[0, 0]))
        return Boxes(geometry.transform(self.quads, matrix), self.scores, turned)

    def join(self, other: "Boxes") -> "Boxes":
        return Boxes(*map(np.concatenate, zip(self, other, strict=True)))
