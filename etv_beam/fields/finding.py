"""All of a page's fields. Each kind takes its words before the next looks at what is left."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from etv_beam.fields import box_words
from etv_beam.fields.belief import believed, may_have_pairs
from etv_beam.fields.check_boxes import CheckBox, in_company
from etv_beam.fields.choices import choice_fields, find_choices, legible_names
from etv_beam.fields.drawn_boxes import drawn_boxes
from etv_beam.fields.form import Form
from etv_beam.fields.pairs import find_pairs
from etv_beam.fields.pieces import Token
from etv_beam.fields.widgets import Labelled, label_texts, widget_fields
from etv_beam.imaging import geometry
from etv_beam.inputs.loaded_page import Widget
from etv_beam.records.page import Block, Field, Word
from etv_beam.records.roles import Role
from etv_beam.structure.blocks import Layout, Looks, lay_out_page

MIN_COVERED_SHARE = 0.5


def lay_out_with_fields(
    words: Sequence[Word],
    size: tuple[int, int],
    looks: Looks,
    widgets: Sequence[Widget] = (),
    barcodes: Sequence[Field] = (),
) -> tuple[list[Block], float, list[Field]]:
    """The blocks, the text's rotation and the fields, in one call that a child process can make."""
    layout = lay_out_page(words, *size, looks)
    fields = [*find_fields(words, size[0], layout, looks, widgets, barcodes), *barcodes]
    return layout.blocks, layout.rotation, _in_order(fields, layout)


def find_fields(
    words: Sequence[Word],
    width: int,
    layout: Layout,
    looks: Looks,
    widgets: Sequence[Widget],
    barcodes: Sequence[Field],
) -> Iterator[Field]:
    if (sheet := layout.sheet) is None:
        yield from widget_fields([*map(Labelled, widgets)])
        return
    drawn = [] if looks.picture is None else list(drawn_boxes(sheet, words, looks.picture, width))
    texts, rules = [sheet.text(run) for run in sheet.runs], layout.artwork.rules
    may_have_boxes = in_company(drawn) or box_words.MAY_BE_SPELT.search("\n".join(texts))
    if not (widgets or may_have_boxes or may_have_pairs(texts, bool(rules.across))):
        return
    form = Form(sheet, [word.confidence for word in words], rules, layout.parts)
    runs = form.runs(left_out=_covered([word.quad for word in words], widgets))
    boxes = [box._replace(box=form.mirrored(box.box)) for box in drawn]
    boxes = box_words.with_contents(form, runs, [*boxes, *box_words.spelt_boxes(form, runs)])
    # A QR code's corners look like checked boxes.
    covered = _covered([form.quad(box.box) for box in boxes], [*widgets, *barcodes])
    boxes = in_company([box for at, box in enumerate(boxes) if at not in covered])
    if all(box.is_checked for box in boxes):  # as a chart's legend seems to be
        figures = [
            form.mirrored(part.inset.box)
            for part in layout.parts
            if part.role is Role.FIGURE and part.inset
        ]
        boxes = [box for box in boxes if not any(map(box.box.shared, figures))]
    yield from _pair_up(form, runs, boxes, widgets)


def _pair_up(
    form: Form, runs: list[list[Token]], boxes: list[CheckBox], widgets: Sequence[Widget]
) -> Iterator[Field]:
    buttons = {
        CheckBox(form.place(widget.quad), widget.is_checked, is_plain=True): widget
        for widget in widgets
        if widget.is_checked is not None
    }
    form.cut(box_words.cut_at_boxes(form, runs, [*buttons, *boxes]))
    choices = find_choices(form, [*buttons, *boxes])
    legible = legible_names(form, choices)
    labelled = list(label_texts(form, [widget for widget in widgets if widget.is_checked is None]))
    for question, options in choices:
        asked = question.name if question else ""
        own = (option for option in options if option.box in buttons)
        labelled += [Labelled(buttons[option.box], option.name, question=asked) for option in own]
        printed = [option for option in options if option.box not in buttons]
        yield from choice_fields(form, question, printed, legible)
    yield from widget_fields(labelled)
    yield from believed(form, find_pairs(form))


def _covered(quads: Sequence[Sequence[float]], by: Sequence[Widget | Field]) -> set[int]:
    if not by or not quads:
        return set()
    cover = geometry.unflatten(one.quad for one in by)
    shares = geometry.covered_share(geometry.unflatten(quads), cover)
    return set(np.flatnonzero(shares > MIN_COVERED_SHARE).tolist())


def _in_order(fields: list[Field], layout: Layout) -> list[Field]:
    """From the top, and along each line the way that the page reads."""
    if len(fields) < 2:
        return fields
    sheet = layout.sheet
    level = geometry.rotate(
        geometry.unflatten(f.quad for f in fields), -math.radians(layout.rotation)
    )
    lefts, tops = level.min(axis=1).T
    by_top = np.argsort(tops, kind="stable")
    lines = np.cumsum(np.diff(tops[by_top], prepend=0) > (sheet.height / 2 if sheet else 0))
    along = lefts[by_top] * (-1 if sheet and sheet.is_right_to_left else 1)
    return [fields[at] for at in by_top[np.lexsort((along, lines))].tolist()]
