"""Sets a made-up table in a made-up style."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from etv_beam.datasets.table_pages import PlacedTable
from etv_beam.imaging import geometry
from etv_beam.records.page import Cell
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.text.style import Style
from etv_beam.training.tables.contents import Contents
from etv_beam.training.tables.paper import CENTRE, JUSTIFIED, LEFT, RIGHT, Paper

RULINGS = (
    *("grid",) * 6,
    *("three rules",) * 4,
    *("rows",) * 3,
    *("none",) * 3,
    *("head", "head", "walls", "stripes", "stripes", "tiles", "tiles"),
)


class TableSetter:
    def __init__(self, paper: Paper, contents: Contents, rulings: Sequence[str] = RULINGS) -> None:
        self.paper, self.contents = paper, contents
        self.chance = chance = paper.chance
        self.ruling = chance.choice(("grid", "tiles") if contents.kind == "worksheet" else rulings)
        self.is_walled = self.ruling in ("grid", "tiles", "walls")
        self.type = paper.body._replace(size=paper.body.size * chance.among(1, 1, 0.9, 0.8))
        self.pad_x = self.type.size * chance.between(0.2 if self.is_walled else 0.35, 1.3)
        self.pad_y = self.type.size * chance.between(0.04, 0.7) * (not chance.one_in(7))
        self.has_bold_head = not chance.one_in(3) or (self.ruling == "none" and self.is_wordy)
        self.has_bold_labels, self.has_bold_sums = chance.one_in(6), chance.one_in(2)
        self.has_leaders = self.ruling in ("none", "head", "three rules") and chance.one_in(6)
        self.indent = self.type.size * chance.among(0, 0, 1, 1.5)
        self.hang = self.type.size * chance.among(0, 0, 0, 1)
        self.has_far_signs = chance.one_in(2)
        self.is_justified = self.is_walled and chance.one_in(5)
        self.head_align = chance.choice((None, CENTRE))
        self.drop, self.head_drop = chance.among(0, 0, 0, 0.5, 0.5), chance.among(0, 0.5, 1, 1)
        if contents.kind == "figures" and chance.one_in(3):
            self.drop = 1
        width = max(cell.column + cell.column_span for cell in contents.cells)
        self.columns: list[list[Cell]] = [[] for _ in range(width)]
        for cell in contents.cells:
            if cell.column_span == 1:
                self.columns[cell.column].append(cell)

    @property
    def is_wordy(self) -> bool:
        return self.contents.kind in ("words", "facts", "terms")

    def set(self, room: Box) -> float | None:
        """Returns its foot, or None if too little of it fits."""
        if (xs := self._column_edges(room)) is None:
            return None
        lines = [
            self.paper.wrap(cell.text, self._width(cell, xs), self._style(cell))
            for cell in self.contents.cells
        ]
        ys = [y for y in self._row_edges(room.top, lines) if y < room.bottom]
        if len(ys) < max(self.contents.head_rows + 2, 3):
            return None
        aligns, cells = self._alignments(), []
        for cell, own in zip(self.contents.cells, lines, strict=True):
            if cell.row + cell.row_span < len(ys):
                right, bottom = xs[cell.column + cell.column_span], ys[cell.row + cell.row_span]
                box = Box(xs[cell.column], ys[cell.row], right, bottom)
                self._write(cell, own, box, aligns[cell.column])
                cells.append((cell._replace(quad=geometry.flatten(geometry.box_quads(*box))), box))
        whole = Box(xs[0], ys[0], xs[-1], ys[-1])
        self._shade(cells)
        self._rule(cells, whole, ys[self.contents.head_rows])
        self.paper.tables.append(PlacedTable(np.array(whole), [c for c, _ in cells], is_exact=True))
        return whole.bottom

    def _style(self, cell: Cell) -> Style:
        is_bold = self.has_bold_head if cell.is_header else self.has_bold_labels and not cell.column
        is_stressed = self.has_bold_sums and cell.row in self.contents.stressed
        return self.type._replace(is_bold=is_bold or is_stressed)

    def _width(self, cell: Cell, xs: list[float]) -> float:
        whole = xs[cell.column + cell.column_span] - xs[cell.column]
        return whole - 2 * self.pad_x - (self.indent + self.hang) * (not cell.column)

    def _column_edges(self, room: Box) -> list[float] | None:
        """As a browser shares out the room: between each column's longest word and longest line."""
        least, most = np.full((2, len(self.columns)), self.type.size)
        wraps_heads = not self.chance.one_in(3)
        for at, cells in enumerate(self.columns):
            for cell in cells:
                parts = [cell.text] if marks.is_value(cell.text) else cell.text.split()
                least[at] = max([least[at], *(self.paper.width(p, self.type) for p in parts)])
                line = max(cell.text.split("\n"), key=len)
                whole = self.paper.width(line, self.type) / (
                    1 + 1.5 * (cell.is_header and wraps_heads)
                )
                most[at] = max(most[at], least[at], min(whole, room.width))
        padding = 2 * self.pad_x + (np.arange(len(least)) == 0) * (self.indent + self.hang)
        least, most = least + padding, most + padding
        if least.sum() > room.width:
            return None
        widths = least + (most - least) * min(
            (room.width - least.sum()) / ((most - least).sum() + 1), 1
        )
        spare = (room.width - widths.sum()) * self.chance.among(0, 1, 1, self.chance.random())
        shares = self.chance.choice(
            (widths, np.ones(len(widths)), widths**4, widths.max() + 1 - widths)
        )
        widths += spare * shares / shares.sum()
        left = room.left + (room.width - widths.sum()) * self.chance.among(LEFT, CENTRE)
        return [*accumulate(widths.tolist(), initial=left)]

    def _row_edges(self, top: float, lines: list[list[str]]) -> list[float]:
        pitch, cells = self.type.size * self.paper.leading, self.contents.cells
        least = (
            pitch * self.chance.among(1, 1, 1, 1, 1, 1, 2, 3) * (self.is_walled or self.is_wordy)
        )
        heights = [max(pitch, least)] * max(cell.row + cell.row_span for cell in cells)
        for cell, own in sorted(zip(cells, lines, strict=True), key=lambda pair: pair[0].row_span):
            last = cell.row + cell.row_span - 1
            heights[last] = max(heights[last], len(own) * pitch - sum(heights[cell.row : last]))
        # Without rules or blanks, nobody could tell such rows apart.
        if self.is_wordy and self.ruling in ("none", "head", "three rules", "walls"):
            self.pad_y = max(self.pad_y, self.type.size * self.chance.among(0, 0.1, 0.15, 0.3))
        extra = pitch * self.chance.among(0, 0, 0.4, 1)
        apart = {row - 1 for row in self.contents.stressed} | {self.contents.head_rows - 1}
        padded = (h + 2 * self.pad_y + extra * (row in apart) for row, h in enumerate(heights))
        return [*accumulate(padded, initial=top)]

    def _alignments(self) -> list[float]:
        among = self.chance.among
        values, words = among(RIGHT, RIGHT, CENTRE, CENTRE, LEFT), among(LEFT, LEFT, LEFT, CENTRE)
        words = JUSTIFIED if self.is_justified else words
        aligns = [
            values if 2 * sum(marks.is_value(c.text) for c in cells) > len(cells) else words
            for cells in self.columns
        ]
        return [aligns[0] if self.is_justified else among(LEFT, LEFT, aligns[0]), *aligns[1:]]

    def _write(self, cell: Cell, lines: list[str], box: Box, align: float) -> None:
        paper, style = self.paper, self._style(cell)
        drop = self.head_drop if cell.is_header else self.drop
        if cell.row_span > 1 and not cell.is_header:
            drop = 0.5 * (self.head_drop > 0)
        spare = (
            box.height - 2 * self.pad_y - (len(lines) - 1) * style.size * paper.leading - style.size
        )
        slack = (paper.leading - 1) * style.size
        top = box.top + self.pad_y + slack / 2 + drop * (spare - slack)
        box = Box(box.left + self.pad_x, top, box.right - self.pad_x, box.bottom)
        if cell.is_header and cell.column_span > 1:
            align = CENTRE if self.head_align or align != LEFT or not self.is_walled else LEFT
        elif cell.is_header and cell.column:
            align = JUSTIFIED if self.is_justified else self.head_align or align
        elif not cell.column and align == LEFT and not cell.is_header:
            is_item = self.contents.stressed and cell.row not in self.contents.stressed
            box = box._replace(left=box.left + self.indent * bool(is_item))
            hung = box._replace(left=box.left + self.hang, top=paper.set(lines[:1], box, style))
            end = paper.set(lines[1:], hung, style) - style.size * paper.leading
            if self.has_leaders and cell.row not in self.contents.stressed and lines:
                x = paper.placed[-1][1].right + style.size / 3
                paper.write("." * int((box.right - x) / paper.width(".", style)), x, end, style)
            return
        if self.has_far_signs and align == RIGHT and cell.text.startswith("$ "):
            paper.write("$", box.left, box.top, style)
            lines = [cell.text[2:]]
        paper.set(lines, box, style, align)

    def _shade(self, cells: list[tuple[Cell, Box]]) -> None:
        chance, is_filled = self.chance, self.ruling in ("stripes", "tiles")
        head = chance.choice((50, 120, 200, 225)) if is_filled or chance.one_in(3) else None
        stripes = chance.choice(((None, 240), (225, None), (215, 235), (230, 230)))
        has_shaded_labels = chance.one_in(6)
        for cell, box in cells:
            is_marked = cell.row in self.contents.stressed or (
                has_shaded_labels and not cell.column
            )
            shade = stripes[cell.row % 2] if is_filled else None
            shade = head if cell.is_header or (is_marked and self.has_bold_sums) else shade
            if shade is not None:
                self.paper.frame(box.grown(-1.2) if self.ruling == "tiles" else box, shade)

    def _rule(self, cells: list[tuple[Cell, Box]], whole: Box, head: float) -> None:
        chance, paper, ruling = self.chance, self.paper, self.ruling
        shade = chance.choice((None, None, 120, 200))
        is_framed, is_broken = not chance.one_in(4), chance.one_in(5) and not self.is_walled
        rules_sums, rules_headings = chance.one_in(2), not chance.one_in(4)
        has_one_wall = not self.is_walled and chance.one_in(8)
        edges = {whole.top, whole.bottom} if is_framed and ruling != "head" else set()
        for cell, box in cells:
            inset = self.pad_x * 0.7 * is_broken
            is_ruled = (ruling in ("grid", "rows") and box.bottom < whole.bottom) or (
                ruling in ("three rules", "head", "walls") and box.bottom == head
            )
            if (
                ruling != "none"
                and cell.row + cell.row_span in self.contents.stressed
                and rules_sums
            ):
                is_ruled |= cell.column > 0 or not is_broken
            if cell.is_header and cell.column_span > 1 and rules_headings and not is_ruled:
                is_ruled, inset = ruling != "none", self.pad_x * (not self.is_walled)
            if is_ruled:
                paper.line(box.left + inset, box.bottom, box.right - inset, box.bottom, shade=shade)
            if (ruling in ("grid", "walls") and cell.column) or (has_one_wall and cell.column == 1):
                paper.line(box.left, box.top, box.left, box.bottom, shade=shade)
        if ruling in ("grid", "walls", "rows", "three rules"):
            for y in edges:
                paper.line(whole.left, y, whole.right, y, shade=shade)
        if edges and (ruling in ("grid", "walls") or chance.one_in(10)):
            paper.frame(whole)
