"""Sets the detector's boxes right by the ink in them, before lines are made of them."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads
from etv_beam.imaging.blots import Ink
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.geometry import OUTWARD
from etv_beam.recognition.marks import MARGIN

MAX_SLANT = math.radians(10)
# In word heights.
SHORT_WORD = 4
TALL = 1.3
MIN_LETTER, MAX_ROW = 0.3, 1.15
MIN_PITCH, MAX_ROW_OVERLAP, MAX_LETTER_GAP = 0.45, 0.25, 0.25
SLACK, MIN_SHARE_IN_LINE, MIN_SHARE_NEXT = 0.1, 0.85, 0.2
MIN_SIDEWAYS_ASPECT = 1.4

Judge: TypeAlias = Callable[[Quads], Array]
"""Says yes or no of each quad."""


def sort_boxes(ink: Ink, boxes: Boxes, reads_sideways: Judge) -> tuple[Boxes, Boxes]:
    """The boxes that lie with the page, and those across it, turned to read upwards.

    A tall box holds a large word, a word on its side, or several rows of a table's column.
    """
    bounds, centres = ink.bounds(boxes.quads), (ink.blots[:, :2] + ink.blots[:, 2:]) / 2
    widths, heights = (bounds[:, 2:] - bounds[:, :2]).T
    turns = geometry.angles(boxes.quads) - ink.angle
    is_square = np.abs(geometry.tilt(turns)) < MAX_SLANT
    is_tall = is_square & (heights > TALL * ink.height)
    held = {
        at: ink.blots[((centres > bounds[at, :2]) & (centres < bounds[at, 2:])).all(axis=1)]
        for at in np.flatnonzero(is_tall)
    }
    # The letters of a word on its side stand in close rows. Only reading tells it from a column.
    may_be_sideways = is_tall & (heights > MIN_SIDEWAYS_ASPECT * widths)
    may_be_sideways[may_be_sideways] = [
        _is_close(held[at], ink.height) for at in np.flatnonzero(may_be_sideways)
    ]
    is_sideways = may_be_sideways.copy()
    if is_sideways.any():
        is_sideways[is_sideways] = reads_sideways(ink.quads(bounds[is_sideways]))
        # One that reads badly alone goes with the words above and below it, as does a short one,
        # which is near square.
        is_sideways |= may_be_sideways & (_share_in_line(bounds, is_sideways) > MIN_SHARE_NEXT)
        is_sideways |= is_square & (_share_in_line(bounds, is_sideways) > MIN_SHARE_IN_LINE)
    is_stack, pieces = np.zeros(len(bounds), bool), Boxes.empty()
    for at in np.flatnonzero(is_tall & ~is_sideways):
        rows = _rows(held[at], ink.height)
        # One row in a wide box is a large word of low letters.
        if len(rows) > (widths[at] > heights[at]):
            is_stack[at] = True
            quads = ink.quads(rows + MARGIN * ink.height * OUTWARD)
            pieces = pieces.join(boxes.take(np.full(len(rows), at))._replace(quads=quads))
    quarters = np.rint(turns / (math.pi / 2)).astype(int)
    # Elsewhere the detector can only guess which way it reads.
    is_guess = is_square & (quarters % 2 == 1) & ~is_sideways
    quads = geometry.turn(boxes.quads, -(quarters + 1) * is_sideways - quarters * is_guess)
    boxes = _squared(boxes._replace(quads=quads), ink.angle)
    return boxes.take(~is_stack & ~is_sideways).join(pieces), boxes.take(is_sideways)


def _share_in_line(bounds: Array, is_sideways: Array) -> Array:
    """Of each box, that lies just above or below a sideways one."""
    words = bounds[is_sideways]
    columns = words + (words[:, 2:3] - words[:, :1]) * (-SLACK, -TALL, SLACK, TALL)
    return geometry.covered_share(*map(geometry.from_bounds, (bounds, columns)))


def _is_close(blots: Array, height: float) -> bool:
    """Whether most of the blanks down a box are as narrow as those between letters."""
    _, tops, _, bottoms = blots[np.argsort(blots[:, 1])].T
    gaps = tops[1:] - np.maximum.accumulate(bottoms[:-1])
    return bool(2 * np.sum(gaps > MAX_LETTER_GAP * height) <= np.sum(gaps > 0))


def _rows(blots: Array, height: float) -> Array:
    """Their bounds, if blots stand in rows that are about a word high. Else nothing."""
    letters = blots[blots[:, 3] - blots[:, 1] > MIN_LETTER * height]
    middles = letters[:, 1::2].mean(axis=1)
    row_of = np.cumsum(np.diff(np.sort(middles), prepend=-np.inf) > MIN_PITCH * height) - 1
    rows = geometry.joint_bounds(letters[np.argsort(middles)], row_of, row_of.max(initial=-1) + 1)
    heights = (rows[:, 3] - rows[:, 1]) / height
    are_apart = (rows[:-1, 3] - rows[1:, 1] < MAX_ROW_OVERLAP * height).all()
    are_words = len(rows) and np.median(heights) < MAX_ROW
    return rows if are_apart and are_words else rows[:0]


def _squared(boxes: Boxes, angle: float) -> Boxes:
    """A short word's own tilt is less exact than its page's."""
    tilts = geometry.tilt(geometry.angles(boxes.quads) - angle)
    is_short = geometry.widths(boxes.quads) < SHORT_WORD * geometry.heights(boxes.quads)
    centres = boxes.quads.mean(axis=1, keepdims=True)
    turns = -tilts * (is_short & (np.abs(tilts) < MAX_SLANT))
    return boxes._replace(quads=geometry.rotate(boxes.quads - centres, turns[:, None]) + centres)
