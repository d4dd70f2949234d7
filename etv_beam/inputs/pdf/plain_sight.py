"""Knows, without drawing it, a page on which nothing could hide any text. Most pages are such."""

from ctypes import c_void_p
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from pikepdf import Dictionary, Name

from etv_beam.imaging.arrays import Array
from etv_beam.inputs.pdf import bulk
from etv_beam.inputs.pdf.characters import Characters
from etv_beam.inputs.pdf.objects import entry
from etv_beam.inputs.pdf.previews import Previews, text_and_graphics

MAX_SHADE = 170
"""The mean of red, green and blue. PDFium gives a pattern a lighter one."""
MAX_GRAPHICS = 64
# In the PDF's own units.
MIN_INK, MIN_HEIGHT = 0.1, 3


def is_in_plain_sight(characters: Characters, previews: Previews) -> bool:
    """Whether all its text is dark, opaque, whole and on bare paper. If not, it may still show."""
    page = previews.page
    if page.has_annotations or len(previews.graphics) > MAX_GRAPHICS:
        return False
    text, graphics = text_and_graphics(page.drawn_objects(within_forms=False))
    is_letter = ~characters.are_spaces()
    inks, boxes = characters.inks[is_letter], characters.boxes[is_letter]
    paper = np.array(page.handle.get_bbox())
    return bool(
        text == previews.text  # a form may clip or fade what it holds
        and not _has_unusual_means(page.objects.resources)
        and _is_solid(text)
        and (inks[:, 2:] - inks[:, :2] > MIN_INK).all()
        and (boxes[:, 3] - boxes[:, 1] > MIN_HEIGHT).all()
        and (inks[:, :2] >= paper[:2]).all()
        and (inks[:, 2:] <= paper[2:]).all()
        and not _touch(inks, _each(raw.FPDFPageObj_GetBounds, graphics))
    )


def _has_unusual_means(resources: Any) -> bool:
    """Optional content, fonts that paint as they please, or functions that change colours."""
    fonts, states = (
        [value for _, value in table.items()] if isinstance(table, Dictionary) else []
        for table in (entry(resources, "/Font"), entry(resources, "/ExtGState"))
    )
    transfers = (entry(state, key) for state in states for key in ("/TR", "/TR2"))
    return (
        not fonts
        or entry(resources, "/Properties") is not None
        or any(entry(font, "/Subtype") == Name.Type3 for font in fonts)
        or not all(isinstance(transfer, Name | None) for transfer in transfers)
    )


def _is_solid(text: list[int]) -> bool:
    modes = bulk.of_objects(raw.FPDFTextObj_GetTextRenderMode, text)
    clips = bulk.of_objects(raw.FPDFPageObj_GetClipPath, text)
    colours = _each(raw.FPDFPageObj_GetFillColor, text)
    return bool(
        set(modes) == {raw.FPDF_TEXTRENDERMODE_FILL}
        and max(bulk.of_objects(raw.FPDFClipPath_CountPaths, clips)) <= 0
        and not any(bulk.of_objects(raw.FPDFPageObj_HasTransparency, text))
        and (colours[:, :3].mean(axis=1) < MAX_SHADE).all()
        and (colours[:, 3] == 255).all()
    )


def _each(function: Any, objects: list[int]) -> Array:
    return bulk.outputs(function, [*map(c_void_p, objects)])


def _touch(boxes: Array, others: Array) -> bool:
    left, bottom, right, top = boxes.T
    starts, ends = others[:, :2, None], others[:, 2:, None]
    is_level = (starts[:, 1] <= top) & (bottom <= ends[:, 1])
    return bool((is_level & (starts[:, 0] <= right) & (left <= ends[:, 0])).any())
