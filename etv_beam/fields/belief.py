"""Which pairs to believe. A wrong one is worse than none."""

import math
from bisect import bisect
from collections.abc import Iterator, Sequence

from etv_beam.fields import wording
from etv_beam.fields.form import Form
from etv_beam.fields.pairs import MAX_LINE_GAP, MAX_LINES, MAX_ROW_GAP, Pair, Sign
from etv_beam.fields.spacing import NEAR, are_aligned, gap_between, is_in_corner, is_walled_off
from etv_beam.fields.vocabulary import COLUMN_HEAD, Asks, asked_by
from etv_beam.records.field_kinds import FieldKind
from etv_beam.records.page import Field
from etv_beam.records.roles import Role
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.structure.tables.grid import Table

MIN_PLAIN_CONFIDENCE, MIN_CONFIDENCE = 0.8, 0.9
"""Of the reading of a name, and of a value: in a plain pair, and in any other."""
MIN_EVIDENCE = 4
"""That makes a page a form. A plain pair counts two, and a telling one one."""
MIN_DIGITS = 4
"""Of a plain number after a label without a colon."""
MAX_FORM_COLUMNS = 4
MAX_PROSE_SHARE = 0.3
MAX_DISTANCE = 6
"""In word heights, from a plain pair to a doubtful one on a page of prose."""
WEIGHTS = {
    Sign.COLON: 1.0,
    Sign.WORDING: 0.9,
    Sign.BLANK: 0.85,
    Sign.CORNER: 0.85,
    Sign.COMPANY: 0.8,
}
"""How sure each sign makes a pair."""
NO_FIELDS = (Role.CODE, Role.FORMULA)
NO_DOUBTFUL_FIELDS = (
    Role.TITLE,
    Role.CAPTION,
    Role.FOOTNOTE,
    Role.FIGURE,
    Role.LIST_ITEM,
    Role.HEADER,
    Role.FOOTER,
)


def may_have_pairs(runs: Sequence[str], has_rules: bool) -> bool:
    """A quick look, which spares most pages of prose the search."""
    is_marked = has_rules or any(sign in "".join(runs) for sign in (*wording.COLONS, "__"))
    if is_marked and wording.prose_share(runs) < MAX_PROSE_SHARE:
        return True
    return any(map(wording.may_hold_a_label, runs))


def believed(form: Form, pairs: Sequence[Pair]) -> Iterator[Field]:
    if not (pairs := [pair for pair in pairs if _is_possible(form, pair)]):
        return
    are_plain = [_is_plain(pair) for pair in pairs]
    telling = [
        pair
        for pair, is_plain in zip(pairs, are_plain, strict=True)
        if is_plain or _is_telling(form, pair)
    ]
    is_form = len({pair.name for pair in telling}) + sum(are_plain) >= MIN_EVIDENCE
    levels = sorted(pair.label[0].middle for pair in telling)
    is_terse = wording.prose_share([piece.text for piece in form.pieces]) < MAX_PROSE_SHARE
    reach = math.inf if is_terse else MAX_DISTANCE * form.height
    for pair, is_plain in zip(pairs, are_plain, strict=True):
        first, last = (bisect(levels, pair.label[0].middle + by) for by in (-reach, reach))
        is_in_form = is_form and first < last
        if (
            is_plain
            or (is_in_form and _fits_a_form(form, pair, is_terse))
            or (is_terse and _fits_a_note(form, pair))
        ):
            read = min(form.confidence(pair.label), form.confidence(pair.answer))
            if read >= (MIN_PLAIN_CONFIDENCE if is_plain else MIN_CONFIDENCE):
                quad = form.quad(Box.around(piece.box for piece in pair.answer))
                confidence = round(read * WEIGHTS[pair.sign], 3)
                yield Field(pair.name, pair.value, FieldKind.TEXT.value, quad, confidence)


def _is_possible(form: Form, pair: Pair) -> bool:
    return (
        wording.could_be_label(pair.name)
        and len(pair.lines) <= MAX_LINES
        and all(token.text for piece in (*pair.label, *pair.answer) for token in piece.tokens)
        and any(map(str.isalnum, pair.value))
        and not wording.HINT.fullmatch(pair.value)
        and (
            form.part_of(pair.label[0].tokens[0]).role not in NO_FIELDS
            or wording.is_usual(pair.name)
        )
        and pair.lines[0][-1].tokens[-1] not in form.before_leaders  # as in a list of contents
        and not _is_an_option(form, pair)
        and not _may_be_cut_short(form, pair)
        and not _may_lack_its_start(form, pair)
        and not (": " in pair.value and not wording.is_usual(pair.name))
        and not _is_in_a_sentence(form, pair)
        and not _is_tabular(form, pair)
    )


def _is_an_option(form: Form, pair: Pair) -> bool:
    """As `Air` is in `Travel: Air  X  Rail`, where the cross may go with either."""
    line = pair.lines[0]
    texts = [
        token.text
        for piece in (*line, form.right_of(line[-1].box))
        if piece
        for token in piece.tokens
    ]
    return not marks.DIGIT.search(pair.value) and len(texts) > 1 and "X" in texts


def _is_in_a_sentence(form: Form, pair: Pair) -> bool:
    label = pair.label[0]
    before, over = form.left_of(label.box), form.above(label.box, 1 / 2)
    if before and label.box.left - before.box.right < form.height:
        return before not in form.taken and wording.is_sentence(before.text)
    return bool(
        over
        and over not in form.taken
        and wording.is_sentence(over.text)
        and not over.text.endswith((".", "?", "!", ":", ")"))
        and over.box.right > pair.lines[0][-1].box.right - form.height
        and wording.is_sentence(f"{label.text} {pair.value}")
    )


def _is_tabular(form: Form, pair: Pair) -> bool:
    """A column's head is no label of the cell under it, nor of the next head."""
    label, value = pair.label[-1], pair.answer[0]
    table = form.part_of(label.tokens[0]).inset
    columns = table.shape[1] if isinstance(table, Table) else 0
    if label.has_colon:  # it may be an item's, with its amounts after it
        rest = (p for p in form.level_with(label.box) if p.box.left > value.box.right)
        amounts = sum(form.is_free(piece) and marks.is_value(piece.text) for piece in rest)
        return amounts > (0 if columns else 1) and not wording.is_usual(pair.name)
    if pair.sign is Sign.BLANK:
        return columns > MAX_FORM_COLUMNS
    if any(COLUMN_HEAD.fullmatch(piece.text) for piece in form.level_with(label.box)):
        return True
    if pair.is_below:
        under = form.below(value.box, MAX_ROW_GAP)
        is_column = under and not under.is_label and wording.is_numeric(under.text)
        return bool(is_column) and wording.is_numeric(value.text)
    if wording.suits(pair.name, pair.value):
        return False
    row = form.left_of(label.box), form.right_of(pair.lines[0][-1].box)
    has_more = any(
        form.is_free(piece) and not marks.is_list_marker(piece.text) for piece in row if piece
    )
    return has_more and columns > 0


def _may_be_cut_short(form: Form, pair: Pair) -> bool:
    """Whether words that belong to nothing else stand close after the value's, or under them."""
    if _is_plain(pair) and wording.is_numeric(pair.value):
        return False
    end, last = pair.lines[0][-1].box, pair.lines[-1][0].box
    after, under = form.right_of(end), form.below(last, MAX_LINE_GAP)
    if after and form.is_free(after) and after.box.left - end.right < MAX_DISTANCE * form.height:
        return not form.walls(end.right, after.box.left, after.middle)
    if wording.is_numeric(pair.value):
        return False
    is_indented = under and under.box.left > pair.label[0].box.left + form.height
    return bool(under and is_indented and form.is_free(under) and not under.text.startswith("("))


def _may_lack_its_start(form: Form, pair: Pair) -> bool:
    """Whether words that belong to nothing else, set alike, stand just before the label's."""
    if _is_plain(pair):
        return False
    label = pair.label[0]
    before, over = form.left_of(label.box), form.above(label.box, MAX_LINE_GAP / 2)
    near = [over] if over and are_aligned(form, over, label) else []
    if (
        before
        and gap_between(form, before, label) < NEAR
        and not is_walled_off(form, before, label)
    ):
        near.append(before)
    return any(
        form.is_free(piece)
        and form.look(piece) == form.look(label)
        and marks.WORD.search(piece.text)
        and not wording.is_sentence(piece.text)
        for piece in near
    )


def _is_plain(pair: Pair) -> bool:
    """Whether it would be a field on any page."""
    name, value = pair.name, pair.value
    if not wording.is_usual(name) or wording.is_sentence(value) or wording.CODE.search(value):
        return False
    if pair.sign is Sign.COLON:
        is_fitting = asked_by(name) is Asks.WORDS or marks.DIGIT.search(value)
        return bool(is_fitting) and not marks.runs_on(name) and not value.endswith("%")
    if asked_by(name) is Asks.AMOUNT:
        return wording.suits(name, value) and bool(wording.MONEY.search(value))
    return wording.suits(name, value) and len(marks.DIGIT.findall(value)) >= MIN_DIGITS


def _is_telling(form: Form, pair: Pair) -> bool:
    """Whether it is worded or set out as prose would not be."""
    if pair.sign is Sign.COLON and not pair.is_below:
        is_tabbed = pair.answer[0].box.left - pair.label[-1].box.right > form.height
        if is_tabbed or pair.name.isupper():
            return not wording.is_numeric(pair.name) and len(pair.name) > 2
    is_usual = wording.is_usual(pair.name) and asked_by(pair.name) is not Asks.AMOUNT
    return pair.sign is Sign.BLANK or (is_usual and not marks.runs_on(pair.name))


def _fits_a_form(form: Form, pair: Pair, is_terse: bool) -> bool:
    name, value = pair.name, pair.value
    if pair.sign is not Sign.COLON:
        if wording.is_sentence(name) or wording.is_sentence(value) or wording.is_numeric(name):
            return False
        is_unchecked = pair.sign is not Sign.WORDING or asked_by(name) is Asks.WORDS
        return is_unchecked or wording.suits(name, value)
    stands_out = form.look(pair.label[-1]) != form.look(pair.answer[0])
    if wording.is_usual(name):
        return True
    if pair.is_below:  # it may as well be a heading over further labels
        is_answer = wording.is_sentence(pair.answer[0].text) or wording.is_numeric(value)
        return is_terse and (
            is_answer
            or (len(pair.lines) == 1 and (stands_out or is_in_corner(form, pair.label[0])))
        )
    return is_terse or not wording.is_sentence(value) or _is_telling(form, pair)


def _fits_a_note(form: Form, pair: Pair) -> bool:
    """On a page with little prose, but no other sign of being a form."""
    return (
        pair.sign in (Sign.COLON, Sign.BLANK)
        and not pair.is_below
        and form.part_of(pair.label[0].tokens[0]).role not in NO_DOUBTFUL_FIELDS
        and not wording.is_sentence(f"{pair.name} {pair.value}")
        and not wording.CODE.search(pair.value)
        and not (marks.runs_on(pair.value) and " " in pair.value)
        and not pair.value.endswith(("-", ","))
        and not (pair.value.endswith(".") and _is_in_a_paragraph(form, pair))
    )


def _is_in_a_paragraph(form: Form, pair: Pair) -> bool:
    over = form.above(pair.label[0].box, 1 / 2)
    return over is not None and over not in form.taken
