"""A page's tables: where the network sees one, if its pieces make rows and columns."""

from collections.abc import Sequence

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure.addresses import split_at_addresses
from etv_beam.structure.artwork import Artwork
from etv_beam.structure.boxes import Box, Rules
from etv_beam.structure.charts import is_an_axis
from etv_beam.structure.phrases import MIN_GAP
from etv_beam.structure.sheet import Group, Sheet
from etv_beam.structure.tables.graph import NO_PIECE, RIGHT, Graph, graph_of
from etv_beam.structure.tables.grid import Table, lay_out
from etv_beam.structure.tables.network import judge
from etv_beam.structure.tables.prose import prose_beside
from etv_beam.structure.tables.regions import find_regions
from etv_beam.structure.tables.verdicts import IN_TABLE

MIN_BELIEF, MIN_BELIEF_IN_BILL = 0.7, 0.5
"""The mean chance that a table's pieces are in one."""
MIN_ITEMS = 3
MIN_PAIRS = 2
"""Of pieces side by side, more than a space apart. A page with fewer is spared the network."""
MIN_SHARE_IN_GRID = 0.9
MAX_SIZE = 3
"""Of the usual type. Larger is a title, or a stamp across the table."""
MAX_LOOKS = 3
MIN_SLOPES = 4
MIN_DRIFT = 0.4
"""In word heights, from one side of a table to the other."""


def find_tables(sheet: Sheet, artwork: Artwork, charts: Sequence[Box], words: Group) -> list[Table]:
    """Among some words. The network looks again without prose that misled it, or at a table that
    lay askew of its page and has been levelled.
    """
    if len(words := words[sheet.sizes[words] < MAX_SIZE * sheet.usual_size]) <= MIN_PAIRS:
        return []
    is_level = False
    for is_last in [False] * (MAX_LOOKS - 1) + [True]:
        graph = graph_of(sheet, artwork.rules.down, words)
        gaps = graph.bounds[after := graph.links[:, RIGHT], 0] - graph.bounds[:, 2]
        if np.count_nonzero((after != NO_PIECE) & (gaps > MIN_GAP * sheet.height)) < MIN_PAIRS:
            return []
        verdicts = judge(sheet, graph, artwork)
        regions = sorted(find_regions(graph, verdicts, artwork.networks, charts), key=len)[::-1]
        if is_last:
            break
        if len(prose := prose_beside(sheet, graph, regions)):
            words = words[~np.isin(words, graph.words(prose))]
        elif is_level or not sum(_level(sheet, graph, region) for region in regions):
            break
        else:
            is_level = True
    chances = (1 + np.tanh(verdicts.pieces[:, IN_TABLE] / 2)) / 2
    tables: list[Table] = []
    is_free = np.ones(len(chances), bool)
    for region in regions:
        pieces = np.union1d(region, graph.inside(graph.box(region)))
        box = _with_empty_cells(graph.box(pieces), graph, artwork.networks)
        taken = [*charts, *(table.box.grown(-sheet.height / 4) for table in tables)]
        if (
            chances[pieces].mean()
            > (MIN_BELIEF_IN_BILL if _is_a_bill(graph, pieces) else MIN_BELIEF)
            and sheet.reads_along(graph.words(pieces))
            and not any(map(box.shared, taken))
            and is_free[pieces].all()
            and not split_at_addresses(sheet, graph.words(pieces))
            and (table := lay_out(sheet, graph, verdicts, pieces, box, artwork.rules))
            and not is_an_axis(table.lines)
            and not _is_headed_prose(sheet, table, artwork.rules)
        ):
            tables.append(table)
            is_free[pieces] = False
    return tables


def _is_a_bill(graph: Graph, pieces: Array) -> bool:
    """Nothing but names, each with a value after it."""
    names = [at for at in pieces.tolist() if not graph.pieces[at].is_value]
    values = np.setdiff1d(pieces, names)
    return len(names) >= MIN_ITEMS and np.array_equal(np.sort(graph.links[names, RIGHT]), values)


def _is_headed_prose(sheet: Sheet, table: Table, rules: Rules) -> bool:
    """Paragraphs beside their headings in the margin, with no rule to make them a table."""
    if table.shape[1] > 2 or rules.within(table.box, 0).across:
        return False
    last = (cell.lines for cell in table.cells if cell.columns.start and cell.lines)
    return all(len(lines) > 1 and lines[0][0].is_prose(sheet) for lines in last)


def _level(sheet: Sheet, graph: Graph, pieces: Array) -> bool:
    """Whether it had to: most cells then lie higher than the next in their row, or lower."""
    linked = pieces[np.isin(graph.links[pieces, RIGHT], pieces)]
    if len(linked) < MIN_SLOPES:
        return False
    across, down = (graph.centres[graph.links[linked, RIGHT]] - graph.centres[linked]).T
    low, slope, high = np.quantile(down / across, [1 / 4, 1 / 2, 3 / 4])
    words, drift = graph.words(pieces), abs(slope) * graph.box(pieces).width
    is_askew = low * high > 0 and drift > MIN_DRIFT * sheet.height and sheet.slants[words].any()
    if is_askew:
        sheet.level(words, slope)
    return bool(is_askew)


def _with_empty_cells(box: Box, graph: Graph, grids: Sequence[Box]) -> Box:
    """A grid may run on past a table's words."""
    for grid in grids:
        if grid.shared(box) > MIN_SHARE_IN_GRID * box.area:
            whole = Box.around([box, grid])
            if len(graph.inside(whole)) == len(graph.inside(box)):
                return whole
    return box
