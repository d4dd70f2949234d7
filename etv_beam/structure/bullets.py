"""Bullets that are off their lines, or not among the words because they are drawn or unread."""

from collections.abc import Sequence

import numpy as np

from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.structure.sheet import Sheet

# In word heights.
MAX_GAP = 2.5
MAX_RISE, MAX_OFFSET = 0.25, 0.7
"""From the text's middle: of a speck, and of a bullet's box."""
MAX_SHIFT = 0.25


def seat_bullets(sheet: Sheet) -> None:
    """The box of a symbol's font may lie well above or below the text that it marks."""
    for at in np.flatnonzero((sheet.run_lengths == 1) & (sheet.lengths == 1)).tolist():
        if marks.BULLET.match(text := sheet.texts[at]) and not marks.is_value(text):
            gaps, rises = sheet.left - sheet.right[at], np.abs(sheet.middle - sheet.middle[at])
            rises[(gaps < 0) | (gaps > MAX_GAP * sheet.height)] = np.inf
            rises[at] = np.inf
            if rises[word := rises.argmin()] < MAX_OFFSET * sheet.heights[word]:
                for edge in sheet.top, sheet.middle, sheet.bottom, sheet.heights:
                    edge[at] = edge[word]


def mark_bullets(sheet: Sheet, specks: Sequence[Box]) -> None:
    """A speck level with the start of a line, if another bullet stands straight above or below."""
    if not specks:
        return
    firsts = np.array([run[0] for run in sheet.runs])
    firsts = firsts[np.array([not marks.is_list_marker(sheet.texts[at]) for at in firsts], bool)]
    left, top, right, bottom = np.array(specks).T[..., None] / sheet.height
    gaps = sheet.left[firsts] / sheet.height - right
    rises = np.abs(sheet.middle[firsts] / sheet.height - (top + bottom) / 2)
    speck, word = np.nonzero((gaps > 0) & (gaps < MAX_GAP) & (rises < MAX_RISE))
    xs = (left + right)[speck, 0] / 2
    read = [bool(marks.BULLET.fullmatch(text)) for text in sheet.texts]
    others = np.r_[xs, sheet.centre[read] / sheet.height]
    has_a_like = (np.abs(xs[:, None] - others) < MAX_SHIFT).sum(axis=1) > 1
    sheet.is_bulleted = np.isin(np.arange(len(sheet.texts)), firsts[word[has_a_like]])
