"""Where a table begins and ends: which of the lines around its rows belong to it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from etv_beam.structure import marks
from etv_beam.structure.phrases import TextLine
from etv_beam.structure.sheet import Sheet
from etv_beam.structure.tables.columns import Piece, pieces, separators
from etv_beam.structure.tables.likeness import is_a_field, is_aside
from etv_beam.structure.tables.rows import is_data

MAX_JOINING_LINES = 8
# In word heights.
MAX_BLANK_UNDER_HEAD = 4
MAX_BLANK_IN_HEAD = 1.0
MAX_BLANK_IN_CELL = 0.6


class _Extents(NamedTuple):
    """Of what each column holds. A line from outside may be much wider, as a heading is."""

    lefts: list[float]
    rights: list[float]

    @staticmethod
    def of(sheet: Sheet, lines: Sequence[TextLine]) -> "_Extents":
        xs, held = separators(sheet, lines, []), defaultdict(list)
        for line in lines:
            for phrase, first, last in pieces(sheet, line, xs):
                if first == last:
                    held[first].append(phrase)
        columns = [held[column] for column in sorted(held)]
        return _Extents(
            [min(phrase.left for phrase in column) for column in columns],
            [max(phrase.right for phrase in column) for column in columns],
        )

    def place(self, line: TextLine) -> list[Piece]:
        """Each phrase in the columns that it overlaps, or else in the nearest."""
        found = []
        for phrase in line.phrases:
            first = bisect_left(self.rights, phrase.left)
            last = bisect_left(self.lefts, phrase.right) - 1
            if first > last:
                is_left = first == len(self.lefts) or (
                    last >= 0 and phrase.left - self.rights[last] < self.lefts[first] - phrase.right
                )
                first = last = last if is_left else first
            found.append(Piece(phrase, first, last))
        return found


def extended(
    sheet: Sheet, lines: list[TextLine], above: list[TextLine], below: list[TextLine]
) -> list[TextLine]:
    """A table's lines, with those around it that are its head, its rows or its cells' ends."""
    if not (above or below) or len((columns := _Extents.of(sheet, lines)).lefts) < 2:
        return lines
    first = len(above) - _count_above(sheet, lines, above[::-1], columns)
    return [*above[first:], *lines, *below[: _count_below(sheet, lines, below, columns)]]


def _count_above(
    sheet: Sheet, lines: list[TextLine], above: list[TextLine], columns: _Extents
) -> int:
    """A lone line in the first column may be a title, unless the head goes on above it."""
    count, edge = 0, lines[0]
    has_head = not is_data(columns.place(next((li for li in lines if li.phrases[1:]), edge)))
    for number, line in enumerate(above, start=1):
        blank, parts = (edge.top - line.bottom) / sheet.height, columns.place(line)
        is_a_row = _keeps_to_columns(sheet, parts) and not is_a_field(line)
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
    sheet: Sheet, lines: list[TextLine], below: list[TextLine], columns: _Extents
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
