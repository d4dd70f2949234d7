"""The lines to read on paper: the detector's words, and all the ink that may belong with them.

A box that stops short of a sign or a digit gives a wrong number that reads well. So the ink
decides where a line ends, and the recogniser decides what of it is text.
"""

import math
from collections.abc import Sequence

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.imaging.blots import Ink, find_ink
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.geometry import OUTWARD
from etv_beam.imaging.runs import chain, directions, enclosures, members, outlines
from etv_beam.imaging.suppression import survivors
from etv_beam.recognition.box_sorting import MAX_SLANT, Judge, sort_boxes
from etv_beam.recognition.cells import with_cells
from etv_beam.recognition.marks import MARGIN, MAX_BLOT, lone_marks, loose_marks, stretched
from etv_beam.recognition.text_line import TextLine

# In word heights.
MAX_WORD_GAP, MAX_READ_GAP = 1.6, 0.9
OTHER_TYPE_RATIO, OTHER_TYPE_GAP = 1.45, 0.6
MAX_OVERLAP = 0.25
MIN_FITTED_HEIGHT = 0.55
MIN_INKED_SHARE, MIN_FITTED_SHARE = 0.4, 0.52


def boxed_lines(boxes: Boxes, runs: Sequence[Array]) -> list[TextLine]:
    """In a scene, where there is no ink to go by."""
    parts = [boxes.take(run) for run in runs]
    quads = outlines(boxes.quads, runs)
    apart = survivors(quads, np.array([part.scores.mean() for part in parts]))
    return [
        TextLine(quads[at], parts[at], parts[at].quads, quads[:0]) for at in np.flatnonzero(apart)
    ]


def find_lines(
    greys: Pixels, boxes: Boxes, angle: float, known: Quads, on_paper: bool, reads_sideways: Judge
) -> list[TextLine]:
    """`known` are words that need no reading. Only on even paper is a lone blot worth a try."""
    ink = find_ink(greys, boxes.quads, angle)
    level, sideways = sort_boxes(ink, boxes, reads_sideways)
    lines = []
    if len(sideways.scores):
        turned = find_ink(greys, sideways.quads, angle - math.pi / 2)
        lines = _lines(turned, sideways, np.concatenate([known, level.quads]), with_lone=False)
        known = np.concatenate([known, [line.quad for line in lines]])
    return lines + _lines(ink, level, known, with_lone=on_paper) if len(level.scores) else lines


def _lines(ink: Ink, boxes: Boxes, known: Quads, with_lone: bool) -> list[TextLine]:
    marks, is_loose = loose_marks(ink, np.concatenate([boxes.quads, known]))
    is_level = np.cos(2 * (geometry.angles(boxes.quads) - ink.angle)) > math.cos(2 * MAX_SLANT)
    reaches = boxes.quads.copy()
    reaches[is_level], is_taken = stretched(ink, boxes.quads[is_level], marks)
    if with_lone:
        lone = ink.quads(lone_marks(ink, marks[~is_taken], is_loose, ink.bounds(boxes.quads)))
        lone = lone[geometry.covered_share(lone, np.concatenate([reaches, known])) < MAX_OVERLAP]
        boxes = boxes.join(Boxes(lone, np.zeros(len(lone)), np.zeros((len(lone), 2))))
        reaches = np.concatenate([reaches, lone])

    words, run_of = members(chain(reaches, MAX_WORD_GAP))
    boxes, reaches = boxes.take(words), reaches[words]
    line_of = _parted(reaches, run_of)
    # The detector's boxes give the truer direction.
    is_telling = (boxes.scores > 0) | (np.bincount(line_of, boxes.scores) == 0)[line_of]
    angles = directions(boxes.quads[is_telling], line_of[is_telling])
    quads = geometry.from_bounds(enclosures(reaches, line_of, angles), angles)
    # A stray box that joined no run may still lie within one, and would be read twice.
    apart = np.flatnonzero(survivors(quads, np.ones(len(quads))))
    quads, angles = quads[apart], angles[apart]
    blots, homes = _letters(ink, quads, angles)
    starts, stops = np.searchsorted(line_of, [apart, apart + 1]).tolist()
    lines = [
        TextLine(quad, boxes.take(own), reaches[own], letters)
        for quad, own, letters in zip(
            _fitted(ink, quads, angles, blots, homes),
            map(slice, starts, stops),
            np.split(blots, np.searchsorted(homes, np.arange(1, len(quads)))),
            strict=True,
        )
    ]
    return with_cells(ink, lines)


def _parted(quads: Quads, run_of: Array) -> Array:
    """Each word's line. Those far apart are read apart, so that no misreading can join them."""
    angles, heights = geometry.angles(quads[:-1]), geometry.heights(quads)
    gaps = geometry.bounds(quads[1:], angles)[:, 0] - geometry.bounds(quads[:-1], angles)[:, 2]
    shorter, taller = np.sort([heights[1:], heights[:-1]], axis=0)
    widest = np.where(taller > OTHER_TYPE_RATIO * shorter, OTHER_TYPE_GAP, MAX_READ_GAP) * shorter
    return np.asarray(np.r_[0, np.cumsum((gaps > widest) | (np.diff(run_of) > 0))])


def _letters(ink: Ink, lines: Quads, angles: Array) -> tuple[Quads, Array]:
    """The blots that are of a size with the line that holds them, line by line, and their lines."""
    homes = ink.homes(lines) - 1
    held = np.argsort(homes, kind="stable")[np.count_nonzero(homes < 0) :]
    blots, homes = ink.quads(ink.blots[held]), homes[held]
    _, tops, _, bottoms = geometry.bounds(blots, angles[homes]).T
    is_letter = bottoms - tops < MAX_BLOT * geometry.heights(lines)[homes]
    return blots[is_letter], homes[is_letter]


def _fitted(ink: Ink, lines: Quads, angles: Array, blots: Quads, homes: Array) -> Quads:
    """As long as their letters are, and no higher or more tilted than those need."""
    heights, widths = geometry.heights(lines), geometry.widths(lines)
    off_page = geometry.tilt(angles - ink.angle)
    with_page = angles - off_page * (np.abs(off_page) < MAX_SLANT)
    own, levelled = (enclosures(blots, homes, tried) for tried in (angles, with_page))
    is_level = levelled[:, 3] - levelled[:, 1] < own[:, 3] - own[:, 1]
    angles = np.where(is_level, with_page, angles)
    inked = np.where(is_level[:, None], levelled, own)
    rises = np.maximum(inked[:, 3] - inked[:, 1], 0)
    margins = MARGIN * np.minimum(heights, rises / MIN_FITTED_SHARE)
    inked += margins[:, None] * OUTWARD
    edges = geometry.bounds(lines, angles)
    # Light letters on a dark ground leave no blots, and marks alone are too low to go by.
    is_whole = np.bincount(homes, geometry.widths(blots), len(lines)) > MIN_INKED_SHARE * widths
    least = np.minimum(MIN_FITTED_SHARE * heights, MIN_FITTED_HEIGHT * ink.height)
    fits = is_whole & (rises > least) & (rises + 2 * margins < heights)
    edges[fits, 1::2] = inked[fits, 1::2]
    edges[:, 0], edges[:, 2] = np.minimum(edges, inked)[:, 0], np.maximum(edges, inked)[:, 2]
    return geometry.from_bounds(edges, angles)
