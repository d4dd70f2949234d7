"""Which of a page's pieces make up each of its tables."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure.boxes import Box
from etv_beam.structure.sheet import split
from etv_beam.structure.tables.graph import Graph
from etv_beam.structure.tables.verdicts import IN_TABLE, SAME_TABLE, Verdicts
from etv_beam.structure.tables.votes import MAX_ODDS, Votes, partition

CUT_COST = -0.01
"""What nothing links is apart."""
MIN_LABELS = 4
MIN_LINES_ABOVE_HEAD = 3


def find_regions(
    graph: Graph, verdicts: Verdicts, grids: Sequence[Box], charts: Sequence[Box]
) -> Iterator[Array]:
    """The pieces of each table, by cuts across the page and down it."""
    if not (own := verdicts.pieces[:, IN_TABLE]).max() > 0:
        return
    first, second, odds = Votes.of(graph, verdicts.pairs[..., SAME_TABLE])
    # Those in a table also have a say in whether their neighbours are.
    speaks = own[first] > 0
    heard = np.bincount(second[speaks], odds[speaks], len(own))
    is_member = own + heard / np.bincount(second[speaks], None, len(own)).clip(1) > 0
    for chart in charts:
        is_member[graph.inside(chart)] = False
    homes = _homes(graph, grids)
    a, b = homes[first], homes[second]
    are_apart = (a[:, 2] < b[:, 0]) | (b[:, 2] < a[:, 0])
    votes = Votes(first, second, np.where(are_apart, -MAX_ODDS, odds))
    pending = [np.flatnonzero(is_member)]
    while pending:
        if len(pieces := pending.pop()) > 1:
            cuts = (partition(pieces, at, votes, CUT_COST) for at in graph.centres.T[::-1])
            if parts := next((parts for parts in cuts if len(parts) > 1), None):
                pending += parts
            else:
                yield from _from_each_head(graph, pieces)


def _from_each_head(graph: Graph, pieces: Array) -> list[Array]:
    """Words alone between lines of values, over more columns than before, head a new table."""
    _, top, _, bottom = graph.bounds.T
    lines = split(pieces, (3 * top + bottom) / 4, (top + 3 * bottom) / 4, 0)
    values = [sum(graph.pieces[at].is_value for at in line.tolist()) for line in lines]
    widest = list(accumulate(map(len, lines), max))
    starts = [
        at
        for at in range(MIN_LINES_ABOVE_HEAD, len(lines) - 1)
        if not values[at]
        and values[at + 1] > values[at - 1] > 0
        and len(lines[at]) == len(lines[at + 1]) > widest[at - 1]
    ]
    return [np.concatenate(lines[a:b]) for a, b in pairwise([0, *starts, len(lines)])]


def _homes(graph: Graph, grids: Sequence[Box]) -> Array:
    """Each piece's grid, if that has labels of its own. Two such side by side are two tables."""
    homes = np.full((len(graph.pieces), 4), np.nan)
    for grid in sorted(grids, key=lambda grid: -grid.area):
        inside = graph.inside(grid)
        if sum(not graph.pieces[at].is_value for at in inside.tolist()) >= MIN_LABELS:
            homes[inside] = grid
    return homes
