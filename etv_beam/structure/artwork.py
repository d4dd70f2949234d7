"""What a page shows besides its words: rules, and pictures."""

from typing import NamedTuple

import cv2
import numpy as np

from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.imaging.blots import components, window
from etv_beam.structure.boxes import Box, Rule, Rules
from etv_beam.structure.sheet import Sheet, View

WORKING_HEIGHT = 12
"""Pixels that a usual word is high, at most, in the view that is searched."""
MIN_RULE_CONTRAST, MIN_PICTURE_CONTRAST = 14, 24
MAX_SHARE_IN_WORDS = 0.85
"""A line that lies further within words is an underline, or part of their letters."""
LONGER = 3
"""Times the least length, that makes an edge a rule even within words."""
MIN_RULE_PIXELS = 4
"""A thin line's two edges, blurred, are so thick at any size of type."""
MIN_PICTURE_DETAIL = 0.015
"""The share of a picture's box that its edges cover."""
RULE_RIM = np.array([-2, -2, 2, 2])
"""Pixels round a rule's bounds."""

# In word heights.
MIN_ACROSS, MIN_DOWN = 2.0, 1.0
MIN_LONE_DOWN = 3
MAX_THICKNESS = 0.8
MAX_BREAK = 0.5
WORD_RIM = 0.25
PICTURE_GAP = 0.7
MIN_PICTURE_SIDE = 2.5


class Artwork(NamedTuple):
    rules: Rules = Rules([], [])
    pictures: list[Box] = []  # noqa: RUF012
    networks: list[Box] = []  # noqa: RUF012
    """Around rules of both directions that meet: a table's grid, a frame, a chart's axes."""
    has_figures: bool = True


def find_artwork(sheet: Sheet, view: View) -> Artwork:
    shades, height = view.shades, sheet.height * view.scale
    words = view.bounds(sheet)
    rim = WORD_RIM * height
    in_words = _painted(shades, words + np.array([-rim, 0, rim, 0]))
    steps = [
        cv2.morphologyEx(shades, cv2.MORPH_GRADIENT, _kernel(*size)) for size in ((1, 3), (3, 1))
    ]
    across = _lines(steps[0], in_words, MIN_ACROSS * height, height)
    in_words = _painted(shades, words + np.array([-rim / 2, -rim, rim / 2, rim]))
    down = _lines(cv2.transpose(steps[1]), cv2.transpose(in_words), MIN_DOWN * height, height)
    down = _long_or_joined(down[:, [1, 0, 3, 2]], _painted(shades, across + RULE_RIM), height)
    ruled = _painted(shades, np.r_[across, down] + RULE_RIM)

    detail = (cv2.max(*steps) > MIN_PICTURE_CONTRAST).view(np.uint8)
    detail[(ruled | _painted(shades, words + np.array([-rim, -rim, rim, rim]))) > 0] = 0
    gap = _kernel(PICTURE_GAP * height, PICTURE_GAP * height)
    pictures = [
        bounds
        for bounds in _large(cv2.morphologyEx(detail, cv2.MORPH_CLOSE, gap), height)
        if detail[window(bounds)].mean() > MIN_PICTURE_DETAIL
    ]
    level, upright = (map(view.box, bounds) for bounds in (across, down))
    rules = Rules(
        sorted(Rule((box.top + box.bottom) / 2, box.left, box.right) for box in level),
        sorted(Rule((box.left + box.right) / 2, box.top, box.bottom) for box in upright),
    )
    return Artwork(rules, [*map(view.box, pictures)], [*map(view.box, _large(ruled, height))])


def _lines(steps: Pixels, in_words: Pixels, min_length: float, height: float) -> Array:
    """The bounds of the level edges that are long, thin and not those of words."""
    edges = (steps > MIN_RULE_CONTRAST).view(np.uint8)
    long = cv2.morphologyEx(edges, cv2.MORPH_OPEN, _kernel(min_length, 1))
    # Letters make short edges, which must not thicken a rule that they touch.
    longer = cv2.morphologyEx(long & in_words, cv2.MORPH_OPEN, _kernel(LONGER * min_length, 1))
    clear = cv2.dilate(long & ~in_words, _kernel(LONGER * min_length, 1))
    long[in_words > cv2.max(longer, clear)] = 0
    _, found = components(cv2.morphologyEx(long, cv2.MORPH_CLOSE, _kernel(MAX_BREAK * height, 1)))
    found = found[found[:, 3] - found[:, 1] <= max(MAX_THICKNESS * height, MIN_RULE_PIXELS)]
    middles = ((found[:, 1] + found[:, 3]) // 2).astype(int)
    is_free = [
        in_words[y, int(left) : int(right)].mean() < MAX_SHARE_IN_WORDS
        for y, (left, _, right, _) in zip(middles, found.tolist(), strict=True)
    ]
    return np.asarray(found[np.array(is_free, bool)])


def _long_or_joined(down: Array, across: Pixels, height: float) -> Array:
    """A short upright line on its own is a letter's stem, or a bracket."""
    is_long = down[:, 3] - down[:, 1] > MIN_LONE_DOWN * height
    return np.asarray(down[is_long | np.array([across[window(b)].any() for b in down], bool)])


def _large(mask: Pixels, height: float) -> Array:
    _, found = components(mask)
    return np.asarray(found[(found[:, 2:] - found[:, :2]).min(axis=1) > MIN_PICTURE_SIDE * height])


def _painted(like: Pixels, boxes: Array) -> Pixels:
    mask = np.zeros_like(like)
    for left, top, right, bottom in boxes.round().clip(0).astype(int).tolist():
        mask[top:bottom, left:right] = 1
    return mask


def _kernel(across: float, down: float) -> Pixels:
    # Odd sides, or the result would shift by a pixel.
    return np.ones((int(down) | 1, int(across) | 1), np.uint8)
