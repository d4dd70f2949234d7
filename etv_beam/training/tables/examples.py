"""A page's graph with what the table network should say of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from etv_beam.datasets.table_pages import PlacedTable, split_of
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array
from etv_beam.records.page import Word
from etv_beam.structure.blocks import Looks, survey
from etv_beam.structure.tables.features import features_of
from etv_beam.structure.tables.graph import NO_PIECE, graph_of

UNKNOWN = -1
MAX_SPARSE_SHARE = 0.6
"""Of the fullest row's cells. A row with fewer may hold headings that span."""


class Example(NamedTuple):
    features: Array
    links: Array
    pieces: Array
    """Whether each is in a table, in its head, in several rows, and in several columns."""
    pairs: Array
    """Whether a link's ends share a table, a cell, a row, and a column."""

    def save(self, file: Path) -> None:
        np.savez(file, **self._asdict())


class StoredExample(NamedTuple):
    path: Path

    @property
    def is_held_out(self) -> bool:
        return split_of(self.path) != "training"

    def load(self) -> Example:
        with np.load(self.path) as stored:
            return Example(**stored)


def load_examples(folder: Path) -> list[StoredExample]:
    return [*map(StoredExample, sorted(folder.glob("*.npz")))]


def example_of(
    words: Sequence[Word], width: int, looks: Looks, tables: Sequence[PlacedTable]
) -> Example:
    sheet, artwork = survey(words, width, looks)
    graph = graph_of(sheet, artwork.rules.down)
    places = _places(geometry.unflatten(word.quad for word in words).mean(axis=1), tables)
    first, last = (places[[piece.words[end] for piece in graph.pieces]] for end in (0, -1))
    first[(first != last).any(axis=1), 1:] = UNKNOWN
    features = features_of(sheet, graph, artwork).astype(np.float16)
    return Example(features, graph.links, *_targets(first, graph.links))


def _places(points: Array, tables: Sequence[PlacedTable]) -> Array:
    """Of each point, its table and then the facts of its cell."""
    places = np.full((len(points), 7), UNKNOWN)
    for number, table in enumerate(tables):
        inside = np.flatnonzero(_holds(table.bounds[None], points))
        places[inside, 0] = number
        if table.cells:
            quads = geometry.unflatten(cell.quad for cell in table.cells)
            own, cells = _holds(geometry.bounds(quads), points[inside]).nonzero()
            places[inside[own], 1:] = np.array([*_facts(table)])[cells]
    return places


def _holds(bounds: Array, points: Array) -> Array:
    is_within = (bounds[:, :2] <= points[:, None]) & (points[:, None] <= bounds[:, 2:])
    return np.asarray(is_within.all(axis=2))


def _facts(table: PlacedTable) -> Iterator[tuple[int, ...]]:
    """A cell's first row and column, their stops, if it heads, and if its columns are in doubt."""
    counts = Counter(cell.row for cell in table.cells)
    least = 0 if table.is_exact else MAX_SPARSE_SHARE * max(counts.values())
    for _, _, row, column, rows, columns, is_header in table.cells:
        heads = is_header if table.is_exact else UNKNOWN
        yield row, column, row + rows, column + columns, heads, counts[row] < least


def _targets(places: Array, links: Array) -> tuple[Array, Array]:
    table, starts, stops, is_head = places[:, 0], places[:, 1:3], places[:, 3:5], places[:, 5]
    in_table, in_cell, is_unsure = table != UNKNOWN, starts[:, 0] != UNKNOWN, places[:, 6] == 1
    pieces = np.c_[in_table, is_head, np.where(in_cell[:, None], stops - starts > 1, UNKNOWN)]
    shares = (starts[:, None] < stops[links]) & (starts[links] < stops[:, None])
    is_together = table[:, None] == table[links]
    pairs = np.dstack([is_together, shares.all(axis=2), shares]).astype(np.int8)
    pairs[~(is_together & in_cell[:, None] & in_cell[links]), 1:] = UNKNOWN
    pairs[(links == NO_PIECE) | ~in_table[:, None]] = UNKNOWN
    pieces[is_unsure & (pieces[:, -1] == 0), -1] = UNKNOWN
    pairs[(is_unsure[:, None] | is_unsure[links]) & (pairs[..., -1] == 0), -1] = UNKNOWN
    return pieces.astype(np.int8), pairs
