"""Pieces of synthetic pages: prose, headings, tables, forms, menus and clutter."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from PIL.ImageFont import FreeTypeFont

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.training.augmentation import fax, log_uniform, random_angle, wear
from etv_beam.training.sample import Sample
from etv_beam.training.synthetic.canvas import Canvas, blend
from etv_beam.training.synthetic.lettering import Lettering, pick, punctuate

MIN_INK_SPREAD = 30


def synthetic_page(rng: Generator, lettering: Lettering, size: int) -> Sample:
    angle = random_angle(rng, slanted=0.25, sideways=0.2) if rng.random() < 0.75 else 0.0
    scale = (rng.uniform(0.85, 1.15), rng.uniform(0.9, 1.1))
    side = math.ceil(size * (abs(math.cos(angle)) + abs(math.sin(angle))) / min(scale))
    em = log_uniform(rng, 8.5, 30) if rng.random() < 0.85 else log_uniform(rng, 30, 130)
    canvas = Canvas(side, side)
    gutter = side * rng.uniform(0.3, 0.7)
    columns = [(-2 * em, side + 2 * em)]
    if rng.random() < 0.25:
        columns = [(-2 * em, gutter - em * rng.uniform(0.8, 3)), (gutter, side + 2 * em)]
    elif rng.random() < 0.4:
        columns = [(side * rng.uniform(0, 0.4), side * rng.uniform(0.7, 1.3))]
    for left, right in columns:
        top = side * rng.uniform(0, 0.5) if rng.random() < 0.25 else -em * rng.random()
        _Column(rng, lettering, canvas, lettering.script(rng), em, left, right, top).fill(side)

    matrix = geometry.affine(angle, scale, (side / 2, side / 2), (size / 2, size / 2))
    paper, ink = _colours(rng)
    coverage = geometry.warp(canvas.coverage, matrix, (size, size))
    pixels = blend(np.full((size, size, 3), paper, np.float32), ink, coverage)
    quads, ignored = geometry.transform(canvas.quads, matrix), canvas.is_mark
    if rng.random() < 0.75:
        if rng.random() < 0.25:
            pixels = fax(rng, pixels)
            ignored = ignored | _is_erased(pixels, quads)
        pixels = wear(rng, pixels, min(em / 14, 2))
    return Sample(pixels, quads, ignored)


def _is_erased(faxed: Pixels, quads: Quads) -> Array:
    """A fax drops thin strokes, and with them some words. Judged along each one's middle."""
    middles = np.linspace(quads[:, ::3].mean(axis=1), quads[:, 1:3].mean(axis=1), 48)
    x, y = np.clip(middles, 0, len(faxed) - 1).astype(int).T
    shades = faxed[y, x, 0]
    return np.asarray(shades.std(axis=1) < MIN_INK_SPREAD)


def _colours(rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    if rng.random() < 0.45:
        return np.full(3, 255), np.full(3, rng.choice([0, 0, 40]))
    paper = np.clip(rng.uniform(170, 255) + rng.normal(0, 12, 3), 0, 255)
    ink = np.clip(rng.uniform(0, paper.mean() - 70) + rng.normal(0, 20, 3), 0, 255)
    return (ink, paper) if rng.random() < 0.2 else (paper, ink)


@dataclass
class _Column:
    """Fills a column from the top down. `y` is where the next thing goes."""

    rng: Generator
    lettering: Lettering
    canvas: Canvas
    script: str
    em: float
    left: float
    right: float
    y: float

    def fill(self, bottom: float) -> None:
        kinds = (*[self.prose, self.table] * 2, self.heading, self.form, self.menu, self.clutter)
        while self.y < bottom:
            pick(self.rng, kinds)(bottom)
            self.y += self.em * self.rng.exponential(1.2)

    def prose(self, bottom: float) -> None:
        font, case = self._font(), self._case()
        leading, spacing = self.rng.uniform(1.05, 1.7), log_uniform(self.rng, 0.19, 0.55)
        for _ in range(self.rng.integers(1, 9)):
            if self.y < bottom:
                self.y += font.size * leading
                self._line(self.left, self.right, font, case, spacing=spacing)

    def heading(self, bottom: float) -> None:
        font = self._font(self.rng.uniform(1.1, 2.6))
        is_banner = self.rng.random() < 0.3
        if is_banner:
            band = (self.left, self.y, max(self.right, self.left), self.y + 1.8 * font.size)
            self.canvas.draw.rectangle(band, fill=255)
        self.y += 1.25 * font.size
        start = self.left + self.rng.uniform(0.03, 0.4) * (self.right - self.left)
        count = int(self.rng.integers(1, 5))
        self._line(start, self.right, font, self._case(), count=count, ink=0 if is_banner else 255)
        self.y += 0.55 * font.size

    def table(self, bottom: float) -> None:
        font, case = self._font(), self._case()
        edges = [self.left]
        while edges[-1] < self.right:
            edges.append(min(edges[-1] + self.em * self.rng.uniform(3, 12), self.right))
        numbers = self.rng.choice([0.1, 1.0], len(edges))
        ruled_rows, ruled_columns = self.rng.random(2) < (0.55, 0.4)
        pitch = font.size * self.rng.uniform(1.25, 2.2)
        for _ in range(self.rng.integers(2, 8)):
            if self.y > bottom:
                break
            top, self.y = self.y, self.y + pitch / 2 + 0.35 * font.size
            for start, end, share in zip(edges, edges[1:], numbers, strict=False):
                if ruled_columns:
                    self._rule(start, top, start, top + pitch)
                count = int(self.rng.choice([0, 1, 1, 1, 2, 3]))
                self._line(start + 0.4 * self.em, end, font, case, count=count, numbers=share)
            self.y = top + pitch
            if ruled_rows:
                self._rule(self.left, self.y, self.right, self.y)

    def form(self, bottom: float) -> None:
        label, entry, case = self._font(), self._font(1.1), self._case()
        for _ in range(self.rng.integers(1, 5)):
            self.y += self.em * self.rng.uniform(1.5, 2.6)
            x = self._line(self.left + self.em, self.right, label, case, count=2) + self.em / 2
            style = self.rng.random()
            if style < 0.5:
                drop = self.y + self.em * self.rng.uniform(0.05, 0.3)
                self._rule(x, drop, self.right, drop)
            elif style < 0.7:
                self.canvas.draw.rectangle(
                    (x, self.y - 0.8 * self.em, x + 0.8 * self.em, self.y), outline=255
                )
                x += self.em
            elif style < 0.85:
                x = self._leader(x, x + self.em * self.rng.uniform(2, 12), ".", label)
            self._line(
                x + self.em * self.rng.uniform(0.4, 3), self.right, entry, str, count=2, numbers=0.5
            )

    def menu(self, bottom: float) -> None:
        """Icons, alone and before words, as on a screen or a package. They get no box."""
        font, case, size = self._font(), self._case(), self.em * log_uniform(self.rng, 0.9, 2)
        for _ in range(self.rng.integers(1, 5)):
            self.y += size * self.rng.uniform(1.3, 2)
            x = self.left + self.em * self.rng.uniform(0, 3)
            while x < self.right:
                icon, icons = self.lettering.icon(self.rng, size)
                self.canvas.draw.text((x, self.y - 0.35 * self.em), icon, 255, icons, "lm")
                x += icons.getlength(icon) + self.em * self.rng.uniform(0.25, 0.8)
                x = self._line(x, self.right, font, case, count=int(self.rng.integers(3)))
                x += self.em * self.rng.exponential(2)
        self.y += size / 2

    def clutter(self, bottom: float) -> None:
        """Things that are not text: separators, bar codes, specks and drawings."""
        draw, kind = self.canvas.draw, self.rng.integers(4)
        height = self.em * (self.rng.uniform(2, 6) if kind else 1)
        low, high = (
            np.array([self.left, self.y]),
            np.array([max(self.right, self.left), self.y + height]),
        )
        self.y += height
        if kind == 0:
            font = self.lettering.font(self.rng, "latin", self.em)
            self._leader(self.left, self.right, pick(self.rng, "-=._*"), font)
        elif kind == 1:
            for x in self.rng.uniform(low[0], high[0]) + np.cumsum(self.rng.integers(2, 7, 40)):
                draw.line((x, low[1], x, high[1]), fill=255, width=int(self.rng.integers(1, 4)))
        elif kind == 2:
            for centre in self.rng.uniform(low, high, (self.rng.integers(5, 120), 2)):
                draw.circle(tuple(centre), log_uniform(self.rng, 0.4, 2), fill=255)
        else:
            for _ in range(self.rng.integers(1, 6)):
                points = self.rng.uniform(low, high, (self.rng.integers(2, 7), 2))
                shade = int(self.rng.integers(60, 256))
                draw.line(points.ravel().tolist(), fill=shade, width=int(self.rng.integers(1, 4)))
                box = np.sort(points[:2], axis=0).ravel().tolist()
                pick(self.rng, (draw.ellipse, draw.rectangle))(
                    box, shade * int(self.rng.integers(2)), 255
                )

    def _line(
        self,
        x: float,
        end: float,
        font: FreeTypeFont,
        case: Callable[[str], str],
        *,
        count: int = 100,
        spacing: float = 0.28,
        numbers: float = 0.08,
        ink: int = 255,
    ) -> float:
        gap = max(spacing * font.size, font.getlength(" "))
        for _ in range(count):
            word = case(self.lettering.word(self.rng, self.script, numbers))
            if self.script == "latin":
                word = punctuate(self.rng, word)
            if x + font.getlength(word) > end:
                break
            x = self.canvas.write(word, x, self.y, font, ink) + gap
        return x

    def _leader(self, start: float, end: float, mark: str, font: FreeTypeFont) -> float:
        marks = mark * int((end - start) / max(font.getlength(mark), 1))
        self.canvas.draw.text((start, self.y), marks, 255, font, "ls")
        return end

    def _rule(self, *ends: float) -> None:
        self.canvas.draw.line(ends, fill=255, width=max(1, round(self.em / 16)))

    def _font(self, scale: float = 1.0) -> FreeTypeFont:
        return self.lettering.font(self.rng, self.script, self.em * scale)

    def _case(self) -> Callable[[str], str]:
        cases: list[Callable[[str], str]] = [str, str, str, str.upper, str.capitalize]
        return pick(self.rng, cases)
