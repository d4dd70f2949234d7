"""Sets the detector's boxes right by the ink in them, before lines are made of them."""

import math

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array
from etv_beam.imaging.blots import Ink
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.geometry import OUTWARD
from etv_beam.recognition.marks import DOT, LONE_HEIGHTS, MARGIN

MAX_SLANT = math.radians(10)
# In word heights.
SHORT_WORD = 4
TALL, MIN_ROW_GAP = 1.3, 0.25
SLACK, MIN_SHARE_IN_LINE = 0.1, 0.85
MIN_SIDEWAYS_ASPECT, MIN_SIDEWAYS_BLOTS = 1.4, 3


def sort_boxes(ink: Ink, boxes: Boxes) -> tuple[Boxes, Boxes]:
    """The boxes that lie with the page, and those across it, turned to read upwards.

    A tall box holds a large word, a word on its side, or several rows of a table's column.
    """
    bounds, centres = ink.bounds(boxes.quads), (ink.blots[:, :2] + ink.blots[:, 2:]) / 2
    widths, heights = (bounds[:, 2:] - bounds[:, :2]).T
    turns = geometry.angles(boxes.quads) - ink.angle
    is_square = np.abs(geometry.tilt(turns)) < MAX_SLANT
    is_stack, is_sideways = np.zeros((2, len(bounds)), bool)
    pieces = Boxes.empty()
    for at in np.flatnonzero(is_square & (heights > TALL * ink.height) & (heights > widths / 2)):
        own = ink.blots[((centres > bounds[at, :2]) & (centres < bounds[at, 2:])).all(axis=1)]
        if len(rows := _rows(own, ink.height)):
            is_stack[at] = True
            quads = ink.quads(rows + MARGIN * ink.height * OUTWARD)
            pieces = pieces.join(boxes.take(np.full(len(rows), at))._replace(quads=quads))
        elif heights[at] > MIN_SIDEWAYS_ASPECT * widths[at]:
            is_sideways[at] = len(own) >= MIN_SIDEWAYS_BLOTS
    # A short word is near square, and goes with the words above and below it.
    columns = bounds[is_sideways] + widths[is_sideways, None] * (-SLACK, -TALL, SLACK, TALL)
    in_line = geometry.covered_share(*(geometry.box_quads(*b.T) for b in (bounds, columns)))
    is_sideways |= is_square & ~is_stack & (in_line > MIN_SHARE_IN_LINE)
    quarters = np.rint(turns / (math.pi / 2)).astype(int)
    # Elsewhere the detector can only guess which way it reads.
    is_guess = is_square & (quarters % 2 == 1) & (heights < TALL * ink.height)
    quads = geometry.turn(
        boxes.quads, -(quarters + 1) * is_sideways - quarters * (is_guess & ~is_sideways)
    )
    boxes = _squared(boxes._replace(quads=quads), ink.angle)
    return boxes.take(~is_stack & ~is_sideways).join(pieces), boxes.take(is_sideways)


def _rows(blots: Array, height: float) -> Array:
    """Their bounds, if blots stand in rows that are a word high and well apart. Else nothing."""
    blots = blots[np.argsort(blots[:, 1])]
    gaps = blots[1:, 1] - np.maximum.accumulate(blots[:-1, 3])
    groups = np.split(blots, np.flatnonzero(gaps > MIN_ROW_GAP * height) + 1)
    rows = np.reshape(
        [[*g[:, :2].min(axis=0), *g[:, 2:].max(axis=0)] for g in groups if len(g)], (-1, 4)
    )
    sizes = (rows[:, 3] - rows[:, 1]) / height
    rows, sizes = rows[sizes > DOT], sizes[sizes > DOT]
    is_stack = len(rows) > 1 and ((sizes > LONE_HEIGHTS[0]) & (sizes < 1)).all()
    return np.asarray(rows if is_stack else rows[:0])


def _squared(boxes: Boxes, angle: float) -> Boxes:
    """A short word's own tilt is less exact than its page's."""
    tilts = geometry.tilt(geometry.angles(boxes.quads) - angle)
    is_short = geometry.widths(boxes.quads) < SHORT_WORD * geometry.heights(boxes.quads)
    centres = boxes.quads.mean(axis=1, keepdims=True)
    turns = -tilts * (is_short & (np.abs(tilts) < MAX_SLANT))
    return boxes._replace(quads=geometry.rotate(boxes.quads - centres, turns[:, None]) + centres)
