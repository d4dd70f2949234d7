"""From loose words to lines and blocks, in reading order, each block with a role."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.records.page import Block, Cell, Line, Word
from etv_beam.structure import artwork, lettering
from etv_beam.structure.boxes import Box
from etv_beam.structure.parts import Part, find_parts
from etv_beam.structure.sheet import Sheet, View
from etv_beam.structure.tables.grid import Table
from etv_beam.text import direction
from etv_beam.text.style import Style

MAX_SKEW = math.radians(35)
"""Words that turn further from the page's direction are laid out on their own, after it."""
COMPASS_DEGREES = 5
LEAST_ROTATION = -45
"""Degrees are given from here, so that a slight turn either way is a small number."""
MIN_WORDS_FOR_ARTWORK = 12
"""Of a further direction. Fewer are a stamp or a label, and no table."""


class Looks(NamedTuple):
    """What is known of a page besides its words. A scene has none of it."""

    styles: Mapping[tuple[float, ...], Style] | None = None
    """Of typed words, by their quads. Without them, the type is measured on the picture."""
    picture: Pixels | None = None
    """The whole page at any scale, with or without its typed words."""


def arrange(
    words: Sequence[Word], width: int, height: int, looks: Looks | None = None
) -> tuple[list[Block], float]:
    """The blocks, and the degrees by which most of the text is turned."""
    blocks: list[Block] = []
    rotations: list[float] = []
    styles, picture = looks or Looks()
    while words:
        quads = geometry.unflatten(word.quad for word in words)
        sheet = Sheet(quads, [word.text for word in words], _is_turned(geometry.angles(quads)))
        if rotations and len(words) < MIN_WORDS_FOR_ARTWORK:
            picture = None
        known = [(styles or {}).get(tuple(word.quad)) for word in words]
        if 2 * known.count(None) < len(known):
            sheet.set_styles(known)
        elif picture is not None:
            lettering.measure(sheet, View.of(sheet, picture, width, lettering.WORKING_HEIGHT))
        drawn = artwork.Artwork()
        if picture is not None:
            drawn = artwork.find_artwork(
                sheet, View.of(sheet, picture, width, artwork.WORKING_HEIGHT)
            )
        if rotations:  # the first direction has taken the figures
            drawn = drawn._replace(pictures=[], has_figures=False)
        corners = geometry.rotate(geometry.box_quads(0, 0, width, height), -sheet.angle)
        parts = find_parts(sheet, drawn, Box(*corners.min(axis=0), *corners.max(axis=0)))
        blocks += [_block(part, words, sheet.angle) for part in parts]
        placed = {at for part in parts for row in part.rows for at in row.tolist()}
        words = [word for at, word in enumerate(words) if at not in placed]
        degrees = (math.degrees(sheet.angle) - LEAST_ROTATION) % 360 + LEAST_ROTATION
        rotations.append(round(degrees, 1) + 0.0)  # never -0.0
    return blocks, rotations[0] if rotations else 0.0


def _is_turned(angles: Array) -> Array:
    """Whether each word reads another way than most do."""
    compass = np.radians(np.arange(0, 360, COMPASS_DEGREES))
    closeness = np.cos(angles[:, None] - compass)
    closeness[closeness < math.cos(MAX_SKEW)] = 0
    return np.asarray(closeness[:, closeness.sum(axis=0).argmax()] == 0)


def _block(part: Part, words: Sequence[Word], angle: float) -> Block:
    lines = [_line([words[at] for at in row], angle) for row in part.rows]
    text = "\n".join(line.text for line in lines if line.text)
    corners = [line.quad for line in lines] + ([_quad(part.inset.box, angle)] if part.inset else [])
    cells = _cells(part.inset, words, angle) if isinstance(part.inset, Table) else []
    return Block(text, _around(corners, angle), part.role.value, lines, part.level, cells)


def _cells(table: Table, words: Sequence[Word], angle: float) -> list[Cell]:
    cells = []
    for rows, columns, lines in table.cells:
        texts = (_text([words[at] for phrase in line for at in phrase.words]) for line in lines)
        xs, ys = table.xs, table.ys
        box = Box(xs[columns.start], ys[rows.start], xs[columns.stop], ys[rows.stop])
        place = rows.start, columns.start, len(rows), len(columns), rows.start < table.head_rows
        cells.append(Cell("\n".join(filter(None, texts)), _quad(box, angle), *place))
    return cells


def _line(words: list[Word], angle: float) -> Line:
    confidence = round(fmean([word.confidence for word in words if word.text] or [0]), 3)
    quad = _around([word.quad for word in words], angle)
    return Line(_text(words), quad, confidence, _in_order(words))


def _in_order(words: list[Word]) -> list[Word]:
    return [words[at] for at in direction.logical_order([word.text for word in words])]


def _text(words: list[Word]) -> str:
    return direction.join(word.text for word in _in_order(words))


def _quad(box: Box, angle: float) -> list[float]:
    return geometry.flatten(geometry.rotate(geometry.box_quads(*box), angle))


def _around(quads: Sequence[Sequence[float]], angle: float) -> list[float]:
    if len(quads) == 1:
        return list(quads[0])
    return geometry.flatten(geometry.enclose(geometry.unflatten(quads), angle))
