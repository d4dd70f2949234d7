"""A table's cells, from its lines and its rules."""

from collections.abc import Iterator
from itertools import pairwise, product
from statistics import fmean
from typing import NamedTuple

import numpy as np

from etv_beam.structure import marks
from etv_beam.structure.boxes import Box, Rule, Rules
from etv_beam.structure.phrases import Phrase, TextLine
from etv_beam.structure.sheet import Group, Sheet
from etv_beam.structure.tables.columns import Piece, pieces, separators
from etv_beam.structure.tables.rows import PlacedLine, Row, find_rows

MAX_PLACES = 20_000
MIN_RULED_SHARE = 0.5
"""Of a cell's side, or of a column's edge, for it to count as ruled."""
# In word heights.
RULE_REACH = 0.7
MAX_OFF_CENTRE = 1.0
MAX_SHARE_OFF_CENTRE = 0.08
"""Of a heading's columns, where that is more."""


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


def lay_out(sheet: Sheet, lines: list[TextLine], rules: Rules) -> Table | None:
    """None unless the lines make two rows and two columns."""
    if len(lines) < 2:
        return None
    box = sheet.box(np.concatenate([line.words for line in lines]))
    rules = rules.within(box, 0)
    inner = separators(sheet, lines, rules.down)
    if not inner or len(inner) * len(lines) > MAX_PLACES:
        return None
    placed = [PlacedLine(line, pieces(sheet, line, inner)) for line in lines]
    rows, head_rows = find_rows(sheet, placed, rules.across, box)
    if len(rows) < 2:
        return None
    grid = _Grid(sheet, rows, [box.left, *inner, box.right], rules)
    grid.join_across()
    grid.widen_headings(head_rows)
    grid.join_down(head_rows)
    grid.lengthen_labels(head_rows)
    ys = [box.top, *grid.inner_ys(), box.bottom]
    return Table(lines, list(grid.cells()), grid.xs, ys, head_rows)


class _Grid:
    """Places, which are joined into rectangles. No join ever puts two values in one cell."""

    def __init__(self, sheet: Sheet, rows: list[Row], xs: list[float], rules: Rules) -> None:
        self.rows, self.xs, self.reach = rows, xs, RULE_REACH * sheet.height
        self.max_off_centre = MAX_OFF_CENTRE * sheet.height
        self.width = len(xs) - 1
        self.under = [
            [rule for rule in rules.across if a[-1].line.middle < rule.at < b[0].line.middle]
            for a, b in pairwise(rows)
        ]
        self.walls = [[rule for rule in rules.down if abs(rule.at - x) < self.reach] for x in xs]
        self.spans = {
            (row, column): (range(row, row + 1), range(column, column + 1))
            for row, column in product(range(len(rows)), range(self.width))
        }
        self.held: dict[tuple[int, int], list[tuple[float, Phrase]]] = {at: [] for at in self.spans}
        for number, row in enumerate(rows):
            for placed in row:
                for piece in placed.pieces:
                    self.held[number, piece.first].append((placed.line.middle, piece.phrase))

    def inner_ys(self) -> list[float]:
        return [
            fmean([rule.at for rule in rules] or [above[-1].line.bottom, below[0].line.top])
            for rules, (above, below) in zip(self.under, pairwise(self.rows), strict=True)
        ]

    def cells(self) -> Iterator[GridCell]:
        for place, (rows, columns) in self.spans.items():
            if place == (rows.start, columns.start):
                lines: dict[float, list[Phrase]] = {}
                for y, phrase in sorted(self._contents(rows, columns), key=_place):
                    lines.setdefault(y, []).append(phrase)
                yield GridCell(rows, columns, list(lines.values()))

    def join_across(self) -> None:
        """Where a phrase crosses a column's edge, or a ruled edge breaks off."""
        is_walled = [
            [any(_passes(rule, row) for rule in wall) for row in self.rows] for wall in self.walls
        ]
        for number, row in enumerate(self.rows):
            for piece in self._pieces(number):
                if not any(is_walled[edge + 1][number] for edge in range(piece.first, piece.last)):
                    self._join((number, piece.first), (number, piece.last))
            is_bare = len(row[0].pieces) > 1 and not any(edge[number] for edge in is_walled[1:-1])
            for edge in range(1, self.width):
                pair = (number, edge - 1), (number, edge)
                breaks_off = fmean(is_walled[edge]) >= MIN_RULED_SHARE > is_walled[edge][number]
                if breaks_off and not is_bare and not all(map(self._is_filled, pair)):
                    self._join(*pair)

    def widen_headings(self, head_rows: int) -> None:
        """Over the columns that a heading's own rule underlines, or that it is centred on."""
        for number in reversed(range(min(head_rows, len(self.rows)) - 1)):
            for piece in self._pieces(number):
                if piece.first and not any(self.walls[piece.first : piece.last + 2]):
                    first, last = self._underlined(number, piece) or self._centred(number, piece)
                    self._join((number, first), (number, last))

    def join_down(self, head_rows: int) -> None:
        """In the head and between walls, where no rule parts a cell from the one below."""
        for number, rules in enumerate(self.under):
            in_grid = any(self._is_of_the_grid(rule) for rule in rules)
            for column in range(self.width):
                above, below = (number, column), (number + 1, column)
                columns = self.spans[above][1]
                if columns != self.spans[below][1] or column != columns.start:
                    continue
                left, right = self.xs[columns.start], self.xs[columns.stop]
                if sum(rule.covers(left, right) for rule in rules) > MIN_RULED_SHARE * (
                    right - left
                ):
                    continue
                sides = self.walls[columns.start] + self.walls[columns.stop]
                is_open = in_grid and sides
                if number + 1 < head_rows or (is_open and not self._starts_anew(below)):
                    self._join(above, below)

    def lengthen_labels(self, head_rows: int) -> None:
        """Over the rows whose middle a label stands at, from the first that has none above it."""
        first, is_open = head_rows, True
        beside = [[p.line.middle for p in row if p.pieces[-1].first] for row in self.rows]
        for number in range(head_rows, len(self.rows)):
            if not is_open or (number > first and self._is_ruled_off(number - 1)):
                first = number
            if number < first or not self.held[number, 0]:
                continue
            end = 2 * fmean([y for y, _ in self.held[number, 0]]) - fmean(beside[first] or [0])
            last = number
            for row in range(number + 1, len(self.rows)):
                if self.held[row, 0] or self._is_ruled_off(row - 1):
                    break
                if abs(fmean(beside[row] or [0]) - end) < self.reach:
                    self._join((first, 0), (last := row, 0))
            # The rows under a label that spans none are its own, and not the next one's.
            first, is_open = last + 1, last > number

    def _is_ruled_off(self, number: int) -> bool:
        """Whether a rule runs under a row's first cell."""
        return any(rule.covers(self.xs[0], self.xs[1] - self.reach) for rule in self.under[number])

    def _is_of_the_grid(self, rule: Rule) -> bool:
        """From wall to wall, or out to the table's side, unlike the line under a sum."""
        xs = [wall.at for edge in self.walls for wall in edge if wall.start < rule.at < wall.end]
        is_walled = [any(abs(x - end) < self.reach for x in xs) for end in (rule.start, rule.end)]
        is_outside = rule.start < self.xs[0] + self.reach, rule.end > self.xs[-1] - self.reach
        return any(is_walled) and all(map(max, is_walled, is_outside))

    def _starts_anew(self, place: tuple[int, int]) -> bool:
        """Whether it has a text of its own, as has the cell above it."""
        number, column = place
        own = self._contents(*self.spans[place])
        return (
            bool(own)
            and self._is_filled((number - 1, column))
            and not marks.runs_on(own[0][1].text)
        )

    def _underlined(self, number: int, piece: Piece) -> tuple[int, int] | None:
        centres = [(left + right) / 2 for left, right in pairwise(self.xs)]
        for phrase, first, last in self._pieces(number + 1):
            if first == last:
                centres[first] = (phrase.left + phrase.right) / 2
        for rule in self.under[number]:
            over = [p for p in self._pieces(number) if rule.covers(p.phrase.left, p.phrase.right)]
            columns = [at for at, x in enumerate(centres) if rule.start < x < rule.end]
            if piece in over and columns and all(other.first == piece.first for other in over):
                return min(max(columns[0], 1), piece.first), max(columns[-1], piece.last)
        return None

    def _centred(self, number: int, piece: Piece) -> tuple[int, int]:
        below = [(self.spans[number + 1, p.first][1], p.phrase) for p in self._pieces(number + 1)]
        others = {
            column
            for other in self._pieces(number)
            if other.last < piece.first or other.first > piece.last
            for column in self.spans[number, other.first][1]
        }
        centre = (piece.phrase.left + piece.phrase.right) / 2
        fits = [
            (a.start, b.stop - 1)
            for (a, first), (b, last) in product(below, below)
            if 0 < a.start <= piece.first
            and b.stop > piece.last
            and others.isdisjoint(range(a.start, b.stop))
            and any(
                abs((left + right) / 2 - centre)
                < max(self.max_off_centre, MAX_SHARE_OFF_CENTRE * (right - left))
                for left, right in ((first.left, last.right), (self.xs[a.start], self.xs[b.stop]))
            )
        ]
        return max(fits, key=lambda fit: fit[1] - fit[0], default=(piece.first, piece.last))

    def _pieces(self, number: int) -> list[Piece]:
        return [piece for placed in self.rows[number] for piece in placed.pieces]

    def _contents(self, rows: range, columns: range) -> list[tuple[float, Phrase]]:
        return [entry for place in product(rows, columns) for entry in self.held[place]]

    def _is_filled(self, place: tuple[int, int]) -> bool:
        return bool(self._contents(*self.spans[place]))

    def _join(self, first: tuple[int, int], last: tuple[int, int]) -> None:
        if self.spans[first] == self.spans[last]:
            return
        rows, columns = (
            range(a.start, b.stop) for a, b in zip(self.spans[first], self.spans[last], strict=True)
        )
        parts = {self.spans[place] for place in product(rows, columns)}
        is_rectangle = sum(len(r) * len(c) for r, c in parts) == len(rows) * len(columns)
        values = sum(any(p.is_value for _, p in self._contents(*part)) for part in parts)
        if is_rectangle and values < 2:
            self.spans.update(dict.fromkeys(product(rows, columns), (rows, columns)))


def _place(entry: tuple[float, Phrase]) -> tuple[float, float]:
    return entry[0], entry[1].left


def _passes(wall: Rule, row: Row) -> bool:
    return any(wall.start < placed.line.middle < wall.end for placed in row)
