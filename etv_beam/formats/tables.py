"""A table's cells as rows, whether it lies on one page or runs over several."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from etv_beam.formats.markup import add, legal
from etv_beam.records.page import Cell


class Row(NamedTuple):
    page: int
    cells: list[Cell]
    """Those that start in it."""


@dataclass
class Table:
    rows: list[Row]
    width: int

    @staticmethod
    def of(cells: Sequence[Cell], page: int) -> "Table":
        rows = [Row(page, []) for _ in range(max(cell.row + cell.row_span for cell in cells))]
        for cell in cells:
            rows[cell.row].cells.append(cell)
        return Table(rows, max(cell.column + cell.column_span for cell in cells))

    @property
    def head(self) -> int:
        """The number of header rows."""
        return len([*takewhile(lambda row: all(c.is_header for c in row.cells), self.rows)])

    @property
    def has_spans(self) -> bool:
        return any(c.row_span * c.column_span > 1 for row in self.rows for c in row.cells)

    def grid(self, repeat_labels: bool = False) -> list[list[str]]:
        """The text at each place. A cell that spans has it at its first.

        With `repeat_labels`, it stands in each of its rows, and a header in each of its columns.
        """
        grid = [[""] * self.width for _ in self.rows]
        for top, row in enumerate(self.rows):
            for cell in row.cells:
                across = cell.column_span if repeat_labels and cell.is_header else 1
                for texts in grid[top : top + (cell.row_span if repeat_labels else 1)]:
                    texts[cell.column : cell.column + across] = [cell.text] * across
        return grid

    def html(self, separator: str = "") -> str:
        rows = [tostring(_html_row(row), "unicode", method="html") for row in self.rows]
        return separator.join(["<table>", *rows, "</table>"])


def _html_row(row: Row) -> Element:
    element = Element("tr")
    for cell in row.cells:
        first, *others = cell.text.split("\n")
        spans = {"rowspan": cell.row_span, "colspan": cell.column_span}
        wide = {name: span for name, span in spans.items() if span > 1}
        place = add(element, "th" if cell.is_header else "td", first, **wide)
        for line in others:
            add(place, "br").tail = legal(line)
    return element
