"""Finds words of every size, while it spends the network's time only where they may be."""

import math
from itertools import compress

import cv2
import numpy as np

from etv_beam.detection.runtimes import Network
from etv_beam.detection.view import Tile, View
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels, Quads
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.ink import detail, letter_height
from etv_beam.runtime import deadlines

PAPER_PIXELS = 1_250_000
"""A letter page at about 115 DPI, where 10-point text is 16 pixels high."""
SCENE_PIXELS = 1024 * 576
LETTER_HEIGHT = 12.0
"""Print whose smaller letters are higher than this is found as well at a smaller scale."""

# Sizes are a word's short side, in pixels of the view.
SMALL_PRINT = 10.5
"""A page whose usual word is smaller gets a closer look."""
SMALL_WORD = 8
LARGE_WORD = 100
FEW_WORDS = 10

COARSER, FINER = 4.0, 2.0
WORTH_A_LOOK = 1.7
"""The least gain in scale."""
SURE_SCORE = 0.945

# Shares of a box that other boxes cover.
MAX_SHARE_OF_SMALL_WORDS, SAME_WORD_SHARE, FRAGMENT_SHARE = 0.2, 0.4, 0.5
HALO = 0.3
"""Around a word, in its size: the detail there is the word's own."""
MIN_NEW_WORD_ASPECT = 1.5
WIDESPREAD_SHARE = 0.6
RULE_LENGTH = 33

CONTRAST, FAINT_CONTRAST = 40, 14
PROBES = 2
PROBE_SIDE = 384
MIN_DETAIL = 100
"""Edge pixels in a tile, fewer than the smallest legible word has."""
MIN_FAR_DETAIL = MIN_DETAIL / FINER**2
"""With less, a tile will have too little at the next scale."""


def first_scale(pixels: Pixels, on_paper: bool) -> float:
    budget = PAPER_PIXELS if on_paper else SCENE_PIXELS
    scale = min(1.0, math.sqrt(budget / (pixels.shape[0] * pixels.shape[1])))
    if on_paper and scale > 1 / WORTH_A_LOOK:
        view = View(pixels, scale)
        height = letter_height(view.render(view.whole))
        # Shrinking until a closer look is due would cost more than it saves.
        scale = min(scale, max(scale * LETTER_HEIGHT / max(height, 1), 1 / WORTH_A_LOOK))
    return scale


def may_have_large_words(boxes: Boxes, scale: float) -> bool:
    """Letters that are too large give fragments, or nothing at all."""
    return not len(boxes.scores) or bool(boxes.sizes.max() * scale > LARGE_WORD / 2)


def add_large_words(
    network: Network, pixels: Pixels, boxes: Boxes, scale: float, min_score: float
) -> Boxes:
    """Zoom out for letters that were too large at `scale`, and drop the fragments of them."""
    while min(pixels.shape[:2]) * scale > LARGE_WORD:
        found = View(pixels, scale / COARSER).detect(network, max(min_score, SURE_SCORE))
        large = found.take(found.sizes * scale > LARGE_WORD)
        # Several rows of small words can pass for one large word from afar.
        legible = boxes.take(boxes.sizes * scale < LARGE_WORD / 2)
        large = large.take(
            geometry.covered_share(large.quads, legible.quads) < MAX_SHARE_OF_SMALL_WORDS
        )
        boxes = boxes.take(geometry.covered_share(boxes.quads, large.quads) < FRAGMENT_SHARE).join(
            large
        )
        if len(boxes.scores) and not len(large.scores):
            break
        scale /= COARSER
    return boxes


def add_small_words(
    network: Network,
    view: View,
    boxes: Boxes,
    min_score: float,
    on_paper: bool,
) -> Boxes:
    """Zoom in, up to full size, where fine detail is not yet explained by a word.

    The most detailed tiles are tried first. If they hold no new word, the detail is a picture.
    """
    scale, finest = view.scale, FINER if _is_small_print(boxes, 1.0) else 1.0
    suspects = None
    while scale < finest / WORTH_A_LOOK:
        settled = boxes.take(boxes.sizes * scale >= _trusted_size(boxes, scale, on_paper))
        explained = with_halos(settled)
        if suspects is None:
            suspects = _suspects(view, explained)
        scale = min(scale * FINER, finest)
        view = View(view.pixels, scale, view.angle)
        grid = view.tiles(PROBE_SIDE)
        amounts = {
            tile: cv2.countNonZero(unexplained(view, tile, explained, CONTRAST))
            for tile in compress(grid, geometry.covered_share(view.outlines(grid), suspects) > 0)
        }
        suspects = view.outlines([tile for tile in amounts if amounts[tile] > MIN_FAR_DETAIL])
        tiles = sorted((t for t in amounts if amounts[t] > MIN_DETAIL), key=lambda t: -amounts[t])
        probes = (not_under(view.detect(network, SURE_SCORE, [t]), settled) for t in tiles[:PROBES])
        if any(
            (geometry.areas(new.quads) > MIN_NEW_WORD_ASPECT * new.sizes**2).any() for new in probes
        ):
            # Large tiles waste less on context.
            is_widespread = len(tiles) > WIDESPREAD_SHARE * len(grid)
            found = not_under(
                view.detect(network, min_score, None if is_widespread else tiles), settled
            )
            boxes = not_under(boxes, found).join(found)
    return boxes


def with_halos(boxes: Boxes) -> Quads:
    return geometry.grow(boxes.quads, HALO * boxes.sizes, HALO * boxes.sizes)


def _suspects(view: View, explained: Quads) -> Quads:
    """Where finer detail may show. From afar small print is faint, but so is a scanner's noise."""
    mask = unexplained(view, view.whole, explained, FAINT_CONTRAST)
    grid = view.tiles(PROBE_SIDE // int(FINER))
    amounts = (cv2.countNonZero(mask[t.top : t.bottom, t.left : t.right]) for t in grid)
    return view.outlines([t for t, n in zip(grid, amounts, strict=True) if n > MIN_FAR_DETAIL])


def _trusted_size(boxes: Boxes, scale: float, on_paper: bool) -> float:
    if len(boxes.scores) < FEW_WORDS and on_paper:
        # From afar, a paragraph on a near-empty sheet passes for one word.
        return LARGE_WORD / 2
    return SMALL_PRINT if _is_small_print(boxes, scale) else SMALL_WORD


def _is_small_print(boxes: Boxes, scale: float) -> bool:
    return len(boxes.scores) > 0 and bool(np.median(boxes.sizes) * scale < SMALL_PRINT)


def unexplained(view: View, tile: Tile, explained: Quads, min_contrast: int) -> Pixels:
    """A mask of the edges in a tile that belong to no word or rule."""
    deadlines.check()
    mask, quads = detail(view.render(tile), RULE_LENGTH, min_contrast), view.place(explained, tile)
    for quad in quads[geometry.near_frame(quads, mask.shape[::-1])].round().astype(np.int32):
        cv2.fillConvexPoly(mask, quad, 0)
    return mask


def not_under(boxes: Boxes, others: Boxes) -> Boxes:
    return boxes.take(geometry.covered_share(boxes.quads, others.quads) < SAME_WORD_SHARE)
