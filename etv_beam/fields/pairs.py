"""Labels and the pieces that may be their values, by where they stand."""

import math
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from etv_beam.fields import wording
from etv_beam.fields.form import Form
from etv_beam.fields.pieces import Piece
from etv_beam.fields.spacing import (
    MAX_OFFSET,
    NEAR,
    are_aligned,
    are_ruled_apart,
    blank_after,
    gap_between,
    is_in_corner,
    is_underlined,
    is_walled_off,
)
from etv_beam.fields.vocabulary import Asks, asked_by
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.text import direction

# In word heights.
MAX_GAP = 14
"""From a label to the words beside it. An amount may stand at any distance."""
MAX_DROP, MAX_DROP_IN_BOX = 1.3, 2.5
MAX_LINE_GAP = 0.75
MAX_ROW_GAP = 1.6
MAX_INDENT = 8
MAX_LINES = 12
MIN_SIZE_RATIO = 1.12


class Sign(Enum):
    """What marks a label as one."""

    COLON = auto()
    WORDING = auto()
    BLANK = auto()
    """A line to write on follows it."""
    CORNER = auto()
    """It is the small print in the corner of a ruled box."""
    COMPANY = auto()
    """It is in line with another label, and its value with that one's."""


class Pair(NamedTuple):
    label: list[Piece]
    lines: list[list[Piece]]
    sign: Sign
    is_below: bool = False

    @property
    def name(self) -> str:
        name = wording.name_of(" ".join(piece.text for piece in self.label))
        return name[1:] if _excess_of_opened(name) > 0 and name[0] == "(" else name

    @property
    def value(self) -> str:
        """Without the end of a bracket that is round the whole pair."""
        text = "\n".join(direction.join(piece.text for piece in line) for line in self.lines)
        return text.removesuffix(")") if _excess_of_opened(text) < 0 else text

    @property
    def answer(self) -> list[Piece]:
        return [piece for line in self.lines for piece in line]


def _excess_of_opened(text: str) -> int:
    return text.count("(") - text.count(")")


def find_pairs(form: Form) -> list[Pair]:
    """The surer kinds take their pieces first. Further lines are taken last of all."""
    pairs: list[Pair] = []
    for piece in form.pieces:
        if piece.is_label and _is_an_answer(form, piece):
            piece.is_label = False
    labels = [piece for piece in form.pieces if piece.is_label]
    for find, pieces in (
        (_beside, labels),
        (_over_or_under, labels),
        (_on_blank, form.pieces),
        (_in_corner, form.pieces),
    ):
        for piece in pieces:
            if piece not in form.taken and (pair := find(form, piece)):
                pairs.append(_take(form, pair))
    for pair in list(pairs):
        pairs += (_in_row if pair.is_below else _in_column)(form, pair)
    return [_whole(form, pair) for pair in pairs]


def _is_an_answer(form: Form, piece: Piece) -> bool:
    """As in `Paid by: Cash`, however much it is worded like a label."""
    if piece.has_colon or blank_after(form, piece) or not (before := form.left_of(piece.box)):
        return False
    after = form.right_of(piece.box)
    is_unanswered = after is None or after.is_label
    is_near = gap_between(form, before, piece) < NEAR or form.look(before) != form.look(piece)
    return before.has_colon and is_near and is_unanswered and not is_walled_off(form, before, piece)


def _take(form: Form, pair: Pair) -> Pair:
    form.taken.update(pair.label, pair.answer)
    return pair


def _sign(label: Piece) -> Sign:
    return Sign.COLON if label.has_colon else Sign.WORDING


def _beside(form: Form, label: Piece) -> Pair | None:
    if not (line := _line_after(form, label)):
        return None
    pair = (not label.has_colon and _on_blank(form, label)) or Pair([label], [line], _sign(label))
    if blank_after(form, line[-1]):  # as in `Paid: Yes ___ No ___`
        return None
    under = _under(form, label) if is_walled_off(form, label, line[0]) else None
    if under and not are_ruled_apart(form, label, under.answer[0]):  # its own box holds its value
        return None
    gap, is_fitting = gap_between(form, label, line[0]), wording.suits(pair.name, pair.value)
    if (
        pair.sign is Sign.WORDING
        and not is_fitting
        and form.is_bold(label)
        and form.is_bold(line[0])
    ):
        return None  # two heads
    if gap > NEAR and not is_fitting:
        is_far = gap > MAX_GAP and not (label.has_colon and marks.is_value(pair.value))
        blank = blank_after(form, label)
        if (
            is_far
            or (blank and blank.end < line[0].box.left + form.height)
            or _heads_a_block(form, label)
        ):
            return None
    return pair


def _line_after(form: Form, label: Piece) -> list[Piece]:
    """None of a table's row of several values."""
    first = form.right_of(label.box)
    if first is None or not form.is_free(first) or form.left_of(first.box) is not label:
        return []
    line = _line_from(form, first)
    after = form.right_of(line[-1].box)
    if (
        after
        and form.is_free(after)
        and marks.is_value(after.text)
        and marks.is_value(line[-1].text)
    ):
        return []
    return line


def _line_from(form: Form, first: Piece) -> list[Piece]:
    line = [first]
    while (after := form.right_of(line[-1].box)) and form.is_free(after):
        is_near = gap_between(form, line[-1], after) < NEAR and not is_walled_off(
            form, line[-1], after
        )
        is_near &= not (marks.is_value(after.text) and marks.is_value(line[-1].text))
        if not (is_near or wording.CURRENCY.fullmatch(line[-1].text)):
            break
        line.append(after)
    return line


def _heads_a_block(form: Form, label: Piece) -> bool:
    """Whether its value is rather what stands straight under it."""
    pair = _under(form, label)
    return pair is not None and form.right_of(pair.answer[-1].box) is None


def _over_or_under(form: Form, label: Piece) -> Pair | None:
    return _over(form, label) or _under(form, label)


def _over(form: Form, label: Piece) -> Pair | None:
    """On a line that has its label in small print under it."""
    value = form.above(label.box, MAX_DROP)
    if (
        value is None
        or label.has_colon
        or not form.is_free(value)
        or form.size(value) < MIN_SIZE_RATIO * form.size(label)
        or not are_ruled_apart(form, value, label)
        or is_in_corner(form, label)
        or form.above(value.box, MAX_LINE_GAP)
        or form.below(label.box, MAX_LINE_GAP)
        or not are_aligned(form, label, value)
    ):
        return None
    return Pair([label], [[value]], Sign.WORDING)


def _under(form: Form, label: Piece) -> Pair | None:
    box = _room(form, label)
    first = form.below(box, MAX_DROP_IN_BOX if is_in_corner(form, label) else MAX_DROP)
    if first is None or not form.is_free(first):
        return None
    if blank_after(form, label) or blank_after(form, first):
        return None
    indent = (first.box.left - label.box.left) / form.height
    shifts = indent * form.height, first.box.right - label.box.right
    is_aligned = min(*map(abs, shifts), abs(sum(shifts)) / 2) < MAX_OFFSET * form.height
    if not (is_aligned or indent > 0):
        return None
    if any(
        _is_claimed(form, first, near(first.box), label) for near in (form.left_of, form.right_of)
    ):
        return None
    return Pair([label], [[first]], _sign(label), is_below=True)


def _is_claimed(form: Form, piece: Piece, neighbour: Piece | None, label: Piece) -> bool:
    """Whether a piece rather goes with its neighbour, which has no label of its own above it."""
    if neighbour is None or neighbour.is_label or neighbour in form.taken:
        return False
    before, after = sorted((piece, neighbour), key=lambda one: one.box.left)
    if is_walled_off(form, before, after) or gap_between(form, before, after) > MAX_GAP:
        return False
    over = form.above(neighbour.box, MAX_DROP_IN_BOX)
    return over is None or over is label or abs(over.middle - label.middle) > form.height / 2


def _room(form: Form, label: Piece) -> Box:
    """The label's box, widened as far as a value under it may be indented."""
    if not (label.has_colon or is_in_corner(form, label)):
        return label.box
    right = label.box.right + MAX_INDENT * form.height
    walls = [wall.at for wall in form.walls(label.box.right, right, label.middle)]
    after = form.right_of(label.box)
    right = min(right, *walls, after.box.left if after else math.inf)
    return label.box._replace(right=max(right, label.box.right))


def _in_corner(form: Form, label: Piece) -> Pair | None:
    if not is_in_corner(form, label) or not (pair := _under(form, label)):
        return None
    [value] = pair.answer
    is_smaller = form.size(value) > MIN_SIZE_RATIO * form.size(label)
    is_parted = are_ruled_apart(form, label, value)
    # A table's head fills its cell.
    is_tight = form.walls(label.box.right, label.box.right + NEAR * form.height, label.middle)
    return pair._replace(sign=Sign.CORNER) if is_smaller and not (is_parted or is_tight) else None


def _on_blank(form: Form, label: Piece) -> Pair | None:
    if not (blank := blank_after(form, label)) or not (line := _line_after(form, label)):
        return None
    if is_underlined(form, label):  # so it was filled in itself
        return None
    left, right = line[0].box.left, line[-1].box.right
    # A heading's underline is just as long as its words.
    is_roomy = blank.end - blank.start > right - left + form.height
    is_on_it = blank.covers(left, right) > (right - left) / 2
    return Pair([label], [line], Sign.BLANK) if is_roomy and is_on_it else None


def _in_column(form: Form, pair: Pair) -> Iterator[Pair]:
    """OCR loses colons, and no list has every label. Over an amount stand an invoice's items."""
    is_amount = asked_by(pair.name) is Asks.AMOUNT
    for step in (form.below, form.above):
        last = pair
        while (label := step(last.label[0].box, MAX_ROW_GAP)) and form.is_free(label):
            line = _line_after(form, label)
            if not (
                line
                and are_aligned(form, label, last.label[0])
                and are_aligned(form, line[0], last.answer[0])
                and form.look(label) == form.look(last.label[0])
                and not (is_amount and step == form.above and wording.MONEY.search(line[-1].text))
            ):
                break
            yield (last := _take(form, Pair([label], [line], Sign.COMPANY)))


def _in_row(form: Form, pair: Pair) -> Iterator[Pair]:
    """Beside a label that stands out over its value, those that are set alike."""
    label, value = pair.label[0], pair.answer[0]
    if form.look(label) == form.look(value) or _starts_a_column(form, value):
        return
    for other in form.level_with(label.box):
        is_alike = form.is_free(other) and form.look(other) == form.look(label)
        if is_alike and (found := _under(form, other)):
            [answer] = found.answer
            is_level = abs(answer.middle - value.middle) < form.height / 2
            if (
                is_level
                and form.look(answer) == form.look(value)
                and not _starts_a_column(form, answer)
            ):
                yield _take(form, found._replace(sign=Sign.COMPANY))


def _starts_a_column(form: Form, value: Piece) -> bool:
    under = form.below(value.box, MAX_DROP)
    return under is not None and form.look(under) == form.look(value)


def _whole(form: Form, pair: Pair) -> Pair:
    """With the start of a label that was cut in two, and all the lines of its value."""
    if start := _start_of_label(form, pair.label[0]):
        pair = pair._replace(label=[start, *pair.label])
    lines = pair.lines
    while len(lines) <= MAX_LINES and (piece := _next_line(form, pair)):
        lines.append(_line_from(form, piece))
        form.taken.update(lines[-1])
    return _take(form, pair)


def _start_of_label(form: Form, label: Piece) -> Piece | None:
    over = form.above(label.box, MAX_LINE_GAP)
    if over is None or over in form.taken or over.has_colon or not are_aligned(form, over, label):
        return None
    return over if marks.OPEN_END.search(over.text.lower()) else None


def _next_line(form: Form, pair: Pair) -> Piece | None:
    label, last = pair.label[-1], pair.lines[-1][0]
    piece = form.below(last.box, MAX_LINE_GAP)
    if piece is None or not form.is_free(piece):
        return None
    if len(pair.lines) == 1 and wording.suits(pair.name, last.text):
        return None
    if len(pair.lines) == 1 and marks.is_value(last.text):
        return None
    # A long value may wrap to under its label.
    least = label.box.left if len(last.tokens) >= wording.MIN_SENTENCE_WORDS else last.box.left
    offset = MAX_OFFSET * form.height
    before = form.left_of(piece.box)
    if (
        not min(least, last.box.left) - offset < piece.box.left < last.box.left + offset
        or blank_after(form, piece)
        or (before and before.box.right > label.box.left and before is not label)
        or form.rules(Box(label.box.left, last.middle, label.box.left + form.height, piece.middle))
    ):
        return None
    return piece
