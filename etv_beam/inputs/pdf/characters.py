"""The characters of a PDF page, in PDFium's order."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as raw

from etv_beam.imaging.arrays import Array

HYPHEN_MARKS = {0x2: "-", 0xFFFE: "-", 0xAD: "-"}
"""What PDFium and typesetters put for a hyphen at the end of a line."""
UNKNOWN = "\ufffd"


class Characters(NamedTuple):
    """Boxes are left, bottom, right and top, in the PDF's own coordinates."""

    handle: Any
    """PDFium's text page, which must stay open."""
    letters: list[str]
    boxes: Array
    """As high as the font, and as wide as the character's step."""
    inks: Array
    """Tight around the glyph."""

    @staticmethod
    def of(handle: Any) -> "Characters":
        box = raw.FS_RECTF()
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        letters = []
        boxes: list[float] = []
        inks: list[float] = []
        for index in range(raw.FPDFText_CountChars(handle)):
            code = raw.FPDFText_GetUnicode(handle, index)
            is_known = 0 < code <= 0x10FFFF and raw.FPDFText_HasUnicodeMapError(handle, index) != 1
            letters.append(HYPHEN_MARKS.get(code, chr(code)) if is_known else UNKNOWN)
            raw.FPDFText_GetLooseCharBox(handle, index, box)
            raw.FPDFText_GetCharBox(handle, index, left, right, bottom, top)
            boxes += box.left, box.bottom, box.right, box.top
            inks += left.value, bottom.value, right.value, top.value
        return Characters(handle, letters, np.reshape(boxes, (-1, 4)), np.reshape(inks, (-1, 4)))

    def owner(self, index: int) -> Any:
        """The text object that draws a character."""
        return raw.FPDFText_GetTextObject(self.handle, index)

    def font(self, index: int) -> int:
        """The same for characters in the same font."""
        return address(raw.FPDFTextObj_GetFont(self.owner(index)))

    def matrix(self, index: int) -> Any:
        raw.FPDFText_GetMatrix(self.handle, index, matrix := raw.FS_MATRIX())
        return matrix


def address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0
