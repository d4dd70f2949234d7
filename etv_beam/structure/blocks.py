"""From loose words to lines and blocks, in reading order, each block with a role."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.records.page import Block, Line, Word
from etv_beam.records.roles import Role
from etv_beam.structure.columns import regions
from etv_beam.structure.sheet import Group, Sheet
from etv_beam.text import direction

MAX_SKEW = math.radians(35)
"""Words that turn further from the page's direction are laid out on their own, after it."""
TITLE_RATIO = 1.3
MAX_TITLE_LINES = 3
MARGIN_SHARE = 0.11
"""Of the page's height, at the top and the bottom, where headers and footers stand."""
MIN_BANDS_FOR_MARGINS = 4
COMPASS_DEGREES = 5
LEAST_ROTATION = -45
"""Degrees are given from here, so that a slight turn either way is a small number."""
SIZE_QUANTILE = 0.75
"""High, as words without tall letters have low boxes."""

# In word heights. A pitch is from the middle of one line to that of the next.
MIN_MARGIN_PITCH = 2.3
DEFAULT_PITCH = 1.4
MAX_USUAL_PITCH = 2.2
MIN_INDENT, MAX_INDENT = 0.7, 4
MIN_LAST_LINE_SHORTFALL = 2

USUAL_PITCH_QUANTILE = 0.3
BREAKING_RATIO = 1.35
"""A pitch that grows by so much, or a type size that changes by so much, ends a paragraph."""


def arrange(words: Sequence[Word], width: int, height: int) -> tuple[list[Block], float]:
    """The blocks, and the degrees by which most of the text is turned."""
    blocks: list[Block] = []
    rotations = []
    for aligned in _by_direction(words):
        quads = geometry.unflatten(word.quad for word in aligned)
        sheet = Sheet(quads, [word.text for word in aligned])
        page = geometry.rotate(geometry.box_quads(0, 0, width, height), -sheet.angle)[:, 1]
        for role, rows in _paragraphs(sheet, page.min(), page.max()):
            lines = [_line([aligned[index] for index in row], sheet.angle) for row in rows]
            text = "\n".join(line.text for line in lines if line.text)
            blocks.append(Block(text, _around(lines, sheet.angle), role.value, lines))
        degrees = (math.degrees(sheet.angle) - LEAST_ROTATION) % 360 + LEAST_ROTATION
        rotations.append(round(degrees, 1) + 0.0)  # never -0.0
    return blocks, rotations[0] if rotations else 0.0


def _by_direction(words: Sequence[Word]) -> Iterator[list[Word]]:
    """Groups of words that read about the same way, the largest first."""
    angles = geometry.angles(geometry.unflatten(word.quad for word in words))
    compass = np.radians(np.arange(0, 360, COMPASS_DEGREES))
    closeness = np.cos(angles[:, None] - compass)
    closeness[closeness < math.cos(MAX_SKEW)] = 0
    while closeness.any():
        members = np.flatnonzero(closeness[:, closeness.sum(axis=0).argmax()])
        closeness[members] = 0
        yield [words[index] for index in members.tolist()]


def _paragraphs(sheet: Sheet, top: float, bottom: float) -> Iterator[tuple[Role, list[Group]]]:
    bands = sheet.bands(np.arange(len(sheet.texts)))
    margin = MARGIN_SHARE * (bottom - top)
    header = footer = None
    if (
        len(bands) >= MIN_BANDS_FOR_MARGINS
        and sheet.bottom[bands[0]].max() < top + margin
        and _stands_apart(sheet, *bands[:2])
    ):
        header = bands.pop(0)
    if (
        len(bands) >= MIN_BANDS_FOR_MARGINS
        and sheet.top[bands[-1]].min() > bottom - margin
        and _stands_apart(sheet, bands[-1], bands[-2])
    ):
        footer = bands.pop()
    if header is not None:
        yield Role.HEADER, sheet.rows(header)
    for region in regions(sheet, np.concatenate(bands)):
        for rows in _break_up(sheet, sheet.rows(region)):
            is_large = _size(sheet, np.concatenate(rows)) > TITLE_RATIO * _size(sheet, slice(None))
            yield Role.TITLE if is_large and len(rows) <= MAX_TITLE_LINES else Role.TEXT, rows
    if footer is not None:
        yield Role.FOOTER, sheet.rows(footer)


def _stands_apart(sheet: Sheet, band: Group, neighbour: Group) -> bool:
    gap = abs(sheet.middle[band].mean() - sheet.middle[neighbour].mean())
    is_small = _size(sheet, band) < TITLE_RATIO * _size(sheet, slice(None))
    return bool(is_small and gap > MIN_MARGIN_PITCH * sheet.height)


def _break_up(sheet: Sheet, rows: list[Group]) -> Iterator[list[Group]]:
    """A paragraph ends where the spacing widens, the type changes size or a line is indented."""
    sizes = np.array([_size(sheet, row) for row in rows])
    pitches = np.diff([sheet.middle[row].mean() for row in rows]) / np.maximum(
        sizes[:-1], sizes[1:]
    )
    usual = DEFAULT_PITCH
    if len(pitches) > 1:
        usual = min(np.quantile(pitches, USUAL_PITCH_QUANTILE), MAX_USUAL_PITCH)
    starts, ends = (
        np.array([edge[row[at]] for row in rows])
        for edge, at in ((sheet.left, 0), (sheet.right, -1))
    )
    if sheet.is_right_to_left:
        starts, ends = -ends, -starts
    indents = np.diff(starts) / sheet.height
    follows_short_line = np.diff(ends) > MIN_LAST_LINE_SHORTFALL * sheet.height
    is_indented = (indents > MIN_INDENT) & (indents < MAX_INDENT) & follows_short_line
    is_resized = np.abs(np.diff(np.log(sizes))) > math.log(BREAKING_RATIO)
    breaks = np.flatnonzero((pitches > BREAKING_RATIO * usual) | is_resized | is_indented) + 1
    return (rows[start:stop] for start, stop in zip([0, *breaks], [*breaks, None], strict=True))


def _size(sheet: Sheet, words: Group | slice) -> float:
    """The type's size."""
    heights = np.sort(sheet.heights[words])
    return max(float(heights[int(len(heights) * SIZE_QUANTILE)]), 1.0)


def _line(words: list[Word], angle: float) -> Line:
    words = [words[index] for index in direction.logical_order([word.text for word in words])]
    confidence = round(fmean([word.confidence for word in words if word.text] or [0]), 3)
    return Line(
        direction.join(word.text for word in words), _around(words, angle), confidence, words
    )


def _around(parts: Sequence[Word] | Sequence[Line], angle: float) -> list[float]:
    if len(parts) == 1:
        return list(parts[0].quad)
    return geometry.flatten(
        geometry.enclose(geometry.unflatten(part.quad for part in parts), angle)
    )
