"""Rows as a till prints them: an item's name on one line, and its amounts on the next."""

from itertools import pairwise

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure.sheet import split
from etv_beam.structure.tables.graph import Graph


def staggered_rows(graph: Graph, pieces: Array, is_amount: Array) -> list[Array]:
    """The pieces of each, where two or more follow one another.

    Each name lies halfway between two lines of amounts, so only the whole run tells whose it is.
    """
    left, top, right, bottom = graph.bounds.T
    lines = split(pieces, (3 * top + bottom) / 4, (top + 3 * bottom) / 4, 0)
    starts = {
        at
        for at, (name, amounts) in enumerate(pairwise(lines))
        if len(name) == 1
        and not graph.pieces[name[0]].is_value
        and is_amount[amounts].any()
        and left[amounts].min() > (3 * left[name[0]] + right[name[0]]) / 4
        and top[amounts].min() > (top[name[0]] + 7 * bottom[name[0]]) / 8
    }
    return [np.r_[lines[at], lines[at + 1]] for at in sorted(starts) if {at - 2, at + 2} & starts]
