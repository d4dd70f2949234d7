"""Tables that only the alignment of their words gives away."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from etv_beam.structure.boxes import Rules
from etv_beam.structure.phrases import TextLine
from etv_beam.structure.sheet import Sheet
from etv_beam.structure.tables.columns import pieces, separators
from etv_beam.structure.tables.grid import Table, lay_out
from etv_beam.structure.tables.likeness import is_aside, is_table

MAX_LONE_LINES = 4
"""In a row, of lines with a single phrase: labels of groups, or the rest of a cell."""
LINES_COMPARED = 4
MIN_SHARE_OF_GAPS = 0.5
# In word heights.
MIN_WIDEST_GAP = 0.9
MIN_GAP_IN_PROSE = 1.6
MAX_BLANK = 2.6
MAX_BLANK_IN_CELL = 0.6
MAX_BLANK_IN_HEAD = 1.0


def aligned_tables(
    sheet: Sheet, lines: list[TextLine], rules: Rules
) -> Iterator[tuple[range, Table]]:
    """Each with the places of its lines among `lines`, those of one column of the page."""
    start = floor = 0
    while start < len(lines):
        stop = _end_of_rows(sheet, lines, start) if has_cells(sheet, lines[start]) else start + 1
        if stop - start > 1:
            xs = separators(sheet, lines[start:stop], [])
            first = start - count_joining(sheet, lines[start], lines[floor:start][::-1], xs)
            last = stop + count_joining(sheet, lines[stop - 1], lines[stop:], xs)
            table = lay_out(sheet, lines[first:last], rules)
            if table and is_table(sheet, table, is_ruled=False):
                yield range(first, last), table
                stop = floor = last
        start = stop


def has_cells(sheet: Sheet, line: TextLine) -> bool:
    widest = max((b.left - a.right for a, b in pairwise(line.phrases)), default=0)
    are_values = sum(phrase.is_value for phrase in line.phrases) > 2
    # A typist leaves two spaces after a sentence.
    has_prose = any(phrase.is_prose(sheet) for phrase in line.phrases)
    least = MIN_GAP_IN_PROSE if has_prose and not line.phrases[-1].is_value else MIN_WIDEST_GAP
    return (widest > least * sheet.height or are_values) and not is_aside(line)


def count_joining(sheet: Sheet, edge: TextLine, beyond: Sequence[TextLine], xs: list[float]) -> int:
    """How many lines next to a table's edge are headings over its columns, or ends of its cells."""
    for count, line in enumerate(beyond[:MAX_LONE_LINES]):
        is_above = line.middle < edge.middle
        blank = max(line.top - edge.bottom, edge.top - line.bottom) / sheet.height
        parts = pieces(sheet, line, xs)
        if is_above:
            fits = blank < MAX_BLANK_IN_HEAD and parts[0].first > 0
            fits &= not any(part.phrase.is_prose(sheet) for part in parts)
        else:
            fits = blank < MAX_BLANK_IN_CELL and all(part.first == part.last for part in parts)
            fits &= parts[-1].first > 0 or line.text[:1].islower()
        if not fits or is_aside(line):
            return count
        edge = line
    return min(len(beyond), MAX_LONE_LINES)


def _end_of_rows(sheet: Sheet, lines: list[TextLine], start: int) -> int:
    """After the last line that keeps to the gaps of those before it."""
    rows, stop = [lines[start]], start + 1
    for at in range(start + 1, len(lines)):
        line, recent = lines[at], rows[-LINES_COMPARED:]
        if line.top - lines[at - 1].bottom > MAX_BLANK * sheet.height or is_aside(line):
            break
        keeps = max(_share_of_gaps_kept(row, line) for row in recent)
        if len(line.phrases) > 1:
            if all(map(_is_a_field, recent)) and len(rows) <= len(recent) and not _is_a_field(line):
                break
            prose = line._replace(phrases=[p for p in line.phrases if p.is_prose(sheet)])
            if max(_share_of_gaps_kept(row, prose) for row in recent) < MIN_SHARE_OF_GAPS:
                break
            if max(keeps, _share_of_gaps_kept(line, rows[-1])) < MIN_SHARE_OF_GAPS:
                break
            if has_cells(sheet, line) or keeps == 1:
                rows.append(line)
                stop = at + 1
                continue
        is_in_first_column = line.phrases[0].right < recent[-1].phrases[1].left
        is_wide = keeps < 1 and not is_in_first_column and line.phrases[0].is_prose(sheet)
        if not keeps or is_wide or at - stop >= MAX_LONE_LINES:
            break
    return stop


def _is_a_field(line: TextLine) -> bool:
    """Such as the date above an invoice's items."""
    return any(": " in f"{phrase.text} " for phrase in line.phrases[:-1])


def _share_of_gaps_kept(row: TextLine, line: TextLine) -> float:
    """Of a row's gaps, those that no phrase of another line bridges."""
    gaps = [(a.right, b.left) for a, b in pairwise(row.phrases)]
    bridged = sum(
        any(p.left <= start and p.right >= end for p in line.phrases) for start, end in gaps
    )
    return 1 - bridged / len(gaps)
