"""From a page's boxes to its words: what to crop, and which readings to believe."""

from collections.abc import Iterator, Sequence

import numpy as np

from etv_beam import geometry
from etv_beam.arrays import Pixels, Quads
from etv_beam.detection.boxes import Boxes
from etv_beam.layout import scripts
from etv_beam.layout.runs import chain, outline
from etv_beam.page import Word
from etv_beam.recognition.alignment import align
from etv_beam.recognition.crops import Crop
from etv_beam.recognition.recognizer import Reading, Recognizer, mean_confidence
from etv_beam.shades import is_print

MIN_CONFIDENCE = 0.3
"""In a scene, a less sure reading is nearly always wrong, and the word's text stays empty."""
MIN_UNBOXED_CONFIDENCE = 0.7
UPRIGHT_CONFIDENCE = 0.75
FLIP_SAMPLES = 3
FLIP_MARGIN = 0.15
MAX_WORD_GAP = 1.6
UNREAD = Reading("", 0.0)


def transcribe(pixels: Pixels, boxes: Boxes, recognizer: Recognizer | None) -> list[Word]:
    """On paper whole lines are read, which keeps the marks and short words that have no box.

    In a scene neighbours differ in colour and perspective, so each word is read alone.
    """
    if recognizer is None or not len(boxes.scores):
        return [_word(UNREAD, *box) for box in zip(boxes.quads, boxes.scores, strict=True)]
    on_paper = is_print(pixels)
    runs = chain(boxes.quads, MAX_WORD_GAP) if on_paper else np.arange(len(boxes.scores))[:, None]
    strips = [boxes.take(run) for run in runs]
    crops = [Crop(pixels, outline(strip.quads), on_paper) for strip in strips]
    results = recognizer.read(crops)
    if _is_upside_down(crops, results, recognizer):
        strips = [s._replace(quads=geometry.turn(s.quads, 2)).take(np.s_[::-1]) for s in strips]
        crops = [_flipped(crop) for crop in crops]
        results = recognizer.read(crops)
    if on_paper:
        lines = zip(strips, crops, results, strict=True)
        return [
            word for strip, crop, readings in lines for word in _place(readings, strip, crop.quad)
        ]
    return [
        _word(_as_one(r), s.quads[0], s.scores[0]) for s, r in zip(strips, results, strict=True)
    ]


def _is_upside_down(
    crops: list[Crop], results: list[list[Reading]], recognizer: Recognizer
) -> bool:
    """Up and down look alike to the detector. If a page reads badly, try some of it turned over."""
    if (
        mean_confidence([reading for readings in results for reading in readings])
        > UPRIGHT_CONFIDENCE
    ):
        return False
    quads = np.array([crop.quad for crop in crops])
    largest = np.argsort(-geometry.widths(quads))[:FLIP_SAMPLES]
    as_is = np.mean([mean_confidence(results[index]) for index in largest])
    if as_is > UPRIGHT_CONFIDENCE:
        return False
    flipped = recognizer.read([_flipped(crops[index]) for index in largest])
    return bool(np.mean([*map(mean_confidence, flipped)]) > max(as_is + FLIP_MARGIN, 0.6))


def _flipped(crop: Crop) -> Crop:
    return crop._replace(quad=geometry.turn(crop.quad, 2))


def _as_one(readings: Sequence[Reading]) -> Reading:
    readings = [reading for reading in readings if any(map(str.isalnum, reading.text))]
    confidence = mean_confidence(readings)
    return (
        Reading("".join(r.text for r in readings), confidence)
        if confidence >= MIN_CONFIDENCE
        else UNREAD
    )


def _place(readings: Sequence[Reading], boxes: Boxes, line: Quads) -> Iterator[Word]:
    """Give each of a line's readings the detector's box, or its share of the boxes or the gap."""
    readings = [readings[at] for at in scripts.logical_order([r.text for r in readings])]
    angle, height = float(geometry.angles(line)), float(geometry.heights(line))
    level = geometry.rotate(boxes.quads, -angle)
    lows, highs = level.min(axis=1), level.max(axis=1)
    # The gaps before, between and after the boxes.
    gaps = np.c_[[lows[0, 0] - height / 2, *highs[:, 0]], [*lows[:, 0], highs[-1, 0] + height / 2]]
    for words, own in align([r.text for r in readings], (highs - lows)[:, 0].tolist()):
        near = list(own) or [min(own.start, len(level) - 1)]
        score = boxes.scores[near].mean()
        if len(own) == 1 and len(words) <= 1:
            yield _word(readings[words.start] if words else UNREAD, boxes.quads[own.start], score)
        elif own or readings[words.start].confidence > MIN_UNBOXED_CONFIDENCE:
            (left, top), (right, bottom) = lows[near].min(axis=0), highs[near].max(axis=0)
            if not own:
                middle, half = gaps[own.start].mean(), max(np.diff(gaps[own.start])[0] / 3, 1)
                left, right = middle - half, middle + half
            ends = np.cumsum([0, *(len(readings[at].text) + 1 for at in words)])
            pitch = (right - left) / (ends[-1] - 1)
            quads = geometry.box_quads(
                left + pitch * ends[:-1], top, left + pitch * (ends[1:] - 1), bottom
            )
            for at, quad in zip(words, geometry.rotate(quads, angle), strict=True):
                yield _word(readings[at], quad, score)


def _word(reading: Reading, quad: Quads, score: float) -> Word:
    return Word(
        reading.text,
        geometry.flatten(quad),
        round(float(reading.confidence), 3),
        round(float(score), 3),
    )
