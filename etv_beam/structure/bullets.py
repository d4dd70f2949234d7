"""Bullets that are off their lines, or not among the words because they are drawn or unread."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.structure.sheet import Sheet

# In word heights.
MIN_RING_GAP, MAX_GAP = 0.4, 2.5
MAX_RISE, MAX_OFFSET = 0.25, 0.7
"""From the text's middle: of a speck, and of a bullet's box."""
MAX_SHIFT = 0.25


def seat_bullets(sheet: Sheet) -> None:
    """The box of a symbol's font may lie well above or below the text that it marks."""
    for at in np.flatnonzero((sheet.run_lengths == 1) & (sheet.lengths == 1)).tolist():
        if marks.is_bullet(sheet.texts[at]):
            gaps, rises = sheet.left - sheet.right[at], np.abs(sheet.middle - sheet.middle[at])
            rises[(gaps < 0) | (gaps > MAX_GAP * sheet.height)] = np.inf
            rises[at] = np.inf
            if rises[word := rises.argmin()] < MAX_OFFSET * sheet.heights[word]:
                for edge in sheet.top, sheet.middle, sheet.bottom, sheet.heights:
                    edge[at] = edge[word]


def mark_bullets(sheet: Sheet, specks: Sequence[Box]) -> None:
    """A speck or a ring before a line, if another bullet stands straight above or below."""
    found = [*_specks(sheet, specks), *_rings(sheet)]
    if not found:
        return
    words, xs = map(np.array, zip(*found, strict=True))
    others = np.r_[xs, sheet.centre[[bool(marks.BULLET.fullmatch(text)) for text in sheet.texts]]]
    has_a_like = (np.abs(xs[:, None] - others) < MAX_SHIFT * sheet.height).sum(axis=1) > 1
    sheet.is_bulleted = np.isin(np.arange(len(sheet.texts)), words[has_a_like])


def _specks(sheet: Sheet, specks: Sequence[Box]) -> Iterable[tuple[int, float]]:
    """The first words of the lines that they are level with, each with its speck's x."""
    if not specks:
        return ()
    firsts = np.array([run[0] for run in sheet.runs])
    firsts = firsts[np.array([not marks.is_list_marker(sheet.texts[at]) for at in firsts], bool)]
    left, top, right, bottom = np.array(specks).T[..., None]
    gaps = (sheet.left[firsts] - right) / sheet.height
    rises = np.abs(sheet.middle[firsts] - (top + bottom) / 2) / sheet.height
    speck, word = np.nonzero((gaps > 0) & (gaps < MAX_GAP) & (rises < MAX_RISE))
    return zip(firsts[word].tolist(), ((left + right)[speck, 0] / 2).tolist(), strict=True)


def _rings(sheet: Sheet) -> Iterator[tuple[int, float]]:
    """They stand further from their lines than the word `o` would."""
    for run in sheet.runs:
        if sheet.texts[at := run.item(0)] in marks.ROUND_BULLETS:
            gaps = (sheet.left[run[1:]] - sheet.right[run[:-1]]).tolist()
            if not gaps or gaps[0] > max(
                MIN_RING_GAP * sheet.height, *(1.5 * g for g in gaps[1:]), 0
            ):
                yield at, sheet.centre.item(at)
