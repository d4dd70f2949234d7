"""The words of a scene. They differ in colour and perspective, so each box is read alone."""

from collections.abc import Sequence

import numpy as np

from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.imaging.crops import Crop
from etv_beam.recognition.placement import Placed, place
from etv_beam.recognition.recognizer import UNREAD, Reading, Recognizer, mean_confidence
from etv_beam.recognition.text_line import TextLine
from etv_beam.text.alphabet import is_stand_in

MIN_CONFIDENCE = 0.4
"""A less sure reading is mostly wrong, and the word's text stays empty."""
PARTED_CONFIDENCE = 0.6


def count_letters(recognizer: Recognizer, pixels: Pixels, quads: Quads) -> Array:
    results = recognizer.read([Crop(pixels, quad) for quad in quads])
    return np.array([len(_joined(_lettered(readings)).text) for readings in results])


def words_in_box(readings: Sequence[Reading], line: TextLine) -> list[Placed]:
    """One, unless the detector has joined several that each read well."""
    parts = _lettered(readings)
    if len(parts) > 1 and all(part.confidence >= PARTED_CONFIDENCE for part in parts):
        return place([parts], [line])[0]
    return [Placed(_joined(parts), line.quad, line.boxes.scores[0])]


def _lettered(readings: Sequence[Reading]) -> list[Reading]:
    """Without the marks that a word's surroundings gave."""
    return [r for r in readings if any(map(str.isalnum, r.text)) or is_stand_in(r.text)]


def _joined(parts: Sequence[Reading]) -> Reading:
    word = Reading("".join(part.text for part in parts), mean_confidence(parts))
    return word if word.confidence >= MIN_CONFIDENCE else UNREAD
