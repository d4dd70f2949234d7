"""From a page's boxes to its words: what to crop, and which readings to believe."""

from collections.abc import Iterator, Sequence

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels, Quads
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.crops import Crop
from etv_beam.imaging.ink import is_print
from etv_beam.imaging.runs import chain, outline
from etv_beam.imaging.suppression import survivors
from etv_beam.recognition.alignment import align
from etv_beam.recognition.recognizer import Reading, Recognizer, mean_confidence
from etv_beam.records.page import Word
from etv_beam.text import direction

MIN_CONFIDENCE = 0.5
"""In a scene, a less sure reading is mostly wrong, and the word's text stays empty."""
MIN_LINE_CONFIDENCE = 0.15
"""A less sure line on paper is a stamp, a logo or handwriting."""
MIN_UNBOXED_CONFIDENCE = 0.7
MIN_FLIPPED_CONFIDENCE = 0.6
FLIP_SAMPLES = 3
FLIP_MARGIN = 0.15
UPRIGHT_CONFIDENCE = 0.75
MAX_WORD_GAP = 1.6
PROSE_RUN = 4
UNREAD = Reading("", 0.0)


def transcribe(
    pixels: Pixels, boxes: Boxes, recognizer: Recognizer | None, on_paper: bool | None = None
) -> list[Word]:
    """On paper whole lines are read, which keeps the marks and short words that have no box.

    In a scene neighbours differ in colour and perspective, so each word is read alone.
    """
    if recognizer is None or not len(boxes.scores):
        return [_word(UNREAD, *box) for box in zip(boxes.quads, boxes.scores, strict=True)]
    runs = chain(boxes.quads, MAX_WORD_GAP)
    # A photo of a page has no even background, but it has prose.
    in_prose = sum(len(run) for run in runs if len(run) >= PROSE_RUN)
    on_paper = is_print(pixels) if on_paper is None else on_paper
    on_paper = on_paper or in_prose > max(len(boxes.scores) / 2, 2 * PROSE_RUN)
    strips = [
        boxes.take(run) for run in (runs if on_paper else np.arange(len(boxes.scores))[:, None])
    ]
    outlines = np.array([outline(strip.quads) for strip in strips])
    # A stray box that joined no run may still lie within one, and would be read twice.
    apart = np.flatnonzero(survivors(outlines, np.array([strip.scores.mean() for strip in strips])))
    strips, crops = (
        [strips[at] for at in apart],
        [Crop(pixels, q, on_paper) for q in outlines[apart]],
    )
    results, is_upside_down = _read_and_check(crops, recognizer)
    if is_upside_down:
        strips = [s._replace(quads=geometry.turn(s.quads, 2)).take(np.s_[::-1]) for s in strips]
        crops = [_flipped(crop) for crop in crops]
        results = recognizer.read(crops)
    if not on_paper:
        return [
            _word(_as_one(r), s.quads[0], s.scores[0]) for s, r in zip(strips, results, strict=True)
        ]
    lines = zip(strips, crops, results, strict=True)
    return [word for strip, crop, readings in lines for word in _place(readings, strip, crop.quad)]


def _read_and_check(crops: list[Crop], recognizer: Recognizer) -> tuple[list[list[Reading]], bool]:
    """The readings, and whether the page is upside down, which the detector cannot tell."""
    longest = np.argsort([-geometry.widths(crop.quad) for crop in crops])[:FLIP_SAMPLES]
    samples = [_flipped(crops[at]) for at in longest]
    is_slow_to_call = getattr(recognizer, "is_slow_to_call", False)
    results = recognizer.read(crops + samples if is_slow_to_call else crops)
    results, turned_over = results[: len(crops)], results[len(crops) :]
    as_is = np.mean([mean_confidence(results[at]) for at in longest])
    if as_is > UPRIGHT_CONFIDENCE:
        return results, False
    flipped = np.mean([*map(mean_confidence, turned_over or recognizer.read(samples))])
    return results, bool(flipped > max(as_is + FLIP_MARGIN, MIN_FLIPPED_CONFIDENCE))


def _flipped(crop: Crop) -> Crop:
    return crop._replace(quad=geometry.turn(crop.quad, 2))


def _joined(readings: Sequence[Reading]) -> Reading:
    return Reading("".join(reading.text for reading in readings), mean_confidence(readings))


def _as_one(readings: Sequence[Reading]) -> Reading:
    """The reading of a lone word, without the marks that its surroundings gave."""
    word = _joined([reading for reading in readings if any(map(str.isalnum, reading.text))])
    return word if word.confidence >= MIN_CONFIDENCE else UNREAD


def _place(readings: Sequence[Reading], boxes: Boxes, line: Quads) -> Iterator[Word]:
    """Give each of a line's readings the detector's box, or its share of the boxes or the gap."""
    if mean_confidence(readings) < MIN_LINE_CONFIDENCE:
        readings = []
    readings = [readings[at] for at in direction.logical_order([r.text for r in readings])]
    angle, height = float(geometry.angles(line)), float(geometry.heights(line))
    level = _parted(geometry.rotate(boxes.quads, -angle))
    lows, highs = level.min(axis=1), level.max(axis=1)
    # The gaps before, between and after the boxes.
    gaps = np.c_[[lows[0, 0] - height / 2, *highs[:, 0]], [*lows[:, 0], highs[-1, 0] + height / 2]]
    for words, own in align([r.text for r in readings], (highs - lows)[:, 0].tolist()):
        near = list(own) or [min(own.start, len(level) - 1)]
        score = boxes.scores[near].mean()
        parts = readings[words.start : words.stop]
        # Tesseract breaks up amounts and codes, which the detector saw as one word.
        is_one_word = len(parts) <= 1 or all(any(map(str.isdigit, part.text)) for part in parts)
        if len(own) == 1 and is_one_word:
            yield _word(_joined(parts), geometry.rotate(level[own.start], angle), score)
        elif own or parts[0].confidence > MIN_UNBOXED_CONFIDENCE:
            (left, top), (right, bottom) = lows[near].min(axis=0), highs[near].max(axis=0)
            if not own:
                middle, half = gaps[own.start].mean(), max(np.diff(gaps[own.start])[0] / 3, 1)
                left, right = middle - half, middle + half
            # Each word takes its letters and the space around them, as a box's margin would.
            ends = np.cumsum([0, *(len(part.text) + 0.6 for part in parts)])
            cuts = left + (right - left) * ends / ends[-1]
            quads = geometry.box_quads(cuts[:-1], top, cuts[1:], bottom)
            for part, quad in zip(parts, geometry.rotate(quads, angle), strict=True):
                yield _word(part, quad, score)


def _parted(level: Quads) -> Quads:
    """A level line's boxes, with any overlap between neighbours shared out."""
    starts, ends = level[..., 0].min(axis=1), level[..., 0].max(axis=1)
    widths = ends - starts
    trims = np.clip((ends[:-1] - starts[1:]) / 2, 0, np.minimum(widths[:-1], widths[1:]) / 3)
    parted = level.copy()
    parted[:-1, 1:3, 0] -= trims[:, None]
    parted[1:, ::3, 0] += trims[:, None]
    return parted


def _word(reading: Reading, quad: Quads, score: float) -> Word:
    return Word(
        reading.text,
        geometry.flatten(quad),
        round(float(reading.confidence), 3),
        round(float(score), 3),
    )
