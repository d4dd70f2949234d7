"""The size and the weight of words that have no font to tell them, from their pixels."""

import re
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.imaging.blots import window
from etv_beam.structure.sheet import Sheet, View

WORKING_HEIGHT = 36
"""Pixels that a usual word is high, at most, while it is measured."""
BOLD_RATIO = 1.22
"""Of a word's strokes for its size, to those of the page's lighter words."""
LIGHTER_QUANTILE = 0.4
MIN_SLANT = 0.1
MIN_LETTERS = 2
MAX_MARGIN = 0.4
"""In word heights, between a box's end and its ink."""

SIDE_BEARINGS = 0.25
"""Of a letter's pitch, that is blank."""
MAX_EVENNESS, CHANCE_EVENNESS = 0.45, 0.8
"""From -1 to 1: of proportional type, and what one blank more may add to it by chance."""
MIN_EVEN_BLANKS = 6
"""On a page that has any monospaced type. One short word may be even by chance."""

# How far letters reach from the baseline, in the type's size.
X_HEIGHT, ASCENT, DESCENT, FULL_HEIGHT = 0.48, 0.7, 0.21, 0.9
LOW_LETTERS = re.compile(r"[acegmnopqrsuvwxyz.,:;-]+")
DESCENDER = re.compile(r"[gjpqyQ()\[\]{}|\\/@]")
LOWER_CASE = re.compile(r"[a-z].*[a-z].*[a-z]")
"""Capitals and digits are about equally wide in any font."""
LAST_LATIN = "\u024f"


class Ink(NamedTuple):
    """Of a word, in pixels of its box."""

    height: int
    stroke: float
    slant: float
    columns: bytes
    """1 for each that has ink."""


def measure(sheet: Sheet, view: View) -> None:
    """Sets each word's size and weight, and draws its ends in to its ink, so that gaps are true.

    A word too short to tell its type goes with its run.
    """
    sizes, strokes, slants = np.full((3, len(sheet.texts)), np.nan)
    margins, letters = np.zeros((len(sizes), 2)), [b""] * len(sizes)
    for at, (text, bounds) in enumerate(zip(sheet.texts, view.bounds(sheet), strict=True)):
        patch = view.shades[window(bounds)]
        if patch.size and not sheet.is_turned[at] and (ink := _ink(patch)):
            margins[at] = ink.columns.index(1), ink.columns[::-1].index(1)
            if LOWER_CASE.search(text) and max(text) <= LAST_LATIN:
                letters[at] = ink.columns.strip(b"\0")
            if sum(map(str.isalnum, text)) >= MIN_LETTERS:
                sizes[at], strokes[at], slants[at] = (
                    ink.height / _reach(text),
                    ink.stroke,
                    ink.slant,
                )
    sheet.trim(*np.minimum(margins.T / view.scale, MAX_MARGIN * sheet.heights))
    if np.isnan(sizes).all():
        return
    unmeasured = sheet.heights * np.nanmedian(sizes / sheet.heights)
    for run in sheet.runs:
        known = run[~np.isnan(sizes[run])]
        sizes[run] = median((sizes[known] if len(known) else unmeasured[run]).tolist())
        if len(known):
            strokes[run] = np.interp(sheet.left[run], sheet.left[known], strokes[known])
            slants[run] = median(slants[known].tolist())
    # Blur thickens small type, so weight is not taken to grow as it shrinks.
    weights = strokes / np.maximum(sizes, np.median(sizes))
    is_bold = weights > BOLD_RATIO * np.nanquantile(weights, LIGHTER_QUANTILE)
    sheet.set_measures(sizes / view.scale, is_bold, slants > MIN_SLANT, _pitches(sheet, letters))


def _pitches(sheet: Sheet, letters: list[bytes]) -> Array:
    """In monospaced type, the blanks between a word's letters part it evenly."""
    inked = np.frombuffer(b"".join(letters), np.int8)
    widths = np.array([*map(len, letters)])
    changes = np.flatnonzero(inked[1:] != inked[:-1]) + 1
    blanks = (changes[::2] + changes[1::2]) / 2
    word = widths.cumsum().searchsorted(blanks)
    offsets, counts = blanks - (widths.cumsum() - widths / 2)[word], sheet.lengths[word]
    phases = offsets / widths[word] * (counts - SIDE_BEARINGS) - counts / 2
    seen = np.bincount(sheet.run[word], minlength=len(sheet.runs))
    evenness = np.bincount(sheet.run[word], np.cos(2 * np.pi * phases), len(seen))
    doubt = CHANCE_EVENNESS * np.sqrt(seen)
    excess = evenness - MAX_EVENNESS * seen
    is_fixed = excess > doubt
    is_fixed &= seen[is_fixed].sum() >= MIN_EVEN_BLANKS
    return np.asarray(is_fixed.astype(int) - (excess < 0))[sheet.run]


def _ink(patch: Pixels) -> Ink | None:
    _, ink = cv2.threshold(patch, 0, 1, cv2.THRESH_OTSU | cv2.THRESH_BINARY_INV)
    if 2 * cv2.countNonZero(ink) > ink.size and ink[[0, -1]].mean() > 0.5:  # light on dark
        ink, patch = 1 - ink, ~patch
    # Rules and the neighbouring lines lie beyond a blank row.
    rows = ink.any(axis=1).tobytes()
    height = max(map(len, rows.split(b"\0")))
    if not height or patch.shape[1] < 2:
        return None
    start = rows.index(b"\1" * height)
    own = patch[start : start + height]
    darkness = cv2.subtract(np.full_like(own, cv2.mean(patch, 1 - ink)[0]), own)
    sides = cv2.norm(darkness[:, 1:], darkness[:, :-1], cv2.NORM_L1)
    columns = ink[start : start + height].any(axis=0).tobytes()
    if not sides:
        return None
    # Across a leaning stroke, the shade changes downwards in step with how it changes sideways.
    across, down = cv2.spatialGradient(own)
    steep = cv2.norm(across, cv2.NORM_L2SQR)
    slant = float(np.vdot(across.astype(np.float32), down)) / max(steep, 1)
    return Ink(height, 2 * cv2.sumElems(darkness)[0] / sides, slant, columns)


def _reach(text: str) -> float:
    if max(filter(str.isalnum, text)) > LAST_LATIN:
        return FULL_HEIGHT
    return (X_HEIGHT if LOW_LETTERS.fullmatch(text) else ASCENT) + DESCENT * bool(
        DESCENDER.search(text)
    )
