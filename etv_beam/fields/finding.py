"""All of a page's fields. Each kind takes its words before the next looks at what is left."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from etv_beam.fields import box_words
from etv_beam.fields.belief import believed, may_have_pairs
from etv_beam.fields.check_boxes import CheckBox, in_company
from etv_beam.fields.choices import choice_fields, find_choices
from etv_beam.fields.drawn_boxes import drawn_boxes
from etv_beam.fields.form import Form
from etv_beam.fields.pairs import find_pairs
from etv_beam.fields.pieces import Token
from etv_beam.fields.widgets import Labelled, label_texts, widget_fields
from etv_beam.imaging import geometry
from etv_beam.inputs.loaded_page import Widget
from etv_beam.records.page import Block, Field, Word
from etv_beam.structure.blocks import Layout, Looks, lay_out_page

MIN_SHARE_IN_WIDGET = 0.5


def lay_out_with_fields(
    words: Sequence[Word],
    size: tuple[int, int],
    looks: Looks,
    widgets: Sequence[Widget],
    barcodes: Sequence[Field],
) -> tuple[list[Block], float, list[Field]]:
    """The blocks, the text's rotation and the fields. What they share never leaves the process."""
    layout = lay_out_page(words, *size, looks)
    fields = [*find_fields(words, size[0], layout, looks, widgets), *barcodes]
    return layout.blocks, layout.rotation, _in_order(fields, layout)


def find_fields(
    words: Sequence[Word], width: int, layout: Layout, looks: Looks, widgets: Sequence[Widget]
) -> Iterator[Field]:
    if (sheet := layout.sheet) is None:
        yield from widget_fields([*map(Labelled, widgets)])
        return
    drawn = []
    if looks.picture is not None:
        drawn = list(drawn_boxes(sheet, looks.picture, width, shows_words=not looks.styles))
    texts = [sheet.text(run) for run in sheet.runs]
    if (
        widgets
        or in_company(drawn)
        or box_words.MAY_BE_SPELT.search("\n".join(texts))
        or may_have_pairs(texts, bool(layout.artwork.rules.across))
    ):
        form = Form(sheet, [word.confidence for word in words], layout.artwork.rules, layout.parts)
        runs = form.runs(left_out=_in_widgets([word.quad for word in words], widgets))
        yield from _read(form, runs, drawn, widgets)


def _read(
    form: Form, runs: list[list[Token]], drawn: list[CheckBox], widgets: Sequence[Widget]
) -> Iterator[Field]:
    drawn = [box._replace(box=form.mirrored(box.box)) for box in drawn]
    boxes = in_company(
        box_words.with_contents(form, runs, [*drawn, *box_words.spelt_boxes(form, runs)])
    )
    covered = _in_widgets([form.quad(box.box) for box in boxes], widgets)
    buttons = {
        CheckBox(form.place(widget.quad), widget.is_checked, True): widget
        for widget in widgets
        if widget.is_checked is not None
    }
    boxes = [*buttons, *(box for at, box in enumerate(boxes) if at not in covered)]
    form.cut(box_words.cut_at_boxes(form, runs, boxes))

    choices = find_choices(form, boxes)
    labelled = list(label_texts(form, [w for w in widgets if w.is_checked is None]))
    for question, options in choices:
        asked = question.name if question else ""
        labelled += [
            Labelled(buttons[o.box], o.name, question=asked) for o in options if o.box in buttons
        ]
        yield from choice_fields(form, question, [o for o in options if o.box not in buttons])
    yield from widget_fields(labelled)
    yield from believed(form, find_pairs(form))


def _in_widgets(quads: Sequence[Sequence[float]], widgets: Sequence[Widget]) -> set[int]:
    if not widgets or not quads:
        return set()
    cover = geometry.unflatten(widget.quad for widget in widgets)
    shares = geometry.covered_share(geometry.unflatten(quads), cover)
    return set(np.flatnonzero(shares > MIN_SHARE_IN_WIDGET).tolist())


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
