"""A made-up page, as the structure would get it: words with their styles, and what is drawn."""

from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from etv_beam.datasets.table_pages import PlacedTable
from etv_beam.records.page import Word
from etv_beam.structure import marks
from etv_beam.structure.blocks import Looks
from etv_beam.structure.boxes import Box
from etv_beam.text.style import Style

EM = 10.0
"""Pixels, of the usual type."""
LETTER_WIDTHS = (
    dict.fromkeys("ijlftrI.,:;'()[]-/|!", 0.3)
    | dict.fromkeys("ABCDEFGHKNOPQRSTUVXYZ", 0.68)
    | dict.fromkeys("mwMW%@\u2014", 0.85)
)
USUAL_WIDTH = 0.52
LEFT, CENTRE, RIGHT, JUSTIFIED = 0, 0.5, 1, -1
"""Alignments. The first three are the share of a line's spare room that lies before it."""


class Chance(Random):
    def one_in(self, count: float) -> bool:
        return self.random() * count < 1

    def among(self, *options: float) -> float:
        return self.choice(options)

    def between(self, least: float, most: float) -> float:
        """Mostly near the least."""
        return float(least * (most / least) ** self.random())

    def count(self, least: int, most: int) -> int:
        return int(self.between(least, most + 1))


class Paper:
    def __init__(self, chance: Chance, width: float, height: float) -> None:
        self.chance = chance
        self.body = Style(EM, is_monospaced=chance.one_in(9))
        self.leading = chance.among(1.15, 1.2, 1.2, 1.3, chance.uniform(1.1, 1.7))
        self.ground = 255 if not chance.one_in(14) else chance.choice((40, 200, 235))
        self.picture = np.full((int(height), int(width)), self.ground, np.uint8)
        self.tables: list[PlacedTable] = []
        self.placed: list[tuple[str, Box, Style]] = []
        self._stretch, self._space = chance.uniform(0.85, 1.15), chance.uniform(0.22, 0.35)
        self._pitch = chance.uniform(0.5, 0.62)

    def width(self, text: str, style: Style) -> float:
        if style.is_monospaced:
            return len(text) * self._pitch * style.size
        letters = sum(LETTER_WIDTHS.get(letter, USUAL_WIDTH) for letter in text.replace(" ", ""))
        return (letters * self._stretch + text.count(" ") * self._space) * style.size

    def wrap(self, text: str, width: float, style: Style) -> list[str]:
        lines: list[str] = []
        space = self.width(" ", style)
        for paragraph in text.splitlines():
            used = np.inf
            lines += [] if paragraph else [""]
            for word in paragraph.split():
                used += space + (own := self.width(word, style))
                if used > width + 1:
                    lines.append(word)
                    used = own
                else:
                    lines[-1] += f" {word}"
        return lines

    def write(self, text: str, x: float, y: float, style: Style, spare: float = 0) -> None:
        """One line, whose spaces share out `spare`."""
        space = self.width(" ", style) + spare / max(text.count(" "), 1)
        for word in text.split():
            right = x + self.width(word, style)
            self.placed.append((word, Box(x, y, right, y + style.size), style))
            x = right + space

    def set(self, lines: Sequence[str], box: Box, style: Style, align: float = LEFT) -> float:
        """From the top of a box. Returns where the next line would start."""
        y = box.top
        for line in lines:
            spare = box.width - self.width(line, style)
            is_spread = align == JUSTIFIED and line is not lines[-1] and spare < 6 * EM
            self.write(line, box.left + max(align, 0) * spare, y, style, spare * is_spread)
            y += self.leading * style.size
        return y

    def flow(self, text: str, box: Box, style: Style | None = None, align: float = LEFT) -> float:
        """As much of it as fits."""
        style = style or self.body
        room = max(int(box.height / style.size / self.leading), 0)
        return self.set(self.wrap(text, box.width, style)[:room], box, style, align)

    def line(self, *ends: float, shade: int | None = None) -> None:
        x, y, last_x, last_y = map(round, ends)
        shade = (0 if self.ground > 128 else 255) if shade is None else shade
        cv2.line(self.picture, (x, y), (last_x, last_y), shade)

    def frame(self, box: Box, fill: int | None = None) -> None:
        left, top, right, bottom = map(round, box)
        shade, thickness = (100, 1) if fill is None else (fill, cv2.FILLED)
        cv2.rectangle(self.picture, (left, top), (right, bottom), shade, thickness)

    def read(self) -> tuple[list[Word], Looks]:
        """As a text layer gives it, or with OCR's faults."""
        chance, words, styles = self.chance, [], {}
        fault = chance.between(0.02, 0.12) * chance.one_in(3)
        rim = chance.uniform(-0.05, 0.15)
        hides_weight, hides_pitch = chance.one_in(6), chance.one_in(3)
        for text, box, style in self.placed:
            if fault and marks.NO_VALUE.fullmatch(text) and chance.one_in(3):
                continue
            left, top, right, bottom = (edge + chance.gauss(0, fault * EM / 2) for edge in box)
            top, bottom = top - rim * style.size, bottom + rim * style.size
            quad = [left, top, right, top, right, bottom, left, bottom]
            words.append(Word(text, quad, 1))
            styles[tuple(quad)] = style._replace(
                size=style.size * chance.gauss(1, fault / 2),
                is_bold=(style.is_bold and not hides_weight) != (chance.random() < fault),
                is_monospaced=style.is_monospaced and not hides_pitch,
            )
        return words, Looks(styles, self.picture)
