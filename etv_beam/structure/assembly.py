"""A sheet's parts as records, in the page's frame."""

from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import fmean

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array
from etv_beam.records.page import Block, Cell, Line, Word
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.structure.parts import Part
from etv_beam.structure.sheet import Sheet
from etv_beam.structure.tables.grid import Table
from etv_beam.text import direction


def blocks_of(sheet: Sheet, words: Sequence[Word], parts: Sequence[Part]) -> Iterator[Block]:
    rows = [row for part in parts for row in part.rows]
    order = np.concatenate([np.empty(0, int), *rows])
    starts = np.cumsum([0, *map(len, rows)])[:-1]
    bounds = np.c_[
        np.minimum.reduceat(sheet.bounds[order, :2], starts),
        np.maximum.reduceat(sheet.bounds[order, 2:], starts),
    ]
    lines = (
        _line([words[at] for at in _in_order(sheet, row.tolist())], quad)
        for row, quad in zip(rows, _quads(sheet, _corners(bounds)), strict=True)
    )
    edges = map(Box._make, bounds.tolist())
    boxes = [
        Box.around([*islice(edges, len(part.rows)), *([part.inset.box] if part.inset else [])])
        for part in parts
    ]
    for part, quad in zip(parts, _quads(sheet, _corners(np.array(boxes))), strict=True):
        own = list(islice(lines, len(part.rows)))
        cells = _cells(sheet, part.inset) if isinstance(part.inset, Table) else []
        text = "\n".join(line.text for line in own if line.text)
        quad = list(own[0].quad) if len(own) == 1 and not part.inset else quad
        yield Block(text, quad, part.role.value, own, part.level, cells)


def _line(words: list[Word], quad: list[float]) -> Line:
    confidence = round(fmean([word.confidence for word in words if word.text] or [0]), 3)
    quad = list(words[0].quad) if len(words) == 1 else quad
    return Line(direction.join([word.text for word in words]), quad, confidence, words)


def _cells(sheet: Sheet, table: Table) -> list[Cell]:
    xs, ys = table.xs, table.ys
    bounds = [(xs[c.start], ys[r.start], xs[c.stop], ys[r.stop]) for r, c, _ in table.cells]
    cells = []
    quads = _quads(sheet, sheet.as_printed(_corners(np.array(bounds)), table.words))
    for (rows, columns, lines), quad in zip(table.cells, quads, strict=True):
        texts = (_text(sheet, [at for phrase in line for at in phrase.words]) for line in lines)
        place = rows.start, columns.start, len(rows), len(columns), rows.start < table.head_rows
        text = "\n".join(filter(None, (marks.TRAILING_LEADER.sub("", text) for text in texts)))
        cells.append(Cell(text, quad, *place))
    return cells


def _text(sheet: Sheet, words: list[int]) -> str:
    return direction.join([sheet.texts[at] for at in _in_order(sheet, words)])


def _in_order(sheet: Sheet, words: list[int]) -> list[int]:
    if sheet.is_left_to_right:
        return words
    return [words[at] for at in direction.logical_order([sheet.texts[at] for at in words])]


def _corners(bounds: Array) -> Array:
    return geometry.box_quads(*bounds.reshape(-1, 4).T)


def _quads(sheet: Sheet, corners: Array) -> list[list[float]]:
    return geometry.flatten_all(geometry.rotate(corners, sheet.angle))
