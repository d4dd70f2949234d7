"""Runs: words that follow one another closely along a baseline."""

import math

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads

MAX_HEIGHT_RATIO = 1.9
MAX_RISE = 0.45
"""Between two neighbours' centres, in heights."""
MAX_BEND = math.radians(20)
RUNS_FOR_ANGLE = 25
MIN_FITTED_WORDS, MIN_FITTED_LENGTH = 4, 8


def chain(quads: Quads, max_gap: float) -> list[Array]:
    """Each run's indices, from its left end. `max_gap` is in heights.

    A word joins its nearest neighbour on each side at most, so runs never fork.
    """
    widths, heights, angles = (
        geometry.widths(quads),
        geometry.heights(quads),
        geometry.angles(quads),
    )
    centres = quads.mean(axis=1)
    a, b = geometry.touching(geometry.grow(quads, max_gap * heights, -0.25 * heights), quads)
    # The longer word's angle is the more exact.
    along, rise = geometry.rotate(
        centres[b] - centres[a], -np.where(widths[a] > widths[b], angles[a], angles[b])
    ).T
    taller, shorter = np.maximum(heights[a], heights[b]), np.minimum(heights[a], heights[b])
    gaps = along - (widths[a] + widths[b]) / 2
    fits = (
        (along > 0)
        & (np.abs(rise) < MAX_RISE * taller)
        & (taller < MAX_HEIGHT_RATIO * shorter)
        & (np.cos(angles[a] - angles[b]) > math.cos(MAX_BEND))
    )
    runs = {index: [index] for index in range(len(quads))}
    by_start, by_end = dict(runs), dict(runs)
    order = np.flatnonzero(fits)[np.argsort((np.abs(gaps) + np.abs(rise))[fits])]
    for before, after in zip(a[order].tolist(), b[order].tolist(), strict=True):
        if before in by_end and after in by_start and by_end[before] is not by_start[after]:
            run = by_end.pop(before)
            run += by_start.pop(after)
            by_end[run[-1]] = run
    return [np.array(run) for run in by_start.values()]


def direction(quads: Quads) -> float:
    """A run's reading direction: from the line through its words, where that is long enough."""
    angle = geometry.mean_angle(geometry.angles(quads), geometry.widths(quads) ** 2)
    along, across = geometry.rotate(quads.mean(axis=1), -angle).T
    if (
        len(quads) >= MIN_FITTED_WORDS
        and np.ptp(along) > MIN_FITTED_LENGTH * geometry.heights(quads).mean()
    ):
        along = along - along.mean()
        angle += math.atan(along @ across / (along @ along))
    return angle


def outline(quads: Quads) -> Quads:
    """The rectangle around a run."""
    return quads[0] if len(quads) == 1 else geometry.enclose(quads, direction(quads))


def main_angle(quads: Quads, runs: list[Array]) -> float:
    """The median over the longest runs, whose directions are the most exact."""
    widths = np.maximum(geometry.widths(quads), 1)
    longest = sorted(runs, key=lambda run: -widths[run].sum())[:RUNS_FOR_ANGLE]
    angles = np.array([direction(quads[run]) for run in longest])
    lengths = np.array([widths[run].sum() for run in longest])
    offsets = np.angle(np.exp(1j * (angles - angles[0])))
    return float(angles[0] + np.quantile(offsets, 0.5, weights=lengths, method="inverted_cdf"))
