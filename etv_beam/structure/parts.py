"""The parts of a sheet, in reading order, each with its role."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from etv_beam.records.roles import Role
from etv_beam.structure.artwork import Artwork
from etv_beam.structure.boxes import Box, Rules
from etv_beam.structure.charts import find_charts
from etv_beam.structure.columns import regions
from etv_beam.structure.figures import Figure, find_figures
from etv_beam.structure.footnotes import count_footnotes
from etv_beam.structure.margins import find_margins
from etv_beam.structure.paragraphs import Paragraph, break_up
from etv_beam.structure.phrases import text_lines
from etv_beam.structure.roles import Item, with_roles
from etv_beam.structure.sheet import Group, Sheet
from etv_beam.structure.tables.finding import find_tables
from etv_beam.structure.tables.grid import Table


class Part(NamedTuple):
    role: Role
    rows: list[Group]
    level: int | None = None
    inset: Table | Figure | None = None


def find_parts(sheet: Sheet, artwork: Artwork, page: Box) -> list[Part]:
    """Turned words are left out, but for those in a table or a figure."""
    words = np.arange(len(sheet.texts))
    charts = list(find_charts(sheet, artwork.rules))
    tables_among = partial(find_tables, sheet, artwork, charts)
    tables = tables_among(words)
    artwork = artwork._replace(pictures=[*artwork.pictures, *charts])
    words = _without(words, [table.words for table in tables])
    figures = find_figures(sheet, words, artwork, [table.box for table in tables], page)
    words = _without(words, [figure.words for figure in figures])
    insets: dict[int, Table | Figure] = {sheet.add_inset(t.box): t for t in tables}
    insets |= {sheet.add_inset(figure.box): figure for figure in figures}
    group = np.r_[words[~sheet.is_turned[words]], list(insets)].astype(int)
    if not len(group):
        return []
    header, footer = find_margins(sheet, group, page, artwork.rules.across)
    columns, strips = [], list(regions(sheet, _without(group, [header, footer])))
    for region in strips:
        # What stands beside a table may have hidden it.
        for table in tables_among(region[~sheet.is_inset[region]]) if strips[1:] else ():
            insets[inset := sheet.add_inset(table.box)] = table
            region = np.append(_without(region, [table.words]), inset)
        columns.append(list(_items(sheet, region, insets, artwork.rules)))
    return [
        *([Part(Role.HEADER, sheet.rows(header))] if len(header) else []),
        *_body(sheet, columns, artwork.rules, page),
        *([Part(Role.FOOTER, sheet.rows(footer))] if len(footer) else []),
    ]


def _without(group: Group, others: Sequence[Group]) -> Group:
    taken = np.concatenate([group[:0], *others])
    return group[~np.isin(group, taken)] if len(taken) else group


def _items(
    sheet: Sheet, region: Group, insets: dict[int, Table | Figure], rules: Rules
) -> Iterator[Item]:
    """Of one column, from the top down."""
    own = sorted(region[sheet.is_inset[region]].tolist(), key=lambda at: sheet.middle[at])
    words = region[~sheet.is_inset[region]]
    places = np.searchsorted(sheet.middle[own], sheet.middle[words])
    for place, inset in enumerate([*own, None]):
        if lines := text_lines(sheet, words[places == place], rules.down):
            yield from break_up(sheet, lines, sheet.box(words))
        if inset is not None:
            yield insets[inset]


def _body(sheet: Sheet, columns: list[list[Item]], rules: Rules, page: Box) -> Iterator[Part]:
    """Footnotes come last, so that they cut into no sentence."""
    paragraphs = [item for column in columns for item in column if isinstance(item, Paragraph)]
    size = sheet.body_size(np.concatenate([np.empty(0, int), *(p.words for p in paragraphs)]))
    items: list[Item] = []
    footnotes: list[Paragraph] = []
    for column in columns:
        tail = next((list(run) for _, run in groupby(column[::-1], type)), [])[::-1]
        last = [item for item in tail if isinstance(item, Paragraph)]
        stop = len(column) - count_footnotes(last, size, rules.across, page)
        items += column[:stop]
        footnotes += last[len(last) - len(column) + stop :]
    yield from (_part(sheet, *cast) for cast in with_roles(items, size, page))
    yield from (_part(sheet, note, Role.FOOTNOTE) for note in footnotes)


def _part(sheet: Sheet, item: Item, role: Role, level: int | None = None) -> Part:
    if isinstance(item, Figure):
        return Part(role, sheet.rows(item.words), inset=item)
    rows = [line.words for line in item.lines]
    return Part(role, rows, level, item if isinstance(item, Table) else None)
