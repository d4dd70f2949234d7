"""Synthetic words and short lines, with their text, for the recogniser."""

import re
import string
import unicodedata
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels, Quads
from etv_beam.training.augmentation import fax, log_uniform, wear
from etv_beam.training.synthetic.canvas import Canvas, blend
from etv_beam.training.synthetic.lettering import ACCENTED, SIGNS, Lettering, pick, punctuate

EM = 30
MARGIN = 36
CRISP_SHARE = 0.35
"""Of print. Blur teaches the model to guess "m" for "rn"; these lines teach it to look."""
LOOKALIKES = (*["rn"] * 3, *["m"] * 2, "rm", "nn", "ri", "in", "cl", "d", "li", "h", "e", "c", "")
COMPOUNDS = ("{}.{}", "{}.{}", "{}({})", "{}/{}", "{}-{}", "{}_{}", "{}:{}", "{}&{}", "{}{}")
_ACCENTED_FORMS = {
    base: forms
    for base in string.ascii_letters
    if (forms := [c for c in ACCENTED if unicodedata.normalize("NFD", c)[0] == base])
}


class Snippet(NamedTuple):
    pixels: Pixels
    quad: Quads
    """A level box around the text."""
    text: str
    is_caseless: bool = False
    """Whether the text is in capitals whatever the image shows."""


def synthetic_line(rng: Generator, lettering: Lettering, is_print: bool) -> Snippet:
    words = _words(rng, lettering, is_print)
    is_crisp = is_print and rng.random() < CRISP_SHARE
    if is_crisp:
        words = [_with_lookalikes(rng, word) for word in words[:2]]
    text = " ".join(words)
    drawn = _typeset(text) if rng.random() < 0.5 else text
    font = lettering.font(rng, "latin" if drawn.isascii() else "western", EM)
    tracking = EM * rng.uniform(0.03, 0.12 if is_print else 0.3) * (rng.random() < 0.15)
    # Justified prose squeezes its spaces, but a typewriter's are always a whole letter wide.
    space = font.getlength(" ")
    gap = space * log_uniform(rng, 1 if space > EM / 2.2 else 0.7, 1.4)
    gap += EM * (0.03 + rng.random() ** 8) + 2 * tracking
    canvas = Canvas(
        round(font.getlength(drawn) + tracking * len(text) + gap * len(words)) + 2 * MARGIN,
        EM + 2 * MARGIN,
    )
    x, baseline = float(MARGIN), MARGIN + 0.8 * EM
    for word in drawn.split():
        x = canvas.write(word, x, baseline, font, tracking=tracking) + gap
    if not len(canvas.quads):
        return synthetic_line(rng, lettering, is_print)
    quad = geometry.enclose(canvas.quads, 0)
    coverage = _crowded(rng, canvas.coverage, quad, has_neighbours=not is_print)

    if not is_crisp:
        coverage = _inked(rng, coverage) if is_print else _askew(rng, coverage, quad)

    size = log_uniform(rng, 0.45 if is_crisp else 0.33, 1.0)
    scale = (size * log_uniform(rng, 0.8 if is_print else 0.55, 1.15), size)
    coverage = cv2.resize(coverage, None, fx=scale[0], fy=scale[1], interpolation=cv2.INTER_AREA)
    if is_crisp:
        return Snippet(255 - coverage, quad * scale, text)
    pixels = _printed(rng, coverage, size) if is_print else _photographed(rng, coverage, size)
    return Snippet(pixels, quad * scale, text)


def _words(rng: Generator, lettering: Lettering, is_print: bool) -> list[str]:
    count = pick(rng, (1, 1, 2, 2, 2, 3, 3) if is_print else (1,) * 15 + (2,))
    if is_print and rng.random() < 0.6:
        words = lettering.phrase(rng, count)
        return [word.upper() for word in words] if rng.random() < 0.2 else words
    return [_word(rng, lettering, is_print) for _ in range(count)]


def _with_lookalikes(rng: Generator, word: str) -> str:
    if not word.isalpha() or word.isupper():
        return word
    at = rng.integers(1, len(word) + 1)
    return word[:at] + pick(rng, LOOKALIKES) + word[at:] + pick(rng, ("", "", *"..,,:;"))


def _typeset(text: str) -> str:
    """With a printer's quotes and dashes, which the model reads as the plain ones."""
    text = re.sub(r"(?<![^\s(])'", "\u2018", text).replace("'", "\u2019")
    text = re.sub(r'(?<![^\s(])"', "\u201c", text).replace('"', "\u201d")
    return re.sub(r"(?<![A-Za-z-])-(?!-)", "\u2013", text)


def _word(rng: Generator, lettering: Lettering, is_print: bool) -> str:
    kind = rng.random()
    if kind < 0.05:
        letters = (
            string.ascii_letters + 2 * string.digits + string.punctuation + ACCENTED * (kind < 0.01)
        )
        return "".join(pick(rng, letters) for _ in range(rng.integers(1, 8)))
    word = lettering.word(rng, "latin", numbers=0.3 if is_print else 0.1)
    if kind < 0.08:
        word = "".join(
            pick(rng, _ACCENTED_FORMS.get(c, c)) if rng.random() < 0.3 else c for c in word
        )
    elif kind > 0.85 and is_print:
        word = pick(rng, COMPOUNDS).format(word, lettering.word(rng, "latin", numbers=0.4))
    elif kind < 0.1:
        word = pick(rng, ("{0}{1}", "{1}{0}")).format(word, pick(rng, SIGNS))
    word = pick(rng, (str.upper, str.capitalize, str, str if is_print else str.upper))(word)
    return punctuate(rng, word) if is_print or rng.random() < 0.2 else word


def _crowded(rng: Generator, coverage: Pixels, quad: Quads, has_neighbours: bool) -> Pixels:
    """Bolder strokes, and the edges of the lines, words and rules around the text."""
    if rng.random() < (0.3 if has_neighbours else 0.1):
        coverage = cv2.dilate(coverage, np.ones((2, 2), np.uint8))
    (left, top), _, (right, bottom), _ = quad.astype(int)
    own, crowded = coverage, coverage.copy()
    for sign in (-1, 1):
        shifts = []
        if rng.random() < 0.35:
            shifts.append(
                (rng.integers(-2 * EM, 2 * EM), sign * (bottom - top) * rng.uniform(0.95, 1.35))
            )
        if has_neighbours and rng.random() < 0.25:
            shifts.append((sign * (right - left + EM * rng.uniform(0.12, 0.5)), 0))
        for across, down in shifts:
            moved = cv2.warpAffine(
                own,
                np.array([[1.0, 0, across], [0, 1, down]]),
                own.shape[::-1],
                flags=cv2.INTER_NEAREST,
            )
            crowded = cv2.max(crowded, moved)
        if rng.random() < 0.1:
            y = (top if sign < 0 else bottom) + sign * rng.integers(-2, 8)
            crowded[y : y + rng.integers(1, 4 if not has_neighbours else 14)] = 255
        if rng.random() < 0.06:
            x = (left - 2 if sign < 0 else right) + sign * rng.integers(2, 10)
            crowded[:, x : x + 2] = 255
    return crowded


def _inked(rng: Generator, coverage: Pixels) -> Pixels:
    """Now and then a photocopy's strokes: ragged, and either clogged or broken."""
    if rng.random() > 0.4:
        return coverage
    grain = rng.standard_normal(np.array(coverage.shape) // 2, np.float32) * rng.uniform(5, 40)
    spread = cv2.GaussianBlur(coverage, (0, 0), rng.uniform(0.6, 1.3))
    level = np.clip(rng.uniform(0.22, 0.62) * spread.max(), 45, None)
    return np.asarray(spread + cv2.resize(grain, coverage.shape[::-1]) > level, np.uint8) * 255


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
    if rng.random() < 0.18:  # worn ink
        fading = rng.uniform(
            0.2, 1.4, np.maximum(np.array(coverage.shape) // rng.integers(1, 5, 2), 1)
        )
        coverage = np.clip(coverage * cv2.resize(fading, coverage.shape[::-1]), 0, 255).astype(
            np.uint8
        )
    pixels = cv2.cvtColor(255 - coverage, cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.15 and size > 0.45:
        pixels = fax(rng, pixels)
    return wear(rng, pixels, 1.3 * size) if rng.random() < 0.55 else pixels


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
    return wear(rng, cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB), 2.0 * size)
