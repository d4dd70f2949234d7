"""Whether a line, a paragraph or a table goes on where the next one starts."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from etv_beam.formats.hyphens import HYPHENS, SOFT_HYPHEN
from etv_beam.formats.tables import Table
from etv_beam.records.page import Block, Line
from etv_beam.records.roles import Role
from etv_beam.structure import marks
from etv_beam.text import direction

# In line heights.
MAX_INDENT = 3
MIN_INDENT = 0.6
MIN_PROSE_LENGTH = 30
"""Of a line, in Latin letters. Shorter ones are labels, addresses or the items of a receipt."""
MAX_COLUMN_SHIFT = 0.04
"""Of a table's width, between two of its parts that have no header to compare."""
MAX_REMINDER_LINES = 2
REFERENCE_MARKS = ("*", "†", "‡", "¶")

SENTENCE_END = re.compile(
    r"[.!?:\u3002\uff01\uff1f\u061f\u0964][\"'\u201d\u2019\u00bb)\]]*\d{0,3}$"
)
_OPEN_END = re.compile(r"(\S+ ){4}(an?|the|of|and|or|for|to|in|with|by|from)$")
_CONTINUED = r"(continued|cont['\u2019]?d\.?|cont\.|concluded|fortsetzung|suite|continuaci.n)"
_REMINDER = re.compile(rf"(?i)\({_CONTINUED}\)|^\W*(table )?{_CONTINUED}( (on|from) .*page)?\W*$")


class Placed(NamedTuple):
    block: Block
    page: int


def length(quad: Sequence[float]) -> float:
    return math.dist(quad[0:2], quad[2:4])


def height(quad: Sequence[float]) -> float:
    return math.dist(quad[0:2], quad[6:8])


def offset(quad: Sequence[float], frame: Sequence[float]) -> tuple[float, float]:
    """How far along and down a quad starts from the start of `frame`, however that is turned."""
    angle = math.atan2(frame[3] - frame[1], frame[2] - frame[0])
    x, y = quad[0] - frame[0], quad[1] - frame[1]
    return x * math.cos(angle) + y * math.sin(angle), y * math.cos(angle) - x * math.sin(angle)


def lines_of(block: Block) -> list[Line]:
    return [line for line in block.lines if line.text]


def kept_breaks(block: Block) -> list[bool]:
    """After each line but the last: whether the writer ended it, and not the margin."""
    pairs = list(pairwise(lines_of(block)))
    if block.role in (Role.FIGURE, Role.FORMULA, Role.TABLE, Role.TITLE):
        return [block.role != Role.TITLE] * len(pairs)
    is_narrow = not _has_long_lines(block)
    return [
        not _is_mid_sentence(line.text, following.text)
        and (is_narrow or _has_room(block, line, following) or _is_an_entry(line))
        for line, following in pairs
    ]


def starts_a_column(before: Placed, after: Placed) -> bool:
    _, down = offset(after.block.quad, before.block.quad)
    return after.page > before.page or down < height(before.block.quad) / 2


def continues_paragraph(before: Block, after: Block) -> bool:
    """For blocks that the end of a column or a figure has parted."""
    last, first = lines_of(before)[-1], lines_of(after)[0]
    runs_on = any(marks.runs_on(line.text) for line in before.lines[1:])
    is_a_label = not (runs_on or _has_long_lines(before))
    if is_a_label or not any(map(str.isalpha, last.text)):
        return False
    if _is_mid_sentence(last.text, first.text):
        return not SENTENCE_END.search(last.text)
    # A name or a noun may start the column, and some scripts have no capitals.
    is_indented = length(after.quad) - length(first.quad) > MAX_INDENT * height(first.quad) or (
        offset(first.quad, after.quad)[0] > MIN_INDENT * height(first.quad)
        and not direction.is_right_to_left([first.text])
    )
    return (
        _is_prose(before)
        and _has_long_lines(after)
        and any(SENTENCE_END.search(word.text) for line in after.lines for word in line.words)
        and not SENTENCE_END.search(last.text)
        and not _has_room(before, last, first)
        and not is_indented
    )


def is_a_note(block: Block) -> bool:
    """For one that follows a figure or a table: its source, or what a mark in it means."""
    return block.role == Role.FOOTNOTE or (
        block.role in (Role.TEXT, Role.LIST_ITEM)
        and bool(marks.NOTE.match(block.text) or block.text.startswith(REFERENCE_MARKS))
    )


def is_a_reminder(block: Block) -> bool:
    """Such as "Table 2 (continued)"."""
    is_a_caption = block.role == Role.CAPTION and re.search(rf"(?i)\b{_CONTINUED}\W*$", block.text)
    is_brief = len(block.lines) <= MAX_REMINDER_LINES and not block.cells
    return is_brief and bool(is_a_caption or _REMINDER.search(block.text))


def repeated_rows(table: Table, before: Placed, more: Table, after: Placed) -> int | None:
    """How many rows `more` repeats of the table that it continues. None if it is another table."""
    is_next = after.page <= before.page + 1 and starts_a_column(before, after)
    if more.width != table.width or not is_next:
        return None
    count = max(table.head, 1)
    if _squeezed(table, count) == _squeezed(more, count):
        overhangs = any(c.row + c.row_span > count for r in more.rows[:count] for c in r.cells)
        return 0 if overhangs else count
    is_headless = not more.head and after.page > before.page
    return 0 if is_headless and _columns_agree(before.block, after.block) else None


def _squeezed(table: Table, rows: int) -> list[list[str]]:
    return [["".join(cell.text.lower().split()) for cell in row.cells] for row in table.rows[:rows]]


def _columns_agree(first: Block, second: Block) -> bool:
    def edges(block: Block) -> dict[int, float]:
        return {cell.column: offset(cell.quad, block.quad)[0] for cell in block.cells}

    ours, theirs, most = edges(first), edges(second), MAX_COLUMN_SHIFT * length(first.quad)
    return all(abs(ours[column] - theirs[column]) < most for column in ours.keys() & theirs.keys())


def _is_mid_sentence(line: str, following: str) -> bool:
    is_divided = line[-1] in HYPHENS + SOFT_HYPHEN and line[-2:-1].isalpha()
    word = following.split(" ", 1)[0]
    is_an_address = word == following and marks.ADDRESS.search(word) and not marks.runs_on(line)
    goes_on = (marks.runs_on(word) and not is_an_address) or _OPEN_END.search(line)
    return not marks.is_list_marker(word) and bool(is_divided or goes_on)


def _has_room(block: Block, line: Line, following: Line) -> bool:
    """Whether the next word would have fitted on the line."""
    word = direction.split_words(following.text)[0]
    needed = length(following.quad) * len(word) / len(following.text)
    return length(block.quad) - length(line.quad) > needed + MAX_INDENT * height(line.quad)


def _is_an_entry(line: Line) -> bool:
    """Of a list of contents or of prices, whose end is set at the margin."""
    return (
        ". . . ." in line.text
        or "...." in line.text
        or any(
            abs(offset(right.quad, left.quad)[0]) - length(left.quad)
            > MAX_INDENT * height(line.quad)
            for left, right in pairwise(line.words)
            if marks.is_value(right.text)
        )
    )


def _has_long_lines(block: Block) -> bool:
    return any(direction.printed_length(line.text) >= MIN_PROSE_LENGTH for line in block.lines)


def _is_prose(block: Block) -> bool:
    return len(block.lines) > 1 and _has_long_lines(block) and not any(kept_breaks(block))
