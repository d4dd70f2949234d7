"""From the network's maps to one rotated box a word."""

import math

import cv2
import numpy as np

from etv_beam.detection.maps import DISTANCE_UNIT, STRIDE, TextMaps
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array
from etv_beam.imaging.boxes import Boxes

MIN_SCORE = 0.9
MIN_CELL_LOGIT = 1.5
"""A score of 0.82. Less sure cells bridge the gaps between closely set words."""
RIM_ALLOWANCE = 0.5
"""The cells at the rim of a word are less sure than its mean, by this much of a logit."""
MIN_SIZE_FOR_TILT = 16
NEARNESS_POWER = 3


def decode(maps: TextMaps, min_score: float = MIN_SCORE) -> Boxes:
    """Merge the votes of touching text cells, and keep the words with a mean of `min_score`.

    This is EAST's locality-aware merging, with neighbourhood on the grid as the test of
    locality. Each quad starts at the corner nearest to the image's top left.
    """
    least_logit = min(MIN_CELL_LOGIT, math.log(min_score / (1 - min_score)) - RIM_ALLOWANCE)
    is_text = maps.score[..., 0] > least_logit
    count, labels = cv2.connectedComponents(is_text.view(np.uint8), connectivity=4)
    rows, columns = np.divmod(np.flatnonzero(is_text), is_text.shape[1])
    word = labels[rows, columns].astype(np.intp) - 1

    def mean(values: Array, weights: Array) -> Array:
        return np.bincount(word, values * weights, count - 1) / np.bincount(
            word, weights, count - 1
        )

    score = 1 / (1 + np.exp(-maps.score[rows, columns, 0]))
    distances = DISTANCE_UNIT * np.exp(maps.distances[rows, columns].T)
    centres = (np.stack([columns, rows], axis=-1) + 0.5) * STRIDE

    # A long core shows its own tilt more exactly than any one cell can.
    dx, dy = (part - mean(part, score)[word] for part in centres.T)
    moment = mean(dx**2 - dy**2, score) + 2j * mean(dx * dy, score)
    length, axis = np.sqrt(12 * np.abs(moment)), np.angle(moment) / 2
    voted = mean(maps.angle[rows, columns, 0], score)
    size = np.minimum(
        mean(distances[0] + distances[2], score), mean(distances[1] + distances[3], score)
    )
    trust = np.clip(length / np.maximum(size, MIN_SIZE_FOR_TILT) / 2 - 1, 0, 1)
    angle = voted + trust * geometry.tilt(axis - voted)

    x, y = geometry.rotate(centres, -angle[word]).T
    edges = []
    for outward, distance, sign in zip((-x, -y, x, y), distances, (-1, -1, 1, 1), strict=True):
        rim = np.full(count - 1, -np.inf)
        np.maximum.at(rim, word, outward)
        # A cell cannot see the far end of a long word, so the cells near an edge decide it.
        distance = np.maximum(distance, rim[word] - outward)
        edges.append(
            sign * mean(outward + distance, score / (distance + STRIDE / 2) ** NEARNESS_POWER)
        )
    boxes = Boxes(
        quads=geometry.rotate(geometry.box_quads(*edges), angle[:, None]),
        scores=mean(score, np.ones_like(score)),
        directions=np.stack([mean(part, score) for part in maps.direction[rows, columns].T], -1),
    )
    return boxes.take(boxes.scores >= min_score)
