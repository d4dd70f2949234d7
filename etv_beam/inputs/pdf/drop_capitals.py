"""Joins the large letter that opens a paragraph to the rest of its word."""

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Quads
from etv_beam.inputs.pdf.text_layer import LayerWord

OPENING_MARKS = "\"'(\xa1\xab\xbf\u2018\u201c\u201e"
MIN_WORDS_A_LINE = 3
# In heights of the paragraph's letters.
MIN_SIZE = 1.7
MAX_GAP = 1.5
MIN_SPACE = 0.15


def join_drop_capitals(words: list[LayerWord]) -> list[LayerWord]:
    words, joined = list(words), set()
    if not (capitals := [at for at, word in enumerate(words) if _is_capital(word.text)]):
        return words
    quads = np.array([word.quad for word in words])
    for at in capitals:
        if (rest := _rest_of(at, words, quads)) is not None:
            capital = words[at]
            # As high as the rest alone, or it would draw the lines beside it into one.
            angle = float(geometry.angles(capital.quad))
            level = geometry.rotate(words[rest].quad, -angle)
            level[[0, 3], 0] = geometry.rotate(capital.quad, -angle)[0, 0]
            words[rest] = words[rest]._replace(
                text=capital.text + words[rest].text, quad=geometry.rotate(level, angle)
            )
            joined.add(at)
    return [word for at, word in enumerate(words) if at not in joined]


def _is_capital(text: str) -> bool:
    return text.isupper() and len(text.lstrip(OPENING_MARKS).rstrip("'\u2019")) == 1


def _rest_of(at: int, words: list[LayerWord], quads: Quads) -> int | None:
    """The first word of the lines of prose that stand against a large letter."""
    heights = geometry.heights(quads[at : at + 2])
    if heights[0] < MIN_SIZE * heights[-1]:  # the rest follows it in the file
        return None
    level = geometry.rotate(quads, -float(geometry.angles(quads[at])))
    (lefts, tops), (rights, bottoms) = level.min(axis=1).T, level.max(axis=1).T
    middles, size, first = (tops + bottoms) / 2, heights[1], at + 1
    is_beside = (
        (tops[at] < middles) & (middles < bottoms[at]) & (lefts > (lefts[at] + rights[at]) / 2)
    )
    starts = np.flatnonzero(is_beside & (lefts < rights[at] + MAX_GAP * size))
    lower = [start for start in starts if middles[start] > bottoms[first]]
    if first not in starts or not lower or middles[starts].min() < tops[first]:
        return None
    second = min(lower, key=lambda start: lefts[start])
    line = [
        words[index].text
        for index in np.flatnonzero(is_beside & (abs(middles - middles[second]) < size / 2))
    ]
    is_prose = len(line) >= MIN_WORDS_A_LINE and any(map(str.islower, line))
    # A capital that is a word, such as A or I, leaves a space at the start of the first line.
    is_a_word = lefts[first] > lefts[second] + MIN_SPACE * size
    text = words[first].text
    goes_on = text[0].islower() or text.isupper() or text[0] in "'\u2019"
    return first if is_prose and goes_on and not is_a_word else None
