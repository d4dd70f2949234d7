"""Addresses side by side, as on an invoice. Their lines are level, but make no rows."""

import re

import numpy as np

from etv_beam.structure import marks
from etv_beam.structure.sheet import Group, Sheet, split

MIN_LINES, MAX_LINES = 3, 9
# In word heights.
MIN_BLANK = 0.9
MIN_GUTTER = 2
STREET_OR_POSTCODE = re.compile(
    r"^\d{1,5}[a-zA-Z]?,? [^\W\d]{3,}|\b\d{5}(-\d{4})?$|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b|(?i:box) \d"
)


def split_at_addresses(sheet: Sheet, group: Group) -> list[Group] | None:
    """What lies above them, each of them, and what lies below."""
    slabs = split(group, sheet.top, sheet.bottom, MIN_BLANK * sheet.height)
    for at, slab in enumerate(slabs):
        sides = split(slab, sheet.left, sheet.right, MIN_GUTTER * sheet.height)
        if len(sides) < 2 or len(sheet.bands(slab)) > 2 * MAX_LINES or sheet.is_inset[slab].any():
            continue
        texts = [[sheet.text(row) for row in sheet.rows(side)] for side in sides]
        count = next((n for n, lines in enumerate(texts) if not _is_an_address(lines)), len(sides))
        # Such as an invoice's number and date, whose labels stay with their values.
        are_labels = 0 < count < len(sides) and all(":" in line for line in texts[count])
        if count == len(sides) or are_labels:
            parts = [
                slabs[:at],
                *([side] for side in sides[:count]),
                sides[count:],
                slabs[at + 1 :],
            ]
            return [np.concatenate([group[:0], *part]) for part in parts]
    return None


def _is_an_address(lines: list[str]) -> bool:
    """A name, and then a street or a town. In a table's column, all lines would be alike."""
    are_places = [
        bool(STREET_OR_POSTCODE.search(line)) and not marks.is_value(line) for line in lines
    ]
    return MIN_LINES <= len(lines) <= MAX_LINES and not are_places[0] and 0 < sum(are_places) <= 2
