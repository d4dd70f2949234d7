"""The words that a PDF page draws as text."""

import math
import re
import unicodedata
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as raw

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads
from etv_beam.inputs.pdf import spelling
from etv_beam.inputs.pdf.characters import UNKNOWN, Characters, Settings
from etv_beam.inputs.pdf.dingbats import spell_dingbats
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
TRACKING_REACH = 3
"""The gaps on either side of one that tell how far its letters are spaced out."""
MAX_LEVEL_ANGLE = 0.01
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
    style: Style
    inks: Array
    """Of all the page's characters, as `Characters` has them."""


def read_layer(page: PdfPage) -> list[LayerWord]:
    """Every word that is not set in invisible ink, with its quad in the page's pixels."""
    with closing(page.handle.get_textpage()) as text:
        return words_from(Characters.of(text.raw), page.to_pixels)


def words_from(
    characters: Characters, to_pixels: Callable[[Array], Array], is_shown: Array | None = None
) -> list[LayerWord]:
    """Changes `characters`. One that is not shown parts a word as a space does."""
    if not (letters := characters.letters):
        return []
    spelling.order_ligatures(characters)
    _close_tracking(letters, characters.boxes)
    if is_shown is not None:
        for at in np.flatnonzero(~is_shown & ~characters.are_spaces()).tolist():
            if letters[at]:
                letters[at] = HIDDEN
    spelling.compose_accents(characters)
    starts, ends, firsts, middles = _spans(characters)
    if not len(starts):
        return []
    settings = characters.settings(firsts.tolist())
    spell_dingbats(characters, settings.fonts)
    quads = _quads(characters, starts, ends, firsts, settings)
    is_drawn = settings.modes != raw.FPDF_TEXTRENDERMODE_INVISIBLE
    spans = list(map(range, starts.tolist(), ends.tolist()))
    texts = ["".join(letters[span.start : span.stop]) for span in spans]
    texts = [text if text.isascii() else _normalized(text) for text in texts]

    level_fonts = np.where(is_drawn & (quads[:, 0, 1] == quads[:, 1, 1]), settings.fonts, 0)
    every = np.arange(len(letters))
    word_of = np.searchsorted(starts, every, "right") - 1
    fonts = np.where((word_of >= 0) & (every < ends[word_of]), level_fonts[word_of], 0)
    for at in word_of[lost_ligatures(characters, fonts)].tolist():
        texts[at] = UNKNOWN

    drawn = np.flatnonzero(is_drawn).tolist()
    scale = math.dist(*to_pixels(np.array([[0, 0], [0, 1]])))
    # By the middle, as a mark at either end may differ.
    styles = styles_of(characters, middles[drawn].tolist(), scale)
    placed = to_pixels(quads[drawn].reshape(-1, 2)).reshape(-1, 4, 2)
    return [
        LayerWord(texts[at], quad, settings.fonts[at], spans[at], style, characters.inks)
        for at, quad, style in zip(drawn, placed, styles, strict=True)
    ]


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


def _spans(characters: Characters) -> tuple[Array, Array, Array, Array]:
    """Where each word starts and ends, and the places of its first and its middle letter."""
    is_space = characters.are_spaces()
    is_cut = np.r_[True, is_space[:-1] | is_space[1:], True]
    is_cut[_after_gaps(characters.boxes, ~is_cut[:-1])] = True
    starts = np.flatnonzero(is_cut[:-1] & ~is_space)
    ends = np.flatnonzero(is_cut[1:] & ~is_space) + 1
    middles = (starts + ends) // 2
    if "" not in characters.letters:  # as where an accent has gone to its letter
        return starts, ends, starts, middles
    filled = np.flatnonzero([*map(bool, characters.letters), True])
    firsts, middles = (filled[np.searchsorted(filled, places)] for places in (starts, middles))
    middles, is_word = np.where(middles < ends, middles, firsts), firsts < ends
    return starts[is_word], ends[is_word], firsts[is_word], middles[is_word]


def _after_gaps(boxes: Array, is_asked: Array) -> Array:
    """The places of characters that stand further from the one before than those around do."""
    own, before = boxes.T, np.roll(boxes.T, 1, axis=1)
    sizes = np.maximum(own[2:] - own[:2], before[2:] - before[:2]).max(axis=0)
    gaps = np.maximum(own[:2] - before[2:], before[:2] - own[2:]).max(axis=0)
    places = np.flatnonzero(is_asked & (gaps > MIN_SPACE * sizes))
    padded = np.pad(gaps, TRACKING_REACH, mode="reflect")
    nearby = np.sort(padded[places[:, None] + np.arange(2 * TRACKING_REACH + 1)])
    tracking = nearby[:, TRACKING_REACH].clip(0, MAX_TRACKING * sizes[places])
    return np.asarray(places[gaps[places] - tracking > MIN_SPACE * sizes[places]])


def _quads(
    characters: Characters, starts: Array, ends: Array, firsts: Array, settings: Settings
) -> Quads:
    """In the PDF's own coordinates."""
    left, bottom, right, top = _around(characters.boxes, starts, ends)
    heights, sizes = top - bottom, settings.sizes
    tall = np.flatnonzero((MAX_HEIGHT * sizes < heights) & (heights < MAX_SOUND_HEIGHT * sizes))
    if len(tall):
        baselines = characters.baselines(firsts[tall].tolist())
        _, lowest, _, highest = _around(characters.inks, starts[tall], ends[tall])
        bottom[tall] = np.minimum(baselines - DESCENT * sizes[tall], lowest)
        top[tall] = np.maximum(baselines + ASCENT * sizes[tall], highest)
    quads = geometry.box_quads(left, top, right, bottom)
    for at in np.flatnonzero(abs(settings.directions) >= MAX_LEVEL_ANGLE):
        own = characters.boxes[starts[at] : ends[at]]
        quads[at] = _turned_quad(own, settings.directions[at], sizes[at])
    return quads


def _around(boxes: Array, starts: Array, ends: Array) -> Array:
    """The left, bottom, right and top of each run of boxes."""
    edges = np.pad(boxes.T, [(0, 0), (0, 1)])  # as the last run may end with the boxes
    cuts = np.column_stack([starts, ends]).ravel()
    least, most = np.minimum.reduceat(edges[:2], cuts, 1), np.maximum.reduceat(edges[2:], cuts, 1)
    return np.vstack([least, most])[:, ::2]


def _normalized(text: str) -> str:
    # PDFium gives a character beyond U+FFFF as two halves.
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFC", whole).translate(LIGATURES)


def _turned_quad(boxes: Array, direction: float, size: float) -> Quads:
    """PDFium's boxes are upright whatever the text's angle, so only their centres are kept."""
    along, across = geometry.rotate((boxes[:, :2] + boxes[:, 2:]) / 2, -direction).T
    reach = np.ptp(along) / (2 * (len(along) - 1)) if len(along) > 1 else 0.3 * size
    middle, half = across.mean(), 0.58 * size
    level = geometry.box_quads(
        along.min() - reach, middle + half, along.max() + reach, middle - half
    )
    return geometry.rotate(level, direction)
