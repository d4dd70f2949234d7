"""From the network's confidence in a word to the share of such words that are right."""

from collections.abc import Sequence

import numpy as np

from etv_beam.recognition.recognizer import Reading
from etv_beam.text.alphabet import is_stand_in

RAW = (0.0, 0.02, 0.1, 0.25, 0.45, 0.65, 0.8, 0.9, 0.96, 0.99, 1.0)
# As `python -m benchmarks.calibration --fit` prints them, for the shipped weights.
ON_PAPER = (0.0, 0.273, 0.546, 0.733, 0.846, 0.946, 0.96, 0.963, 0.983, 0.991, 0.997)
IN_SCENES = (0.0, 0.224, 0.46, 0.585, 0.761, 0.856, 0.906, 0.906, 0.906, 0.962, 0.962)


def calibrated(words: Sequence[Reading], on_paper: bool) -> list[Reading]:
    """The tables were fitted on words, and say nothing of stand-ins."""
    shares = np.interp([w.confidence for w in words], RAW, ON_PAPER if on_paper else IN_SCENES)
    return [
        word if is_stand_in(word.text) else Reading(word.text, share, word.span)
        for word, share in zip(words, shares.tolist(), strict=True)
    ]
