"""Gives each word that was read in a line a quad that covers its ink."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads
from etv_beam.recognition.alignment import align
from etv_beam.recognition.lines import TextLine
from etv_beam.recognition.marks import MARGIN
from etv_beam.recognition.recognizer import UNREAD, Reading
from etv_beam.text.direction import UNSPACED, logical_order, printed_length

# In line heights.
HALF_LETTER = 0.12
LETTER_REACH = 0.6
"""From where the recogniser says that a letter is, to the far side of its ink."""
MAX_OVERHANG = 0.15
SPACE = 0.6
"""In letters."""
MIN_SHARE_IN_WORD = 0.6
MAX_SHARE_READ = 0.2
"""A box with less of it under words was found but not read."""


class Placed(NamedTuple):
    reading: Reading
    quad: Quads
    score: float
    """The detector's, or 0 for a word that it did not find."""


def place(readings: Sequence[Reading], line: TextLine) -> Iterator[Placed]:
    """Also the detector's boxes in which nothing was read."""
    angle = float(geometry.angles(line.quad))
    frame, boxes, reaches, blots = (
        _bounds(quads, angle) for quads in (line.quad, line.boxes.quads, line.reaches, line.blots)
    )
    height = frame[3] - frame[1]
    if spans := [reading.span for reading in readings if reading.span]:
        cores = frame[0] + np.array(spans) * (frame[2] - frame[0])
    else:
        readings = [readings[at] for at in logical_order([r.text for r in readings])]
        cores = _estimated_cores([reading.text for reading in readings], reaches, height)
    cuts = [frame[0], *(_cut(a[1], b[0], blots) for a, b in pairwise(cores.tolist())), frame[2]]
    read = np.zeros(len(boxes))
    widths = np.maximum(boxes[:, 2] - boxes[:, 0], 1e-6)
    for reading, core, (start, end) in zip(readings, cores, pairwise(cuts), strict=False):
        start = max(start, core[0] - (LETTER_REACH + MARGIN) * height)
        end = min(end, core[1] + (LETTER_REACH + MARGIN) * height)
        shares = np.clip(np.minimum(boxes[:, 2], end) - np.maximum(boxes[:, 0], start), 0, None)
        under = shares > MIN_SHARE_IN_WORD * np.minimum(widths, end - start) / 2
        read += shares / widths
        nearest = under if under.any() else np.abs(boxes[:, 0] - core[0]).argmin()[None]
        ink = blots[(blots[:, 2] > start + 1) & (blots[:, 0] < end - 1)]
        edges = np.concatenate([
            (core + HALF_LETTER * height * np.array([-1, 1])),
            (ink[:, ::2] + MARGIN * height * np.array([-1, 1])).ravel(),
            boxes[shares > MIN_SHARE_IN_WORD * widths if len(ink) else under, ::2].ravel(),
        ])  # fmt: skip
        overhang = MAX_OVERHANG * height
        levels = np.r_[boxes[nearest, 1::2].ravel(), ink[:, 1::2].ravel()]
        top, bottom = max(levels.min(), frame[1] - overhang), min(levels.max(), frame[3] + overhang)
        left = max(edges.min(), start)
        quad = geometry.box_quads(left, top, max(min(edges.max(), end), left + 1), bottom)
        score = float(line.boxes.scores[under].max(initial=0))
        yield Placed(reading, geometry.rotate(quad, angle), score)
    for at in np.flatnonzero((read < MAX_SHARE_READ) & (line.boxes.scores > 0)):
        yield Placed(UNREAD, line.boxes.quads[at], float(line.boxes.scores[at]))


def _bounds(quads: Quads, angle: float) -> Array:
    level = geometry.rotate(quads, -angle)
    return np.concatenate([level.min(axis=-2), level.max(axis=-2)], axis=-1)


def _cut(last_letter: float, next_letter: float, blots: Array) -> float:
    """The middle of the widest blank between two words."""
    between = blots[(blots[:, 2] > last_letter) & (blots[:, 0] < next_letter), ::2]
    widest, cut, inked = 0.0, (last_letter + next_letter) / 2, last_letter
    for left, right in [*sorted(between.tolist()), (next_letter, next_letter)]:
        if left - inked > widest:
            widest, cut = left - inked, (left + inked) / 2
        inked = max(inked, right)
    return cut


def _estimated_cores(texts: Sequence[str], boxes: Array, height: float) -> Array:
    """For a recogniser that does not say where its words are: from their lengths and the boxes."""
    gaps = np.r_[boxes[0, 0] - height / 2, boxes[:, ::2].ravel(), boxes[-1, 2] + height / 2]
    cores = []
    # Chinese and Japanese have no words to box, but their characters are evenly set.
    is_even = any(map(UNSPACED.search, texts))
    whole = [(range(len(texts)), range(len(boxes)))]
    for words, own in whole if is_even else align(texts, (boxes[:, 2] - boxes[:, 0]).tolist()):
        at = 2 * own.start
        left, right = (gaps[at + 1], gaps[2 * own.stop]) if own else gaps[at : at + 2]
        lengths = [
            printed_length(texts[word]) + SPACE * (not is_even or texts[word].isascii())
            for word in words
        ]
        ends = np.cumsum([0, *lengths])
        ends = left + (right - left) * ends / max(ends[-1], 1)
        inset = np.minimum(np.diff(ends) / 2, LETTER_REACH * height / 2)
        cores += np.c_[ends[:-1] + inset, ends[1:] - inset].tolist()
    # Strictly rising, as a line's words are later put in order by their quads.
    steps = np.arange(2 * len(cores))
    return np.asarray(np.maximum.accumulate(np.ravel(cores) - steps) + steps).reshape(-1, 2)
