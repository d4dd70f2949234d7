"""Synthetic words and short lines, with their text, for the recogniser."""

import re
from typing import NamedTuple
from unicodedata import normalize

import cv2
import numpy as np
from numpy.random import Generator
from PIL.ImageFont import FreeTypeFont

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels, Quads
from etv_beam.text.alphabet import SUPERSCRIPTS, TURNED
from etv_beam.training.augmentation import fax, log_uniform, photocopied, wear, wobbled
from etv_beam.training.synthetic.canvas import Canvas, blend
from etv_beam.training.synthetic.clutter import crowded, draw_ornament, soiled, underlined
from etv_beam.training.synthetic.figures import RAISED_LETTERS, amount, code
from etv_beam.training.synthetic.languages import Languages
from etv_beam.training.synthetic.lettering import (
    FIXED_FONTS,
    HAND_FONTS,
    PLAIN_FONTS,
    Lettering,
    fill,
    has_lower_case,
    pick,
)
from etv_beam.training.synthetic.wording import printed_words, sign_words, written_words

EM = 30
MARGIN = 30
BASELINE = MARGIN + 0.8 * EM
MAX_CHARACTERS = 24
# Shares of print.
CRISP_SHARE, UNDERLINED_SHARE, COPIED_SHARE = 0.25, 0.08, 0.36
SPACED_OUT_SHARE, SMALL_CAPITALS_SHARE = 0.05, 0.06
"""Of capitals."""
MIN_GAP = 0.04 * EM
TURNED_SHARE, MIRRORED_SHARE = 0.012, 0.005
MIN_TURNED_LETTERS = 4
"""Fewer letters, and digits, may read as others upside down."""
RAISED = re.compile(f"([{SUPERSCRIPTS}{RAISED_LETTERS}]+)")
PLAIN_ORDINALS = {ord(letter): normalize("NFKC", letter) for letter in RAISED_LETTERS}
LOWERED = PLAIN_ORDINALS | str.maketrans(SUPERSCRIPTS, "0123456789")


class Snippet(NamedTuple):
    pixels: Pixels
    quad: Quads
    """A level box around the text."""
    text: str
    is_caseless: bool = False
    """Whether the text is in capitals whatever the image shows."""
    is_print: bool = False


class _Drawing(NamedTuple):
    canvas: Canvas
    quad: Quads
    text: str


def synthetic_line(
    rng: Generator, lettering: Lettering, is_print: bool, languages: Languages | None = None
) -> Snippet:
    while not (drawing := _draw(rng, lettering, is_print, languages)):
        pass
    canvas, quad, text = drawing
    coverage = crowded(rng, canvas.coverage, quad, EM, is_print)
    if is_print and text and "_" not in text and rng.random() < UNDERLINED_SHARE:
        coverage = underlined(rng, coverage, canvas.quads, BASELINE)
    is_crisp = is_print and rng.random() < CRISP_SHARE
    if is_print:
        if not is_crisp and rng.random() < COPIED_SHARE:
            coverage = photocopied(rng, coverage)
        coverage = soiled(rng, coverage, canvas.quads)
        coverage, quad, text = _turned_over(rng, coverage, quad, text)
    else:
        coverage = _askew(rng, coverage, quad)
    # Capitals stay legible at a smaller size, and forms use them so.
    size = log_uniform(rng, (0.3 if text.isupper() else 0.36) if is_print else 0.33, 1.0)
    scale = (size * log_uniform(rng, 0.85 if is_print else 0.55, 1.15), size)
    coverage = cv2.resize(coverage, None, fx=scale[0], fy=scale[1], interpolation=cv2.INTER_AREA)
    if is_crisp:
        return Snippet(255 - coverage, quad * scale, text, is_print=True)
    pixels = _printed(rng, coverage, size) if is_print else _photographed(rng, coverage, size)
    return Snippet(pixels, quad * scale, text, is_print=is_print)


def _draw(
    rng: Generator, lettering: Lettering, is_print: bool, languages: Languages | None
) -> _Drawing | None:
    """None where the words that came up cannot be set."""
    kind = rng.random() if is_print else 1.0
    for special, share in SPECIALS.items():
        if (kind := kind - share) < 0:
            return special(rng, lettering)
    words = (printed_words if is_print else sign_words)(rng, lettering, languages)
    while len(" ".join(words)) > MAX_CHARACTERS and len(words) > 1:
        words.pop()
    text = " ".join(words)[:MAX_CHARACTERS]
    if rng.random() < 0.4:
        text = text.replace("fi", "\ufb01").replace("fl", "\ufb02")
    font = _font(rng, lettering, text, PLAIN_FONTS, 0.65 if is_print else 0.4)
    return _set(rng, lettering, text.split(), font, is_print) if font else None


def _font(
    rng: Generator, lettering: Lettering, text: str, kind: re.Pattern[str], chance: float
) -> FreeTypeFont | None:
    font = lettering.font_for(rng, text.translate(LOWERED), EM, kind, chance)
    is_caseless = text == text.upper() or lettering.is_shaped(text)
    return font if font and (is_caseless or has_lower_case(font)) else None


def _set(
    rng: Generator, lettering: Lettering, words: list[str], font: FreeTypeFont, is_print: bool
) -> _Drawing | None:
    text = " ".join(words)
    is_tracked = rng.random() < 0.15 and not lettering.is_shaped(text)
    tracking = EM * rng.uniform(-0.04, 0.14 if is_print else 0.3) * is_tracked
    is_capitals = is_print and text.isupper() and text.isascii()
    if is_capitals and rng.random() < SPACED_OUT_SHARE:
        tracking = EM * rng.uniform(0.15, 0.55)
    is_small = is_capitals and rng.random() < SMALL_CAPITALS_SHARE
    rest = font.font_variant(size=round(EM * rng.uniform(0.7, 0.84))) if is_small else font
    # Justified prose squeezes its spaces, but a typewriter's are always a whole letter wide.
    space = font.getlength(" ")
    gap = space * log_uniform(rng, 1 if space > EM / 2.2 else 0.6, 1.4)
    gap += EM * (0.03 + 1.5 * rng.random() ** 10) + 2 * max(tracking, 0)
    ornament_at = int(rng.integers(len(words) + 1)) if is_print and rng.random() < 0.05 else -1
    width = font.getlength(text) + abs(tracking) * len(text) + gap * (len(words) + 1)
    canvas = Canvas(round(width) + 6 * EM * (ornament_at >= 0) + 2 * MARGIN, EM + 2 * MARGIN)
    x = float(MARGIN)
    for at, word in enumerate([*words, ""]):
        if at == ornament_at:
            x = draw_ornament(rng, lettering, canvas, x, BASELINE, EM) + gap
        if is_small and word.isalpha():
            start = canvas.write(word[0], x, BASELINE, font) + 1
            x = canvas.write(word[1:], start, BASELINE, rest) + gap
        elif word:
            # A last 1 has blank space of its own after its ink, and an f hangs over the space.
            advance = x + font.getlength(RAISED.sub("", word)) + tracking * (len(word) - 1)
            inked = _write(rng, canvas, word, x, font, tracking)
            x = max(advance + gap, inked + (MIN_GAP if word[-1] == "f" else gap))
            if is_print and gap > EM / 2 and at < len(words) - 1 and rng.random() < 0.5:
                rule = x - gap * rng.uniform(0.2, 0.8)
                canvas.draw.line((rule, 0, rule, 3 * EM), 255, int(rng.integers(1, 4)))
    if len(canvas.quads) < max(len(words), 1):
        return None
    quad = geometry.enclose(canvas.quads, 0)
    if ornament_at >= 0:
        quad[::3, 0], quad[1:3, 0] = MARGIN - 2, x - gap + 2
    return _Drawing(canvas, quad, text.translate(PLAIN_ORDINALS))


def _write(
    rng: Generator, canvas: Canvas, word: str, x: float, font: FreeTypeFont, tracking: float
) -> float:
    """Superscripts are set as a word processor sets them: plain letters, smaller and raised."""
    for at, part in enumerate(RAISED.split(word)):
        if at % 2:
            small = font.font_variant(size=round(EM * rng.uniform(0.56, 0.74)))
            rise = EM * rng.uniform(0.27, 0.42)
            x = canvas.write(part.translate(LOWERED), x + 1, BASELINE - rise, small) + 1
        elif part:
            x = canvas.write(part, x, BASELINE, font, tracking=tracking)
    return x


def _comb(rng: Generator, lettering: Lettering) -> _Drawing | None:
    """A character in each of a form's boxes."""
    text = fill(rng, pick(rng, "##@") * rng.integers(2, 8))
    font, pitch = lettering.font(rng, "latin", EM), EM * rng.uniform(0.95, 1.45)
    cells, inset = len(text) + rng.integers(0, 2), pick(rng, (0, 0, 0, 2, 3))
    canvas = Canvas(round(pitch * cells) + 2 * MARGIN, EM + 2 * MARGIN)
    top, bottom = BASELINE - EM * rng.uniform(0.85, 1.2), BASELINE + EM * rng.uniform(0.15, 0.45)
    stroke, teeth = int(rng.integers(1, 4)), top if rng.random() < 0.75 else BASELINE - 0.2 * EM
    for at in range(cells):
        left, right = MARGIN + at * pitch + inset, MARGIN + (at + 1) * pitch - inset
        outline = [(left, teeth), (left, bottom), (right, bottom), (right, teeth)]
        canvas.draw.line(outline + outline[: teeth == top], 255, stroke)
        if letter := text[at : at + 1]:
            start = (left + right - font.getlength(letter)) / 2 + rng.normal(0, 1)
            canvas.write(letter, start, BASELINE, font)
    if len(canvas.quads) < len(text):
        return None
    boxes = geometry.box_quads(MARGIN, top, MARGIN + cells * pitch, bottom)
    return _Drawing(canvas, pick(rng, (geometry.enclose(canvas.quads, 0),) * 2 + (boxes,)), text)


def _ornament(rng: Generator, lettering: Lettering) -> _Drawing:
    canvas = Canvas(6 * EM + 2 * MARGIN, EM + 2 * MARGIN)
    end = draw_ornament(rng, lettering, canvas, MARGIN, BASELINE, EM)
    return _Drawing(canvas, geometry.box_quads(MARGIN - 2, MARGIN, end + 2, BASELINE + 4), "")


def _display(rng: Generator, lettering: Lettering) -> _Drawing | None:
    text = pick(rng, ("", "", "", "-")) + amount(rng).translate({ord(c): "" for c in " ,'"})
    font = lettering.display_font(rng, EM - 4)
    return _set(rng, lettering, [text], font, is_print=True) if font else None


def _fixed_pitch_code(rng: Generator, lettering: Lettering) -> _Drawing | None:
    font = _font(rng, lettering, text := code(rng), FIXED_FONTS, 1)
    return _set(rng, lettering, [text], font, is_print=True) if font else None


def _handwriting(rng: Generator, lettering: Lettering) -> _Drawing | None:
    text = " ".join(written_words(rng, lettering))[:MAX_CHARACTERS]
    font = _font(rng, lettering, text, HAND_FONTS, 1)
    if drawing := _set(rng, lettering, text.split(), font, is_print=True) if font else None:
        drawing.canvas.coverage = wobbled(rng, drawing.canvas.coverage, EM)
    return drawing


SPECIALS = {
    _comb: 0.012,
    _ornament: 0.018,
    _display: 0.007,
    _fixed_pitch_code: 0.03,
    _handwriting: 0.04,
}
"""With their shares of print."""


def _turned_over(
    rng: Generator, coverage: Pixels, quad: Quads, text: str
) -> tuple[Pixels, Quads, str]:
    """Now and then upside down, which the model is to say, or mirrored, which is not text."""
    kind, (height, width) = rng.random(), coverage.shape
    if (
        kind > 2 * (TURNED_SHARE + MIRRORED_SHARE)
        or sum(map(str.isalpha, text)) < MIN_TURNED_LETTERS
    ):
        return coverage, quad, text
    if kind < 2 * MIRRORED_SHARE:
        return cv2.flip(coverage, 1), geometry.enclose(quad * (-1, 1) + (width, 0), 0), ""
    label = " ".join(TURNED for _ in text.split())
    return cv2.flip(coverage, -1), geometry.enclose((width, height) - quad, 0), label


def _askew(rng: Generator, coverage: Pixels, quad: Quads) -> Pixels:
    """Seen from the side or set on an arc, and still filling its box."""
    (left, top), _, (right, bottom), _ = quad
    rows, columns = np.ogrid[: len(coverage), : coverage.shape[1]]
    along = np.clip((2 * columns - left - right) / (right - left), -1.3, 1.3)
    down = rows - (top + bottom) / 2
    taper, slant = rng.normal(0, 0.07), rng.normal(0, 0.17)
    arc = rng.normal(0, 0.25) * (rng.random() < 0.12)
    down = down * (1 + abs(taper) + abs(arc) + taper * along) + arc * EM * (along**2 - 0.5)
    places = (columns + slant * down, down + (top + bottom) / 2)
    across, upright = (part.astype(np.float32) for part in places)
    return cv2.remap(coverage, across, upright, cv2.INTER_LINEAR)


def _printed(rng: Generator, coverage: Pixels, size: float) -> Pixels:
    if rng.random() < 0.11:  # worn ink
        fading = rng.uniform(
            0.2, 1.4, np.maximum(np.array(coverage.shape) // rng.integers(1, 5, 2), 1)
        )
        coverage = np.clip(coverage * cv2.resize(fading, coverage.shape[::-1]), 0, 255).astype(
            np.uint8
        )
    pixels = 255 - coverage
    if rng.random() < 0.15 and size > 0.45:
        pixels = fax(rng, pixels)
    return wear(rng, pixels, 1.2 * size) if rng.random() < 0.65 else pixels


def _photographed(rng: Generator, coverage: Pixels, size: float) -> Pixels:
    paper = rng.uniform(20, 235)
    blotches = rng.normal(paper, log_uniform(rng, 2, 22), (*rng.integers(2, 9, 2), 1)).astype(
        np.float32
    )
    pixels: Pixels = cv2.resize(blotches, coverage.shape[::-1], interpolation=cv2.INTER_CUBIC)[
        ..., None
    ].clip(0, 255)
    ink = np.clip(paper + rng.uniform(50, 200) * (1 if paper < 128 else -1), 0, 255)
    if rng.random() < 0.2:
        shadow = np.roll(cv2.dilate(coverage, np.ones((3, 3))), rng.integers(-1, 3, 2), axis=(0, 1))
        pixels = blend(pixels, np.array([rng.choice([255 - ink, rng.uniform(0, 255)])]), shadow)
    pixels = blend(pixels, np.array([ink]), coverage)
    if rng.random() < 0.35:  # a camera that moved
        streak = np.zeros((7, 7), np.float32)
        reach = np.clip(rng.normal(0, 2 * size, 2), -3, 3).round().astype(int)
        cv2.line(streak, tuple((3 - reach).tolist()), tuple((3 + reach).tolist()), 1)
        pixels = cv2.filter2D(pixels, -1, streak / streak.sum())
    return wear(rng, pixels.reshape(coverage.shape), 2.0 * size)
