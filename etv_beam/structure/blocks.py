"""From loose words to lines and blocks, in reading order, each block with a role."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.records.page import Block, Word
from etv_beam.records.roles import Role
from etv_beam.structure import lettering
from etv_beam.structure.artwork import WORKING_HEIGHT, Artwork, find_artwork
from etv_beam.structure.assembly import blocks_of
from etv_beam.structure.boxes import Box
from etv_beam.structure.bullets import mark_bullets, seat_bullets
from etv_beam.structure.margins import FURNITURE, is_in_side_margin
from etv_beam.structure.parts import Part, find_parts
from etv_beam.structure.sheet import Sheet, View
from etv_beam.structure.tilt import straighten
from etv_beam.text.style import Style

MAX_SKEW = math.radians(35)
"""Words that turn further from the page's direction are laid out on their own, after it."""
COMPASS_DEGREES = 5
LEAST_ROTATION = -45
"""Degrees are given from here, so that a slight turn either way is a small number."""
MIN_LINES_OF_TEXT = 12
MIN_WORDS_FOR_ARTWORK = 12
"""Of a further direction. Fewer are a stamp or a label, and no table."""


class Looks(NamedTuple):
    """What is known of a page besides its words. A scene has none of it."""

    styles: Mapping[tuple[float, ...], Style] | None = None
    """Of typed words, by their quads. Without them, the type is measured on the picture."""
    picture: Pixels | None = None
    """The whole page at any scale, with or without its typed words."""


class Layout(NamedTuple):
    blocks: list[Block]
    rotation: float = 0.0
    """The degrees by which most of the text is turned. What follows is of that text alone."""
    sheet: Sheet | None = None
    artwork: Artwork = Artwork()
    parts: Sequence[Part] = ()


def arrange(
    words: Sequence[Word], width: int, height: int, looks: Looks | None = None
) -> tuple[list[Block], float]:
    """The blocks, and the degrees by which most of the text is turned."""
    layout = lay_out_page(words, width, height, looks)
    return layout.blocks, layout.rotation


def lay_out_page(
    words: Sequence[Word], width: int, height: int, looks: Looks | None = None
) -> Layout:
    layouts: list[Layout] = []
    looks = looks or Looks()
    while words:
        if layouts and len(words) < MIN_WORDS_FOR_ARTWORK:
            looks = looks._replace(picture=None)
        layouts.append(_one_direction(words, (width, height), looks, is_main=not layouts))
        placed = {at for part in layouts[-1].parts for row in part.rows for at in row.tolist()}
        words = [word for at, word in enumerate(words) if at not in placed]
    if not layouts:
        return Layout([])
    main, *others = layouts
    turned = [block for layout in others for block in layout.blocks]
    return main._replace(blocks=[*main.blocks, *_with_side_margins(turned, main, (width, height))])


def survey(words: Sequence[Word], width: int, looks: Looks) -> tuple[Sheet, Artwork]:
    """The words, measured and level, and what is drawn among them."""
    quads = geometry.unflatten(word.quad for word in words)
    sheet = Sheet(quads, words, _is_turned(geometry.angles(quads)))
    styles, picture = looks.styles or {}, looks.picture
    known = [styles.get(tuple(word.quad)) for word in words]
    if 2 * known.count(None) < len(known):
        sheet.set_styles(_with_styles_of_reread(known, quads, styles))
    elif picture is not None:
        lettering.measure(sheet, View.of(sheet, picture, width, lettering.WORKING_HEIGHT))
    drawn = Artwork()
    if picture is not None:
        drawn = find_artwork(sheet, View.of(sheet, picture, width, WORKING_HEIGHT))
    mark_bullets(sheet, drawn.specks)
    straighten(sheet)
    seat_bullets(sheet)
    return sheet, drawn


def _with_styles_of_reread(
    known: list[Style | None], quads: Quads, styles: Mapping[tuple[float, ...], Style]
) -> list[Style | None]:
    """A typed word that OCR had to read, as for its ligature, is still in the font under it."""
    if not (missing := [at for at, style in enumerate(known) if style is None]):
        return known
    typed, filled = [*styles.values()], [*known]
    words, under, areas = geometry.overlaps(quads[missing], geometry.unflatten(styles))
    fits = areas > geometry.areas(quads[missing])[words] / 2
    for word, other in zip(words[fits].tolist(), under[fits].tolist(), strict=True):
        filled[missing[word]] = typed[other]
    return filled


def _one_direction(
    words: Sequence[Word], size: tuple[int, int], looks: Looks, is_main: bool
) -> Layout:
    sheet, drawn = survey(words, size[0], looks)
    if not is_main:  # that has taken the figures
        drawn = drawn._replace(pictures=[], has_figures=False)
    parts = find_parts(sheet, drawn, _page(size, sheet))
    if not is_main and len(words) < MIN_WORDS_FOR_ARTWORK:  # a stamp heads nothing
        parts = [Part(Role.TEXT, part.rows) if part.role is Role.TITLE else part for part in parts]
    degrees = (math.degrees(sheet.angle) - LEAST_ROTATION) % 360 + LEAST_ROTATION
    rotation = round(degrees, 1) + 0.0  # never -0.0
    return Layout(list(blocks_of(sheet, words, parts)), rotation, sheet, drawn, parts)


def _with_side_margins(turned: list[Block], main: Layout, size: tuple[int, int]) -> Iterator[Block]:
    """What runs along the side of a page of text is furniture, as its footer is."""
    sheet = main.sheet
    rows = [row for part in main.parts if part.role not in FURNITURE for row in part.rows]
    for block in turned:
        if sheet and len(rows) >= MIN_LINES_OF_TEXT and not block.cells:
            box = Box(*geometry.bounds(np.reshape(block.quad, (4, 2)), sheet.angle).tolist())
            if is_in_side_margin(box, sheet.box(np.concatenate(rows)), _page(size, sheet)):
                block = block._replace(role=Role.FOOTER.value, level=None)
        yield block


def _page(size: tuple[int, int], sheet: Sheet) -> Box:
    return Box(*geometry.bounds(geometry.box_quads(0, 0, *size), sheet.angle).tolist())


def _is_turned(angles: Array) -> Array:
    """Whether each word reads another way than most do."""
    if np.ptp(angles) < MAX_SKEW / 2:
        return np.zeros(len(angles), bool)
    compass = np.radians(np.arange(0, 360, COMPASS_DEGREES))
    closeness = np.cos(angles[:, None] - compass)
    closeness[closeness < math.cos(MAX_SKEW)] = 0
    return np.asarray(closeness[:, closeness.sum(axis=0).argmax()] == 0)
