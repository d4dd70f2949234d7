"""A form's fields as the file has them: each widget on a page, with its value and its names."""

from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw
from pikepdf import Array, Dictionary, Name, Rectangle

from etv_beam.imaging import geometry
from etv_beam.inputs.loaded_page import Widget
from etv_beam.inputs.pdf.document import PdfPage
from etv_beam.inputs.pdf.objects import (
    MAX_DEPTH,
    entry,
    inherited,
    listed,
    number,
    rectangle_of,
    text_of,
)

NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
PASSWORD = raw.FPDF_FORMFLAG_TEXT_PASSWORD
RADIO, PUSH_BUTTON = 1 << 15, 1 << 16
TEXT_TYPES = (Name.Tx, Name.Ch)
OFF = "Off"
AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
"""For the bytes of a name that are not UTF-8. They come as surrogates, which no file can hold."""


def read_widgets(page: PdfPage) -> tuple[Widget, ...]:
    widgets = []
    for _, widget, rectangle in shown_widgets(page):
        quad = geometry.flatten(geometry.enclose(page.quad_of(rectangle), 0))
        named = Widget(quad, _full_name(widget), text_of(inherited(widget, "/TU")).strip())
        if inherited(widget, "/FT") in TEXT_TYPES:
            widgets.append(named._replace(value="\n".join(value_of(widget).splitlines()).strip()))
        elif inherited(widget, "/FT") == Name.Btn and not flags_of(widget) & PUSH_BUTTON:
            widgets.append(_as_button(named, widget))
    return tuple(widgets)


def shown_widgets(page: PdfPage) -> Iterator[tuple[int, Any, Rectangle]]:
    """With their places among the annotations. A password is not shown."""
    for at, widget in enumerate(listed(entry(page.objects.page, "/Annots"))):
        if (
            entry(widget, "/Subtype") == Name.Widget
            and not int(number(widget.get("/F"))) & NOT_SHOWN
            and (rectangle := rectangle_of(widget))
            and not flags_of(widget) & PASSWORD
            and "/OC" not in widget
            and geometry.near_frame(page.quad_of(rectangle)[None], (page.width, page.height))[0]
        ):
            yield at, widget, rectangle


def flags_of(widget: Any) -> int:
    return int(number(inherited(widget, "/Ff")))


def value_of(widget: Any) -> str:
    """Of a text or a choice. That may store a code for what it shows."""
    pairs = (option for option in listed(inherited(widget, "/Opt")) if isinstance(option, Array))
    labels = {text_of(pair[0]): text_of(pair[-1]) for pair in pairs if len(pair)}
    texts = map(text_of, listed(inherited(widget, "/V")))
    return "\n".join(labels.get(text, text) for text in texts)


def _full_name(field: Any) -> str:
    names: list[str] = []
    while field is not None and len(names) < MAX_DEPTH:
        names.append(text_of(entry(field, "/T")))
        field = entry(field, "/Parent")
    return ".".join(filter(None, reversed(names)))


def _as_button(named: Widget, widget: Any) -> Widget:
    """Programs that fill forms may set only the value, or only the state that is shown."""
    looks = entry(widget, "/AP", "/N")
    shown, value = (_state(state) for state in (widget.get("/AS"), inherited(widget, "/V")))
    states = [key[1:] for key in looks.keys()] if isinstance(looks, Dictionary) else []  # noqa: SIM118
    is_radio = bool(flags_of(widget) & RADIO)
    own = next((state for state in states if state != OFF), shown if is_radio else value)
    options = listed(inherited(widget, "/Opt"))
    is_index = own.isdecimal() and int(own) < len(options)
    return named._replace(
        value=text_of(options[int(own)]) if is_index else own.translate(AS_LATIN_1),
        is_checked=value == own if value else bool(shown),
        is_radio=is_radio,
    )


def _state(value: Any) -> str:
    """Empty for one that is off."""
    # A name need not be UTF-8.
    state = (
        bytes(value)[1:].decode(errors="surrogateescape")
        if isinstance(value, Name)
        else text_of(value)
    )
    return "" if state == OFF else state
