"""Documents whose tables are labelled as in the ICDAR 2013 table competition."""

import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from etv_beam.records.page import Cell

LABELS = "-str.xml"


class LabelledTables(NamedTuple):
    path: Path
    readings: list[list[list[Cell]]]
    """Each is a list of tables. A document has several where more than one is right."""

    @property
    def is_held_out(self) -> bool:
        """Whether the last digit in its name is even."""
        return bool(re.search(r"[02468]\D*$", self.path.stem))


def load_tables(folder: Path) -> list[LabelledTables]:
    """`NAME.pdf` has its labels in `NAME-str.xml`. `NAMEa.pdf` may have `NAMEb-str.xml` too."""
    documents = []
    for path in sorted(folder.rglob("*.pdf")):
        stems = {path.stem, re.sub(r"(?<=\d)a$", "b", path.stem)}
        files = [file for stem in sorted(stems) if (file := path.with_name(stem + LABELS)).exists()]
        if not files:
            raise ValueError(f"{path} has no label file: expected {path.stem}{LABELS}")
        documents.append(LabelledTables(path, [read_tables(file) for file in files]))
    return documents


def read_tables(file: Path) -> list[list[Cell]]:
    """A table that runs over pages counts once for each. The cells have no quads."""
    try:
        tables: dict[tuple[int, str | None], list[Cell]] = {}
        for number, table in enumerate(ElementTree.parse(file).iter("table")):
            for region in table.iter("region"):
                cells = tables.setdefault((number, region.get("page")), [])
                cells += (_cell(cell, region) for cell in region.iter("cell"))
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise ValueError(f"{file} is not a file of table labels: {error!r}") from error
    return list(tables.values())


def _cell(cell: ElementTree.Element, region: ElementTree.Element) -> Cell:
    def extent(axis: str) -> tuple[int, int]:
        start = int(cell.attrib[f"start-{axis}"])
        span = int(cell.get(f"end-{axis}", start)) - start + 1
        return start + int(region.get(f"{axis}-increment", 0)), span

    (row, row_span), (column, column_span) = extent("row"), extent("col")
    return Cell(cell.findtext("content", ""), [], row, column, row_span, column_span)
