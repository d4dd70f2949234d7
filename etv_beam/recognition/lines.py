"""The lines to read on paper: the detector's words, and all the ink that may belong with them.

A box that stops short of a sign or a digit gives a wrong number that reads well. So the ink
decides where a line ends, and the recogniser decides what of it is text.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.imaging.blots import Ink, components, find_ink, window
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.runs import chain, main_angle, outline
from etv_beam.imaging.suppression import survivors

OUTWARD = np.array([-1, -1, 1, 1])
MAX_SLANT = math.radians(10)
# In word heights.
MAX_WORD_GAP = 1.6
MARK_GAP = 0.55
"""Blots this close along a line are one mark."""
DOT = 0.22
DOT_REACH, MARK_REACH = 0.45, 1.2
"""From a word to a mark that is read with it."""
MAX_BLOT = 1.5
LONE_HEIGHTS = (0.42, 1.5)
MARGIN = 0.09
SHORT_WORD = 4
MIN_STACK, MIN_ROW_GAP = 1.6, 0.25
CLEARANCE = 0.35
# Shares of the usual word's darkness.
MIN_LONE_DARKNESS, MAX_UNEVENNESS, FAINT = 0.5, 0.3, 0.3
MIN_INKED_SHARE, MIN_FITTED_HEIGHT = 0.4, 0.7
MAX_CLUTTER = 0.25
"""Other ink around a lone mark, as a share of its own."""


class TextLine(NamedTuple):
    quad: Quads
    boxes: Boxes
    """From the left. One that only the ink suggests has a score of 0."""
    reaches: Quads
    """Each box, stretched over the marks beside it."""
    blots: Quads
    is_faint: bool = False

    def turned(self, quarters: int) -> "TextLine":
        order = np.s_[:: -1 if quarters == 2 else 1]
        boxes = self.boxes._replace(quads=geometry.turn(self.boxes.quads, quarters))
        return self._replace(
            quad=geometry.turn(self.quad, quarters),
            boxes=boxes.take(order),
            reaches=geometry.turn(self.reaches, quarters)[order],
        )


def lone_words(boxes: Boxes) -> list[TextLine]:
    """In a scene neighbours differ in colour and perspective, so each word is a line."""
    alone = (boxes.take(np.s_[at : at + 1]) for at in np.flatnonzero(survivors(*boxes[:2])))
    return [TextLine(box.quads[0], box, box.quads, box.quads[:0]) for box in alone]


def find_lines(pixels: Pixels, boxes: Boxes, known: Quads) -> list[TextLine]:
    """`known` are words that need no reading."""
    angle = main_angle(boxes.quads, chain(boxes.quads, MAX_WORD_GAP))
    ink = find_ink(pixels, boxes.quads, angle)
    boxes = _unstacked(ink, boxes)
    marks, loose = _loose_marks(ink, np.concatenate([boxes.quads, known]))
    is_level = np.cos(2 * (geometry.angles(boxes.quads) - angle)) > math.cos(2 * MAX_SLANT)
    boxes = _squared(boxes, angle)
    reaches = boxes.quads.copy()
    reaches[is_level], is_taken = _stretched(ink, boxes.quads[is_level], marks)
    lone = ink.quads(_lone_marks(ink, marks[~is_taken], loose))
    lone = lone[geometry.covered_share(lone, np.concatenate([reaches, known])) < MAX_CLUTTER]
    boxes = boxes.join(Boxes(lone, np.zeros(len(lone)), np.zeros((len(lone), 2))))
    reaches = np.concatenate([reaches, lone])

    runs = chain(reaches, MAX_WORD_GAP)
    quads = np.array([_outline(boxes.take(run), reaches[run]) for run in runs])
    # A stray box that joined no run may still lie within one, and would be read twice.
    apart = np.flatnonzero(survivors(quads, np.ones(len(quads))))
    blots = ink.quads(ink.blots)
    homes = _homes(ink, quads[apart])
    return [
        _line(ink, quads[at], boxes.take(runs[at]), reaches[runs[at]], blots[homes == home])
        for home, at in enumerate(apart.tolist(), start=1)
    ]


def _squared(boxes: Boxes, angle: float) -> Boxes:
    """A short word's own tilt is less exact than its page's."""
    tilts = geometry.tilt(geometry.angles(boxes.quads) - angle)
    is_short = geometry.widths(boxes.quads) < SHORT_WORD * geometry.heights(boxes.quads)
    centres = boxes.quads.mean(axis=1, keepdims=True)
    turns = -tilts * (is_short & (np.abs(tilts) < MAX_SLANT))
    return boxes._replace(quads=geometry.rotate(boxes.quads - centres, turns[:, None]) + centres)


def _unstacked(ink: Ink, boxes: Boxes) -> Boxes:
    """Cut into its rows each box that holds part of a table's column, and not a word on its side.

    Rows are a word high, with blanks between them that are wider than those between letters.
    """
    bounds, centres = ink.bounds(boxes.quads), (ink.blots[:, :2] + ink.blots[:, 2:]) / 2
    is_kept, pieces = np.ones(len(bounds), bool), Boxes.empty()
    for at in np.flatnonzero(bounds[:, 3] - bounds[:, 1] > MIN_STACK * ink.height):
        own = ink.blots[((centres > bounds[at, :2]) & (centres < bounds[at, 2:])).all(axis=1)]
        own = own[np.argsort(own[:, 1])]
        gaps = own[1:, 1] - np.maximum.accumulate(own[:-1, 3])
        groups = np.split(own, np.flatnonzero(gaps > MIN_ROW_GAP * ink.height) + 1)
        if len(groups) > 1:
            rows = np.array([[*row[:, :2].min(axis=0), *row[:, 2:].max(axis=0)] for row in groups])
            heights = (rows[:, 3] - rows[:, 1]) / ink.height
            rows = rows[heights > DOT]
            if (
                len(rows) > 1
                and heights[heights > DOT].min() > LONE_HEIGHTS[0]
                and heights.max() < 1
            ):
                quads = ink.quads(rows + MARGIN * ink.height * OUTWARD)
                is_kept[at] = False
                pieces = pieces.join(boxes.take(np.full(len(rows), at))._replace(quads=quads))
    return boxes.take(is_kept).join(pieces)


def _outline(boxes: Boxes, reaches: Quads) -> Quads:
    """The detector's boxes give the truer direction."""
    detected = boxes.quads[boxes.scores > 0]
    angle = float(geometry.angles(outline(detected if len(detected) else boxes.quads)))
    return geometry.enclose(reaches, angle)


def _line(ink: Ink, quad: Quads, boxes: Boxes, reaches: Quads, blots: Quads) -> TextLine:
    """Fitted to its letters: as long as they are, and no higher or more tilted than they need."""
    angle, height = float(geometry.angles(quad)), float(geometry.heights(quad))
    is_faint = ink.darkness[window(ink.bounds(quad))].max(initial=0) < FAINT * ink.contrast
    blots = blots[np.ptp(geometry.rotate(blots, -angle)[..., 1], axis=1) < MAX_BLOT * height]
    if len(blots):
        off_page = geometry.tilt(angle - ink.angle)
        tries = [angle, angle - off_page] if abs(off_page) < MAX_SLANT else [angle]
        inked = min(
            (geometry.enclose(blots, a) for a in tries), key=lambda q: float(geometry.heights(q))
        )
        angle = float(geometry.angles(inked))
        level, own = (
            geometry.rotate(geometry.enclose(quad, angle), -angle),
            geometry.rotate(inked, -angle),
        )
        (left, top), (right, bottom) = own[0] - MARGIN * height, own[2] + MARGIN * height
        # Light letters on a dark ground leave no blots, and small letters alone are too low.
        is_whole = geometry.widths(blots).sum() > MIN_INKED_SHARE * geometry.widths(quad)
        if not (is_whole and MIN_FITTED_HEIGHT * height < bottom - top < height):
            top, bottom = level[0, 1], level[2, 1]
        box = geometry.box_quads(min(left, level[0, 0]), top, max(right, level[2, 0]), bottom)
        quad = geometry.rotate(box, angle)
    return TextLine(quad, boxes, reaches, blots, bool(is_faint))


def _homes(ink: Ink, quads: Quads) -> Array:
    """For each blot, the number of the quad that holds its centre, from 1, or else 0."""
    painted = np.zeros(ink.labels.shape, np.int32)
    corners = (geometry.transform(quads, ink.matrix) - 0.5).round().astype(np.int32)
    for number, quad in enumerate(corners, start=1):
        cv2.fillConvexPoly(painted, quad, number)
    columns, rows = ((ink.blots[:, :2] + ink.blots[:, 2:] - 1) // 2).astype(int).T
    return np.asarray(painted[rows, columns])


def _loose_marks(ink: Ink, words: Quads) -> tuple[Array, Pixels]:
    """The bounds of the ink that is in no word, joined along its lines, and a mask of it."""
    is_loose = _homes(ink, words) == 0
    loose = np.r_[False, is_loose].view(np.uint8)[ink.labels]
    sizes = ink.blots[:, 2:] - ink.blots[:, :2]
    is_small = is_loose & (sizes[:, 1] < MAX_BLOT * ink.height) & (sizes.max(axis=1) > 1)
    reach, joined = round(MARK_GAP * ink.height / 2), np.zeros_like(loose)
    for left, top, right, bottom in ink.blots[is_small].astype(int).tolist():
        joined[top:bottom, max(left - reach, 0) : right + reach] = 1
    return components(joined)[1] + (reach, 0, -reach, 0), loose


def _stretched(ink: Ink, quads: Quads, marks: Array) -> tuple[Quads, Array]:
    """Level words, each stretched over the marks that are nearest to it, and which those are."""
    words = ink.bounds(quads)
    heights = words[:, 3] - words[:, 1]
    zones = words + MARK_REACH * heights[:, None] * (-1, 0, 1, 0)
    word, mark = geometry.touching(geometry.box_quads(*zones.T), geometry.box_quads(*marks.T))
    own, other, height = words[word], marks[mark], heights[word]
    before, after = own[:, 0] - other[:, 0], other[:, 2] - own[:, 2]
    gaps = np.maximum(own[:, 0] - other[:, 2], other[:, 0] - own[:, 2]) / height
    sizes = (other[:, 2:] - other[:, :2]) / height[:, None]
    depth = ((other[:, 1] + other[:, 3]) / 2 - own[:, 1]) / height
    fits = (depth > 0) & (depth < 1 + MARGIN) & (sizes[:, 1] < MAX_BLOT)
    fits &= (sizes.max(axis=1) > DOT) | (gaps < DOT_REACH)
    by_gap = np.flatnonzero(fits)[np.argsort((gaps + np.abs(depth - 0.5))[fits])]
    taken, first = np.unique(mark[by_gap], return_index=True)
    pairs, growth = by_gap[first], np.zeros((len(quads), 2))
    np.maximum.at(growth, word[pairs], (np.c_[before, after] + MARGIN * height[:, None])[pairs])
    shifts = np.zeros((len(quads), 4, 2))
    level = geometry.transform(quads, ink.matrix)
    is_left = level[..., 0] < level[..., 0].mean(axis=1, keepdims=True)
    shifts[..., 0] = np.where(is_left, -growth[:, :1], growth[:, 1:])
    stretched = geometry.transform(level + shifts, np.linalg.inv(ink.matrix))
    return stretched, np.isin(np.arange(len(marks)), taken)


def _lone_marks(ink: Ink, marks: Array, loose: Pixels) -> Array:
    """A word's bounds for each mark that is shaped like one, or like a dash, on clean paper."""
    widths, heights = ((marks[:, 2:] - marks[:, :2]) / ink.height).T
    is_dash = (widths > DOT) & (widths < MAX_BLOT) & (heights < np.minimum(widths / 2, DOT))
    is_word = (heights > LONE_HEIGHTS[0]) & (heights < LONE_HEIGHTS[1])
    found = []
    for mark, dash in zip(marks[is_dash | is_word], is_dash[is_dash | is_word], strict=True):
        own, around = window(mark), window(mark + CLEARANCE * ink.height * OUTWARD)
        if (
            ink.darkness[own].max(initial=0) > MIN_LONE_DARKNESS * ink.contrast
            and np.ptp(ink.paper[around]) < MAX_UNEVENNESS * ink.contrast
            and loose[around].sum() < (1 + MAX_CLUTTER) * loose[own].sum()
        ):
            margin = MARGIN * ink.height
            rise = (ink.height * (1 - MARGIN) - mark[3] + mark[1]) / 2 if dash else margin
            found.append(np.add(mark, (-margin, -rise, margin, rise)))
    return np.reshape(found, (-1, 4))
