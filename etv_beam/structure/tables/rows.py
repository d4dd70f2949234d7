"""A table's rows: which of its lines begin one, and which rows are its head."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from statistics import median
from typing import NamedTuple, TypeAlias

from etv_beam.structure import marks
from etv_beam.structure.boxes import Box, Rule
from etv_beam.structure.phrases import TextLine
from etv_beam.structure.sheet import Sheet
from etv_beam.structure.tables.columns import Piece

MAX_HEAD_LINES = 8
MIN_HEAD_RULE_SHARE = 0.85
"""Of the table's width."""
MIN_RULED_ROWS = 3
MIN_STACKED_RECORDS = 3
TIGHT_RATIO = 0.85
"""Of the pitch within a cell to that between rows, where the spacing tells them apart."""
MAX_MISALIGNMENT = 0.6
"""In word heights."""
# Pitches, in word heights.
MAX_STAGGER = 0.75
MAX_PITCH_IN_CELL = 1.7


class PlacedLine(NamedTuple):
    line: TextLine
    pieces: list[Piece]

    @property
    def stub(self) -> str:
        """Its text in the first column."""
        return self.pieces[0].phrase.text if self.pieces[0].first == 0 else ""

    @property
    def values(self) -> set[int]:
        """The columns in which it has one."""
        return {
            column
            for phrase, column, _ in self.pieces
            if phrase.is_value or marks.AMOUNT_FIELD.fullmatch(phrase.text)
        }

    @property
    def is_labelled(self) -> bool:
        """Whether it has a label of its own, and something to go with it."""
        label = self.pieces[0].phrase
        is_a_label = bool(self.stub) or not label.is_value
        return len(self.pieces) > 1 and is_a_label and not marks.runs_on(label.text)

    @property
    def is_record(self) -> bool:
        return bool(self.stub) and self.is_labelled


Row: TypeAlias = list[PlacedLine]


def find_rows(
    sheet: Sheet, lines: list[PlacedLine], across: Sequence[Rule], box: Box
) -> tuple[list[Row], int]:
    """The rows, and how many of them are the head."""
    spaced = _spaced_rows(sheet, lines)
    count = _head_lines(sheet, lines, across, box, spaced)
    head = [row for strip in _strips(lines[:count], across) for row in _levels(sheet, strip)]
    strips = _strips(lines[count:], across)
    is_ruled = len(strips) >= MIN_RULED_ROWS and 2 * max(map(len, strips)) <= len(lines) + 2
    is_ruled |= len(strips) > 1 and not any(map(_holds_records, strips)) and bool(head)
    body = []
    for strip in strips:
        if is_ruled and not _holds_records(strip):
            body.append(strip)
        else:
            body += _spaced_rows(sheet, strip) or _records(sheet, strip)
    return head + body, len(head)


def _spaced_rows(sheet: Sheet, lines: list[PlacedLine]) -> list[Row]:
    """If rows lie further apart than the lines of a cell, wherever in its row a cell sits."""
    columns = defaultdict(list)
    for line in lines:
        for column in {piece.first for piece in line.pieces}:
            columns[column].append(line.line.middle)
    pitches = (b - a for middles in columns.values() for a, b in pairwise(middles))
    leading = sorted(pitch for pitch in pitches if pitch > MAX_STAGGER * sheet.height)
    if not leading or leading[0] > MAX_PITCH_IN_CELL * sheet.height:
        return []
    usual = median(pitch for pitch in leading if pitch * TIGHT_RATIO < leading[0])
    rows = [[lines[0]]]
    for above, line in pairwise(lines):
        if (line.line.middle - above.line.middle) * TIGHT_RATIO > usual:
            rows.append([])
        rows[-1].append(line)
    return rows if len(rows) > 1 and all(map(_is_one_record, rows)) else []


def _is_one_record(row: Row) -> bool:
    """Whatever the spacing says, values on two lines are of two rows, as are two labels."""
    starts = sum(line.is_record and not marks.runs_on(line.pieces[1].phrase.text) for line in row)
    return (
        starts < 2 and sum(bool(line.values - {0}) for line in row) < 2 and not _holds_records(row)
    )


def _strips(lines: list[PlacedLine], across: Sequence[Rule]) -> list[Row]:
    """The lines between each rule and the next."""
    ys = [rule.at for rule in across]
    return [[*strip] for _, strip in groupby(lines, lambda at: bisect_left(ys, at.line.middle))]


def _head_lines(
    sheet: Sheet, lines: list[PlacedLine], across: Sequence[Rule], box: Box, spaced: list[Row]
) -> int:
    """Those above the first rule right across, or else above the first row of data."""
    data = next((at for at, line in enumerate(lines) if is_data(line.pieces)), None)
    is_bold = [sheet.share(sheet.is_bold, line.line.words) > 1 / 2 for line in lines]
    for count, (above, below) in enumerate(pairwise(lines[: MAX_HEAD_LINES + 1]), start=1):
        between = (rule for rule in across if above.line.middle < rule.at < below.line.middle)
        ruled = sum(rule.covers(box.left, box.right) for rule in between)
        has_columns = any(len(line.pieces) > 1 for line in lines[:count])
        if ruled > MIN_HEAD_RULE_SHARE * box.width and has_columns:
            if sum(is_data(line.pieces) for line in lines[:count]) > 1:
                break
            return (
                count if data != 0 or is_bold[0] or len(_strips(lines, across)) < len(lines) else 0
            )
    if is_bold[0] and False in is_bold[: MAX_HEAD_LINES + 1]:
        plain = is_bold.index(False)
        data = plain if data is None or data > plain else data
    if data is None or data > MAX_HEAD_LINES:
        return len(spaced[0]) if spaced else 1
    if spaced:  # a row's label may start above its values
        data = max(start for start in accumulate(map(len, spaced), initial=0) if start <= data)
    while data and len(lines[data - 1].pieces) == 1 and lines[data - 1].stub[:1].isupper():
        data -= 1  # the label of the first group of rows
    return data


def is_data(line: list[Piece]) -> bool:
    """As against headings, which may be years, or numbers with no label before them."""
    values = [piece.phrase.text for piece in line[1:] if piece.phrase.is_value]
    are_years = all(map(marks.YEAR.fullmatch, values))
    is_labelled = line[0].first == 0 or (
        len(values) == len(line) - 1 and not line[0].phrase.is_value
    )
    return is_labelled and not are_years and 3 * len(values) >= len(line) - 1


def _levels(sheet: Sheet, lines: list[PlacedLine]) -> Iterator[Row]:
    """A head has a further row where the headings under one that spans begin."""
    row: Row = []
    for line in lines:
        above = [piece for placed in row for piece in placed.pieces]
        if any(
            a.first <= b.first
            and b.last <= a.last
            and (a.first, a.last) != (b.first, b.last)
            and sum(a.first <= other.first <= a.last for other in line.pieces) > 1
            for a in above
            for b in line.pieces
        ) or _is_over_several(sheet, above, line.pieces):
            yield row
            row = []
        row.append(line)
    yield row


def _is_over_several(sheet: Sheet, above: list[Piece], below: list[Piece]) -> bool:
    """For a heading too short to cross a column's edge. A cell's own lines are aligned."""
    return len(below) >= 2 * len(above) and any(
        a.first
        and all(
            min(abs(left), abs(right), abs(left + right) / 2) > MAX_MISALIGNMENT * sheet.height
            for b in below
            for left, right in [(a.phrase.left - b.phrase.left, a.phrase.right - b.phrase.right)]
        )
        and any(b.first <= a.last and a.first <= b.last for b in below)
        for a in above
    )


def _holds_records(strip: Row) -> bool:
    """Whether the lines between two rules are several rows."""
    labelled = [line for line in strip if line.is_labelled]
    if any(a.values & b.values - {0} for a, b in pairwise(labelled)):
        return True
    amounts = (p for line in strip for p in line.pieces if p.phrase.is_value)
    counts = Counter(piece.first for piece in amounts if piece.phrase.text[0] != "(")
    if sum(count > 1 for count in counts.values()) > 1:
        return True
    stacked = max(Counter(column for line in strip for column in line.values).values(), default=0)
    are_alike = all(line.is_record for line in strip) and not any(
        marks.runs_on(piece.phrase.text) for line in strip for piece in line.pieces
    )
    return max(stacked, len(strip) * are_alike) >= MIN_STACKED_RECORDS


def _records(sheet: Sheet, lines: list[PlacedLine]) -> list[Row]:
    pitches = [(b.line.middle - a.line.middle) / sheet.height for a, b in pairwise(lines)]
    opening = [pitch for pitch, line in zip(pitches, lines[1:], strict=True) if line.is_record]
    tight = TIGHT_RATIO * median(opening or [0])
    rows = [[lines[0]]]
    for pitch, line in zip(pitches, lines[1:], strict=True):
        row = rows[-1]
        values = set().union(*(above.values for above in row))
        if pitch < MAX_STAGGER:
            joins = not line.values & values
        else:
            # Values on two lines are of two rows, whatever the words say.
            amounts = {
                p.first for li in row for p in li.pieces if marks.NUMERAL.fullmatch(p.phrase.text)
            }
            starts = {p.first for p in line.pieces if p.phrase.text[:1].isupper()}
            has_room = not (line.values - {0} and values - {0}) and not line.values & values
            has_room &= not starts & amounts
            joins = (
                has_room and pitch < MAX_PITCH_IN_CELL and (pitch < tight or _continues(row, line))
            )
        if joins:
            row.append(line)
        else:
            rows.append([line])
    return rows


def _continues(row: Row, line: PlacedLine) -> bool:
    """Whether a line's words read as the rest of the cells above them."""
    taken = {piece.first for above in row for piece in above.pieces}
    if line.values & taken - {0}:
        return False
    if not line.stub:
        texts = [piece.phrase.text for piece in line.pieces]
        is_full = len(texts) > 1 and len(texts) >= len(taken - {0})
        return not is_full or any(map(marks.runs_on, texts)) or taken == {0}
    label = " ".join(above.stub for above in row).strip()
    if not label:
        return len(line.pieces) == 1 and marks.runs_on(line.stub)
    if label.endswith(":"):
        return False
    wraps = marks.runs_on(line.stub) and not marks.runs_on(label)
    is_left_open = bool(marks.OPEN_END.search(label)) and not marks.is_value(label)
    is_aside = line.stub.startswith("(") and len(line.pieces) == 1
    return wraps or is_left_open or is_aside
