"""A PDF's own objects, through qpdf, for what PDFium does not tell."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, BinaryIO, NamedTuple

import pikepdf
import pypdfium2 as pdfium
from pikepdf import Array, Dictionary, Name, Pdf, Rectangle, Stream, String

from etv_beam.inputs import passwords
from etv_beam.inputs.content import open_binary
from etv_beam.inputs.sources import Content

MAX_DEPTH = 64
"""Of a tree of pages or of fields, which a damaged file may close into a loop."""


class PageObjects(NamedTuple):
    page: Any
    """Its dictionary, unless that is damaged."""
    resources: Any
    """Its own, or those that it inherits."""


@contextmanager
def open_objects(content: Content, inherit_page_attributes: bool = True) -> Iterator[Pdf]:
    # Not by its name, which pikepdf refuses unless it is UTF-8.
    with open_binary(content) as file, _unlocked(file, inherit_page_attributes) as pdf:
        yield pdf


def _unlocked(file: BinaryIO, inherit_page_attributes: bool) -> Pdf:
    opening = partial(Pdf.open, file, inherit_page_attributes=inherit_page_attributes)
    password = passwords.current.get() or ""
    for attempt in ("", password):
        with suppress(pikepdf.PasswordError):
            return opening(password=attempt)
    # As encryption before AES-256 spells it. PDFium tries that by itself.
    return opening(password=password.encode("latin-1", "replace"))


def walk_pages(node: Any, resources: Any = None, depth: int = 0) -> Iterator[PageObjects]:
    """As PDFium numbers them. qpdf's own list would close the gap that a damaged page leaves."""
    resources = entry(node, "/Resources") or resources
    if isinstance(kids := entry(node, "/Kids"), Array) and depth < MAX_DEPTH:
        for kid in kids:
            yield from walk_pages(kid, resources, depth + 1)
    else:
        yield PageObjects(node, resources)


def entry(node: Any, *keys: str | Name) -> Any:
    """The value at a path of keys, or None where the file has anything else on the way."""
    for key in keys:
        node = node.get(key) if isinstance(node, Dictionary | Stream) else None
    return node


def inherited(field: Any, key: str) -> Any:
    """A form field's entry, or else its nearest ancestor's."""
    for _ in range(MAX_DEPTH):
        if field is None or entry(field, key) is not None:
            break
        field = entry(field, "/Parent")
    return entry(field, key)


def listed(value: Any) -> list[Any]:
    """Of an entry that may be one thing or an array of them."""
    return [] if value is None else list(value) if isinstance(value, Array) else [value]


def number(value: Any, default: float = 0) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return default


def text_of(value: Any) -> str:
    """Of a string or a stream, without control characters."""
    if isinstance(value, Stream):
        value = String(value.read_bytes())
    text = str(value) if isinstance(value, String) else ""
    return "".join(c for c in text if c.isspace() or c >= " ")


def rectangle_of(item: Any, key: str = "/Rect") -> Rectangle | None:
    """None unless it has an area."""
    if len(edges := [number(edge) for edge in listed(entry(item, key))]) != 4:
        return None
    (left, right), (bottom, top) = sorted(edges[::2]), sorted(edges[1::2])
    return Rectangle(left, bottom, right, top) if left < right and bottom < top else None


@contextmanager
def shown_alone(placed: list[tuple[Stream, Rectangle]]) -> Iterator[pdfium.PdfDocument]:
    """For PDFium: a page for each image or form, which is fitted into its rectangle."""
    with Pdf.new() as scratch:
        for xobject, rectangle in placed:
            page, copy = scratch.add_blank_page(), scratch.copy_foreign(xobject)
            name = page.add_resource(copy, Name.XObject, Name.Alone)
            if copy.get("/Subtype") == Name.Image:
                page.contents_add(b"/Alone Do")
            else:
                copy.Subtype = Name.Form
                page.contents_add(
                    page.calc_form_xobject_placement(
                        copy,
                        name,
                        rectangle,
                        invert_transformations=False,
                        allow_shrink=True,
                        allow_expand=True,
                    )
                )
        scratch.save(
            file := io.BytesIO(),
            compress_streams=False,
            stream_decode_level=pikepdf.StreamDecodeLevel.none,
        )
    with pdfium.PdfDocument(file.getvalue()) as document:
        yield document
