"""What a page shows besides its words: rules, and pictures."""

from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np

from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.imaging.blots import window
from etv_beam.structure.boxes import Box, Rule, Rules
from etv_beam.structure.sheet import FONT_SIZE_STEP, Sheet, View

WORKING_HEIGHT = 12
"""Pixels that a usual word is high, at most, in the view that is searched."""
MIN_RULE_CONTRAST, MIN_PICTURE_CONTRAST = 14, 24
MIN_TYPED_CONTRAST = 7
"""Of a level edge where there is no noise. A table's rows are often shaded this faintly."""
MAX_SHARE_IN_WORDS = 0.85
"""A line that lies further within words is an underline, or part of their letters."""
LONGER = 3
"""Times the least length, that makes an edge a rule even within words."""
MIN_RULE_PIXELS = 4
"""A thin line's two edges, blurred, are so thick at any size of type."""
MAX_SLOPE = 0.03
MIN_PICTURE_DETAIL = 0.015
"""The share of a picture's box that its edges cover."""
RULE_RIM = np.array([-2, -2, 2, 2])
"""Pixels round a rule's bounds."""
BLANK_RIM = 20
"""Times as many, that are searched round all that is drawn. No filter reaches further."""
MAX_SPECKS = 300
TRANSPOSED = [1, 0, 3, 2]

# In word heights.
MIN_ACROSS, MIN_DOWN = 2.0, 1.0
MIN_LONE_DOWN = 3
MAX_THICKNESS = 0.8
MAX_BREAK = 0.5
WORD_RIM = 0.25
PICTURE_GAP = 0.7
MIN_PICTURE_SIDE = 2.5
FRAME_RIM = 1.0
STRAY_REACH = 3
MIN_SPECK, MAX_SPECK = 0.25, 1.0


class Artwork(NamedTuple):
    rules: Rules = Rules([], [])
    pictures: list[Box] = []  # noqa: RUF012
    networks: list[Box] = []  # noqa: RUF012
    """Around rules of both directions that meet: a table's grid, a frame, a chart's axes."""
    has_figures: bool = True
    specks: list[Box] = []  # noqa: RUF012
    """Small and compact, as bullets are."""
    surroundings: Array | None = None
    """For each word, the shade of its ground, and the share of stray ink near it."""


def find_artwork(sheet: Sheet, view: View) -> Artwork:
    view = _without_blank_margins(view)
    shades, height = view.shades, sheet.height * view.scale
    words = view.bounds(sheet)
    rim = WORD_RIM * height
    contrast = MIN_TYPED_CONTRAST if sheet.size_step == FONT_SIZE_STEP else MIN_RULE_CONTRAST
    steps = [
        cv2.morphologyEx(shades, cv2.MORPH_GRADIENT, _kernel(*size)) for size in ((1, 3), (3, 1))
    ]
    edges = (steps[0] > contrast).view(np.uint8), (steps[1] > MIN_RULE_CONTRAST).view(np.uint8)
    across = _lines(edges[0], words + np.array([-rim, 0, rim, 0]), MIN_ACROSS * height, height)
    in_words = words + np.array([-rim / 2, -rim, rim / 2, rim])
    down = _lines(cv2.transpose(edges[1]), in_words[:, TRANSPOSED], MIN_DOWN * height, height)
    ruled = _painted(shades, across + RULE_RIM)
    down = _long_or_joined(down[:, TRANSPOSED], ruled, words, height)
    ruled |= _painted(shades, down + RULE_RIM)

    detail = cv2.subtract((cv2.max(*steps) > MIN_PICTURE_CONTRAST).view(np.uint8), ruled)
    pictures = specks = np.empty((0, 4))
    if cv2.hasNonZero(detail):
        detail = cv2.subtract(detail, _painted(shades, words + np.array([-rim, -rim, rim, rim])))
        pictures, specks = _pictures(detail, height), _specks(detail, height)
    level, upright = (map(view.box, bounds) for bounds in (across, down))
    rules = Rules(
        sorted(Rule((box.top + box.bottom) / 2, box.left, box.right) for box in level),
        sorted(Rule((box.left + box.right) / 2, box.top, box.bottom) for box in upright),
    )
    networks = [*map(view.box, _large(_outlines(ruled), height))] if len(down) else []
    return Artwork(
        rules,
        [*map(view.box, pictures)],
        networks,
        specks=[*map(view.box, specks)],
        surroundings=_surroundings(shades, detail, words, STRAY_REACH * height),
    )


def _surroundings(shades: Pixels, detail: Pixels, words: Array, reach: float) -> Array:
    def edges(grown: float) -> Array:
        bounds = words + grown * np.array([-1, -1, 1, 1])
        return np.asarray(bounds.clip(0, np.tile(shades.shape[::-1], 2) - 1).astype(int).T)

    left, top, right, bottom = edges(0)
    grounds = np.median(shades[[top, top, bottom, bottom], [left, right, left, right]], axis=0)
    left, top, right, bottom = edges(reach)
    sums = cv2.integral(detail)
    stray = sums[bottom, right] - sums[bottom, left] - sums[top, right] + sums[top, left]
    return np.asarray(np.c_[grounds / 255, stray / np.maximum((right - left) * (bottom - top), 1)])


def _without_blank_margins(view: View) -> View:
    """Under typed words there is often no more than a rule."""
    marked = cv2.threshold(view.shades, 255 - MIN_TYPED_CONTRAST, 1, cv2.THRESH_BINARY_INV)[1]
    left, top, width, height = cv2.boundingRect(marked)
    rows, columns = window(np.array([left, top, left + width, top + height]) + BLANK_RIM * RULE_RIM)
    origin = view.origin + np.array([columns.start, rows.start]) / view.scale
    return View(view.shades[rows, columns], view.scale, origin)


def _lines(edges: Pixels, words: Array, min_length: float, height: float) -> Array:
    """The bounds of the level edges that are long, thin and not those of words."""
    seeds = cv2.erode(edges, _kernel(min_length, 1))
    # Only the rows that hold any are searched, each with the next so that they stay apart.
    is_held = seeds.max(axis=1) > 0
    if not len(ys := np.flatnonzero(is_held | np.roll(is_held, 1))):
        return np.empty((0, 4))
    long, in_words = cv2.dilate(seeds[ys], _kernel(min_length, 1)), _painted(edges, words)[ys]
    # Letters make short edges, which must not thicken a rule that they touch.
    longer = cv2.morphologyEx(long & in_words, cv2.MORPH_OPEN, _kernel(LONGER * min_length, 1))
    clear = cv2.dilate(long & ~in_words, _kernel(LONGER * min_length, 1))
    long = long & (~in_words | longer | clear)
    found = _outlines(cv2.morphologyEx(long, cv2.MORPH_CLOSE, _kernel(MAX_BREAK * height, 1)))
    lines = [
        (left, ys[top], right, ys[top] + bottom - top)
        for left, top, right, bottom in found.tolist()
        if _is_thin(long[top:bottom, left:right], height)
        and np.count_nonzero(in_words[(top + bottom) // 2, left:right])
        < MAX_SHARE_IN_WORDS * (right - left)
    ]
    return np.array(lines, float).reshape(-1, 4)


def _is_thin(line: Pixels, height: float) -> bool:
    """On a photograph, a long rule may drift by more than its thickness."""
    most, (depth, length) = max(MAX_THICKNESS * height, MIN_RULE_PIXELS), line.shape
    is_near_level = depth <= most + MAX_SLOPE * length
    return bool(depth <= most or (is_near_level and line.sum(axis=0).max() <= most))


def _pictures(detail: Pixels, height: float) -> Array:
    gap = _kernel(PICTURE_GAP * height, PICTURE_GAP * height)
    found = _large(_outlines(cv2.morphologyEx(detail, cv2.MORPH_CLOSE, gap)), height)
    return np.array([bounds for bounds in found if _is_detailed(detail, bounds, height)])


def _specks(detail: Pixels, height: float) -> Array:
    found = _outlines(detail)
    sides = np.sort(found[:, 2:] - found[:, :2]) / height
    return np.asarray(found[(sides[:, 0] > MIN_SPECK) & (sides[:, 1] < MAX_SPECK)][:MAX_SPECKS])


def _is_detailed(detail: Pixels, bounds: Array, height: float) -> bool:
    """Also within, as a rounded or shadowed frame is not."""
    within = bounds + FRAME_RIM * height * np.array([1, 1, -1, -1])
    shares = detail[window(bounds)].mean(), 2 * detail[window(within)].mean()
    return bool(min(shares) > MIN_PICTURE_DETAIL)


def _long_or_joined(down: Array, across: Pixels, words: Array, height: float) -> Array:
    """A short upright line is a bracket or letters' stems, if it is on its own or within a word."""
    is_long = down[:, 3] - down[:, 1] > MIN_LONE_DOWN * height
    lefts, rights = words[:, 0] + WORD_RIM * height, words[:, 2] - WORD_RIM * height
    middles = words[:, 1::2].mean(axis=1)

    def parts_cells(line: Array) -> bool:
        x, (top, bottom) = line[::2].mean(), line[1::2]
        strikes = (lefts < x) & (x < rights) & (top < middles) & (middles < bottom)
        return bool(across[window(line)].any() and not strikes.any())

    return np.asarray(down[is_long | np.array([*map(parts_cells, down)], bool)])


def _large(found: Array, height: float) -> Array:
    return np.asarray(found[(found[:, 2:] - found[:, :2]).min(axis=1) > MIN_PICTURE_SIDE * height])


def _outlines(mask: Pixels) -> Array:
    """The bounds of each blot. On a sparse mask, tracing is ten times as fast as labelling."""
    contours, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = compress(contours, links[0, :, 3] < 0) if contours else ()
    found = np.array([*map(cv2.boundingRect, outer)], int).reshape(-1, 4)
    found[:, 2:] += found[:, :2]
    return found


def _painted(like: Pixels, boxes: Array) -> Pixels:
    mask = np.zeros(like.shape, np.uint8)
    for left, top, right, bottom in boxes.round().clip(0).astype(int).tolist():
        mask[top:bottom, left:right] = 1
    return mask


def _kernel(across: float, down: float) -> Pixels:
    # Odd sides, or the result would shift by a pixel.
    return np.ones((int(down) | 1, int(across) | 1), np.uint8)
