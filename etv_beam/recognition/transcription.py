"""From a page's boxes to its words: what to crop, and which readings to believe."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.runs import chain
from etv_beam.recognition.lines import MAX_WORD_GAP, TextLine, find_lines, lone_words
from etv_beam.recognition.placement import Placed, place
from etv_beam.recognition.recognizer import UNREAD, Reading, Recognizer, mean_confidence
from etv_beam.recognition.turning import read_upright
from etv_beam.recognition.unread_scripts import unread_scripts
from etv_beam.records.page import Word
from etv_beam.text.alphabet import is_stand_in

MIN_CONFIDENCE = 0.3
"""In a scene, a less sure reading is mostly wrong, and the word's text stays empty."""
MIN_LINE_CONFIDENCE = 0.1
"""A less sure line on paper is a stamp, a logo or handwriting."""
MIN_FAINT_CONFIDENCE = 0.6
PLAIN_CONFIDENCE, PLAIN_LETTERS = 0.9, 5
MIN_UNBOXED_CONFIDENCE, MIN_LONE_CONFIDENCE = 0.4, 0.8
"""Of a word that the detector did not find: in a line of its words, and alone."""
SPECKS = ".,'`\u2018\u2019·_|°"
DASHES = "-\u2013\u2014"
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
    by_line = on_paper or _is_prose(boxes)
    known = geometry.unflatten(word.quad for word in layer)
    lines = find_lines(pixels, boxes, known, on_paper) if by_line else lone_words(boxes)
    lines, results = read_upright(pixels, lines, by_line, recognizer)
    # Light grey print reads well. What shows through from the back reads well only by chance.
    faint = [at for at, line in enumerate(lines) if by_line and line.is_faint]
    if faint and np.mean([mean_confidence(results[at]) for at in faint]) < MIN_FAINT_CONFIDENCE:
        results = [
            words if not line.is_faint or _is_plain(words) else []
            for line, words in zip(lines, results, strict=True)
        ]
    believe = _on_paper if by_line else _in_scene
    placed = [word for pair in zip(results, lines, strict=True) for word in believe(*pair)]
    scripts = unread_scripts([word.reading for word in placed], len(layer), by_line, recognizer)
    return Transcript([*map(_word, placed)], scripts)


def _is_prose(boxes: Boxes) -> bool:
    """A photo of a page has no even background, but it has long lines."""
    in_prose = sum(len(run) for run in chain(boxes.quads, MAX_WORD_GAP) if len(run) >= PROSE_RUN)
    return in_prose > max(len(boxes.scores) / 2, 2 * PROSE_RUN)


def _is_plain(readings: Sequence[Reading]) -> bool:
    letters = sum(len(reading.text) for reading in readings)
    return letters >= PLAIN_LETTERS and mean_confidence(readings) >= PLAIN_CONFIDENCE


def _in_scene(readings: Sequence[Reading], line: TextLine) -> Iterator[Placed]:
    """A lone word, without the marks that its surroundings gave."""
    parts = [r for r in readings if any(map(str.isalnum, r.text)) or is_stand_in(r.text)]
    word = Reading("".join(part.text for part in parts), mean_confidence(parts))
    yield Placed(
        word if word.confidence >= MIN_CONFIDENCE else UNREAD, line.quad, line.boxes.scores[0]
    )


def _on_paper(readings: Sequence[Reading], line: TextLine) -> Iterator[Placed]:
    is_lone = not line.boxes.scores.any()
    for word in place(readings if mean_confidence(readings) >= MIN_LINE_CONFIDENCE else [], line):
        if word.score or _is_text(word.reading, is_lone):
            yield word


def _is_text(reading: Reading, is_lone: bool) -> bool:
    """Of ink that the detector passed over."""
    if not is_lone:
        return reading.confidence >= MIN_UNBOXED_CONFIDENCE and bool(reading.text.strip(SPECKS))
    is_word = any(map(str.isalnum, reading.text)) or reading.text in (*DASHES, *"$€£¥%")
    return is_word and reading.confidence >= MIN_LONE_CONFIDENCE


def _word(placed: Placed) -> Word:
    text, confidence, _ = UNREAD if is_stand_in(placed.reading.text) else placed.reading
    quad = geometry.flatten(placed.quad)
    return Word(text, quad, round(float(confidence), 3), round(float(placed.score), 3))
