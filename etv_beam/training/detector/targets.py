"""What the network should say about each cell of a sample."""

import math

import numpy as np

from etv_beam.detection.maps import CHANNELS, DISTANCE_UNIT, STRIDE, TextMaps
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array
from etv_beam.training.sample import Sample

MIN_HEIGHT = 6.5
SEAM = math.radians(6)
CORE_INSET = np.array([0.32, 0.27])
"""How far inside its box a word's core starts, along and across it, in short sides."""
GAP_REACH, GAP_WEIGHT = 0.6, 2.5
"""Cells this near to the ends of two words, in short sides, are all that keeps the two apart."""
CROWD = 16
"""With more words each weighs less, or one page would outweigh a batch of photos."""


def make_targets(sample: Sample) -> dict[str, Array]:
    """Maps named as the network's outputs, each with its cells' weights as a last channel."""
    shape = (sample.pixels.shape[0] // STRIDE, sample.pixels.shape[1] // STRIDE)
    centres = (np.indices(shape)[::-1].transpose(1, 2, 0) + 0.5) * STRIDE
    channels = dict(zip(TextMaps._fields, CHANNELS, strict=True))
    maps = {name: np.zeros((*shape, count + 1), np.float32) for name, count in channels.items()}
    counted, in_line_with = np.ones(shape, bool), np.zeros(shape, int)

    reach = GAP_REACH * geometry.heights(sample.quads)[:, None]
    lows = np.clip((sample.quads.min(axis=1) - reach) // STRIDE, 0, shape[::-1]).astype(int)
    highs = np.clip((sample.quads.max(axis=1) + reach) // STRIDE + 1, 0, shape[::-1]).astype(int)
    visible = np.flatnonzero((highs > lows).all(axis=1))
    emphasis = math.sqrt(CROWD / max(len(visible), CROWD))
    for index in visible:
        window = np.s_[lows[index, 1] : highs[index, 1], lows[index, 0] : highs[index, 0]]
        quad = sample.quads[index]
        direction = float(geometry.angles(quad))
        tilt = geometry.tilt(direction)
        corners, cells = geometry.rotate(quad, -tilt), geometry.rotate(centres[window], -tilt)
        before, after = cells - corners.min(axis=0), corners.max(axis=0) - cells
        depth, size = np.minimum(before, after), np.ptp(corners, axis=0)
        if sample.ignored[index] or geometry.heights(quad) < MIN_HEIGHT:
            counted[window] &= (depth < -1).any(axis=-1)
            continue
        along, across = (0, 1) if size[0] > size[1] else (1, 0)
        inset = size.min() * CORE_INSET[[along, across]]
        # A thin word keeps at least one row and one column of cells.
        is_deep = depth > np.clip(size / 2 - 0.55 * STRIDE, 0.25, inset)
        core = is_deep.all(axis=-1)
        in_line_with[window] += is_deep[..., across] & (depth[..., along] > -reach[index])
        if not core.any():
            continue
        weight = 1 / math.sqrt(core.sum())
        distances = np.log(np.concatenate([before[core], after[core]], axis=-1) / DISTANCE_UNIT)
        # A small word matters as much as a large one, so its few cells weigh more.
        maps["score"][window][core] = 1, min(max(5 * weight, 0.4), 2)
        # At 45 degrees a box has two descriptions, and guessing which is meant teaches nothing.
        clarity = min((math.pi / 4 - abs(tilt)) / SEAM, 1) * weight * emphasis
        maps["distances"][window][core] = np.c_[distances, np.full(len(distances), clarity)]
        maps["angle"][window][core] = tilt, clarity
        # Labels give no reliable direction for stacked letters or a lone character.
        is_wide = geometry.widths(quad) > geometry.heights(quad)
        maps["direction"][window][core] = math.cos(direction), math.sin(direction), weight * is_wide

    is_core = maps["score"][..., 0] > 0
    background = np.where(in_line_with > 1, GAP_WEIGHT, 1)
    maps["score"][..., 1] = np.where(is_core, maps["score"][..., 1], counted * background)
    return maps
