"""The upright rules that cross lines of text, told from letters' stems and scanners' streaks."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.imaging.blots import RULE_DOWN, Ink, components, window
from etv_beam.imaging.geometry import OUTWARD
from etv_beam.recognition.text_line import TextLine

MIN_DARKNESS = 0.15
"""As a share of a word's. Hairlines and a spreadsheet's grid are fainter than ink."""
MIN_LENGTH, INSET = 1.35, 0.2
"""In line heights: of a rule, and of the rows that it must cross."""
MIN_EVENNESS = 0.65
"""Of a rule's darkness. Stems that stand above each other pale between their lines."""
MIN_CLEAR_SHARE = 0.6


class _Crossing(NamedTuple):
    x: int
    rule: int
    is_clear: bool
    """Whether there is paper between the rule and the letters."""


def walls_across(ink: Ink, lines: Sequence[TextLine]) -> list[list[int]]:
    """For each line, the places in the ink's frame where a rule has its letters on both sides."""
    rules, frames = _Rules(ink), ink.bounds(np.array([line.quad for line in lines]))
    found = [[*rules.crossings(*pair)] for pair in zip(lines, frames, strict=True)]
    _, numbers, is_clear = np.array([*chain(*found)], int).reshape(-1, 3).T
    # A streak runs through letters, and ends at no other rule.
    walls = {
        rule
        for rule in np.unique(numbers)
        if is_clear[numbers == rule].mean() >= MIN_CLEAR_SHARE or rules.ends_at_another(rule)
    }
    return [[x for x, rule, _ in own if rule in walls] for own in found]


class _Rules:
    def __init__(self, ink: Ink) -> None:
        self._ink, self._least = ink, MIN_DARKNESS * ink.contrast
        stroke = np.ones((int(RULE_DOWN * ink.height) | 1, 1), np.uint8)
        self._darkness = cv2.morphologyEx(ink.darkness, cv2.MORPH_OPEN, stroke)
        # With its rim, which the blots lack. That also joins the steps of a rule that leans.
        mask = cv2.dilate((self._darkness > self._least).view(np.uint8), np.ones((1, 3), np.uint8))
        found: tuple[Array, Array] = components(mask) if mask.any() else (mask, np.empty((0, 4)))
        self._labels, self._bounds = found

    def crossings(self, line: TextLine, frame: Array) -> Iterator[_Crossing]:
        height = frame[3] - frame[1]
        rows, along = window(frame - INSET * height * OUTWARD)
        band = self._labels[rows, along]
        if not band.size or not (columns := np.flatnonzero(band.all(axis=0))).size:
            return
        starts, _, ends, _ = self._ink.bounds(line.blots).round().T
        for run in np.split(columns + along.start, np.flatnonzero(np.diff(columns) > 1) + 1):
            x = run[self._darkness[rows, run].sum(axis=0).argmax()]
            rule, is_before = self._labels[rows.start, run[0]] - 1, starts + ends < 2 * x
            steady, seen = np.median([self._darkness[rows, x], self._ink.darkness[rows, x]], axis=1)
            is_long = np.ptp(self._bounds[rule, 1::2]) > MIN_LENGTH * height
            if is_long and steady > MIN_EVENNESS * seen and 0 < is_before.sum() < len(is_before):
                gap = starts[~is_before].min() - ends[is_before].max()
                yield _Crossing(x, rule, gap > len(run))

    def ends_at_another(self, rule: int) -> bool:
        reach = (self._ink.height, 3) * 2 * OUTWARD
        ends = (window(self._bounds[rule, [0, side, 2, side]] + reach) for side in (1, 3))
        return any((self._ink.darkness[end] > self._least).all(axis=1).any() for end in ends)
