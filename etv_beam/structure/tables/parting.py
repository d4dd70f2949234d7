"""Parts a table's pieces into columns and rows: by the network's votes, within what must hold."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from statistics import fmean

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure import marks
from etv_beam.structure.boxes import Rules
from etv_beam.structure.phrases import MIN_GAP
from etv_beam.structure.sheet import Sheet
from etv_beam.structure.tables.graph import NO_PIECE, RIGHT, Graph, nearest_rules
from etv_beam.structure.tables.spans import ACROSS, AXES, DOWN
from etv_beam.structure.tables.staggered import staggered_rows
from etv_beam.structure.tables.verdicts import SAME_COLUMN, SAME_ROW, Verdicts
from etv_beam.structure.tables.votes import MAX_ODDS, Votes, partition

CUT_COST = 0.5
"""What no link keeps apart is one lane."""
MIN_SHARE_RULED = 0.6
"""Of the edges between rows, and of those between columns, in a grid."""
MISREAD_DOLLARS = {"S", "s"}


class Parting:
    def __init__(
        self, sheet: Sheet, graph: Graph, verdicts: Verdicts, pieces: Array, rules: Rules
    ) -> None:
        self.rules = rules
        self.graph, self.centres, self.extents = graph, graph.centres, graph.extents
        self.is_amount = np.zeros(len(graph.pieces), bool)
        """A value that stands alone, as one at the end of a sentence does not."""
        for at in pieces.tolist():
            piece = graph.pieces[at]
            is_alone = sheet.run_lengths[piece.words[0]] == len(piece.words)
            self.is_amount[at] = is_alone and piece.is_value and piece.text[0] not in "(["
        self.is_wording = np.array([not piece.is_value for piece in graph.pieces])
        self.staggered = staggered_rows(graph, pieces, self.is_amount)
        self.space = MIN_GAP * sheet.height
        self.signs = self._currency_signs(pieces)
        self.centres[self.signs] = self.centres[graph.links[self.signs, RIGHT]]
        self.votes = [
            self._with_certainties(Votes.of(graph, verdicts.pairs[..., kind]).among(pieces), axis)
            for axis, kind in enumerate((SAME_COLUMN, SAME_ROW))
        ]

    def lanes(self, single: Sequence[Array]) -> tuple[list[Array], list[Array]]:
        """The columns, of the pieces that lie in a single one, and likewise the rows."""
        columns, rows = (
            partition(single[axis], self.centres[:, axis], self.votes[axis], CUT_COST)
            for axis in AXES
        )
        columns = _joined(columns, self._are_one_column)
        shares = (
            fmean([self._is_ruled(a, b, axis) for a, b in pairwise(lanes)] or [0])
            for axis, lanes in enumerate((columns, rows))
        )
        if min(shares) > MIN_SHARE_RULED:
            rows = _joined(rows, partial(self._are_one_row_of_a_grid, single[ACROSS]))
        rows = [row for group in self._set_apart(rows) for row in self._as_one(group)]
        return columns, self._with_staggered(rows) if self.staggered else rows

    def _with_staggered(self, rows: list[Array]) -> list[Array]:
        taken = np.concatenate(self.staggered)
        others = filter(len, (np.setdiff1d(row, taken) for row in rows))
        return sorted([*others, *self.staggered], key=lambda row: self.centres[row, DOWN].mean())

    def _set_apart(self, rows: list[Array]) -> list[list[Array]]:
        """In groups, parted by rules and by blanks of twice the least."""
        extents = [self.extents[row, DOWN] for row in rows]
        blanks = [below.min() - above.max() for above, below in pairwise(extents)]
        widest = 2 * max(min(blanks, default=0), self.space / 4)
        groups = [rows[:1]]
        for blank, (above, below) in zip(blanks, pairwise(rows), strict=True):
            if blank > widest or self._is_ruled(above, below, DOWN):
                groups.append([])
            groups[-1].append(below)
        return groups

    def _as_one(self, rows: list[Array]) -> list[Array]:
        """If they are the lines of one label, with its amounts halfway down."""
        pieces = np.concatenate(rows)
        label, amounts = pieces[self.is_wording[pieces]], pieces[self.is_amount[pieces]]
        if len(rows) < 2 or not (len(label) and len(amounts)):
            return rows
        offsets = self.centres[amounts, DOWN] - self.centres[label, DOWN].mean()
        is_one_label = self._overlap(label[:, None], label, ACROSS).all()
        return [pieces] if is_one_label and np.abs(offsets).max() < self.space / 4 else rows

    def _currency_signs(self, pieces: Array) -> list[int]:
        """Those that stand apart from their amounts, and yet go where those go."""
        texts = {
            at: self.graph.pieces[at].text
            for at, after in zip(pieces.tolist(), self.graph.links[pieces, RIGHT], strict=True)
            if after != NO_PIECE and self.graph.pieces[after].is_value
        }
        signs = {*marks.CURRENCIES} | (MISREAD_DOLLARS if "$" in texts.values() else set())
        return [at for at, text in texts.items() if text in signs]

    def _with_certainties(self, votes: Votes, axis: int) -> Votes:
        """Two amounts share a lane if they are in line, and only then."""
        first, second, odds = votes
        in_line = self._overlap(first, second, axis)
        is_sure = self.is_amount[first] & self.is_amount[second]
        is_sure &= in_line != self._overlap(first, second, 1 - axis)
        odds = np.where(is_sure, np.where(in_line, 1, -2) * MAX_ODDS, odds)
        if axis == ACROSS:
            odds[self._are_a_space_apart(first, second)] = 2 * MAX_ODDS
            odds[self._are_a_space_apart(second, first)] = 2 * MAX_ODDS
        is_sign = np.isin(first, self.signs) | np.isin(second, self.signs)
        return Votes(first, second, np.where(is_sign, 0, odds))

    def _are_a_space_apart(self, first: Array, second: Array) -> Array:
        gaps = self.extents[second, 0, 0] - self.extents[first, 0, 1]
        are_next = (self.graph.links[first, RIGHT] == second) & (gaps < self.space)
        are_words = self.is_wording[first] & self.is_wording[second]
        wall = nearest_rules(self.rules.down, *self.centres[first].T)[1, :, 0]
        return np.asarray(are_next & are_words & (wall > self.centres[second, 0]))

    def _overlap(self, first: Array, second: Array, axis: int) -> Array:
        """On the axis down, by their middles, as the boxes of close lines may touch."""
        a, b = self.extents[first, axis], self.extents[second, axis]
        shared = np.minimum(a[..., 1], b[..., 1]) - np.maximum(a[..., 0], b[..., 0])
        return np.asarray(shared > axis * (a[..., 1] - a[..., 0]) / 2)

    def _is_ruled(self, before: Array, after: Array, axis: int) -> bool:
        low, high = self.centres[before, axis].max(), self.centres[after, axis].min()
        return any(low < rule.at < high for rule in (self.rules.down, self.rules.across)[axis])

    def _are_one_column(self, before: Array, after: Array) -> bool:
        """Nothing in them is side by side, and they overlap or one is a lone piece."""
        overlap, are_level = (self._overlap(before[:, None], after, axis).any() for axis in AXES)
        is_close = overlap or min(len(before), len(after)) == 1
        return bool(is_close and not are_level and not self._is_ruled(before, after, ACROSS))

    def _are_one_row_of_a_grid(self, in_one_column: Array, above: Array, below: Array) -> bool:
        """No rule parts them, only one has amounts, and the upper does not head the lower."""
        return not (
            self._is_ruled(above, below, DOWN)
            or (self.is_amount[above].any() and self.is_amount[below].any())
            or not np.isin(above, in_one_column).all()
        )


def _joined(lanes: list[Array], are_one: Callable[[Array, Array], bool]) -> list[Array]:
    joined = lanes[:1]
    for lane in lanes[1:]:
        joined[-1:] = [np.r_[joined[-1], lane]] if are_one(joined[-1], lane) else [joined[-1], lane]
    return joined
