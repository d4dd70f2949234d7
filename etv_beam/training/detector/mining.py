"""Finds where a detector errs on its training images, so that the next run can look there."""

import numpy as np

from etv_beam.detection.detector import Detector
from etv_beam.evaluation.scores import compare_boxes
from etv_beam.imaging.arrays import Quads
from etv_beam.training.sample import Sample

# On either side of the detector's threshold, as near misses teach as much as misses do.
DOUBTFUL_SCORE, SAFE_SCORE = 0.85, 0.93
CERTAIN_SCORE = 0.96
"""A box this sure that matches no label is mostly text that nobody labelled."""


def find_mistakes(weights: str | None, sample: Sample) -> Quads:
    """The words that `weights` miss or barely find, and their boxes that are no word."""
    boxes = Detector(weights, min_score=DOUBTFUL_SCORE)(sample.pixels)
    matches, counted = compare_boxes(boxes.quads, sample.quads, sample.ignored)
    is_missed = ~sample.ignored & ~(matches & (boxes.scores >= SAFE_SCORE)).any(axis=1)
    is_false = counted & ~matches.any(axis=0) & (boxes.scores < CERTAIN_SCORE)
    return np.concatenate([sample.quads[is_missed], boxes.quads[is_false]])
