"""Whether the two sides of a gutter are columns to read in turn, or rows to read across."""

from itertools import dropwhile
from statistics import fmean, median

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure import marks
from etv_beam.structure.sheet import Group, Sheet, split

WIDE_GUTTER, PANELS_GUTTER = 2.0, 1.2
"""In word heights."""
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
MAX_SENTENCES_IN_PANEL = 2
MIN_INSET_SHARE = 0.4
"""Of a column's height, that tables and figures fill if they are to speak for it."""

LEVEL_TOLERANCE = 0.3
"""In word heights, between the middles of a table's cells in one row."""
MIN_SHARE_LEVEL = 0.7
MIN_SHARE_OF_AMOUNTS = 0.25


def are_columns(sheet: Sheet, left: Group, right: Group) -> bool:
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
    if gutter > PANELS_GUTTER and all(_is_a_panel(sheet, rows) for rows in sides):
        return True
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
    labels = (marks.is_list_marker(text) or marks.NUMBERING.fullmatch(text) for text in texts)
    if 2 * sum(map(bool, labels)) > len(texts):
        return False
    if any(flows) and _flows_past(sheet, prose, other):
        return True
    return not _rows_pair_off(sheet, *sides)


def _is_a_panel(sheet: Sheet, rows: list[Group]) -> bool:
    """Too brief to pass for prose: a caption, a list, or a slide's remark under a heading."""
    firsts = [row.item(0) for row in rows]
    if marks.CAPTION.match(sheet.text(rows[0])):
        return True
    starts = [at for at in firsts if not marks.runs_on(sheet.texts[at])]
    if sum(_is_an_item(sheet, row) for row in rows) > max(len(starts) / 2, 1):
        return True
    first, last = sheet.size(rows[0]), sheet.size(rows[-1])
    is_larger = first > sheet.size_step * last
    if not (is_larger or (sheet.is_bold[rows[0]].all() and not sheet.is_bold[rows[-1]].any())):
        return False
    under = [*dropwhile(lambda row: sheet.size(row) > sheet.size_step * last, rows[1:])]
    sentences = 1 + sum(row.item(0) in starts for row in under[1:])
    return (
        sentences <= MAX_SENTENCES_IN_PANEL
        and (is_larger or len(under) > sentences)
        and all(sheet.run[row[0]] == sheet.run[row[-1]] for row in under)
        and not any(marks.is_value(sheet.text(row)) for row in under)
    )


def _is_an_item(sheet: Sheet, row: Group) -> bool:
    first, *rest = (sheet.texts[at] for at in row.tolist())
    is_marked = marks.is_list_marker(first) and marks.WORD.search(" ".join(rest))
    return bool(sheet.is_bulleted[row[0]] or is_marked)


def are_side_headings(sheet: Sheet, left: Group, right: Group) -> bool:
    """In a margin of their own, each level with the start of its prose."""
    if not sheet.is_bold[left].all() or sheet.is_bold[right].all() or sheet.is_inset[right].any():
        return False
    heads, rows = sheet.rows(left), sheet.rows(right)
    return (
        2 * len(heads) <= len(rows)
        and all(marks.LONG_WORD.search(sheet.text(head)) for head in heads)
        and all(sheet.run[row[0]] == sheet.run[row[-1]] for row in rows)
        and _has_a_paragraph(sheet, rows)
    )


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
