"""The blots of ink on paper: letters, or parts of them, and whatever else is as small."""

from typing import NamedTuple

import cv2
import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads

WORKING_HEIGHT = 20
"""Pixels that a usual word is high, at most, while its blots are found."""
MIN_DARKNESS = 0.36
"""Of ink, as a share of the usual word's. Print from the back of a sheet is fainter."""
DARK_WORDS = 0.75
"""The quantile that counts as usual, as many boxes may hold such print."""
# In word heights.
STROKE = 0.7
RULE_ACROSS, RULE_DOWN = 2.5, 1.7
MAX_TILT = 0.004


class Ink(NamedTuple):
    """A page's ink, in a frame in which its text is level. Rules are left out."""

    matrix: Array
    """From the page to this frame."""
    angle: float
    height: float
    """Of a usual word."""
    paper: Pixels
    """The page as it would look without ink."""
    darkness: Pixels
    contrast: float
    """The darkness of a usual word."""
    labels: Array
    """For each pixel, the number of its blot, from 1."""
    blots: Array
    """The left, top, right and bottom of each."""

    def bounds(self, quads: Quads) -> Array:
        """Of the page's quads, in this frame."""
        return geometry.bounds(geometry.transform(quads, self.matrix))

    def quads(self, bounds: Array) -> Quads:
        """On the page."""
        return geometry.transform(geometry.from_bounds(bounds), np.linalg.inv(self.matrix))

    def homes(self, quads: Quads) -> Array:
        """For each blot, the number of the page's quad that holds its centre, from 1, or else 0."""
        painted = np.zeros(self.labels.shape, np.int32)
        corners = (geometry.transform(quads, self.matrix) - 0.5).round().astype(np.int32)
        for number, quad in enumerate(corners, start=1):
            cv2.fillConvexPoly(painted, quad, number)
        columns, rows = ((self.blots[:, :2] + self.blots[:, 2:] - 1) // 2).astype(int).T
        return np.asarray(painted[rows, columns])


def find_ink(greys: Pixels, words: Quads, angle: float) -> Ink:
    """Dark on light. The words that are known give the size and the darkness to look for."""
    height = max(float(np.median(geometry.heights(words))), 1.0)
    scale = min(WORKING_HEIGHT / height, 1.0)
    angle -= tilt if abs(tilt := geometry.tilt(angle)) < MAX_TILT else 0
    corners = geometry.box_quads(0, 0, *greys.shape[::-1])
    corners = geometry.transform(corners, geometry.affine(-angle, scale))
    matrix = geometry.affine(-angle, scale, target=-corners.min(axis=0))
    width, depth = np.maximum(np.ptp(corners, axis=0).round(), 1).astype(int).tolist()
    greys, height = geometry.warp(greys, matrix, (width, depth)), height * scale

    paper = _filtered(greys, cv2.MORPH_CLOSE, STROKE * height, STROKE * height)
    darkness = cv2.subtract(paper, greys)
    ink = Ink(matrix, angle, height, paper, darkness, 0.0, np.empty(0), np.empty(0))
    some = ink.bounds(words[:: len(words) // 40 + 1])
    contrast = float(
        np.quantile([darkness[window(bounds)].max(initial=0) for bounds in some], DARK_WORDS)
    )
    is_ink = (darkness > MIN_DARKNESS * contrast).view(np.uint8)
    # A rule's faint rim goes with it.
    rules = _filtered(is_ink, cv2.MORPH_OPEN, RULE_ACROSS * height, 1)
    rules |= _filtered(is_ink, cv2.MORPH_OPEN, 1, RULE_DOWN * height)
    labels, blots = components(cv2.subtract(is_ink, cv2.dilate(rules, np.ones((3, 3), np.uint8))))
    return ink._replace(contrast=contrast, labels=labels, blots=blots)


def components(mask: Pixels) -> tuple[Array, Array]:
    """Each pixel's number, from 1, and the bounds of what has each number."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    return labels, np.c_[stats[1:, :2], stats[1:, :2] + stats[1:, 2:4]].astype(float)


def window(bounds: Array) -> tuple[slice, slice]:
    left, top, right, bottom = (max(round(edge), 0) for edge in bounds.tolist())
    return slice(top, bottom), slice(left, right)


def _filtered(image: Pixels, operation: int, across: float, down: float) -> Pixels:
    # Odd sides, or the result would shift by a pixel.
    return cv2.morphologyEx(image, operation, np.ones((int(down) | 1, int(across) | 1), np.uint8))
