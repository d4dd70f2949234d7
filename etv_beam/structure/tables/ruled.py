"""Tables that rules mark out: by a grid, or by lines above, within and below."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile
from statistics import fmean

import numpy as np

from etv_beam.structure import marks
from etv_beam.structure.artwork import Artwork
from etv_beam.structure.boxes import Box, Rule, Rules
from etv_beam.structure.columns import regions
from etv_beam.structure.phrases import TextLine, text_lines
from etv_beam.structure.sheet import CORE_REACH, Group, Sheet, split
from etv_beam.structure.tables.aligned import MAX_BLANK
from etv_beam.structure.tables.edges import MAX_BLANK_UNDER_HEAD, MAX_JOINING_LINES, extended
from etv_beam.structure.tables.grid import Table, lay_out
from etv_beam.structure.tables.likeness import (
    MAX_LINES_IN_CELL,
    is_airy,
    is_aside,
    is_filled,
    is_table,
)

MIN_SHARE_RULED = 0.45
"""Of a grid's lines, that is drawn. A bar chart has far less."""
FULLY_RULED, MIN_SHARE_WALLED = 0.9, 0.3
"""Where every row is ruled off, many may span the columns, as a statement's sums do."""
MIN_SHARE_FILLED = 0.25
MAX_SHARE_PICTURED = 0.3
MIN_SHARE_OF_ROWS = 0.45
"""Between a grid's first and last words, that have any."""
MAX_SHARE_LOOSE = 0.5
MAX_SHARE_STRUCK = 0.3
MAX_FRAME_ROWS, MAX_WORDS_IN_CELL = 3, 200
"""A few boxes full of prose are a page's layout."""
MAX_INDENT_SHARE = 0.1
MIN_SHARE_WITH_CELLS = 0.3
MIN_SHARE_WITHIN = 0.9
MIN_SHARE_RUNNING_ON = 0.25
MAX_LABEL_LINES = 2
MAX_LABEL_SHARE = 0.7
"""Of the table's width. A line of one phrase that is wider is a caption or prose."""
# In word heights.
REACH = 0.7
MAX_END_OFFSET = 1.2
MIN_WIDTH = 6
MAX_STUB_WIDTH = 20
REST_REACH = 14
MAX_COLUMN_WIDTH = 8


def ruled_tables(sheet: Sheet, words: Group, artwork: Artwork) -> list[Table]:
    tables: list[Table] = []
    # The smallest first, as a frame may hold several.
    for box in sorted(artwork.networks, key=lambda box: box.area):
        if _is_free(box, tables, artwork) and (
            table := _in_grid(sheet, words, box, artwork.rules, tables)
        ):
            tables.append(table)
    for stack in _stacks(sheet, artwork.rules.across):
        for table in _between_rules(sheet, words, stack, artwork.rules, tables):
            # Shaded cells make small grids within a table.
            others = [t for t in tables if t.box.shared(table.box) < t.box.area * MIN_SHARE_WITHIN]
            if _is_free(table.box, others, artwork):
                tables = [*others, table]
    return tables


def _is_free(box: Box, tables: list[Table], artwork: Artwork) -> bool:
    pictured = sum(box.shared(p) for p in artwork.pictures if box.shared(p) > p.area / 4)
    return pictured < MAX_SHARE_PICTURED * box.area and not any(box.shared(t.box) for t in tables)


def _in_grid(
    sheet: Sheet, words: Group, box: Box, rules: Rules, known: list[Table]
) -> Table | None:
    reach = REACH * sheet.height
    rules = rules.within(box, reach)
    ys = _distinct([box.top, *(rule.at for rule in rules.across), box.bottom], reach)
    xs = _distinct([box.left, *(rule.at for rule in rules.down), box.right], reach)
    inside = sheet.inside(words, box)
    if min(len(xs), len(ys)) <= 2 or not sheet.reads_along(inside):
        return None
    across = _share_drawn(rules.across, ys, box.width, reach)
    down = _share_drawn(rules.down, xs, box.height, reach)
    places = np.searchsorted(ys, sheet.middle[inside]), np.searchsorted(xs, sheet.centre[inside])
    filled, counts = np.unique(places, axis=1, return_counts=True)
    is_paired = np.unique(filled[0], return_counts=True)[1] > 1
    if (
        across < MIN_SHARE_RULED
        or down < (MIN_SHARE_WALLED if across > FULLY_RULED else MIN_SHARE_RULED)
        or _share_struck(sheet, inside, rules) > MAX_SHARE_STRUCK
        or not is_paired.any()
        or len(is_paired) < MIN_SHARE_OF_ROWS * np.ptp(filled[0])
        or _dangles(rules, box, reach)
        or len(counts) < MIN_SHARE_FILLED * (len(xs) - 1) * (len(ys) - 1)
        or (len(ys) - 1 <= MAX_FRAME_ROWS and counts.max() > MAX_WORDS_IN_CELL * (len(xs) - 1))
    ):
        return None
    lines = text_lines(sheet, inside, rules.down)
    if len(stub := _stub_outside(sheet, words, box, lines)):
        lines = text_lines(sheet, np.r_[stub, inside], rules.down)
    lines = _without_asides(lines, ys)
    first = next((line.phrases[1:] for line in lines if line.phrases[1:]), [])
    if any(phrase.is_value for phrase in first):
        lines = _with_rest(sheet, words, lines, rules, known) or lines
    table = lay_out(sheet, lines, rules)
    return table if table and is_filled(table) and not is_airy(sheet, table) else None


def _stub_outside(sheet: Sheet, words: Group, box: Box, lines: list[TextLine]) -> Group:
    """The labels of the rows, where only the values have a grid."""
    firsts = [line for line in lines if line.phrases[0].is_value]
    beside = sheet.inside(
        words, box._replace(left=box.left - MAX_STUB_WIDTH * sheet.height, right=box.left)
    )
    labels = text_lines(sheet, beside)
    middles = np.array([line.middle for line in lines])
    is_level = [
        np.abs(middles - label.middle).min() < CORE_REACH * sheet.height for label in labels
    ]
    is_stub = (
        len(firsts) > len(lines) / 2
        and sum(is_level) >= max(len(firsts), MIN_SHARE_WITHIN * len(labels))
        and all(
            len(label.phrases) == 1 and not label.phrases[0].is_prose(sheet) for label in labels
        )
    )
    return beside if is_stub else beside[:0]


def _dangles(rules: Rules, box: Box, reach: float) -> bool:
    """Whether many rules end in the open, as a diagram's arrows and a chart's curves do."""
    xs = np.sort([box.left, box.right, *(rule.at for rule in rules.down)])
    ends = np.array([(rule.start, rule.end) for rule in rules.across])
    is_loose = np.searchsorted(xs, ends - reach) == np.searchsorted(xs, ends + reach)
    return bool(is_loose.any(axis=1).mean() > MAX_SHARE_LOOSE)


def _share_struck(sheet: Sheet, words: Group, rules: Rules) -> float:
    """Of the words, those level with a long rule, as the labels of a chart's axis are."""
    longest = max(rule.end - rule.start for rule in rules.across)
    ys = np.array([rule.at for rule in rules.across if rule.end - rule.start > longest / 2])
    reach = CORE_REACH * sheet.heights[words]
    above, below = (np.searchsorted(ys, sheet.middle[words] + by) for by in (-reach, reach))
    return float(np.mean(above < below))


def _distinct(places: list[float], reach: float) -> list[float]:
    """A double rule counts once."""
    ordered = sorted(places)
    return [ordered[0], *(b for a, b in pairwise(ordered) if b - a > reach)]


def _share_drawn(rules: list[Rule], places: list[float], length: float, reach: float) -> float:
    drawn = [0.0] * (len(places) + 1)
    for rule in rules:
        drawn[bisect_left(places, rule.at + reach / 2)] += rule.end - rule.start
    return fmean(min(part / length, 1) for part in drawn[2:-1] or [0])


def _without_asides(lines: list[TextLine], ys: list[float]) -> list[TextLine]:
    """A frame may take in the caption and the notes."""
    strips = [[*strip] for _, strip in groupby(lines, lambda line: bisect_left(ys, line.middle))]
    for end in (0, -1):
        while strips and _is_a_remark(strips[end]):
            strips.pop(end)
    return [line for strip in strips for line in strip]


def _is_a_remark(strip: list[TextLine]) -> bool:
    is_one_cell = sum(len(line.phrases) > 1 for line in strip) <= len(strip) / 2
    return (is_one_cell or len(strip) == 1) and any(map(is_aside, strip))


def _stacks(sheet: Sheet, across: list[Rule]) -> list[list[Rule]]:
    """Rules that start and end alike, the longest first."""
    stacks: dict[tuple[int, int], list[Rule]] = {}
    step = MAX_END_OFFSET * sheet.height
    for rule in across:
        if rule.end - rule.start > MIN_WIDTH * sheet.height:
            start, end = round(rule.start / step), round(rule.end / step)
            near = ((start + a, end + b) for a in (0, -1, 1) for b in (0, -1, 1))
            stacks.setdefault(next(filter(stacks.get, near), (start, end)), []).append(rule)
    return sorted(stacks.values(), key=lambda stack: stack[0].start - stack[0].end)


def _between_rules(
    sheet: Sheet, words: Group, stack: list[Rule], rules: Rules, known: list[Table]
) -> Iterator[Table]:
    reach = REACH * sheet.height
    left, right = min(rule.start for rule in stack) - reach, max(rule.end for rule in stack) + reach
    runs: list[list[list[TextLine]]] = [[]]
    for above, below in pairwise(stack):
        box = Box(left, above.at, right, below.at)
        if box.height < reach:
            continue
        inside = sheet.inside(words, box)
        is_free = sheet.reads_along(inside) and not any(
            box.shared(t.box) and t.box.width > MAX_LABEL_SHARE * box.width for t in known
        )
        lines = text_lines(sheet, inside, rules.down) if is_free else []
        if lines and _are_rows(sheet, lines, box):
            runs[-1].append(lines)
        else:
            runs.append([])
    for strips in runs:
        while strips and not any(len(line.phrases) > 1 for line in strips[-1]):
            strips.pop()
        lines = [line for strip in strips for line in strip]
        if len(strips) < 2:
            continue
        lines = _with_columns_beside(sheet, words, lines, rules, known)
        if lines := _with_rest(sheet, words, lines, rules, known):
            table = lay_out(sheet, lines, rules)
            if table and is_table(sheet, table, is_marked=True):
                yield table


def _with_columns_beside(
    sheet: Sheet, words: Group, lines: list[TextLine], rules: Rules, known: list[Table]
) -> list[TextLine]:
    """The rules may stop short of the rows' labels, or of a last column of amounts."""
    own = np.concatenate([line.words for line in lines])
    box = sheet.box(own)
    near = box._replace(left=box.right, right=box.right + MAX_COLUMN_WIDTH * sheet.height)
    last = sheet.inside(words, near)
    beside, middles = text_lines(sheet, last), np.array([line.middle for line in lines])
    amounts = sum(
        [phrase.is_value for phrase in line.phrases] == [True]
        and np.abs(middles - line.middle).min() < CORE_REACH * sheet.height
        for line in beside
    )
    if 2 * amounts <= max(len(lines), len(beside)):
        return lines
    if any(sheet.box(last).shared(table.box) for table in known):
        return lines
    return text_lines(sheet, np.r_[_stub_outside(sheet, words, box, lines), own, last], rules.down)


def _are_rows(sheet: Sheet, lines: list[TextLine], box: Box) -> bool:
    """Whether what lies between two rules could be part of a table."""
    edges = [box.top, *(edge for line in lines for edge in (line.top, line.bottom)), box.bottom]
    blank = max(b - a for a, b in zip(edges[::2], edges[1::2], strict=True))
    sticks_out = any(p.left < box.left or p.right > box.right for li in lines for p in li.phrases)
    has_prose = any(phrase.is_prose(sheet) for line in lines for phrase in line.phrases)
    most = MAX_BLANK if has_prose else MAX_BLANK_UNDER_HEAD
    if blank > most * sheet.height or sticks_out or any(map(is_aside, lines)):
        return False
    if any(
        phrase.is_prose(sheet) and phrase.width > MAX_LABEL_SHARE * box.width
        for line in (lines[0], lines[-1])
        for phrase in line.phrases
        if len(line.phrases) == 1
        and len(lines) > 1
        and phrase.left < box.left + MAX_INDENT_SHARE * box.width
    ):
        return False
    if len(lines) > MAX_LINES_IN_CELL and _are_columns_of_prose(sheet, lines):
        return False
    with_cells = fmean(len(line.phrases) > 1 for line in lines)
    return (
        with_cells >= MIN_SHARE_WITH_CELLS
        or len(lines) <= MAX_LABEL_LINES
        or len(_widths(sheet, lines)) > 1
    )


def _widths(sheet: Sheet, lines: list[TextLine]) -> list[float]:
    """Of the columns that no word crosses."""
    words = np.concatenate([line.words for line in lines])
    columns = split(words, sheet.left, sheet.right, REACH * sheet.height)
    return [sheet.box(column).width for column in columns]


def _are_columns_of_prose(sheet: Sheet, lines: list[TextLine]) -> bool:
    """As between the rules at the head and the foot of a journal's page."""
    if fmean(marks.runs_on(line.text) for line in lines) < MIN_SHARE_RUNNING_ON:
        return False
    if 2 * min(widths := _widths(sheet, lines)) < max(widths):
        return False
    return len(list(regions(sheet, np.concatenate([line.words for line in lines])))) > 1


def _with_rest(
    sheet: Sheet, words: Group, lines: list[TextLine], rules: Rules, known: list[Table]
) -> list[TextLine]:
    """With its head and rows beyond the outer rules. None, if many go on: alignment finds it."""
    own = np.concatenate([line.words for line in lines])
    box, reach = sheet.box(own), REST_REACH * sheet.height
    span = rules.within(box.grown(sheet.height), 0).across
    left = min([box.left, *(rule.start for rule in span)]) - sheet.height
    right = max([box.right, *(rule.end for rule in span)]) + sheet.height
    near = sheet.inside(words, Box(left, box.top - reach, right, box.bottom + reach))
    near = near[~sheet.is_turned[near]]
    sides = []
    for is_beyond, way in ((sheet.middle < box.top, -1), (sheet.middle > box.bottom, 1)):
        beyond = text_lines(sheet, near[is_beyond[near]], rules.down)[::way]
        free = takewhile(lambda line: _is_loose(sheet, line, known), beyond)
        sides.append(list(free)[:MAX_JOINING_LINES][::way])
    whole = extended(sheet, lines, *sides)
    goes_on = sum(line.middle > box.bottom for line in whole) == MAX_JOINING_LINES
    return [] if goes_on else whole


def _is_loose(sheet: Sheet, line: TextLine, known: list[Table]) -> bool:
    """Whether it is in no table, and no part of a longer line."""
    is_whole = sum(len(sheet.runs[run]) for run in {*sheet.run[line.words]}) == len(line.words)
    return is_whole and not any(sheet.box(line.words).shared(table.box) for table in known)
