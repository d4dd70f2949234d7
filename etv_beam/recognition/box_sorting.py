"""Sets the detector's boxes right by the ink in them, before lines are made of them."""

import math

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array
from etv_beam.imaging.blots import Ink
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.geometry import OUTWARD
from etv_beam.recognition.marks import LONE_HEIGHTS, MARGIN, MAX_BLOT

MAX_SLANT = math.radians(10)
# In word heights.
SHORT_WORD = 4
TALL = 1.3
MIN_LETTER, MIN_PITCH, MAX_ROW, MIN_ROW_GAP = 0.3, 0.45, 1.15, 0.25
SLACK, MIN_SHARE_IN_LINE = 0.1, 0.85
MIN_SIDEWAYS_ASPECT, MIN_SIDEWAYS_BLOTS = 1.4, 3
MIN_UPRIGHT_ASPECT, MOST = 1.2, 0.7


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
    for at in np.flatnonzero(is_square & (heights > TALL * ink.height)):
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
    """Their bounds, if blots stand in rows that are a word high. Else nothing.

    The letters of a word on its side make rows too, but lie close, singly, and wider than high.
    """
    sizes = blots[:, 2:] - blots[:, :2]
    is_letter = sizes[:, 1] > MIN_LETTER * height
    by_middle = np.argsort(middles := blots[is_letter, 1::2].mean(axis=1))
    if not len(middles):
        return np.empty((0, 4))
    row_of = np.r_[0, np.cumsum(np.diff(middles[by_middle]) > MIN_PITCH * height)]
    rows = geometry.joint_bounds(blots[is_letter][by_middle], row_of, row_of[-1] + 1)
    heights, gaps = (rows[:, 3] - rows[:, 1]) / height, (rows[1:, 1] - rows[:-1, 3]) / height
    is_upright = np.mean(sizes[is_letter, 1] > MIN_UPRIGHT_ASPECT * sizes[is_letter, 0]) > MOST
    is_abreast = np.mean(np.bincount(row_of) > 1) > MOST
    least_gap = -SLACK if is_upright or is_abreast else MIN_ROW_GAP
    is_stack = len(rows) > 1 and LONE_HEIGHTS[0] < np.median(heights) < MAX_ROW
    return rows if is_stack and heights.max() < MAX_BLOT and gaps.min() > least_gap else rows[:0]


def _squared(boxes: Boxes, angle: float) -> Boxes:
    """A short word's own tilt is less exact than its page's."""
    tilts = geometry.tilt(geometry.angles(boxes.quads) - angle)
    is_short = geometry.widths(boxes.quads) < SHORT_WORD * geometry.heights(boxes.quads)
    centres = boxes.quads.mean(axis=1, keepdims=True)
    turns = -tilts * (is_short & (np.abs(tilts) < MAX_SLANT))
    return boxes._replace(quads=geometry.rotate(boxes.quads - centres, turns[:, None]) + centres)
