"""Reading order: columns of prose come one after another, while a table's rows stay whole."""

from collections.abc import Iterator
from itertools import islice, pairwise
from statistics import fmean, median

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure import marks
from etv_beam.structure.addresses import split_at_addresses
from etv_beam.structure.sheet import Group, Sheet, split

# In word heights.
MIN_GUTTER = 0.6
WIDE_GUTTER = 2.0
SECTION_GAP = 1.5
MAX_BLANK_IN_COLUMN = 0.5
BINS_PER_HEIGHT = 8

MAX_BINS = 4000
MAX_CANDIDATES = 12
MIN_WORDS_AT_GUTTER = 6
NEXT_GUTTER_SHARE = 0.7
"""A gap of this share of a gutter's width may be the gutter of a further column."""

# Rows that columns need, as the spaces of a few justified lines can line up by chance.
MIN_ROWS = 2
MIN_ROWS_AT_NARROW_GUTTER = 4
MIN_FEWER_ROWS_AT_NARROW_GUTTER = 3

# What tells prose from a table's column. Widths are in word heights.
MAX_SHARE_OF_FIGURES = 0.25
MAX_SHARE_OF_LABELS = 0.4
MIN_INKED_SHARE = 0.6
MIN_SHARE_RUNNING_ON = 0.4
MIN_WIDTH_RUNNING_ON = 5
MIN_WIDTH = 16
NARROW_WIDTH = 12
MIN_WORDS_IN_NARROW_ROW = 2.5
FULL_SHARE = 0.85
MIN_PARAGRAPH_LINES = 3
MIN_INSET_SHARE = 0.4
"""Of a column's height, that tables and figures fill if they are to speak for it."""

LEVEL_TOLERANCE = 0.3
"""In word heights, between the middles of a table's cells in one row."""
MIN_SHARE_LEVEL = 0.7
MIN_SHARE_OF_AMOUNTS = 0.25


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
    for first, stop, x in islice(_gutters(sheet, bands), MAX_CANDIDATES):
        stop = _section_end(sheet, bands, first, stop, x)
        left, right = _sides(sheet, bands[first:stop], x)
        if len(left) and len(right) and _are_columns(sheet, left, right):
            edge = sheet.left[right].min()
            first -= _count_overfull(sheet, bands[first::-1], edge)
            stop += _count_overfull(sheet, bands[stop - 1 :], edge)
            left, right = _sides(sheet, bands[first:stop], x)
            above, below = (
                np.concatenate([group[:0], *part]) for part in (bands[:first], bands[stop:])
            )
            return [above, *([right, left] if sheet.is_right_to_left else [left, right]), below]
    return None


def _sides(sheet: Sheet, bands: list[Group], x: float) -> tuple[Group, Group]:
    section = np.concatenate(bands)
    return section[sheet.left[section] < x], section[sheet.left[section] >= x]


def _count_overfull(sheet: Sheet, bands: list[Group], edge: float) -> int:
    """Of the bands after a section's last, those that go on with it, though one narrows the gutter.

    `edge` is where the right column starts.
    """
    reach = LEVEL_TOLERANCE * sheet.height
    for count, (last, band) in enumerate(pairwise(bands)):
        a, b = sheet.box(last), sheet.box(band)
        is_close = max(a.top - b.bottom, b.top - a.bottom) < MAX_BLANK_IN_COLUMN * sheet.height
        crosses = (sheet.left[band] < edge - reach) & (sheet.right[band] > edge)
        starts = np.abs(sheet.left[band] - edge) < reach
        if not is_close or crosses.any() or not (starts.any() or b.right < edge):
            return count
    return len(bands) - 1


def _gutters(sheet: Sheet, bands: list[Group]) -> Iterator[tuple[int, int, float]]:
    """Blank upright strips between words, the tallest first: first band, stop band, and x."""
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


def _section_end(sheet: Sheet, bands: list[Group], first: int, stop: int, x: float) -> int:
    """Leave out a heading that follows both columns, though it is too short to cross the gutter."""
    if stop == len(bands):
        return stop
    sides = set()
    for index in range(stop - 1, first, -1):
        sides.update((sheet.left[bands[index]] < x).tolist())
        if len(sides) > 1:
            break
        if (
            sheet.top[bands[index]].min() - sheet.bottom[bands[index - 1]].max()
            > SECTION_GAP * sheet.height
        ):
            return index
    return stop


def _are_columns(sheet: Sheet, left: Group, right: Group) -> bool:
    a, b = sheet.box(left), sheet.box(right)
    if a.bottom < b.top + sheet.height / 2 or b.bottom < a.top + sheet.height / 2:
        return False
    if _is_mostly_insets(sheet, left) or _is_mostly_insets(sheet, right):
        return True
    left, right = left[~sheet.is_inset[left]], right[~sheet.is_inset[right]]
    gutter = (sheet.left[right].min() - sheet.right[left].max()) / sheet.height
    min_gap = NEXT_GUTTER_SHARE * min(gutter, 2 * WIDE_GUTTER) * sheet.height
    # Only the columns beside this gutter speak for it.
    sides = [
        sheet.rows(split(side, sheet.left, sheet.right, min_gap)[nearest])
        for side, nearest in ((left, -1), (right, 0))
    ]
    fewer, more = sorted(map(len, sides))
    if more < (MIN_ROWS if gutter > WIDE_GUTTER else MIN_ROWS_AT_NARROW_GUTTER):
        return False
    if gutter < WIDE_GUTTER and fewer < MIN_FEWER_ROWS_AT_NARROW_GUTTER:
        return False
    flows = [_has_a_paragraph(sheet, rows) for rows in sides]
    if _are_labelled_amounts(sheet, sides[0], sides[1], flows[0]):
        return False
    is_prose = [flow or _is_prose(sheet, rows) for flow, rows in zip(flows, sides, strict=True)]
    if all(is_prose) or not any(is_prose):
        return all(is_prose)
    prose, other = sides if is_prose[0] else sides[::-1]
    texts = [sheet.text(row) for row in other]
    labels = (marks.is_list_marker(text) or marks.EQUATION_NUMBER.fullmatch(text) for text in texts)
    if 2 * sum(map(bool, labels)) > len(texts):
        return False
    if any(flows) and _flows_past(sheet, prose, other):
        return True
    return not _rows_pair_off(sheet, *sides)


def _are_labelled_amounts(sheet: Sheet, left: list[Group], right: list[Group], flows: bool) -> bool:
    """Whether most rows that start with an amount have a label that starts at or just above it."""
    firsts = (row[sheet.run[row] == sheet.run.item(row.item(0))] for row in right)
    amounts = [sheet.middle[run[0]] for run in firsts if marks.is_value(sheet.text(run))]
    if not amounts or len(amounts) < MIN_SHARE_OF_AMOUNTS * len(right):
        return False
    if not flows:
        middles = np.array([sheet.middle[row[0]] for row in left])
        offsets = np.abs(np.array(amounts)[:, None] - middles).min(axis=1)
        return bool(np.mean(offsets < sheet.height) > 1 / 2)
    starts = [sheet.middle[row[0]] for row in left if not marks.runs_on(sheet.texts[row[0]])]
    between = np.searchsorted(amounts, np.array(starts) - LEVEL_TOLERANCE * sheet.height)
    return len({*between.tolist()} - {len(amounts)}) > MIN_SHARE_LEVEL * len(amounts)


def _is_mostly_insets(sheet: Sheet, side: Group) -> bool:
    insets = side[sheet.is_inset[side]]
    return bool(
        len(insets) and sheet.heights[insets].sum() > MIN_INSET_SHARE * sheet.box(side).height
    )


def _has_a_paragraph(sheet: Sheet, rows: list[Group]) -> bool:
    """Full lines one after another, which speak for a column whatever else it holds."""
    if len(rows) < MIN_PARAGRAPH_LINES:
        return False
    widths = _widths(sheet, rows)
    is_full = widths > max(FULL_SHARE * widths.max(), MIN_WIDTH * sheet.height)
    count = 0
    for row, full in zip(rows, is_full.tolist(), strict=True):
        is_unbroken = full and sheet.run[row[0]] == sheet.run[row[-1]]
        if not (is_unbroken and marks.runs_on(sheet.texts[row[0]])):
            count = 0
        count += is_unbroken
        if count >= MIN_PARAGRAPH_LINES:
            return True
    return False


def _widths(sheet: Sheet, rows: list[Group]) -> Array:
    firsts, lasts = ([row.item(end) for row in rows] for end in (0, -1))
    return np.asarray(sheet.right[lasts] - sheet.left[firsts])


def _flows_past(sheet: Sheet, prose: list[Group], other: list[Group]) -> bool:
    """Whether sentences take no notice of where the rows beside them begin."""
    middles = np.array([sheet.middle[row[0]] for row in prose])
    beside = [
        prose[np.abs(middles - sheet.middle[row[0]]).argmin()]
        for row in other
        if not marks.runs_on(sheet.texts[row[0]])
    ]
    return 2 * sum(marks.runs_on(sheet.texts[row[0]]) for row in beside) > len(beside)


def _is_prose(sheet: Sheet, rows: list[Group]) -> bool:
    """Lines that are full of words, or short ones that run on from one another."""
    width = median(_widths(sheet, rows).tolist()) / sheet.height
    if len(rows) < MIN_ROWS or width <= MIN_WIDTH_RUNNING_ON:
        return False
    texts = [[sheet.texts[at] for at in row.tolist()] for row in rows]
    figures = fmean([bool(marks.DIGIT.search(word)) for line in texts for word in line])
    labels = fmean([line[-1].endswith(":") for line in texts])
    widths = sheet.right - sheet.left
    inked = median(sum(widths[row].tolist()) for row in rows) / sheet.height
    if (
        figures > MAX_SHARE_OF_FIGURES
        or labels > MAX_SHARE_OF_LABELS
        or inked < MIN_INKED_SHARE * width
    ):
        return False
    # Scripts without capitals count as running on.
    runs_on = fmean([not line[0][:1].isupper() for line in texts[1:]]) >= MIN_SHARE_RUNNING_ON
    is_full = width > NARROW_WIDTH or median(map(len, rows)) >= MIN_WORDS_IN_NARROW_ROW
    return bool(is_full and (runs_on or width > MIN_WIDTH))


def _rows_pair_off(sheet: Sheet, first: list[Group], second: list[Group]) -> bool:
    """Whether the side with fewer rows is level with the other, as a table's cells are."""
    fewer, more = (
        np.array([fmean(sheet.middle[row].tolist()) for row in rows])
        for rows in sorted((first, second), key=len)
    )
    offsets = np.abs(fewer[:, None] - more).min(axis=1)
    return bool(np.mean(offsets < LEVEL_TOLERANCE * sheet.height) > MIN_SHARE_LEVEL)
