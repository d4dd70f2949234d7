"""Names for a PDF's own fields, as a person who fills in the form would call them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from etv_beam.fields import wording
from etv_beam.fields.form import Form
from etv_beam.fields.pieces import Piece
from etv_beam.inputs.loaded_page import Widget
from etv_beam.records.field_kinds import CHECKED, UNCHECKED, FieldKind
from etv_beam.records.page import Field

# In word heights.
MAX_GAP, MAX_DROP, FIRST_LINE = 14, 1, 2


class Labelled(NamedTuple):
    """A widget with what the page prints for it."""

    widget: Widget
    label: str = ""
    has_colon: bool = False
    question: str = ""
    """That a button answers."""


def label_texts(form: Form, widgets: Sequence[Widget]) -> Iterator[Labelled]:
    """From the left, so that a label goes to the first field after it."""
    for box, widget in sorted((form.place(widget.quad), widget) for widget in widgets):
        before = form.left_of(
            box._replace(bottom=min(box.bottom, box.top + FIRST_LINE * form.height))
        )
        over = form.above(box, MAX_DROP)
        near: list[Piece] = []
        if over and abs(over.box.left - box.left) < form.height:
            near.append(over)
        if before and (gap := (box.left - before.box.right) / form.height) < MAX_GAP:
            near.insert(0 if before.has_colon or gap < 1 else 1, before)
        free = (p for p in near if p not in form.taken and any(map(str.isalpha, p.text)))
        if label := next(free, None):
            form.taken.add(label)
        yield Labelled(widget, label.name, label.has_colon) if label else Labelled(widget)


def widget_fields(widgets: Sequence[Labelled]) -> Iterator[Field]:
    counts = Counter(one.label for one in widgets)
    groups = defaultdict(list)
    for one in widgets:
        widget = one.widget
        if widget.is_checked is None:
            is_sure = one.has_colon and counts[one.label] == 1
            name = one.label if is_sure else _name(widget, one.label)
            yield Field(name, widget.value, FieldKind.TEXT.value, widget.quad, 1.0)
        else:
            groups[widget.name].append(one)
    for buttons in groups.values():
        yield from _buttons(buttons)


def _buttons(buttons: Sequence[Labelled]) -> Iterator[Field]:
    """Those of one field. Several are its options, and its tooltip is their question."""
    first = buttons[0]
    is_group = first.widget.is_radio or len({one.widget.value for one in buttons}) > 1
    chosen = []
    for widget, label, _, _ in buttons:
        name = (label or widget.value or widget.name) if is_group else _name(widget, label)
        state = CHECKED if widget.is_checked else UNCHECKED
        yield (field := Field(name, state, FieldKind.CHECKBOX.value, widget.quad, 1.0))
        chosen += [field] * bool(widget.is_checked)
    if is_group:
        quad = chosen[0].quad if chosen else first.widget.quad
        value = chosen[0].name if chosen else ""
        question = next((one.question for one in buttons if one.question), "")
        yield Field(_name(first.widget, question), value, FieldKind.TEXT.value, quad, 1.0)


def _name(widget: Widget, printed: str) -> str:
    """A tooltip that only repeats the internal name is none."""
    tooltip = widget.tooltip if widget.tooltip != widget.name else ""
    return wording.name_of(tooltip) or printed or widget.name
