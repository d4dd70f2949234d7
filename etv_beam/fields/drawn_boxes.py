"""Check boxes in a picture: small squares and circles, and whether anything is in them."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

import cv2
import numpy as np

from etv_beam.fields.check_boxes import CheckBox
from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.imaging.blots import window
from etv_beam.imaging.ink import grey
from etv_beam.records.page import Word
from etv_beam.structure.sheet import Sheet, View
from etv_beam.text.direction import UNSPACED

WORKING_HEIGHT = 20
"""Pixels that a usual word is high, at most, in the view that is searched."""
MAX_TILT = 0.001
MIN_CONTRAST = 24
MIN_SIDE_PIXELS, MIN_OVERRUN_PIXELS = 7, 12
HOME_PIXELS = 3
"""How finely words are placed, to tell which blots are theirs."""
MISREAD_BOX = re.compile(r"[\[|].*|[Oo0Xx®©\W]?")
"""What OCR makes of one."""
ROUND_LETTER = re.compile("[O0QD\u041e\u039f©®]")
"""A ring in a word without one is a button that OCR passed over."""
# In word heights.
MIN_SIDE, MAX_SIDE = 0.55, 2.4
MAX_BURR = 0.25
MIN_CLEARANCE = 0.2
"""On each side of a box that OCR took into a word."""
MAX_OVERSHOOT = 1.7
"""The ratio of a blot's size to its box's, as a pen runs over the edge."""
MAX_ASPECT, MAX_ROUND_ASPECT = 1.45, 1.14
# Shares of a side.
MIN_DRAWN, MIN_LEANING_DRAWN = 0.88, 0.6
MIN_OVERRUN_DRAWN = 0.97
RIM, STROKE = 0.125, 0.16
# Shares of a radius.
RING = (0.7, 1.2)
RING_SECTORS = 12
# Shares of the inside that are ink.
MAX_DUST, MIN_MARK, PLAIN_MARK, MIN_SOLID = 0.03, 0.07, 0.12, 0.95
MIN_FILL_DARKNESS, MIN_MARK_DARKNESS = 0.4, 0.2
"""As shares of the outline's: against the paper, and against the rest of the inside."""
TINTS = (0.25, 0.75)
SURE, UNSURE = 0.95, 0.6


class Shape(Enum):
    SQUARE = auto()
    CIRCLE = auto()


class Filling(NamedTuple):
    share: float
    """Of the inside, that is ink."""
    is_solid: bool
    is_tint: bool
    """An even middle shade, as in a chart's legend."""


def drawn_boxes(
    sheet: Sheet, words: Sequence[Word], picture: Pixels, page_width: int
) -> Iterator[CheckBox]:
    """In the sheet's frame."""
    view = _view(sheet, picture, page_width)
    height = sheet.height * view.scale
    least = max(MIN_SIDE * height, MIN_SIDE_PIXELS)
    is_marked = np.ptp(view.shades, axis=1) > MIN_CONTRAST
    if b"\1" * int(least) not in is_marked.tobytes():  # a typed page with only level rules
        return
    side = int(MAX_SIDE * height) | 1
    darkness = cv2.subtract(cv2.blur(view.shades, (side, side)), view.shades)
    ink = cv2.threshold(darkness, MIN_CONTRAST, 1, cv2.THRESH_BINARY)[1]
    blots = _blots(ink, least, MAX_SIDE * MAX_OVERSHOOT * height)
    plain: list[Array] = []
    others: list[tuple[Array, bool]] = []
    for blot, word in zip(blots, _homes(sheet, words, view, blots), strict=True):
        is_in_word = not MISREAD_BOX.fullmatch(word)
        if is_in_word and UNSPACED.search(word):
            continue
        if is_in_word and not _stands_clear(ink, blot, height):
            others.append((blot, is_in_word))
            continue
        if (frame := _square(ink[window(blot)], least)) is not None:
            bounds, shape = frame + np.tile(blot[:2], 2), Shape.SQUARE
        elif not (is_in_word and ROUND_LETTER.search(word)) and _is_round(ink[window(blot)]):
            bounds, shape = blot, Shape.CIRCLE
        else:
            others.append((blot, is_in_word))
            continue
        filling = _filling(view.shades, bounds, shape)
        is_checked = filling.share > MIN_MARK
        # Ink that runs over an empty box may be a tick beside it, or make it an icon.
        has_burr = not is_checked and abs(blot - bounds).max() > MAX_BURR * height
        if filling.is_tint or has_burr or max(bounds[2:] - bounds[:2]) > MAX_SIDE * height:
            continue
        is_plain = shape is Shape.SQUARE and not (filling.is_solid or is_in_word)
        is_plain &= not is_checked or _is_sharp_square(ink[window(bounds)])
        confidence = UNSURE if MAX_DUST < filling.share < PLAIN_MARK else SURE
        yield CheckBox(view.box(bounds), is_checked, is_plain, confidence)
        plain += [bounds] * is_plain
    for bounds in _overrun(ink, others, np.array(plain), height) if plain else ():
        # Its place is less exact, and its own outline must not pass for a mark.
        filling = _filling(view.shades, bounds + np.array([1, 1, -1, -1]), Shape.SQUARE)
        if filling.share > PLAIN_MARK and not (filling.is_solid or filling.is_tint):
            yield CheckBox(view.box(bounds), is_checked=True, is_plain=False, confidence=SURE)


def _overrun(
    ink: Pixels, blots: list[tuple[Array, bool]], known: Array, height: float
) -> Iterator[Array]:
    """Frames under a cross that runs far out or into the label, by a like box in line with them."""
    sizes = known[:, 2:] - known[:, :2]
    for blot, is_in_word in blots:
        starts, ends = blot[:2] - height / 2, blot[2:] + height / 2
        in_column, in_line = ((known[:, :2] >= starts) & (known[:, 2:] <= ends)).T
        # Within a word it may be a letter, unless a box in its line is taller than letters.
        is_like = in_line & (sizes[:, 1] > height) if is_in_word else in_line | in_column
        is_like &= (sizes <= blot[2:] - blot[:2] + 1).all(axis=1)
        is_like &= sizes.min(axis=1) >= MIN_OVERRUN_PIXELS
        if not is_like.any():
            continue
        size = np.median(sizes[is_like], axis=0).astype(int)
        if (corner := _corner_of_frame(ink[window(blot)], size)) is not None:
            yield (np.r_[corner, corner + size] + np.tile(blot[:2], 2)).clip(0)


def _corner_of_frame(ink: Pixels, size: Array) -> Array | None:
    """Where the ink holds a frame of a given size, to within a pixel."""
    frame = np.zeros(size[::-1], np.uint8)
    frame[1:-1, 1:-1], frame[2:-2, 2:-2] = 1, 0
    thick = cv2.dilate(np.pad(ink, 1), np.ones((3, 3), np.uint8))
    drawn = cv2.matchTemplate(thick, frame, cv2.TM_CCORR) / frame.sum()
    places = np.argwhere(drawn > MIN_OVERRUN_DRAWN)[:, ::-1] - 1
    # In a patch of ink it fits anywhere.
    if not len(places) or np.ptp(places, axis=0).max() > size.min() / 2:
        return None
    return np.asarray(np.median(places, axis=0).round(), int)


def _view(sheet: Sheet, picture: Pixels, page_width: int) -> View:
    """A typed page's picture mostly needs no resampling."""
    scale = picture.shape[1] / page_width
    if abs(sheet.angle) < MAX_TILT and scale * sheet.height <= WORKING_HEIGHT:
        return View(grey(picture), scale, np.zeros(2))
    return View.of(sheet, picture, page_width, WORKING_HEIGHT)


def _blots(ink: Pixels, least: float, most: float) -> Array:
    """The bounds of those whose sides are both within the limits."""
    # Not only the outermost, as a frame may run round the whole form.
    outlines, _ = cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    found = np.array([*map(cv2.boundingRect, outlines)], int).reshape(-1, 4)
    fitting = np.flatnonzero(((found[:, 2:] >= least) & (found[:, 2:] <= most)).all(axis=1))
    # A hole's outline runs the other way.
    found = found[
        [at for at in fitting.tolist() if cv2.contourArea(outlines[at], oriented=True) < 0]
    ]
    return np.hstack([found[:, :2], found[:, :2] + found[:, 2:]])


def _homes(sheet: Sheet, words: Sequence[Word], view: View, blots: Array) -> list[str]:
    """For each blot, what OCR read at its centre, if anything. Typed words are not in the view."""
    if not len(blots):
        return []
    painted = np.zeros(np.floor_divide(view.shades.shape, HOME_PIXELS) + 1, np.int32)
    bounds = (view.bounds(sheet) / HOME_PIXELS).round().clip(0).astype(int).tolist()
    texts = [""]
    for word, (left, top, right, bottom) in zip(words, bounds, strict=False):  # insets follow
        if word.origin == "ocr":
            painted[top:bottom, left:right] = len(texts)
            texts.append(word.text)
    columns, rows = ((blots[:, :2] + blots[:, 2:]) // (2 * HOME_PIXELS)).T
    return [texts[number] for number in painted[rows, columns].tolist()]


def _stands_clear(ink: Pixels, blot: Array, height: float) -> bool:
    left, top, right, bottom = blot.tolist()
    rows, gap = ink[top:bottom], 1 + int(MIN_CLEARANCE * height)
    sides = rows[:, right : right + gap], rows[:, max(left - gap, 0) : left]
    return not any(map(np.count_nonzero, sides))


def _square(ink: Pixels, least: float) -> Array | None:
    """The bounds of a frame: the outermost rows and columns that are mostly ink."""
    columns, rows = (
        np.flatnonzero(counts >= max(MIN_LEANING_DRAWN * counts.max(), MIN_DRAWN * least))
        for counts in (ink.sum(axis=0), ink.sum(axis=1))
    )
    if not (len(columns) and len(rows)):
        return None
    own = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    shorter, longer = sorted(own.shape)
    if shorter < least or longer > MAX_ASPECT * shorter or max(ink.shape) > MAX_OVERSHOOT * longer:
        return None
    rim = round(RIM * shorter)
    for side in (own[:rim], own[-rim:], own[:, :rim].T, own[:, -rim:].T):
        is_drawn = side.max(axis=0)
        if is_drawn.mean() < MIN_DRAWN or not (is_drawn[:rim].any() and is_drawn[-rim:].any()):
            return None
    return np.array([columns[0], rows[0], columns[-1] + 1, rows[-1] + 1])


def _is_sharp_square(ink: Pixels) -> bool:
    """As against an icon, such as an envelope."""
    corners = ink[[0, 0, -1, -1], [0, -1, 0, -1]]
    return bool(corners.all()) and max(ink.shape) <= MAX_ROUND_ASPECT * min(ink.shape) + 1


def _is_round(ink: Pixels) -> bool:
    if max(ink.shape) > MAX_ROUND_ASPECT * min(ink.shape):
        return False
    places = _places(*ink.shape)[ink > 0]
    radii = np.abs(places)
    sectors = np.angle(places[radii > RING[0]]) * RING_SECTORS // (2 * np.pi)
    return bool(radii.max() < RING[1] and len(np.unique(sectors % RING_SECTORS)) == RING_SECTORS)


def _places(depth: int, width: int) -> Array:
    """Of each pixel, as a complex number. The middles of the sides are at a distance of 1."""
    ys, xs = ((np.arange(side) + 0.5) * 2 / side - 1 for side in (depth, width))
    return np.asarray(xs + 1j * ys[:, None])


def _filling(shades: Pixels, bounds: Array, shape: Shape) -> Filling:
    own = shades[window(bounds)]
    paper = int(shades[window(bounds + np.array([-2, -2, 2, 2]))].max())
    contrast = paper - int(own.min())
    places = _places(*own.shape)
    radii = abs(places) if shape is Shape.CIRCLE else np.maximum(abs(places.real), abs(places.imag))
    pixel = 2 / min(own.shape)
    inside, whole = (own[radii < 1 - pixel - 2 * stroke] for stroke in (STROKE, 0))
    filled = paper - max(MIN_FILL_DARKNESS * contrast, MIN_CONTRAST)
    marked = int(inside.max()) - max(MIN_MARK_DARKNESS * contrast, MIN_CONTRAST)
    darkness = (paper - int(inside.max())) / max(contrast, 1)
    return Filling(
        float(np.mean(inside < max(filled, marked))),
        bool(np.mean(whole < filled) > MIN_SOLID),
        int(np.ptp(inside)) < MIN_CONTRAST and TINTS[0] < darkness < TINTS[1],
    )
