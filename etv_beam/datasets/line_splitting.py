"""Word boxes for printed text that is labelled by line."""

import cv2
import numpy as np

from etv_beam.datasets.labels import Label
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels

CLEAR_GAP_RATIO = 1.25


def split_line(pixels: Pixels, line: Label) -> list[Label]:
    """Cut a level line at its widest gaps, one for each space in its text.

    The line comes back ignored where those gaps are not clearly wider than the rest.
    """
    words = line.text.split()
    if len(words) < 2 or line.ignored:
        return [line._replace(ignored=line.ignored or _is_only_marks(line.text))]
    unclear = [line._replace(ignored=True)]
    left, top = np.maximum(line.quad.min(axis=0), 0).astype(int)
    right, bottom = line.quad.max(axis=0).astype(int)
    trim = (bottom - top) // 8
    strip = pixels[top + trim : bottom - trim, left:right]
    strip = strip if strip.ndim == 2 else strip[..., 1]
    if not strip.size:
        return unclear
    _, ink = cv2.threshold(strip, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    columns = np.flatnonzero(ink.any(axis=0)) + left
    gaps = np.diff(columns)
    if len(gaps) < len(words):
        return unclear
    widest = np.argsort(-gaps)[: len(words)]
    if gaps[widest[-2]] < CLEAR_GAP_RATIO * gaps[widest[-1]]:
        return unclear
    cuts = np.sort(widest[:-1])
    starts, ends = np.r_[left, columns[cuts + 1] - trim], np.r_[columns[cuts] + 1 + trim, right]
    quads = geometry.box_quads(starts, top, ends, bottom)
    return [Label(q, word, _is_only_marks(word)) for q, word in zip(quads, words, strict=True)]


def _is_only_marks(text: str) -> bool:
    return bool(text) and not any(character.isalnum() for character in text)
