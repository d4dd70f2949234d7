"""The parts of a typed page that may hold words which its text layer lacks."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.imaging.blots import window
from etv_beam.imaging.ink import border_shade, detail
from etv_beam.inputs.loaded_page import ZOOM, Window
from etv_beam.inputs.pdf.document import PdfPage
from etv_beam.inputs.pdf.previews import MIN_CONTRAST, hidden

# In pixels of the previews.
MIN_DETAIL = 12
RULE_LENGTH = 15
TOUCHING = np.ones((7, 7), np.uint8)
# In pixels of the page.
MARGIN = 40
CELL = 16

THINNEST, THICKEST = 0.04, 0.4
"""A letter's strokes, in its height."""
MOST, NEARLY_ALL = 0.85, 0.95
MAX_HEIGHT_RATIO = 1.5
MAX_LINE_GAP = 1.5
"""Between the lines of one title, in its letters' height."""
MAX_WINDOWS = 6
MAX_SHARE = 0.6
"""Of the page. Past it, cutting the pictures out saves nothing."""


def left_to_read(
    page: PdfPage, text: list[int], backdrop: Pixels | None, unmapped: Sequence[Quads]
) -> tuple[Pixels | None, tuple[Window, ...]]:
    """The page's pixels and the windows on them that need OCR, if anything does."""
    boxes = [np.concatenate([quad.min(axis=0), quad.max(axis=0)]) for quad in unmapped]
    boxes += [] if backdrop is None else _pictures_in(backdrop)
    if not boxes:
        return None, ()
    # A word is found best among its neighbours.
    with hidden([] if unmapped else text):
        return page.render(), _windows_on(np.array(boxes), page.width, page.height)


def _pictures_in(bare: Pixels) -> list[Array]:
    """Left, top, right and bottom of each drawing that is more than level and upright rules."""
    rows, columns = _near_changes(bare), _near_changes(bare.T)
    if not len(rows) or not len(columns):
        return []
    # A rule looks the same all along, and on most pages there is little else.
    squeezed = bare[rows].take(columns, axis=1)
    edges = cv2.morphologyEx(squeezed, cv2.MORPH_GRADIENT, TOUCHING) > MIN_CONTRAST
    _, drawings, stats, _ = cv2.connectedComponentsWithStats(edges.view(np.uint8))
    x, y, width, height, _ = stats[1:].T
    bounds = np.c_[columns[x], rows[y], columns[x + width - 1] + 1, rows[y + height - 1] + 1]
    is_picture = np.array([_is_lettering(bare[window(one)]) for one in bounds], bool)
    if cv2.countNonZero(is_detail := detail(squeezed, RULE_LENGTH)) > MIN_DETAIL:
        is_detail |= detail(squeezed, RULE_LENGTH, MIN_CONTRAST)  # pale words are read too
        is_picture |= np.isin(np.arange(1, len(stats)), drawings[(is_detail > 0) & edges])
    pictures, plain = bounds[is_picture], bounds[~is_picture]
    letters = [one for one in plain if _may_be_letters(one, pictures)]
    return [one / ZOOM for one in (*pictures, *letters)]


def _is_lettering(drawing: Pixels) -> bool:
    """A large E, H or T is all rules, but thick ones: a stem, and arms that enclose nothing."""
    if len(drawing) <= RULE_LENGTH:
        return False
    contrast = cv2.absdiff(drawing, np.full_like(drawing, border_shade(drawing)))
    ink = (contrast > contrast.max() / 2).view(np.uint8)
    if not (height := cv2.boundingRect(ink)[3]):
        return False

    def share(across: float, down: float) -> float:
        """Of the ink, in which a rectangle fits."""
        shape = np.ones((math.ceil(down), math.ceil(across)), np.uint8)
        return cv2.countNonZero(cv2.morphologyEx(ink, cv2.MORPH_OPEN, shape)) / int(ink.sum())

    thin, thick = THINNEST * height, THICKEST * height
    return (
        share(thin, thin) > MOST
        and 0 < share(thin, MOST * height) < NEARLY_ALL
        and not share(thick, thick)
        and cv2.connectedComponents(1 - ink)[0] == 2
    )


def _may_be_letters(drawing: Array, pictures: Array) -> bool:
    """Even a large I is as high as the other letters in its line or the next."""
    top, bottom = drawing[1::2].tolist()
    if (height := bottom - top) <= RULE_LENGTH:
        return False
    tops, bottoms = pictures[:, 1::2].T
    ratios = (bottoms - tops) / height
    is_near = np.maximum(tops - bottom, top - bottoms) < MAX_LINE_GAP * height
    return bool((is_near & (np.maximum(ratios, 1 / ratios) < MAX_HEIGHT_RATIO)).any())


def _windows_on(boxes: Array, width: int, height: int) -> tuple[Window, ...]:
    """A few that hold all the boxes and do not overlap. None where the whole page is as good."""
    boxes = np.add(boxes, [-MARGIN, -MARGIN, MARGIN, MARGIN]).clip(0, [width, height] * 2)
    corners = np.floor(boxes[:, :2] / CELL), np.ceil(boxes[:, 2:] / CELL)
    cells = np.hstack(corners).astype(int).tolist()
    grid = np.zeros((math.ceil(height / CELL), math.ceil(width / CELL)), np.uint8)
    while True:
        for left, top, right, bottom in cells:
            grid[top:bottom, left:right] = 1
        stats = cv2.connectedComponentsWithStats(grid)[2][1:].tolist()
        cells = [(x, y, x + across, y + down) for x, y, across, down, _ in stats]
        if len(cells) > MAX_WINDOWS:
            x, y, across, down = cv2.boundingRect(grid)
            cells = [(x, y, x + across, y + down)]
        elif all(across * down == area for _, _, across, down, area in stats):
            break
    if grid.mean() > MAX_SHARE:
        return ()
    return tuple(
        Window(left * CELL, top * CELL, min(right * CELL, width), min(bottom * CELL, height))
        for left, top, right, bottom in cells
    )


def _near_changes(pixels: Pixels) -> Array:
    """The rows within a rule's length of one that differs from the row before it."""
    changes = np.r_[False, (pixels[1:] != pixels[:-1]).any(axis=1)].view(np.uint8)
    return np.flatnonzero(cv2.dilate(changes[None], np.ones((1, 2 * RULE_LENGTH + 1), np.uint8)))
