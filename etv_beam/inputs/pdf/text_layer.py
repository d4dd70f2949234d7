"""The words that a PDF page draws as text."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as raw
from numpy.lib.stride_tricks import sliding_window_view

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads
from etv_beam.inputs.pdf import spelling
from etv_beam.inputs.pdf.characters import UNKNOWN, Characters
from etv_beam.inputs.pdf.document import PdfPage
from etv_beam.inputs.pdf.ligatures import lost_ligatures
from etv_beam.inputs.pdf.styles import styles_of
from etv_beam.text.style import Style

LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
HIDDEN = "\t"
"""White space that PDFium never guesses."""
# In letter heights. Many PDFs leave a gap between words but no space character.
MIN_SPACE = 0.15
MAX_TRACKING = 0.5
MIN_GUESSED_SPACE = 0.2
# In the type's size. Fonts of symbols claim a height that reaches into other lines.
MAX_HEIGHT, ASCENT, DESCENT = 1.6, 0.85, 0.25
MAX_SOUND_HEIGHT = 4
"""Beyond it, the size is in a Type 3 font's own units."""
LONE_LETTERS = re.compile(r"(?<!\S)[^\W\d]{1,2}( [^\W\d]{1,2}){3,}(?!\S)")
"""A kerned pair may stay together."""


class LayerWord(NamedTuple):
    text: str
    quad: Quads
    font: int
    """The same for words in the same font."""
    span: range
    """Its characters' places in the page's text."""
    style: Style | None = None


def read_layer(page: PdfPage) -> list[LayerWord]:
    """Every word that is not set in invisible ink, with its quad in the page's pixels."""
    with closing(page.handle.get_textpage()) as text:
        return words_from(Characters.of(text.raw), page.to_pixels)


def words_from(
    characters: Characters, to_pixels: Callable[[Array], Array], is_shown: Array | None = None
) -> list[LayerWord]:
    """Changes `characters`. One that is not shown parts a word as a space does."""
    letters, boxes = characters.letters, characters.boxes
    spelling.order_ligatures(characters)
    _close_tracking(letters, boxes)
    if is_shown is not None:
        for at in np.flatnonzero(~is_shown).tolist():
            if letters[at].strip():
                letters[at] = HIDDEN
    spelling.compose_accents(characters)
    words = [word for span in _spans(letters, boxes) if (word := _word(characters, span))]
    level = ((word.font, word.span) for word in words if word.quad[0, 1] == word.quad[1, 1])
    if lost := set(lost_ligatures(characters, level)):
        words = [w if lost.isdisjoint(w.span) else w._replace(text=UNKNOWN) for w in words]
    quads = to_pixels(np.reshape([word.quad for word in words], (-1, 4, 2)))
    scale = math.dist(*to_pixels(np.array([[0, 0], [0, 1]])))
    styles = styles_of(characters, [word.span for word in words], scale)
    return [w._replace(quad=q, style=s) for w, q, s in zip(words, quads, styles, strict=True)]


def _close_tracking(letters: list[str], boxes: Array) -> None:
    """Take out the spaces that PDFium guesses between the letters of a spaced-out heading."""
    for run in LONE_LETTERS.finditer("".join(letters)):
        if np.median([*map(len, run[0].split())]) > 1:  # short words
            continue
        for at in range(*run.span()):
            if letters[at] == " " and boxes[at, 0] == boxes[at, 2]:
                (_, bottom, end, top), start = boxes[at - 1], boxes[at + 1, 0]
                if 0 < start - end < MIN_GUESSED_SPACE * (top - bottom):
                    letters[at], boxes[at] = "", (end, bottom, start, top)


def _spans(letters: list[str], boxes: Array) -> Iterator[range]:
    if not letters:
        return
    before = np.roll(boxes, 1, axis=0)
    sizes = np.maximum(boxes[:, 2:] - boxes[:, :2], before[:, 2:] - before[:, :2]).max(axis=1)
    gaps = np.maximum(boxes[:, :2] - before[:, 2:], before[:, :2] - boxes[:, 2:]).max(axis=1)
    nearby = sliding_window_view(np.pad(gaps, 3, mode="reflect"), 7)
    tracking = np.clip(np.median(nearby, axis=1), 0, MAX_TRACKING * sizes)
    is_apart = [*(gaps - tracking > MIN_SPACE * sizes).tolist(), True]
    start = 0
    for index, letter in enumerate([*letters, " "]):
        if letter.isspace() or is_apart[index]:
            if index > start:
                yield range(start, index)
            start = index + letter.isspace()


def _word(characters: Characters, span: range) -> LayerWord | None:
    text, letters, boxes, _ = characters
    if (first := next((at for at in span if letters[at]), None)) is None:
        return None
    item = characters.owner(first)
    if raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        return None
    matrix = characters.matrix(first)
    direction = math.atan2(matrix.b, matrix.a)
    own = boxes[span.start : span.stop]
    size = raw.FPDFText_GetFontSize(text, first) * math.hypot(matrix.c, matrix.d)
    if abs(direction) < 0.01:
        lefts, bottoms, rights, tops = own.T.tolist()  # quicker than NumPy, for so few
        left, bottom, right, top = min(lefts), min(bottoms), max(rights), max(tops)
        if MAX_HEIGHT * size < top - bottom < MAX_SOUND_HEIGHT * size:
            raw.FPDFText_GetCharOrigin(text, first, ctypes.c_double(), y := ctypes.c_double())
            inks = characters.inks[span.start : span.stop]
            bottom = min(y.value - DESCENT * size, inks[:, 1].min())
            top = max(y.value + ASCENT * size, inks[:, 3].max())
        quad = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    else:
        quad = _turned_quad(own, direction, size)
    # PDFium gives a character beyond U+FFFF as two halves.
    halves = "".join(letters[span.start : span.stop]).encode("utf-16", "surrogatepass")
    spelt = unicodedata.normalize("NFC", halves.decode("utf-16", "replace")).translate(LIGATURES)
    return LayerWord(spelt, quad, characters.font(first), span)


def _turned_quad(boxes: Array, direction: float, size: float) -> Quads:
    """PDFium's boxes are upright whatever the text's angle, so only their centres are kept."""
    along, across = geometry.rotate((boxes[:, :2] + boxes[:, 2:]) / 2, -direction).T
    reach = np.ptp(along) / (2 * (len(along) - 1)) if len(along) > 1 else 0.3 * size
    middle, half = across.mean(), 0.58 * size
    level = geometry.box_quads(
        along.min() - reach, middle + half, along.max() + reach, middle - half
    )
    return geometry.rotate(level, direction)
