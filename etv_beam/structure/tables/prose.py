"""Running text beside a table, whose lines pass for a column where they are level with rows."""

from collections.abc import Sequence

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.structure.sheet import Sheet
from etv_beam.structure.tables.graph import DOWN, NO_PIECE, Graph

# In word heights.
MAX_LEADING, MAX_INDENT = 0.9, 2.5
MIN_LINES_OUTSIDE = 4


def prose_beside(sheet: Sheet, graph: Graph, regions: Sequence[Array]) -> Array:
    """The paragraphs with lines in a region that stand to one side of it, and go on well past."""
    if not regions:
        return np.empty(0, int)
    paragraph_of, found = _paragraphs(sheet, graph), []
    # A table's long labels mostly start with a capital.
    runs_on = np.bincount(paragraph_of, [marks.runs_on(piece.text) for piece in graph.pieces])
    is_prose = runs_on > np.maximum(np.bincount(paragraph_of) / 2, MIN_LINES_OUTSIDE)
    for region in regions:
        for paragraph in filter(is_prose.item, np.unique(paragraph_of[region])):
            lines, rest = paragraph_of == paragraph, region[paragraph_of[region] != paragraph]
            if len(rest) and _passes(graph.bounds[lines], graph.box(rest)):
                found.append(paragraph)
    return np.flatnonzero(np.isin(paragraph_of, found))


def _passes(lines: Array, table: Box) -> bool:
    lefts, tops, rights, bottoms = lines.T
    is_aside = rights.max() < table.left or table.right < lefts.min()
    outside = np.count_nonzero((bottoms < table.top) | (table.bottom < tops))
    return bool(is_aside and outside >= MIN_LINES_OUTSIDE)


def _paragraphs(sheet: Sheet, graph: Graph) -> Array:
    """For each piece, the first line of its paragraph."""
    firsts, (lefts, tops, _, bottoms) = np.arange(len(graph.pieces)), graph.bounds.T / sheet.height
    for at, below in enumerate(graph.links[:, DOWN].tolist()):
        if (
            below != NO_PIECE
            and graph.pieces[at].is_prose(sheet)
            and tops[below] - bottoms[at] < MAX_LEADING
            and abs(lefts[below] - lefts[at]) < MAX_INDENT
        ):
            firsts[below] = firsts[at]
    return firsts
