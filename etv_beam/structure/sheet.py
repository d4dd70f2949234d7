"""Words that read the same way, as level boxes."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from etv_beam.imaging import geometry, runs
from etv_beam.imaging.arrays import Array, Quads
from etv_beam.text import direction

Group: TypeAlias = Array
"""Indices of a sheet's words."""

MAX_RUN_GAP = 1.5
"""In word heights, between words that run on."""
CORE_REACH = 0.25
"""A word's core reaches this share of its height from its middle. Other lines keep clear of it."""
MIN_ROW_OVERLAP = 0.5
OPEN_ROWS = 3
"""The latest rows, which a further run of words may still join."""
# Shares of the taller word's height: the least that an overlap of two words is measured against.
BESIDE_HEIGHT_SHARE = 0.4
STACKED_HEIGHT_SHARE = 1.4
RUNS_FOR_ANGLE = 25
EPSILON = 1e-6


class Sheet:
    def __init__(self, quads: Quads, texts: Sequence[str]) -> None:
        self.texts = texts
        self.is_right_to_left = direction.is_right_to_left(texts)
        chains = runs.chain(quads, max_gap=MAX_RUN_GAP)
        self.angle = _main_angle(quads, chains)
        self._run = np.empty(len(quads), int)
        for number, chain in enumerate(chains):
            self._run[chain] = number
        level = geometry.rotate(quads, -self.angle)
        self.heights = geometry.heights(quads)
        self.left, self.right = level[..., 0].min(axis=1), level[..., 0].max(axis=1)
        self.middle = level[..., 1].mean(axis=1)
        self.top, self.bottom = self.middle - self.heights / 2, self.middle + self.heights / 2
        self.height = max(float(np.median(self.heights)), 1.0)
        """Of a usual word: the unit for gaps."""

    def bands(self, group: Group) -> list[Group]:
        """Split wherever a level line passes between the words."""
        reach = CORE_REACH * self.heights
        return split(group, self.middle - reach, self.middle + reach, 0)

    def rows(self, group: Group) -> list[Group]:
        """Lines from the top down, each from the left. Runs side by side share a line."""
        by_run = group[np.lexsort((self.left[group], self._run[group]))]
        starts = np.flatnonzero(np.diff(self._run[by_run], prepend=-1))
        pieces = np.split(by_run, starts[1:])
        middles = np.add.reduceat(self.middle[by_run], starts) / [*map(len, pieces)]
        # Words share a row only if the middles of their heights overlap. That is quick to rule out.
        tops = np.minimum.reduceat((self.top + self.middle)[by_run] / 2, starts).tolist()
        bottoms = np.maximum.reduceat((self.bottom + self.middle)[by_run] / 2, starts).tolist()
        rows: list[list[Group]] = []
        floors: list[float] = []
        for at in np.argsort(middles, kind="stable").tolist():
            near = (index for index in range(len(rows))[-OPEN_ROWS:] if floors[index] >= tops[at])
            fits = ((self._fit(pieces[at], rows[index]), index) for index in near)
            fit, index = max(fits, default=(0.0, 0))
            if fit > MIN_ROW_OVERLAP:
                rows[index].append(pieces[at])
                floors[index] = max(floors[index], bottoms[at])
            else:
                rows.append([pieces[at]])
                floors.append(bottoms[at])
        lines = map(np.concatenate, rows)
        return [line[np.argsort(self.left[line] + self.right[line])] for line in lines]

    def _fit(self, piece: Group, row: list[Group]) -> float:
        """The share of height that a piece has in common with the nearest word of a row."""
        others = np.concatenate(row)[:, None]
        gaps = np.maximum(
            self.left[others] - self.right[piece], self.left[piece] - self.right[others]
        )
        nearest, own = np.unravel_index(gaps.argmin(), gaps.shape)
        pair = np.array([others[nearest, 0], piece[own]])
        overlap = self.bottom[pair].min() - self.top[pair].max()
        shorter, taller = np.sort(self.heights[pair])
        # One word over another is in its line only if the two are alike.
        is_stacked = gaps.min() < -taller
        share = STACKED_HEIGHT_SHARE if is_stacked else BESIDE_HEIGHT_SHARE
        return float(overlap / max(shorter, taller * share, EPSILON))


def split(group: Group, starts: Array, ends: Array, min_gap: float) -> list[Group]:
    """Cut a group at each gap, along one axis, that none of its words crosses."""
    ordered = group[np.argsort(starts[group], kind="stable")]
    gaps = starts[ordered][1:] - np.maximum.accumulate(ends[ordered])[:-1]
    return np.split(ordered, np.flatnonzero(gaps > min_gap) + 1)


def _main_angle(quads: Quads, chains: list[Array]) -> float:
    """The median over the longest runs, whose directions are the most exact."""
    widths = geometry.widths(quads)
    longest = sorted(chains, key=lambda chain: -widths[chain].sum())[:RUNS_FOR_ANGLE]
    angles = np.array([runs.direction(quads[chain]) for chain in longest])
    lengths = np.array([widths[chain].sum() + EPSILON for chain in longest])
    offsets = np.angle(np.exp(1j * (angles - angles[0])))
    return float(angles[0] + np.quantile(offsets, 0.5, weights=lengths, method="inverted_cdf"))
