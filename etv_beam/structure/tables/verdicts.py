"""What the table network says of a page's graph, as log-odds."""

from typing import NamedTuple

from etv_beam.imaging.arrays import Array

OF_PIECES = IN_TABLE, IN_HEAD, SPANS_ROWS, SPANS_COLUMNS = range(4)
OF_PAIRS = SAME_TABLE, SAME_CELL, SAME_ROW, SAME_COLUMN = range(4)


class Verdicts(NamedTuple):
    pieces: Array
    pairs: Array
    """For each piece and each of its links. A cell that spans shares each of its rows."""
