"""Charts, by the scale beside their axis. A curve is too thin to pass for a picture."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from etv_beam.structure.boxes import Box, Rules
from etv_beam.structure.phrases import TextLine
from etv_beam.structure.sheet import Group, Sheet, split

TICK = re.compile(r"[-\u2212]?[$€£]?\d[\d,. ]{0,14}%?")
MIN_TICKS = 4
MAX_LEGEND_LINES = 3
MAX_COVERED_SHARE = 0.07
# In word heights.
MAX_SHIFT = 0.6
MAX_GAP = 2.5
MIN_WIDTH = 6


def find_charts(sheet: Sheet, rules: Rules) -> Iterator[Box]:
    """Each from its scale to the end of the rules that start there, if few words lie between."""
    for scale in _scales(sheet) if rules.across else ():
        box, reach = sheet.box(scale), MAX_GAP * sheet.height
        beside = rules.within(box._replace(right=box.right + 2 * reach), sheet.height).across
        ends = [rule.end for rule in beside if box.right - sheet.height < rule.start]
        if max(ends, default=0) > box.right + MIN_WIDTH * sheet.height:
            plot = box._replace(left=box.right, right=max(ends))
            inside = sheet.inside(np.arange(len(sheet.texts)), plot)
            if sheet.area(inside) < MAX_COVERED_SHARE * plot.area:
                yield Box.around([box, plot])


def is_an_axis(lines: list[TextLine]) -> bool:
    """A row of numbers, over no more than a chart's title and its legend."""
    first, *others = ([phrase.is_value for phrase in line.phrases] for line in lines)
    is_a_scale = all(first) and len(first) >= MIN_TICKS
    return is_a_scale and len(others) <= MAX_LEGEND_LINES and not any(map(any, others))


def _scales(sheet: Sheet) -> Iterator[Group]:
    """Numbers one under another, that fall by equal steps at equal distances."""
    alone = np.flatnonzero(sheet.run_lengths == 1).tolist()
    ticks = np.array([at for at in alone if TICK.fullmatch(sheet.texts[at])], int)
    for column in split(ticks, sheet.left, sheet.right, 0):
        pairs = pairwise(column[sheet.middle[column].argsort()].tolist())
        for step, run in groupby(pairs, lambda pair: _step(sheet, *pair)):
            scale = np.unique([*run])
            pitches = np.diff(np.sort(sheet.middle[scale]))
            if step > 0 and len(scale) >= MIN_TICKS and np.ptp(pitches) < MAX_SHIFT * sheet.height:
                yield scale


def _step(sheet: Sheet, above: int, below: int) -> int:
    """In units of the last digit."""
    first, second = (
        int(re.sub(r"\D", "", text)) * (-1 if text[0] in "-\u2212" else 1)
        for text in (sheet.texts[above], sheet.texts[below])
    )
    return first - second
