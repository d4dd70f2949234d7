"""Measurements of light and dark."""

import cv2
import numpy as np

from etv_beam.imaging.arrays import Array, Pixels

FLAT_RANGE = 12
DUST_PIXELS = 18
PAPER_SHADES = 48
MIN_PAPER_SHARE = 0.72
MIN_SHEET_SHARE, MIN_TWO_TONE_SHARE = 0.25, 0.88
MIN_LETTERS = 40


def grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def rgb(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def marked_blocks(pixels: Pixels, side: int) -> Array:
    """For each square of `side` pixels, whether it holds more than dust, in any colour."""
    rows, columns = pixels.shape[0] // side, pixels.shape[1] // side
    means = cv2.resize(pixels, (columns, rows), interpolation=cv2.INTER_AREA)
    spread = cv2.absdiff(pixels, means.repeat(side, axis=1).repeat(side, axis=0))
    _, stands_out = cv2.threshold(spread, FLAT_RANGE * 2 // 3, 255, cv2.THRESH_BINARY)
    # Counted in overlapping squares, so that the grid cuts no lone digit down to dust.
    quarters = cv2.resize(stands_out, (2 * columns, 2 * rows), interpolation=cv2.INTER_AREA)
    counts = cv2.blur(quarters / 255, (2, 2), borderType=cv2.BORDER_CONSTANT) * side**2
    return np.asarray(counts.reshape(rows, 2, columns, 2, -1).max(axis=(1, 3, 4)) > DUST_PIXELS)


def letter_height(pixels: Pixels) -> float:
    """Of the smaller letters on paper, judged by the blots of ink. Zero where there are few."""
    greys = grey(pixels)
    _, is_light = cv2.threshold(greys, 0, 1, cv2.THRESH_OTSU)
    ink = 1 - is_light if 2 * cv2.countNonZero(is_light) > is_light.size else is_light
    _, _, blots, _ = cv2.connectedComponentsWithStats(ink)
    sizes = blots[1:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]]
    # Dots, dashes and rules are thin one way. A page may lie on its side.
    heights = sizes[sizes.min(axis=1) > 2].max(axis=1)
    if len(heights) < MIN_LETTERS:
        return 0.0
    # Weighted, as worn print breaks into many small blots. Capped, as a picture is one large one.
    return float(
        np.quantile(heights, 0.3, weights=heights.clip(max=24) ** 2, method="inverted_cdf")
    )


def is_flat(pixels: Pixels) -> bool:
    return bool(np.ptp(pixels) <= FLAT_RANGE)


def border_shade(pixels: Pixels) -> float:
    """The usual brightness along the edges, which is the background's."""
    return float(np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])))


def detail(pixels: Pixels, rule_length: int, min_contrast: int = 40) -> Pixels:
    """A mask of the edges that might be letters: all but those of level and upright rules."""
    greys = grey(pixels)
    edges = cv2.morphologyEx(greys, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    strong, faint = ((edges > limit).view(np.uint8) for limit in (min_contrast, min_contrast // 2))
    # A line of small letters is a bar of edges too, but unlike a rule it varies along its length.
    for shape in ((1, 3), (3, 1)):
        varies = cv2.morphologyEx(greys, cv2.MORPH_GRADIENT, np.ones(shape, np.uint8))
        steady = faint & (varies < min_contrast // 2)
        run = np.ones([rule_length if side > 1 else 1 for side in shape], np.uint8)
        rules = cv2.morphologyEx(steady, cv2.MORPH_OPEN, run)
        strong[cv2.dilate(rules, np.ones((9, 9), np.uint8)) > 0] = 0
    return strong


def is_print(pixels: Pixels) -> bool:
    """The one rule for paper or a screen, as against a scene: it is mostly one even background.

    A scanner's black borders are no part of the sheet.
    """
    step = max(1, min(pixels.shape[:2]) // 128)
    greys = grey(np.ascontiguousarray(pixels[::step, ::step]))
    shades = np.bincount(greys.ravel(), minlength=256)
    counts = np.convolve(shades, np.ones(PAPER_SHADES), "same")
    light, border = counts[len(counts) // 2 :].max(), shades[:PAPER_SHADES].sum()
    return bool(
        counts.max() > MIN_PAPER_SHARE * greys.size
        or (
            light > MIN_SHEET_SHARE * greys.size
            and light + border > MIN_TWO_TONE_SHARE * greys.size
        )
    )
