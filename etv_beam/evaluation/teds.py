"""TEDS, the tree-edit-distance-based similarity of two tables (Zhong et al., for PubTabNet).

A table is a tree of rows, each of cells. To add or remove either costs 1. To change a cell costs
1 if its spans differ, and else the share of its characters that must be edited.
"""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from etv_beam.imaging.arrays import Array
from etv_beam.records.page import Cell


class _Tree(NamedTuple):
    """Its nodes in postorder: each row follows its cells."""

    texts: list[str]
    spans: Array
    """Of each node. A row's are 0."""
    starts: Array
    """The place of each node's first cell."""
    rows: list[int]


def teds(found: Sequence[Cell], expected: Sequence[Cell]) -> float:
    a, b = _tree(found), _tree(expected)
    costs = cdist(a.texts, b.texts, scorer=Levenshtein.normalized_distance)
    costs[(a.spans[:, None] != b.spans).any(axis=2)] = 1
    # A row that becomes a cell loses its own.
    costs += np.add.outer(*(np.arange(len(tree.texts)) - tree.starts for tree in (a, b)))
    for first, second in product(a.rows, b.rows):
        cells = costs[a.starts[first] : first, b.starts[second] : second]
        costs[first, second] = _distance(cells, *map(np.arange, cells.shape))
    return max(1 - _distance(costs, a.starts, b.starts) / max(len(a.texts), len(b.texts)), 0)


def _distance(costs: Array, first: Array, second: Array) -> float:
    """Zhang and Shasha's, between two forests, from that between each pair of their subtrees."""
    steps = np.arange(len(second) + 1.0)
    table = [steps]
    for start, own in zip(first.tolist(), costs, strict=True):
        best = table[-1] + 1
        np.minimum(best[1:], table[start][second] + own, out=best[1:])
        table.append(np.minimum.accumulate(best - steps) + steps)
    return float(table[-1][-1])


def _tree(cells: Sequence[Cell]) -> _Tree:
    """Labels may skip numbers, leave out empty cells, and space their words as they please."""
    ys, xs = sorted({cell.row for cell in cells}), sorted({cell.column for cell in cells})
    homes = {
        place: cell
        for cell in cells
        for place in product(
            _among(ys, cell.row, cell.row_span), _among(xs, cell.column, cell.column_span)
        )
    }
    nodes: list[tuple[str, tuple[int, int], int]] = []
    rows = []
    for y in ys:
        start = len(nodes)
        for x in xs:
            cell = homes.get((y, x), Cell("", [], y, x))
            if (cell.row, cell.column) == (y, x):
                text = "".join(unicodedata.normalize("NFKC", cell.text).split())
                span = len(_among(ys, y, cell.row_span)), len(_among(xs, x, cell.column_span))
                nodes.append((text, span, len(nodes)))
        rows.append(len(nodes))
        nodes.append(("", (0, 0), start))
    texts, spans, starts = zip(*nodes, strict=True)
    return _Tree([*texts], np.array(spans), np.array(starts), rows)


def _among(used: list[int], start: int, span: int) -> list[int]:
    return used[bisect_left(used, start) : bisect_left(used, start + span)]
