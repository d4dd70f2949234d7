"""Finds by reading which way up a page and its lines are, which the detector cannot tell."""

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.imaging.crops import Crop
from etv_beam.recognition.recognizer import Reading, Recognizer, mean_confidence
from etv_beam.recognition.text_line import TextLine

SAMPLES = 3
UPRIGHT_CONFIDENCE = 0.75
MIN_TURNED_CONFIDENCE = 0.6
MARGIN = 0.15
"""By which a turned reading must be the surer."""
MIN_COSINE = 0.7
"""Of the angle between a line and its page, for the two to be the same way up."""
SIDEWAYS_TALLNESS = 1.9
MIN_SIDEWAYS_LETTERS = 2


def read_upright(
    pixels: Pixels, lines: list[TextLine], on_paper: bool, recognizer: Recognizer
) -> tuple[list[TextLine], list[list[Reading]]]:
    """The lines, each turned the way that it reads, and their readings."""

    def read(some: list[TextLine]) -> list[list[Reading]]:
        return recognizer.read([Crop(pixels, line.quad, on_paper) for line in some]) if some else []

    longest = np.argsort([-geometry.widths(line.quad) for line in lines])[:SAMPLES]
    samples = [lines[at].turned(2) for at in longest]
    is_slow_to_call = getattr(recognizer, "is_slow_to_call", False)
    results = read(lines + samples if is_slow_to_call else lines)
    results, turned_over = results[: len(lines)], results[len(lines) :]
    as_is = float(np.mean([mean_confidence(results[at]) for at in longest]))
    if as_is <= UPRIGHT_CONFIDENCE and _is_better(
        float(np.mean([*map(mean_confidence, turned_over or read(samples))])), as_is
    ):
        lines = [line.turned(2) for line in lines]
        results = read(lines)
    upright = float(geometry.angles(lines[longest[0]].quad))
    tries = [
        (at, line.turned(quarters))
        for at, line in enumerate(lines)
        for quarters in _other_ways(line, upright, mean_confidence(results[at]))
    ]
    for (at, line), words in zip(tries, read([line for _, line in tries]), strict=True):
        if _is_word(words) and _is_better(mean_confidence(words), mean_confidence(results[at])):
            lines[at], results[at] = line, words
    return lines, results


def reads_sideways(pixels: Pixels, recognizer: Recognizer, quads: Quads) -> Array:
    """Whether each holds a word that reads upwards or downwards."""
    crops = [Crop(pixels, quad, True) for way in (1, 3) for quad in geometry.turn(quads, way)]
    is_read = [
        _is_word(words) and mean_confidence(words) > MIN_TURNED_CONFIDENCE
        for words in recognizer.read(crops)
    ]
    return np.asarray(np.reshape(is_read, (2, -1)).any(axis=0))


def _is_word(words: list[Reading]) -> bool:
    return any(
        len(word.text) >= MIN_SIDEWAYS_LETTERS and any(map(str.isalnum, word.text))
        for word in words
    )


def _other_ways(line: TextLine, upright: float, confidence: float) -> tuple[int, ...]:
    """The quarter turns that are worth a try, as for a chart's axis or a table's heading."""
    if confidence > 1 - MARGIN:
        return ()
    if geometry.heights(line.quad) > SIDEWAYS_TALLNESS * geometry.widths(line.quad):
        return 1, 3
    is_across = np.cos(geometry.angles(line.quad) - upright) < MIN_COSINE
    return (2, 1) if is_across else (2,) * (not confidence)


def _is_better(turned: float, as_is: float) -> bool:
    return turned > max(as_is + MARGIN, MIN_TURNED_CONFIDENCE)
