"""Pictures of pages whose tables are labelled by their places: cTDaR's cells, or boxes alone."""

import csv
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array
from etv_beam.records.page import Cell

RIM = 0.4
"""Of a line's height, by which neighbours' labels may overlap."""


class PlacedTable(NamedTuple):
    bounds: Array
    cells: list[Cell]
    """With quads. Empty if only the table's place is known."""
    is_exact: bool = False
    """Otherwise the head is not marked, and a heading spans only as far as its ink."""


def split_of(path: Path) -> str:
    """By its name, one page in eight is for `validation` and one for the `test`."""
    return {0: "validation", 4: "test"}.get(zlib.crc32(path.stem.encode()) % 8, "training")


def load_table_pages(folder: Path) -> Iterator[tuple[Path, list[PlacedTable]]]:
    """`NAME.xml` labels `NAME.jpg`. A `.csv` has lines of `image,left,top,right,bottom`."""
    images = {path.stem: path for path in folder.rglob("*") if path.suffix in (".jpg", ".png")}
    boxes = defaultdict(list)
    for file in sorted(folder.rglob("*.csv")):
        for name, *bounds in csv.reader(file.read_text("utf-8").splitlines()):
            boxes[Path(name).stem].append(PlacedTable(np.array(bounds[:4], float), []))
    yield from ((images[name], boxes[name]) for name in sorted(images.keys() & boxes))
    for file in sorted(folder.rglob("*.xml")):
        if file.stem in images:
            yield images[file.stem], [*map(_table, ElementTree.parse(file).iter("table"))]


def _table(table: ElementTree.Element) -> PlacedTable:
    """The labels give each cell's ink, from which its rows and columns follow."""
    bounds = np.reshape([*map(_bounds, table.iter("cell"))], (-1, 4))
    if not len(bounds):
        return PlacedTable(_bounds(table), [])
    sides = bounds[:, 2:] - bounds[:, :2]
    rim = RIM * np.minimum(sides, np.median(sides[:, 1]))
    xs, ys = np.stack([bounds[:, :2] + rim, bounds[:, 2:] - rim]).T
    quads = geometry.flatten_all(geometry.box_quads(*bounds.T))
    cells = [
        Cell("", quad, rows.start, columns.start, len(rows), len(columns))
        for quad, rows, columns in zip(quads, _lanes(ys, xs), _lanes(xs, ys), strict=True)
    ]
    # Labels that put two cells in one place tell only where the table is.
    is_sound = len({(cell.row, cell.column) for cell in cells}) == len(cells)
    return PlacedTable(_bounds(table), cells if is_sound else [])


def _bounds(element: ElementTree.Element) -> Array:
    pairs = element.findall("Coords")[0].attrib["points"].split()
    points = np.array([pair.split(",") for pair in pairs], float)
    return np.asarray(np.r_[points.min(axis=0), points.max(axis=0)])


def _lanes(extents: Array, others: Array) -> list[range]:
    """Each cell's rows, from their extents down and across the page, or likewise its columns."""
    overlaps, are_in_line = _overlap(extents, extents), _overlap(others, others)
    are_apart = are_in_line & ~overlaps
    spans = ((overlaps.astype(np.float32) @ are_apart) * overlaps).any(axis=1)
    lanes: list[list[int]] = []
    for at in sorted(np.flatnonzero(~spans).tolist(), key=lambda at: extents[at, 0]):
        if lanes and overlaps[at, lanes[-1]].any():
            lanes[-1].append(at)
        else:
            lanes.append([at])
    # A heading need not overlap its values.
    for at in reversed(range(1, len(lanes))):
        if not are_apart[np.ix_(lanes[at - 1], lanes[at])].any():
            lanes[at - 1] += lanes.pop(at)
    reaches = np.array([(extents[lane].min(), extents[lane].max()) for lane in lanes])
    held = (np.flatnonzero(row).tolist() or [0] for row in _overlap(extents, reaches))
    return [range(own[0], own[-1] + 1) for own in held]


def _overlap(first: Array, second: Array) -> Array:
    return np.asarray((first[:, :1] <= second[:, 1]) & (second[:, 0] <= first[:, 1:]))
