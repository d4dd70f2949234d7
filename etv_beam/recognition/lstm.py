"""Runs our recogniser's network in LiteRT, on many lines at once.

The convolutions see the lines end to end, as one band. The LSTM then takes a step in several
lanes at a time, each lane holding some of the lines one after another.
"""

import heapq
from collections.abc import Sequence

import numpy as np

from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.imaging.crops import CONTEXT_HEIGHT, CONTEXT_STRIDE, network_input
from etv_beam.recognition.decoding import SPACE, Band
from etv_beam.runtime import deadlines
from etv_beam.runtime.litert import input_shape, load_runner

STEM_PADDING = 2
REACH_STEPS = 4
REACH = STEM_PADDING + REACH_STEPS * CONTEXT_STRIDE
"""How many columns the convolutions see on each side of a step."""
WINDOW_STEPS = 160
"""The band is cut to one width, as a new shape costs LiteRT more than a window does."""
MAX_LANES = 64


class Network:
    """For one thread at a time."""

    def __init__(self, file: str) -> None:
        self._features, self._step, self._classify = (
            load_runner(file, name) for name in ("features", "step", "classify")
        )
        self._state_size = input_shape(file, "step", "state")[1]

    def __call__(self, strips: Sequence[Pixels]) -> Band:
        lengths = np.array([strip.shape[1] // CONTEXT_STRIDE for strip in strips])
        starts = np.cumsum([1, *(lengths + 1)])
        outputs = self._recur(self._convolve(strips, starts), starts[:-1], lengths)
        chances = self._classify(outputs=outputs[: starts[-1]])["chances"]
        chances[starts - 1] = np.arange(chances.shape[1]) == SPACE
        return Band(chances, starts - 1)

    def _convolve(self, strips: Sequence[Pixels], starts: Array) -> Array:
        window = WINDOW_STEPS * CONTEXT_STRIDE
        width = -(-starts[-1] // WINDOW_STEPS) * window
        band = np.zeros((1, CONTEXT_HEIGHT + 2 * STEM_PADDING, width + 2 * REACH, 1), np.float32)
        in_line = np.zeros((1, 1, width // CONTEXT_STRIDE + 2 * REACH_STEPS, 1), np.float32)
        for strip, start, following in zip(strips, starts, starts[1:], strict=False):
            left = start * CONTEXT_STRIDE + REACH
            in_line[0, 0, REACH_STEPS:][start : following - 1] = 1
            band[0, STEM_PADDING:-STEM_PADDING, left : left + strip.shape[1]] = network_input(strip)
        parts = []
        for left in range(0, width, window):
            deadlines.check()
            seen = np.ascontiguousarray(band[:, :, left : left + window + 2 * REACH])
            mask = in_line[:, :, left // CONTEXT_STRIDE :][:, :, : WINDOW_STEPS + 2 * REACH_STEPS]
            parts.append(self._features(band=seen, in_line=mask)["features"])
        return np.concatenate(parts)

    def _recur(self, features: Array, starts: Array, lengths: Array) -> Array:
        places = _lanes(starts, lengths)
        # The backward direction goes through the same lanes from their far end.
        both = np.stack([places, places[::-1]], axis=-1)
        steps, lanes, _ = both.shape
        is_idle = np.tile(both == 0, 2)
        state = np.zeros((lanes, self._state_size), np.float32)
        shown = np.empty((steps, lanes, 2, self._state_size // 4), np.float32)
        for at, has_idle in enumerate(np.asarray(is_idle.any(axis=(1, 2))).tolist()):
            seen = features.take(both[at], axis=0).reshape(lanes, -1)
            state = self._step(features=seen, state=state)["state"]
            quarters = state.reshape(lanes, 4, -1)
            if has_idle:
                quarters[is_idle[at]] = 0
            shown[at] = quarters[:, :2]
        outputs = np.zeros((len(features), *shown.shape[2:]), np.float32)
        outputs[both, np.arange(2)] = shown
        return outputs.reshape(len(features), -1)


def _lanes(starts: Array, lengths: Array) -> Array:
    """Each step's and lane's place in the band. Place 0 is in no line, and clears the state."""
    count = int(np.clip(round(lengths.sum() / lengths.max()), 1, MAX_LANES))
    lanes: list[list[int]] = [[] for _ in range(count)]
    shortest = [(0, lane) for lane in range(count)]
    for line in np.argsort(-lengths, kind="stable").tolist():
        _, lane = heapq.heappop(shortest)
        lanes[lane] += [*range(starts[line], starts[line] + lengths[line]), 0]
        heapq.heappush(shortest, (len(lanes[lane]), lane))
    steps = max(map(len, lanes))
    return np.array([lane + [0] * (steps - len(lane)) for lane in lanes]).T
