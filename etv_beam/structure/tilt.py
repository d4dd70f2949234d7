"""Straightens what lies askew of the rest of its page, so that a table's rows are level."""

from itertools import groupby
from operator import itemgetter

import numpy as np

from etv_beam.structure.sheet import Group, Sheet, split

MIN_WORDS = 6
MAX_RUN_IN_TABLE = 3
"""Words in the usual run. Longer ones tell their slope themselves."""
MIN_GAIN = 1.05
# In word heights. A drift is from one side of the words to the other.
MIN_BLANK = 0.5
MIN_DRIFT = 0.25
DRIFTS = np.linspace(-0.6, 0.6, 13)
"""Those that are tried. None is as much as a row, so no row can pass for the next."""
BIN = 0.15


def straighten(sheet: Sheet) -> None:
    if not sheet.slants.any():
        return
    words = np.flatnonzero(~sheet.is_turned)
    slabs = split(words, sheet.top, sheet.bottom, MIN_BLANK * sheet.height)
    least = MIN_DRIFT * sheet.height / max(sheet.box(words).width, 1)
    slopes = np.array([_slope(sheet, slab) for slab in slabs])
    leans = np.sign(slopes) * (np.abs(slopes) > least)
    for lean, run in groupby(zip(leans.tolist(), slabs, strict=True), itemgetter(0)):
        if len(group := np.concatenate([slab for _, slab in run])) >= MIN_WORDS:
            slope = _slope(sheet, group) * abs(lean)
            if np.median(sheet.run_lengths[group]) <= MAX_RUN_IN_TABLE:
                slope = _sharpest(sheet, group, slope)
            if slope:
                sheet.level(group, slope)


def _slope(sheet: Sheet, group: Group) -> float:
    """By the words' own directions, which are the more exact the longer they are."""
    order = group[sheet.slants[group].argsort()]
    widths = np.maximum(sheet.right - sheet.left, 0)[order].cumsum()
    return float(sheet.slants[order[widths.searchsorted(widths[-1] / 2)]])


def _sharpest(sheet: Sheet, group: Group, slope: float) -> float:
    """The slope near a given one along which the words lie in the thinnest rows."""
    xs = sheet.centre[group] - sheet.centre[group].mean()
    slopes = slope + DRIFTS * sheet.height / max(np.ptp(xs), sheet.height)
    ys = np.sort(sheet.middle[group] - slopes[:, None] * xs) / (BIN * sheet.height)
    # Pairs of words that are level, counted at three tolerances.
    scores = [(y.searchsorted(y + np.c_[[0.5, 1, 2]]) - np.arange(len(y))).sum() for y in ys]
    best = int(np.argmax(scores))
    return float(slopes[best]) if scores[best] > MIN_GAIN * scores[len(DRIFTS) // 2] else slope
