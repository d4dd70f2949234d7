"""Gutters: blank upright strips between words, and how far the columns beside them reach."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure import marks
from etv_beam.structure.sheet import Group, Sheet

# In word heights.
MIN_GUTTER = 0.6
SECTION_GAP, HEADING_GAP = 1.5, 0.6
MAX_BLANK_IN_COLUMN = 0.5
EDGE_TOLERANCE = 0.3
BINS_PER_HEIGHT = 8

MAX_BINS = 4000
MIN_WORDS_AT_GUTTER = 6
MAX_HEADING_BANDS = 2


def gutters(sheet: Sheet, bands: list[Group]) -> Iterator[tuple[int, int, float]]:
    """The tallest first: first band, stop band, and x."""
    words = np.concatenate(bands)
    origin, extent = sheet.left[words].min(), sheet.right[words].max() - sheet.left[words].min()
    step = max(sheet.height / BINS_PER_HEIGHT, extent / MAX_BINS)
    reach = MIN_GUTTER * sheet.height / 2
    xs = origin + step * np.arange(int(extent / step) + 1)
    counts = [*map(len, bands)]
    firsts, band = np.cumsum([0, *counts[:-1]]), np.arange(len(bands)).repeat(counts)
    is_free = np.zeros((len(xs), len(bands) + 2), bool)
    is_free[:, 1:-1] = True
    starts = xs.searchsorted(sheet.left[words] - reach, "right")
    ends = xs.searchsorted(sheet.right[words] + reach)
    for start, end, row in _stretches(starts, ends, band + 1, len(xs) + 1):
        is_free[start:end, row] = False
    columns, changes = np.divmod(np.flatnonzero(is_free[:, 1:] != is_free[:, :-1]), len(bands) + 1)
    # An inset counts as the words that would fill its height.
    weights = np.where(sheet.is_inset[words], sheet.heights[words] / sheet.height, 1)
    above = np.cumsum([0, *np.add.reduceat(weights, firsts).tolist()])
    first, stop, column = changes[::2], changes[1::2], columns[::2]
    weights = above[stop] - above[first]
    order = np.lexsort((stop, first))
    # Strips side by side that pass the same bands are one gutter.
    keys = ((first * (len(bands) + 1) + stop) * (len(xs) + 1) + column)[order]
    order = order[(np.diff(keys, prepend=-2) != 1) & (weights[order] >= MIN_WORDS_AT_GUTTER)]
    order = order[np.lexsort((order, -weights[order]))]
    lefts = np.minimum.reduceat(sheet.left[words], firsts).tolist()
    rights = np.maximum.reduceat(sheet.right[words], firsts).tolist()
    strips = zip(*(part[order].tolist() for part in (first, stop, xs[column])), strict=True)
    return ((a, b, x) for a, b, x in strips if min(lefts[a:b]) < x < max(rights[a:b]))


def _stretches(starts: Array, ends: Array, rows: Array, width: int) -> Iterator[tuple[int, ...]]:
    """Those of each row, joined where they overlap."""
    starts, ends = np.sort(rows * width + starts), np.sort(rows * width + ends)
    is_first = np.append(True, starts[1:] > ends[:-1])
    rows, starts = np.divmod(starts[is_first], width)
    ends = ends[np.append(is_first[1:], True)] % width
    return zip(starts.tolist(), ends.tolist(), rows.tolist(), strict=True)


def section(sheet: Sheet, bands: list[Group], first: int, stop: int, x: float) -> tuple[int, int]:
    """Without the lines before and after the columns that are too short to cross the gutter."""
    start = first
    for index in range(first, stop - 1):
        if ((sheet.left[bands[index]] < x) == sheet.is_right_to_left).any():
            break
        if blank(sheet, bands[index], bands[index + 1]) > MAX_BLANK_IN_COLUMN:
            start = index + 1
    return start, _next_panels(sheet, bands, start, stop, x) or _end(sheet, bands, start, stop, x)


def _end(sheet: Sheet, bands: list[Group], first: int, stop: int, x: float) -> int:
    sides = set()
    for index in range(stop - 1, first, -1) if stop < len(bands) else ():
        sides.update((sheet.left[bands[index]] < x).tolist())
        if len(sides) > 1:
            break
        is_a_heading = stop - index <= MAX_HEADING_BANDS and all(
            _stands_over(sheet, band, bands[stop]) for band in bands[index:stop]
        )
        if blank(sheet, *bands[index - 1 : index + 1]) > (
            HEADING_GAP if is_a_heading else SECTION_GAP
        ):
            return index
    return stop


def _next_panels(sheet: Sheet, bands: list[Group], first: int, stop: int, x: float) -> int | None:
    """In a grid of panels, each under its heading, where the second row of them starts."""

    def are_headings(index: int) -> bool:
        band, under = bands[index : index + 2]
        return len({*(sheet.left[band] < x).tolist()}) > 1 and _stands_over(sheet, band, under)

    def number(index: int) -> int:
        word = sheet.texts[bands[index][sheet.left[bands[index]].argmin()]].rstrip(".)")
        return int(word) if word.isdecimal() and marks.NUMBERING.fullmatch(word) else 0

    if stop - first > 1 and are_headings(first):
        for index in filter(are_headings, range(first + 2, stop - 1)):
            if blank(sheet, bands[index - 1], bands[index]) > HEADING_GAP:
                # Numbered ones may count down the columns.
                return None if number(index) == number(first) + 1 else index
    return None


def _stands_over(sheet: Sheet, band: Group, under: Group) -> bool:
    """As a heading does: larger, or bolder."""
    is_bolder = sheet.is_bold[band].all() and not sheet.is_bold[under].all()
    return bool(is_bolder or sheet.sizes[band].min() > sheet.size_step * sheet.size(under))


def count_overfull(sheet: Sheet, bands: list[Group], edge: float) -> int:
    """Of the bands after a section's last, those that go on with it, though one narrows the gutter.

    `edge` is where the right column starts.
    """
    reach = EDGE_TOLERANCE * sheet.height
    for count, (last, band) in enumerate(pairwise(bands)):
        a, b = sheet.box(last), sheet.box(band)
        is_close = max(a.top - b.bottom, b.top - a.bottom) < MAX_BLANK_IN_COLUMN * sheet.height
        crosses = (sheet.left[band] < edge - reach) & (sheet.right[band] > edge)
        starts = np.abs(sheet.left[band] - edge) < reach
        if not is_close or crosses.any() or not (starts.any() or b.right < edge):
            return count
    return len(bands) - 1


def blank(sheet: Sheet, above: Group, below: Group) -> float:
    """In word heights."""
    return float(sheet.top[below].min() - sheet.bottom[above].max()) / sheet.height
