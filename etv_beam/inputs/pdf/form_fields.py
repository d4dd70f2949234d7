"""The values of a form's text and choice fields, as words in their places."""

from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as raw
from pikepdf import Rectangle, Stream

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Quads
from etv_beam.inputs.pdf.characters import UNKNOWN, Characters
from etv_beam.inputs.pdf.document import PdfPage
from etv_beam.inputs.pdf.objects import entry, inherited, rectangle_of, shown_alone
from etv_beam.inputs.pdf.text_layer import words_from
from etv_beam.inputs.pdf.widgets import TEXT_TYPES, flags_of, shown_widgets, value_of
from etv_beam.text import direction

MULTILINE = raw.FPDF_FORMFLAG_TEXT_MULTILINE
USUAL_HEIGHT = 13 / 72
"""Of a line in a field, in inches."""
LETTER_ASPECT = 0.45


class FieldWord(NamedTuple):
    text: str
    quad: Quads


class _Field(NamedTuple):
    widget: Any
    value: str
    rectangle: Rectangle


def read_fields(page: PdfPage) -> dict[int, list[FieldWord]]:
    """The words of each field that is filled and in view, by its place among the annotations."""
    fields = dict(_filled(page))
    drawn = {at: field for at, field in fields.items() if isinstance(_appearance(field), Stream)}
    words: dict[int, list[FieldWord]] = {}
    if drawn:
        with shown_alone([(_appearance(f), f.rectangle) for f in drawn.values()]) as sheets:
            for index, (at, field) in enumerate(drawn.items()):
                with closing(sheets[index]) as sheet, closing(sheet.get_textpage()) as text:
                    words[at] = _as_drawn(field, Characters.of(text.raw), page)
    return {at: words.get(at) or _spread(field, page) for at, field in fields.items()}


def _filled(page: PdfPage) -> Iterator[tuple[int, _Field]]:
    """Any other is left to OCR, which reads what shows of it."""
    for at, widget, rectangle in shown_widgets(page):
        if inherited(widget, "/FT") in TEXT_TYPES and (value := value_of(widget)).strip():
            yield at, _Field(widget, value, rectangle)


def _appearance(field: _Field) -> Any:
    appearance = entry(field.widget, "/AP", "/N")
    return appearance if rectangle_of(appearance, "/BBox") else None


def _as_drawn(field: _Field, characters: Characters, page: PdfPage) -> list[FieldWord]:
    """The words in their places, or none if the field's picture shows something else."""
    drawn = [FieldWord(word.text, word.quad) for word in words_from(characters, page.to_pixels)]
    texts, spelt = field.value.split(), "".join(word.text for word in drawn)
    if spelt != "".join(texts):
        # A script may show 0.15 as 15%.
        is_formatted = entry(inherited(field.widget, "/AA"), "/F") is not None
        return drawn if is_formatted and UNKNOWN not in spelt else []
    # The spaces are the value's, as the boxes of a comb set all its letters apart.
    letter_quads = np.concatenate([_divide(word.quad, len(word.text)) for word in drawn])
    words = []
    for text, (start, end) in zip(
        texts, pairwise(accumulate(map(len, texts), initial=0)), strict=True
    ):
        own = letter_quads[start:end]
        words.append(FieldWord(text, geometry.enclose(own, float(geometry.angles(own[0])))))
    return words


def _divide(quad: Quads, count: int) -> Quads:
    """Into equal parts along the text."""
    steps = np.linspace(0, 1, count + 1)[:, None]
    top, bottom = quad[0] + steps * (quad[1] - quad[0]), quad[3] + steps * (quad[2] - quad[3])
    return np.stack([top[:-1], top[1:], bottom[1:], bottom[:-1]], axis=1)


def _spread(field: _Field, page: PdfPage) -> list[FieldWord]:
    """Roughly where a viewer would set the value."""
    quad = page.quad_of(field.rectangle)
    (left, top), (right, bottom) = quad.min(axis=0), quad.max(axis=0)
    lines = [" ".join(line.split()) for line in field.value.splitlines() if line.strip()]
    height = min((bottom - top) / len(lines), USUAL_HEIGHT * page.dpi)
    if len(lines) == 1 and not flags_of(field.widget) & MULTILINE:
        top = (top + bottom - height) / 2
    step = min(LETTER_ASPECT * height, (right - left) / max(map(len, lines)))
    words = []
    for row, line in enumerate(lines):
        texts = line.split()
        x, y = left, top + row * height
        for at in direction.logical_order(texts):  # which is its own inverse
            words.append(
                FieldWord(
                    texts[at], geometry.box_quads(x, y, x + len(texts[at]) * step, y + height)
                )
            )
            x += (len(texts[at]) + 1) * step
    return words
