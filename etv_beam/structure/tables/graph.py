"""A page as the table network sees it: short pieces of text, each linked to its neighbours."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from etv_beam.imaging import runs
from etv_beam.imaging.arrays import Array
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box, Rule
from etv_beam.structure.phrases import MIN_LEADER_DOTS, MIN_MONOSPACED_GAP, Phrase
from etv_beam.structure.sheet import Group, Sheet

LINKS = LEFT, RIGHT, UP, DOWN, ALSO_UP, ALSO_DOWN = range(6)
"""The last two lead to the next nearest piece, which need not be in line."""
IN_LINE = slice(ALSO_UP)
DOUBLINGS = 3
NO_PIECE = -1
MIN_GAP, MIN_SPACES = 0.42, 1.45
"""Between pieces, in the type's size and in the page's usual space."""
BATCH, MAX_BETWEEN = 64, 256
"""Neighbours are sought for so many pieces at once, and at most so many further up or down."""
# Of the distance between the middles of two pieces, in their mean height.
LEVEL, MAX_STAGGER = 0.25, 0.7
# What a step up or down costs against one sideways, when the nearest piece is chosen.
STAGGER_COST, LINE_COST = 20, 3


class Graph(NamedTuple):
    pieces: list[Phrase]
    """From the top down. They are cut wherever a cell might end: the network joins them again."""
    bounds: Array
    links: Array
    """For each piece, its neighbour of each kind in `LINKS`."""
    is_led: Array
    """Whether dots lead on from it."""
    leaders: Group
    """The words that are such dots, and in no piece."""

    @property
    def centres(self) -> Array:
        return np.asarray((self.bounds[:, :2] + self.bounds[:, 2:]) / 2)

    @property
    def extents(self) -> Array:
        """For each piece, its start and end across the page, and then down it."""
        return self.bounds.reshape(-1, 2, 2).swapaxes(1, 2)

    def box(self, pieces: Array) -> Box:
        return Box.around(map(Box._make, self.bounds[pieces].tolist()))

    def words(self, pieces: Array) -> Group:
        return np.array([word for at in pieces.tolist() for word in self.pieces[at].words])

    def inside(self, box: Box) -> Array:
        """The pieces whose centres are."""
        return np.flatnonzero(((box[:2] < self.centres) & (self.centres < box[2:])).all(axis=1))


def graph_of(sheet: Sheet, walls: list[Rule], words: Group | None = None) -> Graph:
    """Of some words, or of all."""
    order, _ = runs.members(sheet.runs)
    order = order if words is None else order[np.isin(order, words)]
    is_dots = np.array([bool(marks.LEADER.fullmatch(sheet.texts[at])) for at in order.tolist()])
    starts = np.flatnonzero(np.r_[True, _are_apart(sheet, order, is_dots, walls)])
    sizes = np.diff(starts, append=len(order))
    is_leader = is_dots[starts] & (np.add.reduceat(sheet.lengths[order], starts) >= MIN_LEADER_DOTS)
    is_led = np.r_[is_leader[1:] & (np.diff(sheet.run[order[starts]]) == 0), False]
    bounds = np.c_[
        np.minimum.reduceat(sheet.left[order], starts),
        np.add.reduceat(sheet.top[order], starts) / sizes,
        np.maximum.reduceat(sheet.right[order], starts),
        np.add.reduceat(sheet.bottom[order], starts) / sizes,
    ]
    groups = [order[start:stop].tolist() for start, stop in pairwise([*starts, len(order)])]
    kept = np.flatnonzero(~is_leader)
    kept = kept[bounds[kept, 1::2].sum(axis=1).argsort(kind="stable")]
    pieces = [Phrase.of(sheet, groups[at]) for at in kept.tolist()]
    leaders = order[is_leader.repeat(sizes)]
    return Graph(pieces, bounds[kept], _links(bounds[kept]), is_led[kept], leaders)


def routes(links: Array) -> Array:
    """The links, and then those of 2, 4 and 8 steps in line. Each stops at the last piece."""
    steps = [np.where(links == NO_PIECE, np.arange(len(links))[:, None], links)]
    for _ in range(DOUBLINGS):
        steps.append(np.take_along_axis(steps[-1][:, IN_LINE], steps[-1][:, IN_LINE], axis=0))
    return np.hstack(steps).astype(np.int32)


def _are_apart(sheet: Sheet, order: Array, is_dots: Array, walls: list[Rule]) -> Array:
    """For each word but the first, whether it starts a piece."""
    a, b = order[:-1], order[1:]
    usual = max(MIN_GAP, MIN_SPACES * (sheet.space or MIN_GAP))
    least = np.where(sheet.is_monospaced, MIN_MONOSPACED_GAP, usual) * sheet.sizes
    is_apart = sheet.left[b] - sheet.right[a] > np.minimum(least[a], least[b])
    is_apart |= (sheet.run[a] != sheet.run[b]) | (is_dots[:-1] != is_dots[1:])
    # Values may stand a mere space from each other, or from the label whose run they end.
    is_value = np.array([marks.is_value(sheet.texts[at]) for at in order.tolist()])
    is_last = np.r_[sheet.run[a] != sheet.run[b], True]
    is_apart |= is_value[1:] & (is_value[:-1] | is_last[1:] | np.r_[is_value[2:], False][: len(a)])
    is_apart[is_dots[:-1] & is_dots[1:] & (sheet.lengths[a] == 1) & ~is_last[:-1]] = False
    joined = np.flatnonzero(~is_apart)
    ahead = nearest_rules(walls, sheet.centre[a[joined]], sheet.middle[a[joined]])[1, :, 0]
    is_apart[joined] = ahead < sheet.centre[b[joined]]
    return np.asarray(is_apart)


def nearest_rules(rules: list[Rule], at: Array, along: Array) -> Array:
    """The rule that passes before each point, and the one after it. A missing one is far off."""
    far = np.finfo(np.float32).max ** 0.5
    table = np.array([(-far, -far, far), *rules, (far, -far, far)])
    found = np.empty((2, len(at), 3))
    for start in range(0, len(at), MAX_BETWEEN):
        own = slice(start, start + MAX_BETWEEN)
        passes = (table[:, 1] < along[own, None]) & (along[own, None] < table[:, 2])
        is_before = table[:, 0] < at[own, None]
        found[0, own] = table[::-1][(passes & is_before)[:, ::-1].argmax(axis=1)]
        found[1, own] = table[(passes & ~is_before).argmax(axis=1)]
    return found


def _links(bounds: Array) -> Array:
    left, top, right, bottom = bounds.astype(np.float32).T
    centre, middle, height = (left + right) / 2, (top + bottom) / 2, np.maximum(bottom - top, 1)
    links = np.empty((len(bounds), len(LINKS)), np.int32)
    for start in range(0, len(bounds), BATCH):
        own = slice(start, start + BATCH), None
        near = slice(max(start - MAX_BETWEEN, 0), start + BATCH + MAX_BETWEEN)
        across, down = centre[near] - centre[own], middle[near] - middle[own]
        gap = np.maximum(left[near] - right[own], left[own] - right[near])
        unit, rise = (height[near] + height[own]) / 2, np.abs(down)
        is_beside = (rise < MAX_STAGGER * unit) & (gap > -LEVEL * unit)
        is_stacked = ~is_beside & (rise > LEVEL * unit)
        sideways = gap + STAGGER_COST * np.maximum(rise - LEVEL * unit, 0)
        # Of the pieces of one line, the one that overlaps most is the nearest.
        in_line = rise + gap / (STAGGER_COST * LINE_COST)
        slanting = LINE_COST * (rise - unit) + np.maximum(gap, 0)
        found = {
            LEFT: _nearest(sideways, is_beside & (across < 0)),
            RIGHT: _nearest(sideways, is_beside & (across > 0)),
        }
        for first, second, is_ahead in (UP, ALSO_UP, down < 0), (DOWN, ALSO_DOWN, down > 0):
            found[first] = _nearest(in_line, is_stacked & is_ahead & (gap < 0))
            is_other = np.arange(gap.shape[1]) != found[first][:, None]
            found[second] = _nearest(slanting, is_stacked & is_ahead & is_other)
        for kind, places in found.items():
            links[own[0], kind] = np.where(places == NO_PIECE, NO_PIECE, places + near.start)
    return links


def _nearest(costs: Array, is_eligible: Array) -> Array:
    best = np.where(is_eligible, costs, np.inf).argmin(axis=1)
    return np.where(is_eligible.any(axis=1), best, NO_PIECE)
