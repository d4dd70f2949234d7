"""From a page's boxes to its words: what to crop, and which readings to believe."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.ink import grey
from etv_beam.imaging.runs import chain, main_angle
from etv_beam.recognition.cells import read_cells
from etv_beam.recognition.lines import MAX_WORD_GAP, boxed_lines, find_lines
from etv_beam.recognition.placement import Placed, place
from etv_beam.recognition.recognizer import UNREAD, Reading, Recognizer, mean_confidence
from etv_beam.recognition.signs import words_in_box
from etv_beam.recognition.text_line import TextLine
from etv_beam.recognition.turning import read_upright, reads_sideways
from etv_beam.recognition.unread_scripts import unread_scripts
from etv_beam.records.page import Word
from etv_beam.text.alphabet import is_stand_in

MIN_LINE_CONFIDENCE = 0.15
"""A less sure line on paper is a stamp, a logo or handwriting."""
USUAL_LETTERS = 6
MIN_FAINT_CONFIDENCE = 0.6
PLAIN_CONFIDENCE, PLAIN_LETTERS = 0.95, 5
MIN_INNER_CONFIDENCE, MIN_UNBOXED_CONFIDENCE, MIN_LONE_CONFIDENCE = 0.5, 0.7, 0.9
"""Of a word that the detector did not find: within a line, in general, and one character alone."""
SPECKS = ".,'`\u2018\u2019·_|°"
LONE_SIGNS = frozenset("-\u2013\u2014$€£¥%*")
PROSE_RUN = 4


class Transcript(NamedTuple):
    words: list[Word]
    unread_scripts: Sequence[str] = ()
    """Those of words that were left without text."""


def transcribe(
    pixels: Pixels,
    boxes: Boxes,
    recognizer: Recognizer | None,
    on_paper: bool,
    layer: Sequence[Word] = (),
) -> Transcript:
    """On paper whole lines are read, and in a scene single words. `layer` needs no reading."""
    if recognizer is None or not len(boxes.scores):
        return Transcript([_word(Placed(UNREAD, *box)) for box in zip(*boxes[:2], strict=True)])
    runs = chain(boxes.quads, MAX_WORD_GAP)
    has_ink = on_paper or boxes.fill_a_page
    by_line = has_ink or _is_prose(runs)
    if has_ink:
        greys = grey(pixels)
        pixels = greys if getattr(recognizer, "reads_grey", False) else pixels
        known = geometry.unflatten(word.quad for word in layer)
        judge = partial(reads_sideways, pixels, recognizer)
        lines = find_lines(greys, boxes, main_angle(boxes.quads, runs), known, on_paper, judge)
    else:
        lines = boxed_lines(boxes, runs if by_line else list(np.arange(len(boxes.scores))[:, None]))
    lines, results = read_upright(pixels, lines, by_line, recognizer)
    if has_ink:
        lines, results = read_cells(pixels, lines, results, recognizer)
        results = _without_show_through(lines, results)
    if by_line:
        placed = _on_paper(results, lines)
    else:
        placed = [word for words in map(words_in_box, results, lines) for word in words]
    scripts = unread_scripts([word.reading for word in placed], len(layer), by_line, recognizer)
    return Transcript([*map(_word, placed)], scripts)


def _is_prose(runs: list[Array]) -> bool:
    """A photo of a page has no even background, but it has long lines."""
    in_prose = sum(len(run) for run in runs if len(run) >= PROSE_RUN)
    return in_prose > max(sum(map(len, runs)) / 2, 2 * PROSE_RUN)


def _without_show_through(
    lines: list[TextLine], results: list[list[Reading]]
) -> list[list[Reading]]:
    """Light grey print reads well. What shows through from the back reads well only by chance."""
    pairs = list(zip(lines, results, strict=True))
    faint = [mean_confidence(words) for line, words in pairs if line.is_faint]
    if not faint or np.mean(faint) >= MIN_FAINT_CONFIDENCE:
        return results
    return [words if not line.is_faint or _is_plain(words) else [] for line, words in pairs]


def _is_plain(readings: Sequence[Reading]) -> bool:
    letters = sum(len(reading.text) for reading in readings)
    return letters >= PLAIN_LETTERS and mean_confidence(readings) >= PLAIN_CONFIDENCE


def _on_paper(results: list[list[Reading]], lines: list[TextLine]) -> list[Placed]:
    results = [words if _legibility(words) >= MIN_LINE_CONFIDENCE else [] for words in results]
    detected = [line.quad for line in lines if line.boxes.scores.any()]
    centres = np.reshape(detected, (-1, 4, 2)).mean(axis=1)
    kept = []
    for line, words in zip(lines, place(results, lines), strict=True):
        words = [
            word
            for at, word in enumerate(words)
            if word.score or _is_inner_word(words, at) or _is_text(word.reading, line)
        ]
        kept += [] if len(words) == 1 and _is_dust(words[0], centres) else words
    return kept


def _is_dust(word: Placed, lines: Array) -> bool:
    """Stops or a star, with no other detected line in their row. A label's colon has one."""
    if not word.reading.text or word.reading.text.strip(SPECKS + ":;*"):
        return False
    rises = geometry.rotate(lines - word.quad.mean(axis=0), -geometry.angles(word.quad))[:, 1]
    return bool(np.sum(np.abs(rises) < geometry.heights(word.quad)) <= (word.score > 0))


def _legibility(readings: Sequence[Reading]) -> float:
    """A long code with a few doubtful letters is seldom right as a whole, but it is text."""
    return mean_confidence(
        [
            r._replace(confidence=r.confidence ** (USUAL_LETTERS / max(len(r.text), USUAL_LETTERS)))
            for r in readings
        ]
    )


def _is_inner_word(words: list[Placed], at: int) -> bool:
    """Between two that the detector found, a letter or a digit is seldom a speck."""
    text, confidence, _ = words[at].reading
    is_inner = 0 < at < len(words) - 1 and words[at - 1].score > 0 and words[at + 1].score > 0
    return is_inner and text.isalnum() and confidence >= MIN_INNER_CONFIDENCE


def _is_text(reading: Reading, line: TextLine) -> bool:
    """Of ink that the detector passed over."""
    if not line.boxes.scores.any() and sum(map(str.isalnum, reading.text)) < 2:
        is_sign = any(map(str.isalnum, reading.text)) or reading.text in LONE_SIGNS
        return is_sign and reading.confidence >= MIN_LONE_CONFIDENCE
    return reading.confidence >= MIN_UNBOXED_CONFIDENCE and bool(reading.text.strip(SPECKS))


def _word(placed: Placed) -> Word:
    text, confidence, _ = UNREAD if is_stand_in(placed.reading.text) else placed.reading
    quad = geometry.flatten(placed.quad)
    return Word(text, quad, round(float(confidence), 3), round(float(placed.score), 3))
