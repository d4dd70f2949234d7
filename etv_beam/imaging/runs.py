"""Runs: words that follow one another closely along a baseline."""

import math
from collections.abc import Sequence
from functools import partial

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


def members(runs: Sequence[Array]) -> tuple[Array, Array]:
    """The words of all the runs in turn, and the run of each."""
    words = np.concatenate([np.empty(0, int), *runs])
    return words, np.repeat(np.arange(len(runs)), np.array([*map(len, runs)], int))


def directions(quads: Quads, run_of: Array) -> Array:
    """Each run's reading direction: from the line through its words, where that is long enough."""
    total = partial(np.bincount, run_of)
    own, weights, counts = geometry.angles(quads), geometry.widths(quads) ** 2, total()
    angles = np.arctan2(total(weights * np.sin(own)), total(weights * np.cos(own)))
    along, across = geometry.rotate(quads.mean(axis=1), -angles[run_of]).T
    extents = geometry.joint_bounds(np.tile(along[:, None], 4), run_of, len(counts))
    is_long = (counts >= MIN_FITTED_WORDS) & (
        extents[:, 2] - extents[:, 0] > MIN_FITTED_LENGTH * total(geometry.heights(quads)) / counts
    )
    along = along - (total(along) / counts)[run_of]
    return np.asarray(angles + is_long * np.arctan2(total(along * across), total(along**2)))


def enclosures(quads: Quads, run_of: Array, angles: Array) -> Array:
    """The bounds of each run, in a frame that reads along its angle."""
    return geometry.joint_bounds(geometry.bounds(quads, angles[run_of]), run_of, len(angles))


def outlines(quads: Quads, runs: Sequence[Array]) -> Quads:
    """The rectangle around each run."""
    words, run_of = members(runs)
    angles = directions(quads[words], run_of)
    return geometry.from_bounds(enclosures(quads[words], run_of, angles), angles)


def main_angle(quads: Quads, runs: list[Array]) -> float:
    """The median over the longest runs, whose directions are the most exact."""
    words, run_of = members(runs)
    lengths = np.bincount(run_of, np.maximum(geometry.widths(quads[words]), 1))
    longest = np.argsort(-lengths, kind="stable")[:RUNS_FOR_ANGLE]
    angles, lengths = directions(quads[words], run_of)[longest], lengths[longest]
    offsets = np.angle(np.exp(1j * (angles - angles[0])))
    return float(angles[0] + np.quantile(offsets, 0.5, weights=lengths, method="inverted_cdf"))
