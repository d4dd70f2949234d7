"""The network's verdicts on single links, as votes on where to cut a group of pieces."""

from typing import NamedTuple

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure.tables.graph import Graph

MAX_ODDS = 6
"""No one link outweighs several that are sure."""


class Votes(NamedTuple):
    """For pairs of pieces, the log-odds that they belong together."""

    first: Array
    second: Array
    odds: Array

    @staticmethod
    def of(graph: Graph, odds: Array) -> "Votes":
        first, kinds = (graph.links >= 0).nonzero()
        return Votes(first, graph.links[first, kinds], odds[first, kinds].clip(-MAX_ODDS, MAX_ODDS))

    def among(self, pieces: Array) -> "Votes":
        is_kept = np.isin(self.first, pieces) & np.isin(self.second, pieces)
        return Votes(*(values[is_kept] for values in self))


def partition(pieces: Array, places: Array, votes: Votes, cost: float) -> list[Array]:
    """Cuts pieces along an axis, so that the votes within the parts sum to the most.

    Each cut also has a cost, which decides where no link passes.
    """
    order = pieces[places[pieces].argsort(kind="stable")]
    ranks = np.empty(len(places), int)
    ranks[order] = np.arange(len(order))
    first, second, odds = votes.among(pieces)
    earlier, later = np.sort([ranks[first], ranks[second]], axis=0)
    closing: list[list[tuple[int, float]]] = [[] for _ in order]
    for start, end, own in zip(earlier.tolist(), later.tolist(), odds.tolist(), strict=True):
        closing[end].append((start, own))
    # For each start of the last part, the best sum so far.
    sums, starts = np.zeros(len(order) + 1), []
    for end, links in enumerate(closing):
        for start, own in links:
            sums[: start + 1] += own
        starts.append(best := int(sums[: end + 1].argmax()))
        sums[end + 1] = sums[best] - cost
    parts, stop = [], len(order)
    while stop:
        parts.append(order[starts[stop - 1] : stop])
        stop = starts[stop - 1]
    return parts[::-1]
