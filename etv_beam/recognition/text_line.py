"""A line that is to be read, and what is known of it beforehand."""

from typing import NamedTuple

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Quads
from etv_beam.imaging.boxes import Boxes


class TextLine(NamedTuple):
    quad: Quads
    boxes: Boxes
    """From the left. One that only the ink suggests has a score of 0."""
    reaches: Quads
    """Each box, stretched over the marks beside it."""
    blots: Quads
    cells: tuple["TextLine", ...] = ()
    """Its parts, if rules seem to part it."""

    @property
    def is_faint(self) -> bool:
        """Whether none of it is as dark as the page's ink."""
        return not len(self.blots)

    def turned(self, quarters: int) -> "TextLine":
        order = np.s_[:: -1 if quarters == 2 else 1]
        boxes = self.boxes._replace(quads=geometry.turn(self.boxes.quads, quarters))
        return self._replace(
            quad=geometry.turn(self.quad, quarters),
            boxes=boxes.take(order),
            reaches=geometry.turn(self.reaches, quarters)[order],
            cells=tuple(cell.turned(2) for cell in self.cells[order] if quarters == 2),
        )
