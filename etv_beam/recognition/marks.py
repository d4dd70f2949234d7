"""Ink that the detector's boxes leave out: signs, stops, last digits and lone ones."""

import cv2
import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads
from etv_beam.imaging.blots import Ink, window
from etv_beam.imaging.geometry import OUTWARD

# In word heights.
MARK_GAP = 0.55
"""Blots this close along a line are one mark."""
DOT = 0.22
DOT_REACH, MARK_REACH = 0.45, 1.2
"""From a word to a mark that is read with it."""
MAX_BLOT, LEADER_HEIGHT = 1.5, 0.3
LONE_HEIGHTS = (0.42, 1.5)
MARGIN = 0.09
CLEARANCE = 0.35
MIN_LEADER_DOTS = 6
# Shares of the usual word's darkness.
MIN_LONE_DARKNESS, MAX_UNEVENNESS = 0.5, 0.3
MAX_CLUTTER = 0.25
"""Other ink around a lone mark, as a share of its own."""


def loose_marks(ink: Ink, words: Quads) -> tuple[Array, Array]:
    """The bounds of the ink that is in no word, joined along its lines, and which blots it is."""
    is_loose = ink.homes(words) == 0
    sizes = ink.blots[:, 2:] - ink.blots[:, :2]
    is_small = is_loose & (sizes[:, 1] < MAX_BLOT * ink.height) & (sizes.max(axis=1) > 1)
    is_low = is_small & (sizes[:, 1] < LEADER_HEIGHT * ink.height)
    rows, row_of = _joined(ink, ink.blots[is_low])
    # Leaders and dashed rules are no text, and a line that ran on over them would read badly.
    is_leader = np.bincount(row_of, minlength=len(rows)) >= MIN_LEADER_DOTS
    is_small[np.flatnonzero(is_low)[is_leader[row_of]]] = False
    is_loose[is_low] = is_small[is_low]
    return _joined(ink, ink.blots[is_small])[0], is_loose


def _joined(ink: Ink, blots: Array) -> tuple[Array, Array]:
    """The bounds of each chain of blots that lie close along a line, and each blot's chain."""
    reach, mask = round(MARK_GAP * ink.height / 2), np.zeros(ink.labels.shape, np.uint8)
    corners = blots.astype(int)
    for left, top, right, bottom in corners.tolist():
        mask[top:bottom, max(left - reach, 0) : right + reach] = 1
    count, labels = cv2.connectedComponents(mask)
    chain_of = labels[corners[:, 1], corners[:, 0]] - 1
    return geometry.joint_bounds(blots, chain_of, count - 1), chain_of


def stretched(ink: Ink, quads: Quads, marks: Array) -> tuple[Quads, Array]:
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


def lone_marks(ink: Ink, marks: Array, is_loose: Array, words: Array) -> Array:
    """A word's bounds for each mark that is shaped like one, on clean paper.

    Or like a dash, where it is solid and level with other words, as in a table's row.
    """
    widths, heights = ((marks[:, 2:] - marks[:, :2]) / ink.height).T
    is_dash = (widths > DOT) & (widths < MAX_BLOT) & (heights < np.minimum(widths / 2, DOT))
    is_word = (heights > LONE_HEIGHTS[0]) & (heights < LONE_HEIGHTS[1])
    found, by_label = [], np.r_[False, is_loose]
    for mark, dash in zip(marks[is_dash | is_word], is_dash[is_dash | is_word], strict=True):
        own, around = window(mark), window(mark + CLEARANCE * ink.height * OUTWARD)
        loose, near = by_label[ink.labels[own]], by_label[ink.labels[around]]
        middle = (mark[1] + mark[3]) / 2
        is_in_row = ((words[:, 1] < middle) & (middle < words[:, 3])).any()
        if (
            # A solid upright bar is a chart's tick or a piece of a rule.
            (is_in_row and loose.any(axis=0).all() if dash else not loose.all())
            and ink.darkness[own].max(initial=0) > MIN_LONE_DARKNESS * ink.contrast
            and np.ptp(ink.paper[around]) < MAX_UNEVENNESS * ink.contrast
            and near.sum() < (1 + MAX_CLUTTER) * loose.sum()
        ):
            margin = MARGIN * ink.height
            rise = (ink.height * (1 - MARGIN) - mark[3] + mark[1]) / 2 if dash else margin
            found.append(np.add(mark, (-margin, -rise, margin, rise)))
    return np.reshape(found, (-1, 4))
