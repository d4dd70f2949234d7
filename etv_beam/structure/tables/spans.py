"""A table's places, which are joined into cells. No join puts two values in one."""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import TypeAlias

from etv_beam.structure.tables.lanes import Lanes

Place: TypeAlias = tuple[int, int]
"""A column and a row. As in a point, axis 0 runs across."""
Span: TypeAlias = tuple[range, range]

ACROSS, DOWN = AXES = range(2)
MIN_RULED_SHARE = 0.5
"""Of an edge's places, for its gaps to count."""
MAX_OFF_CENTRE = (1.0, 0.45)
"""In word heights, on each axis."""
MAX_SHARE_OFF_CENTRE = 0.06


def along(span: Span, axis: int, lanes: range) -> Span:
    return (span[0], lanes) if axis else (lanes, span[1])


def only(lane: int) -> range:
    return range(lane, lane + 1)


class Spans:
    def __init__(self, lanes: Sequence[Lanes], are_values: Sequence[bool]) -> None:
        self.lanes, self._are_values = lanes, are_values
        places = [(x, y) for y in range(len(lanes[DOWN])) for x in range(len(lanes[ACROSS]))]
        self.at: dict[Place, Span] = {(x, y): (only(x), only(y)) for x, y in places}
        self.held: dict[Place, list[int]] = {place: [] for place in places}

    def __iter__(self) -> Iterator[Span]:
        """Row by row."""
        return iter(dict.fromkeys(self.at.values()))

    def pieces(self, span: Span) -> list[int]:
        return [piece for x, y in product(*span) for piece in self.held[x, y]]

    def join(self, *spans: Span) -> None:
        """All that lies between, if that cuts no cell."""
        xs, ys = (
            range(min(r.start for r in own), max(r.stop for r in own))
            for own in zip(*spans, strict=True)
        )
        parts = {self.at[place] for place in product(xs, ys)}
        is_rectangle = sum(len(a) * len(b) for a, b in parts) == len(xs) * len(ys)
        values = sum(any(self._are_values[at] for at in self.pieces(part)) for part in parts)
        if is_rectangle and values < 2:
            self.at.update(dict.fromkeys(product(xs, ys), (xs, ys)))

    def is_ruled(self, span: Span, axis: int, edge: int) -> bool:
        """Whether an edge has a rule where it passes a cell."""
        return self.lanes[axis].is_ruled(edge, self.lanes[1 - axis].middle(span[1 - axis]))

    def is_free(self, span: Span, axis: int, lane: int) -> bool:
        """Whether a cell could take in a lane beside it."""
        if lane not in range(len(self.lanes[axis])):
            return False
        beside = (self.at[place] for place in product(*along(span, axis, only(lane))))
        is_empty = not any(self.pieces(other) or len(other[axis]) > 1 for other in beside)
        return is_empty and not self.is_ruled(span, axis, lane + (lane < span[axis].start))

    def cover(self, place: Place, axis: int, lanes: range) -> None:
        """Have a cell take in those of some lanes that are free."""
        own = self.at[place][axis]
        for side in range(own.start - 1, lanes.start - 1, -1), range(own.stop, lanes.stop):
            for lane in side:
                if not self.is_free(span := self.at[place], axis, lane):
                    break
                self.join(span, along(span, axis, only(lane)))

    def join_in_head(self, head_rows: int) -> None:
        """A heading takes the empty place above or below it."""
        for row, column in product(range(1, head_rows), range(len(self.lanes[ACROSS]))):
            above, below = self.at[column, row - 1], self.at[column, row]
            is_open = above[ACROSS] == below[ACROSS] and not self.is_ruled(below, DOWN, row)
            if is_open and not (self.pieces(above) and self.pieces(below)):
                self.join(above, below)

    def join_between_rules(self) -> None:
        """Where a grid's rule breaks off. Without walls, a rule may just underline a sum."""
        for axis, edge in [(a, e) for a in AXES for e in range(1, len(self.lanes[a]))]:
            others = map(only, range(len(self.lanes[1 - axis])))
            places = [along((other, other), axis, only(edge)) for other in others]
            are_ruled = [self.is_ruled(place, axis, edge) for place in places]
            if fmean(are_ruled) < MIN_RULED_SHARE:
                continue
            for (xs, ys), is_ruled in zip(places, are_ruled, strict=True):
                x, y = xs.start, ys.start
                pair = self.at[x - (axis == ACROSS), y - (axis == DOWN)], self.at[x, y]
                if not (is_ruled or all(map(self.pieces, pair))) and self._is_in_grid(y):
                    self.join(*pair)

    def _is_in_grid(self, row: int) -> bool:
        """Whether a row has a wall, or a single cell."""
        span = range(len(self.lanes[ACROSS])), only(row)
        is_walled = any(self.is_ruled(span, ACROSS, edge) for edge in span[ACROSS][1:])
        has_walls = any(self.lanes[ACROSS].rules[1:-1])
        return is_walled or (has_walls and sum(bool(self.held[x, row]) for x in span[ACROSS]) < 2)

    def spread(
        self, span: Span, axis: int, ink: tuple[float, float], least: int, is_sure: bool
    ) -> None:
        """Over the empty lanes that a cell is centred on, or those after one that surely spans."""
        lanes, own = self.lanes[axis], span[axis]
        start, stop = own.start, own.stop
        while start > least and self.is_free(along(span, axis, only(start)), axis, start - 1):
            start -= 1
        while self.is_free(along(span, axis, only(stop - 1)), axis, stop):
            stop += 1
        options = [
            range(a, b + 1) for a in range(start, own.start + 1) for b in range(own[-1], stop)
        ]
        centred = [
            option
            for option in options
            for first, last in [(lanes.edges[option.start], lanes.edges[option.stop])]
            if len(option) > 1
            and min(abs(m - fmean(ink)) for m in (lanes.middle(option), (first + last) / 2))
            < max(MAX_OFF_CENTRE[axis] * lanes.height, MAX_SHARE_OFF_CENTRE * (last - first))
        ]
        underlined = self._underlined(span, range(start, stop)) if axis == ACROSS else None
        chosen = underlined or max(
            centred, key=len, default=range(own.start, stop) if is_sure else own
        )
        self.join(along(span, axis, chosen))

    def _underlined(self, span: Span, free: range) -> range | None:
        """The columns over which a heading has a rule of its own."""
        (own, rows), columns = span, self.lanes[ACROSS]
        for rule in self.lanes[DOWN].rules[rows.stop]:
            under = [
                x for x in range(len(columns)) if rule.start < columns.middle(only(x)) < rule.end
            ]
            if len(under) > 1 and {*own} <= {*under} <= {*free}:
                return range(under[0], under[-1] + 1)
        return None
