"""Addresses side by side, as on an invoice. Their lines are level, but make no rows."""

import re
from itertools import pairwise

import numpy as np

from etv_beam.structure import marks
from etv_beam.structure.sheet import Group, Sheet, split

MIN_LINES, MAX_LINES = 3, 9
# In word heights.
MIN_BLANK = 0.9
MIN_GUTTER = 2
MAX_BLANK_UNDER_HEAD = 2
STREET = re.compile(r"^\d{1,5}[a-zA-Z]?,? [^\W\d]{3,}|(?i:box) \d")
POSTCODE = re.compile(r"\b\d{5}(-\d{4})?$|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b")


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
        are_labels = 0 < count < len(sides) and _are_labels(texts[count], texts[count - 1])
        if count == len(sides) or are_labels:
            above = slabs[:at]
            if above and (headed := _with_heads(sheet, above[-1], sides)):
                above, sides = above[:-1], headed
            parts = [
                above,
                *([side] for side in sides[:count]),
                sides[count:],
                slabs[at + 1 :],
            ]
            return [np.concatenate([group[:0], *part]) for part in parts]
    return None


def _with_heads(sheet: Sheet, line: Group, sides: list[Group]) -> list[Group] | None:
    """If the line above has a head for each, such as `Bill to` and `Ship to`."""
    slab = np.concatenate(sides)
    if sheet.box(slab).top - sheet.box(line).bottom > MAX_BLANK_UNDER_HEAD * sheet.height:
        return None
    headed = split(np.r_[line, slab], sheet.left, sheet.right, MIN_GUTTER * sheet.height)
    fits = len(headed) == len(sides) and all(map(np.greater, map(len, headed), map(len, sides)))
    return headed if fits and len(sheet.bands(line)) == 1 else None


def _are_labels(lines: list[str], address: list[str]) -> bool:
    """Without colons they might be a table's column, so the address must be beyond doubt."""
    is_whole = any(STREET.search(a) and POSTCODE.search(b) for a, b in pairwise(address))
    return all(":" in line or (is_whole and not marks.is_value(line)) for line in lines)


def _is_an_address(lines: list[str]) -> bool:
    """A name, and then a street or a town. In a table's column, all lines would be alike."""
    are_places = [
        bool(STREET.search(line) or POSTCODE.search(line)) and not marks.is_value(line)
        for line in lines
    ]
    return MIN_LINES <= len(lines) <= MAX_LINES and not are_places[0] and 0 < sum(are_places) <= 2
