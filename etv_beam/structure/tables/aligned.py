"""Tables that only the alignment of their words gives away."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from etv_beam.structure import marks
from etv_beam.structure.boxes import Rules
from etv_beam.structure.phrases import TextLine
from etv_beam.structure.sheet import Sheet
from etv_beam.structure.tables.columns import Extents, Piece
from etv_beam.structure.tables.grid import Table, lay_out
from etv_beam.structure.tables.likeness import is_aside, is_table
from etv_beam.structure.tables.rows import is_data

MAX_LONE_LINES, MAX_WRAPPED_LINES = 4, 14
"""In a row, of lines with a single phrase: labels of groups, or close lines of one column."""
MAX_JOINING_LINES = 8
MAX_CAPTION_LINES = 3
LINES_COMPARED = 4
MIN_SHARE_OF_GAPS = 0.5
# In word heights.
MIN_WIDEST_GAP = 0.9
MIN_GAP_IN_PROSE = 1.6
MAX_BLANK = 2.6
MAX_BLANK_UNDER_HEAD = 4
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


def extended(
    sheet: Sheet, lines: list[TextLine], above: list[TextLine], below: list[TextLine]
) -> list[TextLine]:
    """A table's lines, with those around it that are its head, its rows or its cells' ends."""
    if not (above or below) or len((columns := Extents.of(sheet, lines)).lefts) < 2:
        return lines
    first = len(above) - _count_above(sheet, lines, above[::-1], columns)
    return [*above[first:], *lines, *below[: _count_below(sheet, lines, below, columns)]]


def _count_above(
    sheet: Sheet, lines: list[TextLine], above: list[TextLine], columns: Extents
) -> int:
    """A lone line in the first column may be a title, unless the head goes on above it."""
    count, edge = 0, lines[0]
    has_head = not is_data(columns.place(next((li for li in lines if li.phrases[1:]), edge)))
    for number, line in enumerate(above, start=1):
        blank, parts = (edge.top - line.bottom) / sheet.height, columns.place(line)
        is_a_row = _keeps_to_columns(sheet, parts) and not _is_a_field(line)
        is_in_stub = parts[-1].last == 0
        is_a_heading = parts[0].first > 0 and not _is_a_sentence(sheet, line)
        most = MAX_BLANK_IN_HEAD if has_head else MAX_BLANK_UNDER_HEAD
        if blank > most or is_aside(line) or not (is_a_row or is_in_stub or is_a_heading):
            break
        is_level = is_in_stub and (blank < 0 or marks.runs_on(edge.text)) and count == number - 1
        if is_a_row or (is_a_heading and blank < MAX_BLANK_IN_HEAD) or is_level:
            count, has_head = number, has_head or not (is_in_stub or is_data(parts))
        edge = line
    return count


def _count_below(
    sheet: Sheet, lines: list[TextLine], below: list[TextLine], columns: Extents
) -> int:
    edge = lines[-1]
    usual = (edge.top - lines[-2].bottom) / sheet.height if len(lines) > 1 else 0
    for count, line in enumerate(below):
        blank, parts = (line.top - edge.bottom) / sheet.height, columns.place(line)
        if len(parts) > 1:
            fits = blank < max(usual, 0) + MAX_BLANK_IN_HEAD and _keeps_to_columns(sheet, parts)
        else:
            fits = blank < MAX_BLANK_IN_CELL and parts[0].first == parts[0].last
            fits &= parts[0].first > 0 or blank < 0 or marks.runs_on(line.text)
        if not fits or is_aside(line):
            return count
        edge = line
    return len(below)


def _keeps_to_columns(sheet: Sheet, parts: list[Piece]) -> bool:
    return (
        len(parts) > 1
        and all(a.last < b.first for a, b in pairwise(parts))
        and not any(part.first < part.last and part.phrase.is_prose(sheet) for part in parts)
    )


def _is_a_sentence(sheet: Sheet, line: TextLine) -> bool:
    is_prose = any(phrase.is_prose(sheet) for phrase in line.phrases)
    return is_prose and not sheet.is_bold[line.words].all()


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
            if all(map(_is_a_field, recent)) and len(rows) <= len(recent) and not _is_a_field(line):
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


def _is_a_field(line: TextLine) -> bool:
    """Such as the date above an invoice's items."""
    return any(": " in f"{phrase.text} " for phrase in line.phrases[:-1])


def _share_of_gaps_kept(row: TextLine, line: TextLine) -> float:
    """Of a row's gaps, those that no phrase of another line bridges."""
    lefts = [phrase.left for phrase in line.phrases]
    bridged = sum(
        (at := bisect_right(lefts, a.right)) > 0 and line.phrases[at - 1].right >= b.left
        for a, b in pairwise(row.phrases)
    )
    return 1 - bridged / (len(row.phrases) - 1)
