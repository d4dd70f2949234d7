"""Check boxes with their labels, and the questions that they answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from etv_beam.fields import wording
from etv_beam.fields.belief import MIN_PLAIN_CONFIDENCE
from etv_beam.fields.check_boxes import CheckBox, lines_of
from etv_beam.fields.form import Form
from etv_beam.fields.pieces import Piece
from etv_beam.fields.spacing import MAX_OFFSET, NEAR
from etv_beam.records.field_kinds import CHECKED, UNCHECKED, FieldKind
from etv_beam.records.page import Field
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box

# In word heights.
MAX_HEAD_GAP = 2
MAX_LINE_GAP, MAX_LIST_GAP = 0.4, 1.8
MAX_LABEL_LINES = 4


class Option(NamedTuple):
    box: CheckBox
    label: list[Piece]
    """Its lines. It has none where nothing stands near."""

    @property
    def name(self) -> str:
        return wording.name_of(" ".join(piece.text for piece in self.label))

    @property
    def start(self) -> Box:
        """The box or its label, whichever comes first on their line."""
        level = (piece.box for piece in self.label[:1] if piece.box.bottom > self.box.box.top)
        return min([self.box.box, *level])


class Choice(NamedTuple):
    question: Piece | None
    options: list[Option]


def find_choices(form: Form, boxes: Sequence[CheckBox]) -> list[Choice]:
    """A box goes with the question on its line, or else with the box over it or before it."""
    choices: list[Choice] = []
    above: list[tuple[Option, Choice]] = []
    for line in lines_of(boxes):
        options = list(_options(form, line, [option for option, _ in above]))
        form.taken.update(piece for option in options for piece in option.label)
        own: list[tuple[Option, Choice]] = []
        is_asked = False
        for option in options:
            last, choice = own[-1] if own else (None, None)
            question = _question_before(form, option, last)
            if not (is_asked := is_asked or question is not None):
                choice = next((c for o, c in above if _is_under(form, option.box, o)), choice)
                question = _question_over(form, option)
            if question or choice is None:
                choices.append(choice := Choice(question, []))
                form.taken.update(filter(None, [question]))
            choice.options.append(option)
            own.append((option, choice))
        above = own + [pair for pair in above if _is_just_over(form, pair[0], line[0].box)]
    return choices


def legible_names(form: Form, choices: Sequence[Choice]) -> set[str]:
    """A box garbles a word that OCR takes it into, which then counts if it is clear elsewhere."""
    options = (option for choice in choices for option in choice.options)
    return {option.name for option in options if _is_legible(form, option)}


def _is_legible(form: Form, option: Option) -> bool:
    if not any(map(str.isalnum, option.name)):
        return False
    first, box = option.label[0], option.box
    is_apart = _gap(box, first) > 0 or first.box.bottom <= box.box.top
    return is_apart or form.confidence(option.label) >= MIN_PLAIN_CONFIDENCE


def choice_fields(
    form: Form, question: Piece | None, options: Sequence[Option], legible: set[str]
) -> Iterator[Field]:
    """One for each box that has a label, and one that gives the question all its answers."""
    chosen = []
    for option in options:
        if option.name in legible:
            confidence = round(option.box.confidence * form.confidence(option.label), 3)
            state, quad = CHECKED if option.box.is_checked else UNCHECKED, form.quad(option.box.box)
            yield (field := Field(option.name, state, FieldKind.CHECKBOX.value, quad, confidence))
            chosen += [(option, field)] * option.box.is_checked
    is_whole = len(chosen) == sum(option.box.is_checked for option in options)
    if question and chosen and is_whole and len(options) > 1:
        value = "\n".join(field.name for _, field in chosen)
        around = Box.around(
            box for option, _ in chosen for box in (option.box.box, option.label[0].box)
        )
        confidence = min(form.confidence([question]), *(field.confidence for _, field in chosen))
        yield Field(
            question.name, value, FieldKind.TEXT.value, form.quad(around), round(confidence, 3)
        )


def _options(form: Form, line: list[CheckBox], above: list[Option]) -> Iterator[Option]:
    """Labels follow their boxes, unless the line ends in a box, as `Yes ☐ No ☐` does."""
    after = [_near(form, box, form.right_of(box.box), line) for box in line]
    before = [_near(form, box, form.left_of(box.box), line) for box in line]
    labels = before if all(before) and not after[-1] else after
    gaps = [
        (_gap(box, left), _gap(box, right))
        for box, left, right in zip(line, before, after, strict=True)
        if left and right
    ]
    if len(gaps) == len(line) and all(2 * left < right for left, right in gaps):
        labels = before
    for box, label in zip(line, labels, strict=True):
        if label:
            yield Option(box, _lines_of_label(form, label, box))
        elif len(line) > 1:  # a grid
            head = form.above(box.box, MAX_HEAD_GAP)
            heads = (o.label for o in above if _is_under(form, box, o) and o.start == o.box.box)
            yield Option(box, next(heads, [head] if head and head not in form.taken else []))
        else:
            far, rest = form.left_of(box.box), form.right_of(box.box)
            # What follows may be another answer, whose box was missed.
            is_last = rest is None or rest.has_colon
            yield Option(box, [far] if far and is_last and far not in form.taken else [])


def _gap(box: CheckBox, piece: Piece) -> float:
    return max(piece.box.left - box.box.right, box.box.left - piece.box.right)


def _near(form: Form, box: CheckBox, piece: Piece | None, line: list[CheckBox]) -> Piece | None:
    """The piece, if no other box stands between."""
    if piece is None or piece in form.taken or _gap(box, piece) > NEAR * form.height:
        return None
    if piece.text[-1:] in ".)" and marks.is_list_marker(piece.text):
        return None
    start, end = sorted((box.box.left, piece.box.left))
    return None if any(start < other.box.left < end for other in line) else piece


def _lines_of_label(form: Form, first: Piece, box: CheckBox) -> list[Piece]:
    lines = [first]
    while len(lines) < MAX_LABEL_LINES and (piece := form.below(lines[-1].box, MAX_LINE_GAP)):
        is_aligned = abs(piece.box.left - first.box.left) < MAX_OFFSET * form.height
        goes_on = marks.runs_on(piece.text) and wording.is_sentence(lines[-1].text)
        if not (is_aligned and goes_on and first.box.left > box.box.left):
            break
        lines.append(piece)
    return lines


def _is_just_over(form: Form, option: Option, box: Box) -> bool:
    bottom = max([option.box.box.bottom, *(piece.box.bottom for piece in option.label)])
    return box.top - bottom < MAX_LIST_GAP * max(form.height, box.height)


def _is_under(form: Form, box: CheckBox, over: Option) -> bool:
    is_aligned = abs(box.box.left - over.box.box.left) < MAX_OFFSET * form.height
    return is_aligned and _is_just_over(form, over, box.box)


def _question_before(form: Form, option: Option, last: Option | None) -> Piece | None:
    piece = form.left_of(option.start)
    if piece is None or piece in form.taken or (last and piece.box.left < last.box.box.left):
        return None
    if _asks(piece):
        return piece
    # Any other may be the value of a label before it.
    before = form.left_of(piece.box)
    is_first = before is None or marks.is_list_marker(before.text)
    is_worded = any(map(str.isalpha, piece.text)) and not marks.is_list_marker(piece.text)
    return piece if is_first and is_worded else None


def _question_over(form: Form, option: Option) -> Piece | None:
    piece = form.above(Box.around([option.box.box, option.start]), MAX_LIST_GAP)
    if piece is None or piece in form.taken or not _asks(piece):
        return None
    after = form.right_of(piece.box)
    is_answered = (
        after and piece.has_colon and after.box.left < piece.box.right + NEAR * form.height
    )
    return None if is_answered else piece


def _asks(piece: Piece) -> bool:
    return piece.has_colon or piece.text.endswith(wording.QUESTION_MARKS)
