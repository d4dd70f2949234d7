"""What lies around, under and over a line of text, and is not to be read."""

import cv2
import numpy as np
from numpy.random import Generator

from etv_beam.imaging.arrays import Pixels, Quads
from etv_beam.training.augmentation import log_uniform
from etv_beam.training.synthetic.canvas import Canvas
from etv_beam.training.synthetic.lettering import Lettering, pick

CELL_SHARE, CELL_CROWDING = 0.1, 5
ORNAMENTS = ("icon", "icon", "box", "leader", "leader", "rule", "barcode", "smudge", "flourish")


def draw_ornament(
    rng: Generator, lettering: Lettering, canvas: Canvas, x: float, baseline: float, em: int
) -> float:
    """One of `ORNAMENTS`. Returns where it ends."""
    kind, draw = pick(rng, ORNAMENTS), canvas.draw
    width = em * (rng.uniform(0.6, 1.0) if kind in ("box", "smudge") else rng.uniform(1.3, 3))
    if kind == "icon":
        icon, font = lettering.icon(rng, pick(rng, (0.8, 1.0)) * em)
        draw.text((x, baseline), icon, 255, font, "ls")
        return x + font.getlength(icon)
    if kind == "box":
        corners = (x, baseline - width + 2, x + width, baseline + 2)
        draw.rectangle(corners, outline=255, width=int(rng.integers(1, 4)))
    elif kind == "rule":
        level = baseline + rng.integers(0, 6)
        draw.line((x, level, x + width, level), 255, int(rng.integers(1, 4)))
    elif kind == "smudge":
        middle = (x + width / 2, baseline - em / 3)
        for left, top in rng.normal(middle, width / rng.uniform(4, 9), (rng.integers(3, 25), 2)):
            draw.ellipse((left, top, left + rng.uniform(1, 6), top + rng.uniform(1, 6)), 255)
    elif kind == "flourish":
        knots = rng.uniform((x, baseline - 1.3 * em), (x + width, baseline + em / 2), (5, 1, 2))
        path = cv2.resize(knots, (1, 60), interpolation=cv2.INTER_CUBIC)
        draw.line(path.ravel().tolist(), 255, int(rng.integers(1, 4)))
    elif kind == "leader":
        pitch, dot = em * rng.uniform(0.2, 0.55), rng.uniform(1.5, 3.5)
        width = pitch * rng.integers(5, 10)
        for left in np.arange(x, x + width, pitch).tolist():
            draw.ellipse((left, baseline - dot, left + dot, baseline), 255)
    else:
        cell = int(rng.integers(2, 9))
        tall = pick(rng, (cell, 3 * em))
        for column, row in np.argwhere(rng.random((int(width / cell), 3 * em // tall)) < 0.5):
            left, top = x + column * cell, baseline - 2 * em + row * tall
            draw.rectangle((left, top, left + cell - 1, top + tall - 1), 255)
    return float(x + width)


def crowded(rng: Generator, coverage: Pixels, quad: Quads, em: int, is_print: bool) -> Pixels:
    """Bolder strokes, and the edges of the lines, words and rules around the text."""
    if rng.random() < (0.1 if is_print else 0.3):
        coverage = cv2.dilate(coverage, np.ones((2, 2), np.uint8))
    (left, top), _, (right, bottom), _ = quad.astype(int)
    own, crowd = coverage, coverage.copy()
    # A table's cell has rules and neighbours on most sides at once.
    crowding = CELL_CROWDING if is_print and rng.random() < CELL_SHARE else 1
    for sign in (-1, 1):
        shifts = []
        if rng.random() < 0.3 * crowding:
            pitch = (bottom - top) * rng.uniform(0.95, 1.35)
            shifts.append((float(rng.integers(-2 * em, 2 * em) * (crowding == 1)), sign * pitch))
        if not is_print and rng.random() < 0.25:
            shifts.append((sign * (right - left + em * rng.uniform(0.12, 0.5)), 0))
        for across, down in shifts:
            neighbour = _shifted(own, across, down)
            if is_print:  # its rules stay out of this line
                neighbour[top + 3 : bottom - 3] = 0
            crowd = cv2.max(crowd, neighbour)
        if rng.random() < 0.12 * crowding:
            y = (top if sign < 0 else bottom) + sign * rng.integers(-2, 8)
            crowd[max(y, 0) : y + rng.integers(1, 4 if is_print else 14)] = 255
        if rng.random() < 0.08 * crowding:
            stroke = pick(rng, (1, 1, 2, 2, 3, 3, 4, 6))
            x = (left - stroke if sign < 0 else right) + sign * rng.integers(0, 9)
            crowd[:, max(x, 0) : x + stroke] = 255
    return crowd


def underlined(rng: Generator, coverage: Pixels, words: Quads, baseline: float) -> Pixels:
    """As on a form: a line that cuts the letters' tails, and may go on past the words.

    It may begin where a label ends, and be broken, so that pieces of it look like underscores.
    """
    left, right = int(words[..., 0].min()), int(words[..., 0].max())
    before, after = rng.integers(0, max(left, 1), 2) * (rng.random(2) < 0.6)
    is_drawn = np.zeros(coverage.shape[1], bool)
    start = int(words[0, 1, 0]) if len(words) > 1 and rng.random() < 0.4 else left - before
    is_drawn[start : right + after] = True
    if rng.random() < 0.4:
        pieces = rng.random(len(is_drawn) // rng.integers(3, 12)) < rng.uniform(0.65, 0.92)
        is_drawn &= pieces[np.arange(len(is_drawn)) * len(pieces) // len(is_drawn)]
    y, coverage = round(baseline + rng.uniform(-2, 6)), coverage.copy()
    coverage[y : y + rng.integers(1, 4), is_drawn] = 255
    return coverage


def soiled(rng: Generator, coverage: Pixels, words: Quads) -> Pixels:
    """Now and then specks, a marker, a watermark, a dotted tint or print from the back."""
    kind, size = rng.random(), coverage.shape[::-1]
    stain = np.zeros_like(coverage)
    if kind < 0.06:
        for x, y in rng.integers(0, size, (int(coverage.size * log_uniform(rng, 2e-4, 2e-3)), 2)):
            cv2.circle(stain, (int(x), int(y)), pick(rng, (0, 0, 1, 1, 1, 2)), 255, -1)
    elif kind < 0.09:
        back = _shifted(cv2.flip(coverage, 1), *rng.integers(-20, 20, 2))
        stain = np.asarray(cv2.blur(back, (3, 3)) * rng.uniform(0.1, 0.35), np.uint8)
    elif kind < 0.12:
        blobs = cv2.resize(rng.random((3, size[0] // 30 + 2)), size, interpolation=cv2.INTER_CUBIC)
        stain[blobs > 0.5] = rng.integers(30, 140)
    elif kind < 0.14:
        pitch = int(rng.integers(3, 6))
        stain[::pitch, ::pitch] = stain[pitch // 2 :: pitch, pitch // 2 :: pitch] = 255
    elif kind < 0.18 and len(words):
        left, right = np.add(pick(rng, list(words))[:2, 0], rng.uniform(0, 4) * np.array([-1, 1]))
        top, bottom = (
            words[..., 1].min() - rng.uniform(0, 6),
            words[..., 1].max() + rng.uniform(0, 6),
        )
        marked = np.s_[max(int(top), 0) : int(bottom), max(int(left), 0) : int(right)]
        if rng.random() < 0.4:
            coverage = coverage.copy()
            coverage[marked] = (255 - coverage[marked]) * rng.uniform(0.55, 1)
        else:
            stain[marked] = rng.integers(25, 130)
    return cv2.max(coverage, stain)


def _shifted(coverage: Pixels, across: float, down: float) -> Pixels:
    matrix = np.array([[1.0, 0, across], [0, 1, down]])
    return cv2.warpAffine(coverage, matrix, coverage.shape[::-1], flags=cv2.INTER_NEAREST)
