"""From a page's boxes to its words: what to crop, and which readings to believe."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from etv_beam import geometry
from etv_beam.arrays import Array, Pixels, Quads
from etv_beam.detection.boxes import Boxes
from etv_beam.layout.runs import chain, outline
from etv_beam.page import Word
from etv_beam.recognition.crops import Crop, cut
from etv_beam.recognition.recognizer import Reading, Recognizer
from etv_beam.shades import grey

MIN_CONFIDENCE = 0.3
"""In a photo, a less sure reading is nearly always wrong, and the word's text stays empty."""
RETRY_CONFIDENCE = 0.7
MIN_PAPER_SHARE = 0.6
MAX_WORD_GAP = 1.6
PRINT_MARGINS = (0.45, 0.1)
FLIP_SAMPLES = 4


class _Strip(NamedTuple):
    """Words that are read together."""

    boxes: Boxes
    quad: Quads


def transcribe(pixels: Pixels, boxes: Boxes, recognizer: Recognizer | None) -> list[Word]:
    if recognizer is None or not len(boxes.scores):
        return [_word("", 0, *box) for box in zip(boxes.quads, boxes.scores, strict=True)]
    if _is_upside_down(pixels, boxes, recognizer):
        boxes = boxes._replace(quads=geometry.turn(boxes.quads, 2))
    if _is_print(pixels):
        return _read_lines(pixels, boxes, recognizer)
    return _read_words(pixels, boxes, recognizer)


def _read_words(pixels: Pixels, boxes: Boxes, recognizer: Recognizer) -> list[Word]:
    """In a photo, neighbours differ in colour and perspective, so each word is read alone."""
    results = recognizer.read([cut(pixels, quad).pixels for quad in boxes.quads])
    words = []
    for readings, quad, score in zip(results, boxes.quads, boxes.scores, strict=True):
        confidence = _confidence(readings)
        text = "".join(reading.text for reading in readings if any(map(str.isalnum, reading.text)))
        words.append(_word(text if confidence >= MIN_CONFIDENCE else "", confidence, quad, score))
    return words


def _read_lines(pixels: Pixels, boxes: Boxes, recognizer: Recognizer) -> list[Word]:
    """On paper, whole lines are read. That keeps the marks and short words that have no box."""
    runs = [boxes.take(run) for run in chain(boxes.quads, MAX_WORD_GAP)]
    strips = [_Strip(run, outline(run.quads)) for run in runs]
    crops = [cut(pixels, strip.quad, *PRINT_MARGINS) for strip in strips]
    results = recognizer.read([crop.pixels for crop in crops])
    return [word for parts in zip(strips, crops, results, strict=True) for word in _locate(*parts)]


def _locate(strip: _Strip, crop: Crop, readings: list[Reading]) -> Iterator[Word]:
    """Give each reading the detector's box where they pair off, or else its own span."""
    quads = geometry.transform(strip.boxes.quads, crop.matrix)
    lefts, rights = quads[..., 0].min(axis=1), quads[..., 0].max(axis=1)
    spans = np.reshape([(reading.left, reading.right) for reading in readings], (-1, 2))
    shared = np.minimum(spans[:, 1:], rights) - np.maximum(spans[:, :1], lefts)
    pairs: Array = shared > 0.5 * np.minimum(spans[:, 1:] - spans[:, :1], rights - lefts)
    for reading, own, overlap in zip(readings, pairs, shared, strict=True):
        nearest = overlap.argmax()
        if own.sum() == 1 and pairs[:, nearest].sum() == 1:
            quad = strip.boxes.quads[nearest]
        elif own.any() or reading.confidence > RETRY_CONFIDENCE:
            top, bottom = quads[nearest, :2, 1].mean(), quads[nearest, 2:, 1].mean()
            box = geometry.box_quads(reading.left, top, reading.right, bottom)
            quad = geometry.transform(box, np.linalg.inv(crop.matrix))
        else:
            continue  # a doubtful mark where the detector saw nothing
        yield _word(reading.text, reading.confidence, quad, strip.boxes.scores[nearest])
    for unread in np.flatnonzero(~(shared > 0).any(axis=0)):
        yield _word("", 0, strip.boxes.quads[unread], strip.boxes.scores[unread])


def _is_upside_down(pixels: Pixels, boxes: Boxes, recognizer: Recognizer) -> bool:
    """Where the network is unsure of up and down, or the page is turned, try a few words both ways."""
    angles = geometry.angles(boxes.quads)
    longest = np.argsort(-geometry.widths(boxes.quads) / boxes.sizes)[:FLIP_SAMPLES]
    forward = geometry.rotate(boxes.directions, -angles)[:, 0]
    if forward.mean() > 0.75 and (np.cos(angles).mean() > 0.7 or len(angles) > 20):
        return False
    crops = [cut(pixels, quad).pixels for quad in boxes.quads[longest]]
    results = recognizer.read([*crops, *(np.rot90(crop, 2) for crop in crops)])
    as_is, flipped = np.reshape([_confidence(readings) for readings in results], (2, -1)).mean(
        axis=1
    )
    return bool(flipped > as_is + 0.2)


def _is_print(pixels: Pixels) -> bool:
    """Whether most of the image is one even background, as paper or a screen is."""
    step = max(1, min(pixels.shape[:2]) // 128)
    shades = grey(np.ascontiguousarray(pixels[::step, ::step]))
    counts = np.convolve(np.bincount(shades.ravel(), minlength=256), np.ones(48), "same")
    return bool(counts.max() > MIN_PAPER_SHARE * shades.size)


def _confidence(readings: list[Reading]) -> float:
    lengths = [len(reading.text) for reading in readings]
    return float(np.average([r.confidence for r in readings], weights=lengths)) if readings else 0.0


def _word(text: str, confidence: float, quad: Quads, score: float) -> Word:
    return Word(
        text, geometry.flatten(quad), round(confidence, 3) if text else 0.0, round(float(score), 3)
    )
