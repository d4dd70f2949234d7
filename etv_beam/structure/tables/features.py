"""The table network's inputs. Lengths are in word heights, and only a word's shape counts."""

import numpy as np

from etv_beam.imaging import runs
from etv_beam.imaging.arrays import Array
from etv_beam.structure import marks
from etv_beam.structure.artwork import Artwork
from etv_beam.structure.boxes import Box
from etv_beam.structure.sheet import Sheet
from etv_beam.structure.tables.graph import NO_PIECE, Graph, nearest_rules

FEATURES = 179
MAX_DISTANCE = 60
ALIGNED = 0.25
MAX_BOXES = 50


def features_of(sheet: Sheet, graph: Graph, artwork: Artwork) -> Array:
    """A row for each piece: what it says, how it is set, and how it stands to each neighbour."""
    bounds, (x, y) = graph.bounds / sheet.height, graph.centres.T
    firsts = np.array([piece.words[0] for piece in graph.pieces])
    # For the left, top, right and bottom side of each piece: a rule's place, start and end.
    walls, floors = (
        nearest_rules(artwork.rules.down, x, y),
        nearest_rules(artwork.rules.across, y, x),
    )
    rules = np.stack([walls[0], floors[0], walls[1], floors[1]], axis=1) / sheet.height
    ground, stray = np.ones(len(x)), np.zeros(len(x))
    if artwork.surroundings is not None:
        ground, stray = artwork.surroundings[firsts].T
    columns: list[Array] = [
        np.array([_spelling(piece.text) for piece in graph.pieces]),
        graph.is_led,
        _type(sheet, graph, firsts),
        _squashed(bounds[:, 2:] - bounds[:, :2]),
        _to_rules(bounds, rules),
        np.c_[1 - ground, np.sqrt(stray)],
        *(_within(graph, boxes) for boxes in (artwork.pictures, artwork.networks)),
        _to_neighbours(sheet, graph, rules[..., 0], firsts, ground).reshape(len(x), -1),
    ]
    return np.column_stack(columns).astype(np.float32)


def _spelling(text: str) -> list[float]:
    first, last, length = text[:1], text[-1:], max(len(text), 1)
    is_caption = bool(marks.CAPTION.match(text))
    return [
        marks.is_value(text),
        bool(marks.NUMERAL.fullmatch(text)),
        text.isdecimal(),
        bool(marks.YEAR.fullmatch(text)),
        len(marks.DIGIT.findall(text)) / length,
        text.count(" ") ** 0.5 / 3,
        length == 1,
        first.isupper(),
        first.isdigit(),
        first in "([",
        first in marks.CURRENCIES,
        marks.runs_on(text),
        marks.is_list_marker(text.partition(" ")[0]),
        text.isupper(),
        text.istitle(),
        last in ".?!",
        last == ":",
        last in ")]",
        last == "%",
        bool(marks.OPEN_END.search(text[-6:])),
        ": " in text,
        "...." in text,
        bool(marks.OPERATOR.search(text)),
        is_caption,
        is_caption and bool(marks.TABLE.match(text)),
        bool(marks.NOTE.match(text)),
    ]


def _type(sheet: Sheet, graph: Graph, firsts: Array) -> Array:
    words, piece = runs.members([np.array(piece.words) for piece in graph.pieces])
    flags = sheet.is_bold, sheet.is_monospaced, sheet.is_mathematical, sheet.is_turned
    return np.column_stack(
        [
            *(np.bincount(piece, flag[words]) / np.bincount(piece) for flag in flags),
            sheet.is_bulleted[firsts],
            np.full(len(firsts), sheet.is_typewritten),
            np.tanh(2 * np.log(sheet.sizes[firsts] / sheet.usual_size)),
            # A line wraps only if the next one's first word would not have fitted.
            _squashed((sheet.right - sheet.left)[firsts] / sheet.height),
        ]
    )


def _to_rules(bounds: Array, rules: Array) -> Array:
    """How far off the rule on each side is, and how far it runs on to either end."""
    distances = np.abs(rules[..., 0] - bounds)
    along = np.stack([bounds[:, 1::2], bounds[:, ::2]] * 2, axis=1)
    overhangs = (
        _squashed((rules[..., 1:] - along) * [-1, 1]) * (distances < MAX_DISTANCE)[..., None]
    )
    return np.asarray(
        np.c_[_squashed(MAX_DISTANCE) - _squashed(distances), *overhangs.T.swapaxes(1, 2)]
    )


def _within(graph: Graph, boxes: list[Box]) -> Array:
    largest = np.reshape(sorted(boxes, key=lambda box: -box.area)[:MAX_BOXES], (-1, 4))
    centres = graph.centres[:, None]
    is_within = np.asarray(((largest[:, :2] < centres) & (centres < largest[:, 2:])).all(axis=2))
    return np.asarray(is_within.any(axis=1))


def _to_neighbours(sheet: Sheet, graph: Graph, sides: Array, firsts: Array, ground: Array) -> Array:
    links, bounds, centres = graph.links, graph.bounds / sheet.height, graph.centres / sheet.height
    a, b = bounds[:, None], bounds[links]
    gaps = np.maximum(b[..., :2] - a[..., 2:], a[..., :2] - b[..., 2:])
    shifts = np.dstack([(b - a)[..., ::2], centres[links] - centres[:, None]])

    def is_ruled_off(own: Array, other: Array) -> Array:
        return np.asarray((other < own[..., :2]) | (other > own[..., 2:]))

    def step(values: Array) -> Array:
        return np.asarray(np.tanh(4 * (values[links] - values[:, None])))

    relations = [
        np.ones(links.shape),
        _squashed(gaps),
        _squashed(shifts),
        np.exp(-np.abs(shifts[..., :3]) / ALIGNED),
        is_ruled_off(sides[:, None], centres[links]),
        is_ruled_off(sides[links], centres[:, None]),
        np.abs(sides[links] - sides[:, None]) > 2 * ALIGNED,
        step(np.log(sheet.sizes[firsts])),
        step(ground),
    ]
    # The blank above a piece against that below it tells a cell's lines from rows.
    blanks = gaps[..., 1] + np.where(links == NO_PIECE, MAX_DISTANCE, 0)
    opposite = np.arange(links.shape[1]) ^ 1
    relations.append(np.tanh(3 * (blanks - blanks[:, opposite])))
    return np.asarray(np.dstack(relations) * (links != NO_PIECE)[..., None])


def _squashed(lengths: Array | float) -> Array:
    """Fine near zero, and coarse far off."""
    return np.asarray(np.arcsinh(4 * np.clip(lengths, -MAX_DISTANCE, MAX_DISTANCE)) / 3)
