"""Tables that only the alignment of their words gives away."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from etv_beam.structure import marks
from etv_beam.structure.boxes import Rules
from etv_beam.structure.phrases import TextLine
from etv_beam.structure.sheet import Sheet
from etv_beam.structure.tables.edges import MAX_BLANK_IN_CELL, MAX_JOINING_LINES, extended
from etv_beam.structure.tables.grid import Table, lay_out
from etv_beam.structure.tables.likeness import is_a_field, is_aside, is_table

MAX_LONE_LINES, MAX_WRAPPED_LINES = 4, 14
"""In a row, of lines with a single phrase: labels of groups, or close lines of one column."""
MAX_CAPTION_LINES = 3
LINES_COMPARED = 4
MIN_SHARE_OF_GAPS = 0.5
# In word heights.
MIN_WIDEST_GAP = 0.9
MIN_GAP_IN_PROSE = 1.6
MAX_BLANK = 2.6


def aligned_tables(
    sheet: Sheet, lines: list[TextLine], rules: Rules
) -> Iterator[tuple[range, Table]]:
    """Each with the places of its lines among `lines`, those of one column of the page."""
    start = floor = 0
    while start < len(lines):
        stop = _end_of_rows(sheet, lines, start) if has_cells(sheet, lines[start]) else start + 1
        if stop - start > 1:
            above = lines[max(floor, start - MAX_JOINING_LINES) : start]
            own = extended(sheet, lines[start:stop], above, lines[stop : stop + MAX_JOINING_LINES])
            first = start - [line is lines[start] for line in own].index(True)
            last = first + len(own)
            table = lay_out(sheet, own, rules)
            around = lines[max(first - MAX_CAPTION_LINES, floor) : first] + lines[last : last + 1]
            if table and is_table(sheet, table, _is_marked(sheet, table, around, rules)):
                yield range(first, last), table
                stop = floor = last
        start = stop


def has_cells(sheet: Sheet, line: TextLine) -> bool:
    if len(line.phrases) < 2:
        return False
    widest = max(b.left - a.right for a, b in pairwise(line.phrases))
    are_values = sum(phrase.is_value for phrase in line.phrases) > 2
    # A typist leaves two spaces after a sentence.
    has_prose = any(phrase.is_prose(sheet) for phrase in line.phrases)
    least = MIN_GAP_IN_PROSE if has_prose and not line.phrases[-1].is_value else MIN_WIDEST_GAP
    return (widest > least * sheet.height or are_values) and not is_aside(line)


def _is_marked(sheet: Sheet, table: Table, around: list[TextLine], rules: Rules) -> bool:
    """Whether a caption calls it a table, or it has a bold head with a rule under it."""
    if any(marks.TABLE.match(line.text) and is_aside(line) for line in around):
        return True
    box, y = table.box, table.ys[table.head_rows]
    head = table.words[sheet.middle[table.words] < y]
    under = rules.within(box._replace(top=y, bottom=y), sheet.height / 2).across
    is_ruled = sum(rule.covers(box.left, box.right) for rule in under) > box.width / 2
    return bool(is_ruled and len(head) and sheet.is_bold[head].all())


def _end_of_rows(sheet: Sheet, lines: list[TextLine], start: int) -> int:
    """After the last line that keeps to the gaps of those before it."""
    rows, stop, lone = [lines[start]], start + 1, 0
    for at in range(start + 1, len(lines)):
        line, recent = lines[at], rows[-LINES_COMPARED:]
        blank = (line.top - lines[at - 1].bottom) / sheet.height
        if blank > MAX_BLANK or is_aside(line):
            break
        keeps = max(_share_of_gaps_kept(row, line) for row in recent)
        if len(line.phrases) > 1:
            if all(map(is_a_field, recent)) and len(rows) <= len(recent) and not is_a_field(line):
                break
            if _is_another_head(line, rows, lines[at + 1 : at + 2]):
                break
            prose = line._replace(phrases=[p for p in line.phrases if p.is_prose(sheet)])
            if max(_share_of_gaps_kept(row, prose) for row in recent) < MIN_SHARE_OF_GAPS:
                break
            if max(keeps, _share_of_gaps_kept(line, rows[-1])) < MIN_SHARE_OF_GAPS:
                break
            if has_cells(sheet, line) or keeps == 1:
                rows.append(line)
                stop, lone = at + 1, 0
                continue
        first, stub = line.phrases[0], recent[-1].phrases[0]
        is_in_first_column = first.right < recent[-1].phrases[1].left
        is_over_values = len(rows) > 1 and first.left > stub.right
        is_wide = keeps < 1 and not is_in_first_column and first.is_prose(sheet)
        lone += keeps < 1 or blank > MAX_BLANK_IN_CELL
        if lone > MAX_LONE_LINES or at - stop >= MAX_WRAPPED_LINES:
            break
        if (not keeps or is_wide) and not is_over_values:
            break
    return stop


def _is_another_head(line: TextLine, rows: list[TextLine], following: list[TextLine]) -> bool:
    """Words alone, between rows of values, over other columns than the last row has."""
    return (
        len(line.phrases) > 2
        and not any(phrase.is_value or marks.runs_on(phrase.text) for phrase in line.phrases)
        and all(row.phrases[-1].is_value for row in (rows[-1], *following))
        and [len(row.phrases) > len(rows[-1].phrases) for row in following] == [True]
        and len(line.phrases) != max(len(row.phrases) for row in rows)
    )


def _share_of_gaps_kept(row: TextLine, line: TextLine) -> float:
    """Of a row's gaps, those that no phrase of another line bridges."""
    lefts = [phrase.left for phrase in line.phrases]
    bridged = sum(
        (at := bisect_right(lefts, a.right)) > 0 and line.phrases[at - 1].right >= b.left
        for a, b in pairwise(row.phrases)
    )
    return 1 - bridged / (len(row.phrases) - 1)
