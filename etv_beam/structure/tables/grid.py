"""A table's cells, from what the network says of its pieces, and from its rules."""

from itertools import product, takewhile
from typing import NamedTuple

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure.boxes import Box, Rules
from etv_beam.structure.phrases import Phrase, TextLine, text_lines
from etv_beam.structure.sheet import Group, Sheet, split
from etv_beam.structure.tables.graph import Graph
from etv_beam.structure.tables.lanes import Lanes
from etv_beam.structure.tables.parting import Parting
from etv_beam.structure.tables.spans import ACROSS, AXES, DOWN, Place, Spans, only
from etv_beam.structure.tables.verdicts import (
    IN_HEAD,
    SAME_CELL,
    SPANS_COLUMNS,
    SPANS_ROWS,
    Verdicts,
)
from etv_beam.structure.tables.votes import Votes

MAX_PLACES = 20_000
MIN_CENTRED_ODDS = -2
"""That a cell spans, for it to take the empty places that it is centred on."""


class GridCell(NamedTuple):
    rows: range
    columns: range
    lines: list[list[Phrase]]


class Table(NamedTuple):
    lines: list[TextLine]
    cells: list[GridCell]
    xs: list[float]
    """The columns' edges, the outer two included. `ys` has the rows'."""
    ys: list[float]
    head_rows: int

    @property
    def box(self) -> Box:
        return Box(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])

    @property
    def words(self) -> Group:
        return np.concatenate([line.words for line in self.lines])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ys) - 1, len(self.xs) - 1


def lay_out(
    sheet: Sheet, graph: Graph, verdicts: Verdicts, pieces: Array, box: Box, rules: Rules
) -> Table | None:
    """None unless the pieces make two rows and two columns."""
    grid = _Grid(sheet, graph, verdicts, pieces, rules.within(box, sheet.height / 4))
    if not (spans := grid.place(box)):
        return None
    head_rows = grid.count_head_rows(spans)
    grid.join_cells(spans)
    spans.join_between_rules()
    grid.spread(spans, head_rows)
    spans.join_in_head(head_rows)
    cells = [GridCell(ys, xs, _lines(graph, spans.pieces((xs, ys)))) for xs, ys in spans]
    lines = text_lines(sheet, np.r_[graph.words(pieces), sheet.inside(graph.leaders, box)])
    return Table(lines, cells, spans.lanes[ACROSS].edges, spans.lanes[DOWN].edges, head_rows)


def _lines(graph: Graph, pieces: list[int]) -> list[list[Phrase]]:
    if len(pieces) < 2:
        return [[graph.pieces[at]] for at in pieces]
    left, top, _, bottom = graph.bounds[pieces].T
    lines = split(np.arange(len(pieces)), (3 * top + bottom) / 4, (top + 3 * bottom) / 4, 0)
    return [[graph.pieces[pieces[at]] for at in line[left[line].argsort()]] for line in lines]


class _Grid:
    def __init__(
        self, sheet: Sheet, graph: Graph, verdicts: Verdicts, pieces: Array, rules: Rules
    ) -> None:
        self.graph, self.pieces, self.height = graph, pieces, sheet.height
        self.extents, self.parting = graph.extents, Parting(sheet, graph, verdicts, pieces, rules)
        self.ruling = rules.down, rules.across
        self.heads = verdicts.pieces[:, IN_HEAD]
        self.is_fixed = self.parting.is_amount & (self.heads < 0)
        """An amount in the body, which is of one column and no other."""
        odds = verdicts.pieces[:, [SPANS_COLUMNS, SPANS_ROWS]]
        self.does_span, self.may_span = (
            odds > 0,
            (odds > MIN_CENTRED_ODDS) & ~self.is_fixed[:, None],
        )
        self.does_span[self.is_fixed, ACROSS] = self.does_span[self.parting.signs, ACROSS] = False
        for row in self.parting.staggered:
            self.does_span[row, DOWN] = self.may_span[row, DOWN] = False
        self.in_cell = Votes.of(graph, verdicts.pairs[..., SAME_CELL]).among(pieces)
        self.homes: dict[int, Place] = {}

    def place(self, box: Box) -> Spans | None:
        """Pieces that span have no say in the lanes, unless that leaves them no place."""
        outer = (box.left, box.right), (box.top, box.bottom)
        while True:
            lanes, numbers = [], np.full(self.does_span.shape, -1)
            single = [self.pieces[~self.does_span[self.pieces, axis]] for axis in AXES]
            single = [own if len(own) else self.pieces for own in single]
            for axis, parts in enumerate(self.parting.lanes(single)):
                extents = [self.extents[part, axis] for part in parts]
                own = outer[axis], outer[1 - axis], self.ruling[axis], self.ruling[1 - axis]
                lanes.append(Lanes(extents, *own, self.height))
                for number, part in zip(lanes[axis].numbers, parts, strict=True):
                    numbers[part, axis] = number
            if len(lanes[ACROSS]) * len(lanes[DOWN]) > MAX_PLACES:
                return None
            spans = Spans(lanes, [piece.is_value for piece in self.graph.pieces])
            crowded = self._fill(spans, numbers)
            if not self.does_span[crowded].any():
                return spans if min(map(len, lanes)) > 1 else None
            self.does_span[crowded] = False

    def _fill(self, spans: Spans, numbers: Array) -> list[int]:
        """Returns the pieces that span, but found only places that another cell holds."""
        crowded = []
        first, second, odds = self.in_cell
        for at in sorted(self.pieces.tolist(), key=lambda at: min(numbers[at]) < 0):
            own = zip(numbers[at].tolist(), spans.lanes, self.extents[at].tolist(), strict=True)
            xs, ys = (only(n) if n >= 0 else lanes.under(*extent) for n, lanes, extent in own)
            home = xs.start, ys.start
            if min(numbers[at]) < 0:
                mates = {*second[(first == at) & (odds > 0)], *first[(second == at) & (odds > 0)]}
                free = [p for p in product(xs, ys) if not spans.held[p] or mates & {*spans.held[p]}]
                crowded += [] if free else [at]
                home = (free or [home])[0]
            spans.held[home].append(at)
            self.homes[at] = home
        return crowded

    def count_head_rows(self, spans: Spans) -> int:
        columns, rows = (range(len(lanes)) for lanes in spans.lanes)
        odds = (self.heads[spans.pieces((columns, only(row)))].sum() for row in rows[:-1])
        return len([*takewhile(lambda own: own > 0, odds)])

    def join_cells(self, spans: Spans) -> None:
        """The places of a cell's several pieces, and those that its ink runs into."""
        for a, b, odds in zip(*(values.tolist() for values in self.in_cell), strict=True):
            ends = spans.at[self.homes[a]], spans.at[self.homes[b]]
            apart = [axis for axis in AXES if ends[0][axis] != ends[1][axis]]
            if odds > 0 and apart and self.does_span[[a, b]][:, apart].any(axis=0).all():
                spans.join(*ends)
        for (at, home), axis in product(self.homes.items(), AXES):
            if not self.is_fixed[at]:
                spans.cover(home, axis, spans.lanes[axis].under(*self.extents[at, axis]))

    def spread(self, spans: Spans, head_rows: int) -> None:
        """No heading spreads into the column of labels, and no label into the head."""
        for axis, first in (ACROSS, 1), (DOWN, head_rows):
            for span in [*spans]:
                held = spans.pieces(span)
                is_current = spans.at[span[ACROSS].start, span[DOWN].start] == span
                is_sure = bool(self.does_span[held, axis].any())
                if is_current and (is_sure or self.may_span[held, axis].any()):
                    ink = self.extents[held, axis].min(), self.extents[held, axis].max()
                    spans.spread(span, axis, ink, first * (span[axis].start >= first), is_sure)
