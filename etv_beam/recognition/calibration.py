"""From the network's confidence in a word to the share of such words that are right."""

import numpy as np

RAW = (0.0, 0.02, 0.1, 0.25, 0.45, 0.65, 0.8, 0.9, 0.96, 0.99, 1.0)
# As `python -m benchmarks.calibration --fit` prints them, for the shipped weights.
ON_PAPER = (0.0, 0.337, 0.542, 0.741, 0.887, 0.957, 0.974, 0.981, 0.991, 0.995, 0.998)
IN_SCENES = (0.0, 0.27, 0.27, 0.62, 0.638, 0.821, 0.821, 0.938, 0.938, 0.97, 0.97)


def calibrated(confidence: float, on_paper: bool) -> float:
    return float(np.interp(confidence, RAW, ON_PAPER if on_paper else IN_SCENES))
