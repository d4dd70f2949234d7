"""Reading order: columns of prose come one after another, while a table's rows stay whole."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from etv_beam.structure import marks
from etv_beam.structure.addresses import split_at_addresses
from etv_beam.structure.gutters import (
    MAX_BLANK_IN_COLUMN,
    blank,
    count_overfull,
    gutters,
    section,
)
from etv_beam.structure.sheet import Group, Sheet, split
from etv_beam.structure.sides import are_columns, are_side_headings

MAX_CANDIDATES = 12


def regions(sheet: Sheet, group: Group) -> Iterator[Group]:
    """The parts of `group` in reading order, each of which reads row by row."""
    pending = [group]
    while pending:
        if len(part := pending.pop()):
            if pieces := split_at_addresses(sheet, part) or _split_at_gutter(sheet, part):
                pending += reversed(pieces)
            else:
                yield part


def _split_at_gutter(sheet: Sheet, group: Group) -> list[Group] | None:
    """What lies above the tallest pair of columns, the two columns, and what lies below."""
    bands = sheet.bands(group)
    for first, stop, x in islice(gutters(sheet, bands), MAX_CANDIDATES):
        first, stop = section(sheet, bands, first, stop, x)
        left, right = _sides(sheet, bands[first:stop], x)
        if not len(left) or not len(right):
            continue
        if are_side_headings(sheet, left, right):
            parts = [bands[:first], *_under_headings(sheet, left, right), bands[stop:]]
        elif are_columns(sheet, left, right):
            edge = sheet.left[right].min()
            first -= count_overfull(sheet, bands[first::-1], edge)
            stop += count_overfull(sheet, bands[stop - 1 :], edge)
            sides = _sides(sheet, bands[first:stop], x)[:: -1 if sheet.is_right_to_left else 1]
            parts = _in_order(sheet, bands[:first], sides, bands[stop:])
        else:
            continue
        return [np.concatenate([group[:0], *part]) for part in parts]
    return None


def _sides(sheet: Sheet, bands: list[Group], x: float) -> tuple[Group, ...]:
    words = np.concatenate(bands)
    return words[sheet.left[words] < x], words[sheet.left[words] >= x]


def _under_headings(sheet: Sheet, left: Group, right: Group) -> list[list[Group]]:
    headings = split(left, sheet.top, sheet.bottom, MAX_BLANK_IN_COLUMN * sheet.height)
    places = np.searchsorted([sheet.box(words).top for words in headings], sheet.middle[right])
    parts = [[right[places == 0]]]
    for place, heading in enumerate(headings, start=1):
        parts += [heading], [right[places == place]]
    return parts


def _in_order(
    sheet: Sheet, above: list[Group], sides: tuple[Group, ...], below: list[Group]
) -> list[list[Group]]:
    """Text that flows round a sidebar or a picture stays in one piece."""
    own = [sheet.bands(side) for side in sides]
    ups = [bool(above) and _flows_into(sheet, above[-1], bands[0]) for bands in own]
    downs = [bool(below) and _flows_into(sheet, bands[-1], below[0]) for bands in own]
    flowing = [at for at in (0, 1) if ups[at] or downs[at]]
    if len(flowing) != 1:
        return [above, *own, below]
    [main] = flowing
    if downs[main]:
        are_apart = (blank(sheet, *pair) > MAX_BLANK_IN_COLUMN for pair in pairwise(below))
        count = 1 + [*are_apart, True].index(True)
        own[main], below = own[main] + below[:count], below[count:]
    return [above + own[main], own[1 - main], below] if ups[main] else [above, *own, below]


def _flows_into(sheet: Sheet, line: Group, following: Group) -> bool:
    smaller, larger = sorted((sheet.size(line), sheet.size(following)))
    return (
        marks.runs_on(sheet.texts[following[sheet.left[following].argmin()]])
        and blank(sheet, line, following) < MAX_BLANK_IN_COLUMN
        and larger < sheet.size_step * smaller
        and not sheet.is_inset[line].any()
    )
