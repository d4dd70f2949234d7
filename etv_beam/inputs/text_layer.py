"""The words that a PDF page draws as text."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.lib.stride_tricks import sliding_window_view

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads
from etv_beam.inputs.pdf import PdfPage

HYPHEN_MARKS = {0x2: "-", 0xFFFE: "-", 0xAD: "-"}
"""What PDFium and typesetters put for a hyphen at the end of a line."""
LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
UNKNOWN = "\ufffd"
# In letter heights. Many PDFs leave a gap between words but no space character.
MIN_SPACE = 0.15
MAX_TRACKING = 0.5
MIN_GUESSED_SPACE = 0.2
LONE_LETTERS = re.compile(r"(?<!\S)[^\W\d]{1,2}( [^\W\d]{1,2}){3,}(?!\S)")
"""A kerned pair may stay together."""


class LayerWord(NamedTuple):
    text: str
    quad: Quads
    font: int
    """The same for words in the same font."""
    span: range
    """Its characters' places in the page's text."""


def read_layer(page: PdfPage) -> list[LayerWord]:
    """Every word that is not set in invisible ink, with its quad in the page's pixels."""
    with closing(page.handle.get_textpage()) as text:
        letters, boxes = _characters(text)
        _close_tracking(letters, boxes)
        words = [
            word for span in _spans(letters, boxes) if (word := _word(text, letters, boxes, span))
        ]
    quads = np.reshape([word.quad for word in words], (-1, 4, 2))
    quads = geometry.transform(quads, np.linalg.inv(page.to_points()))
    return [word._replace(quad=quad) for word, quad in zip(words, quads, strict=True)]


def hide_text(page: PdfPage, hidden: bool = True) -> None:
    """Leave the text layer out of this page's renderings. The file does not change."""
    for item in page.handle.get_objects(filter=[raw.FPDF_PAGEOBJ_TEXT]):
        raw.FPDFPageObj_SetIsActive(item, not hidden)


def _characters(text: pdfium.PdfTextPage) -> tuple[list[str], Array]:
    """Each character, and its left, bottom, right and top in points."""
    handle, box = text.raw, raw.FS_RECTF()
    letters, boxes = [], []
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        is_known = 0 < code <= 0x10FFFF and raw.FPDFText_HasUnicodeMapError(handle, index) != 1
        letters.append(HYPHEN_MARKS.get(code, chr(code)) if is_known else UNKNOWN)
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        boxes.append((box.left, box.bottom, box.right, box.top))
    return letters, np.reshape(boxes, (-1, 4))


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


def _word(
    text: pdfium.PdfTextPage, letters: list[str], boxes: Array, span: range
) -> LayerWord | None:
    item = raw.FPDFText_GetTextObject(text.raw, span.start)
    if raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        return None
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text.raw, span.start, matrix)
    direction = math.atan2(matrix.b, matrix.a)
    own = boxes[span.start : span.stop]
    if abs(direction) < 0.01:
        (left, bottom), (right, top) = own[:, :2].min(axis=0), own[:, 2:].max(axis=0)
        quad = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    else:
        quad = _turned_quad(
            own,
            direction,
            raw.FPDFText_GetFontSize(text.raw, span.start) * math.hypot(matrix.c, matrix.d),
        )
    # PDFium gives a character beyond U+FFFF as two halves.
    spelling = "".join(letters[span.start : span.stop]).encode("utf-16", "surrogatepass")
    spelling_text = unicodedata.normalize("NFC", spelling.decode("utf-16", "replace"))
    font = ctypes.cast(raw.FPDFTextObj_GetFont(item), ctypes.c_void_p).value or 0
    return LayerWord(spelling_text.translate(LIGATURES), quad, font, span)


def _turned_quad(boxes: Array, direction: float, size: float) -> Quads:
    """PDFium's boxes are upright whatever the text's angle, so only their centres are kept."""
    along, across = geometry.rotate((boxes[:, :2] + boxes[:, 2:]) / 2, -direction).T
    reach = np.ptp(along) / (2 * (len(along) - 1)) if len(along) > 1 else 0.3 * size
    middle, half = across.mean(), 0.58 * size
    level = geometry.box_quads(
        along.min() - reach, middle + half, along.max() + reach, middle - half
    )
    return geometry.rotate(level, direction)
