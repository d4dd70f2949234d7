"""The lines to read on paper: the detector's words, and all the ink that may belong with them.

A box that stops short of a sign or a digit gives a wrong number that reads well. So the ink
decides where a line ends, and the recogniser decides what of it is text.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.imaging.blots import Ink, find_ink
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.runs import chain, main_angle, outline
from etv_beam.imaging.suppression import survivors
from etv_beam.recognition.box_sorting import MAX_SLANT, sort_boxes
from etv_beam.recognition.marks import MARGIN, MAX_BLOT, lone_marks, loose_marks, stretched

# In word heights.
MAX_WORD_GAP, MAX_READ_GAP = 1.6, 0.9
OTHER_TYPE_RATIO, OTHER_TYPE_GAP = 1.45, 0.6
MAX_OVERLAP = 0.25
MIN_INKED_SHARE, MIN_FITTED_HEIGHT = 0.4, 0.7


class TextLine(NamedTuple):
    quad: Quads
    boxes: Boxes
    """From the left. One that only the ink suggests has a score of 0."""
    reaches: Quads
    """Each box, stretched over the marks beside it."""
    blots: Quads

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
        )


def boxed_lines(boxes: Boxes, runs: Sequence[Array]) -> list[TextLine]:
    """In a scene, where there is no ink to go by."""
    parts = [boxes.take(run) for run in runs]
    quads = np.array([outline(part.quads) for part in parts])
    apart = survivors(quads, np.array([part.scores.mean() for part in parts]))
    return [
        TextLine(quads[at], parts[at], parts[at].quads, quads[:0]) for at in np.flatnonzero(apart)
    ]


def find_lines(pixels: Pixels, boxes: Boxes, known: Quads, on_paper: bool) -> list[TextLine]:
    """`known` are words that need no reading. Only on even paper is a lone blot worth a try."""
    angle = main_angle(boxes.quads, chain(boxes.quads, MAX_WORD_GAP))
    ink = find_ink(pixels, boxes.quads, angle)
    level, sideways = sort_boxes(ink, boxes)
    lines = []
    if len(sideways.scores):
        turned = find_ink(pixels, sideways.quads, angle - math.pi / 2)
        lines = _lines(turned, sideways, np.concatenate([known, level.quads]), with_lone=False)
        known = np.concatenate([known, [line.quad for line in lines]])
    return lines + _lines(ink, level, known, with_lone=on_paper) if len(level.scores) else lines


def _lines(ink: Ink, boxes: Boxes, known: Quads, with_lone: bool) -> list[TextLine]:
    marks, loose = loose_marks(ink, np.concatenate([boxes.quads, known]))
    is_level = np.cos(2 * (geometry.angles(boxes.quads) - ink.angle)) > math.cos(2 * MAX_SLANT)
    reaches = boxes.quads.copy()
    reaches[is_level], is_taken = stretched(ink, boxes.quads[is_level], marks)
    if with_lone:
        lone = ink.quads(lone_marks(ink, marks[~is_taken], loose, ink.bounds(boxes.quads)))
        lone = lone[geometry.covered_share(lone, np.concatenate([reaches, known])) < MAX_OVERLAP]
        boxes = boxes.join(Boxes(lone, np.zeros(len(lone)), np.zeros((len(lone), 2))))
        reaches = np.concatenate([reaches, lone])

    runs = [part for run in chain(reaches, MAX_WORD_GAP) for part in _parts(run, reaches[run])]
    quads = np.array([_outline(boxes.take(run), reaches[run]) for run in runs])
    # A stray box that joined no run may still lie within one, and would be read twice.
    apart = np.flatnonzero(survivors(quads, np.ones(len(quads))))
    blots, homes = ink.quads(ink.blots), ink.homes(quads[apart])
    return [
        _line(ink, quads[at], boxes.take(runs[at]), reaches[runs[at]], blots[homes == home])
        for home, at in enumerate(apart.tolist(), start=1)
    ]


def _parts(run: Array, quads: Quads) -> list[Array]:
    """Words that lie far apart are read apart, so that no misreading can join them."""
    if len(run) == 1:
        return [run]
    level, heights = (
        geometry.rotate(quads, -geometry.angles(quads[0]))[..., 0],
        geometry.heights(quads),
    )
    gaps = level[1:].min(axis=1) - level[:-1].max(axis=1)
    shorter, taller = np.sort([heights[1:], heights[:-1]], axis=0)
    widest = np.where(taller > OTHER_TYPE_RATIO * shorter, OTHER_TYPE_GAP, MAX_READ_GAP) * shorter
    return np.split(run, np.flatnonzero(gaps > widest) + 1)


def _outline(boxes: Boxes, reaches: Quads) -> Quads:
    """The detector's boxes give the truer direction."""
    detected = boxes.quads[boxes.scores > 0]
    angle = float(geometry.angles(outline(detected if len(detected) else boxes.quads)))
    return geometry.enclose(reaches, angle)


def _line(ink: Ink, quad: Quads, boxes: Boxes, reaches: Quads, blots: Quads) -> TextLine:
    """Fitted to its letters: as long as they are, and no higher or more tilted than they need."""
    angle, height = float(geometry.angles(quad)), float(geometry.heights(quad))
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
    return TextLine(quad, boxes, reaches, blots)
