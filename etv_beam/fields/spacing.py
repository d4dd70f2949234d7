"""How pieces stand to each other, and to the rules round them."""

from etv_beam.fields.form import Form
from etv_beam.fields.pieces import Piece
from etv_beam.structure.boxes import Box, Rule

# In word heights.
NEAR = 2.5
MAX_OFFSET = 0.8
"""Between edges that are aligned."""
MAX_CORNER_GAP = 1.2


def gap_between(form: Form, before: Piece, after: Piece) -> float:
    return (after.box.left - before.box.right) / form.height


def is_walled_off(form: Form, before: Piece, after: Piece) -> bool:
    reach = form.height / 2
    return bool(form.walls(before.box.right - reach, after.box.left + reach, after.middle))


def are_ruled_apart(form: Form, upper: Piece, lower: Piece) -> bool:
    return bool(form.rules(Box(lower.box.left, upper.middle, lower.box.right, lower.middle)))


def are_aligned(form: Form, one: Piece, other: Piece) -> bool:
    shifts = one.box.left - other.box.left, one.box.right - other.box.right
    return min(map(abs, shifts)) < MAX_OFFSET * form.height


def blank_after(form: Form, piece: Piece) -> Rule | None:
    """A line to write on, that starts where the piece ends."""
    left, _, right, bottom = piece.box
    after = Box(right, piece.middle, right + NEAR * form.height, bottom + form.height / 2)
    start = max(right - form.height, (left + right) / 2)
    blank = next((rule for rule in form.rules(after) if rule.start > start), None)
    return None if blank and form.walls(start, blank.start + form.height, piece.middle) else blank


def is_underlined(form: Form, piece: Piece) -> bool:
    left, _, right, bottom = piece.box
    under = form.rules(Box(left, piece.middle, right, bottom + form.height / 2))
    return any(rule.covers(left, right) > (right - left) / 2 for rule in under)


def is_in_corner(form: Form, piece: Piece) -> bool:
    left, top, right, _ = piece.box
    reach = MAX_CORNER_GAP * form.height
    is_walled = piece.has_colon or form.walls(left - reach, left + form.height / 2, piece.middle)
    return bool(is_walled and form.rules(Box(left, top - reach / 2, right, piece.middle)))
