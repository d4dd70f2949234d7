"""The characters of a PDF page, in PDFium's order."""

import ctypes
import sys
from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as raw

from etv_beam.imaging.arrays import Array
from etv_beam.inputs.pdf import bulk

HYPHEN_MARKS = (0x2, 0xFFFE, 0xAD)
"""What PDFium and typesetters put for a hyphen at the end of a line."""
UNKNOWN = "\ufffd"


class Settings(NamedTuple):
    """How each of some characters is set."""

    fonts: list[int]
    """The same for characters in the same font."""
    modes: Array
    """Of rendering: filled, stroked or invisible."""
    directions: Array
    sizes: Array


class Characters(NamedTuple):
    """Boxes are left, bottom, right and top, in the PDF's own coordinates."""

    handle: ctypes.c_void_p
    """PDFium's text page, which must stay open."""
    letters: list[str]
    boxes: Array
    """As high as the font, and as wide as the character's step."""
    inks: Array
    """Tight around the glyph."""

    @staticmethod
    def of(text_page: Any) -> "Characters":
        handle, every = bulk.pointer(text_page), range(raw.FPDFText_CountChars(text_page))
        codes, errors = (
            np.array(bulk.results(function, repeat(handle), every), np.int64)
            for function in (raw.FPDFText_GetUnicode, raw.FPDFText_HasUnicodeMapError)
        )
        for mark in HYPHEN_MARKS:
            codes[codes == mark] = ord("-")
        codes[(codes == 0) | (codes > sys.maxunicode) | (errors == 1)] = ord(UNKNOWN)
        return Characters(
            handle,
            list(codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")),
            bulk.outputs(raw.FPDFText_GetLooseCharBox, every, handle)[:, [0, 3, 2, 1]],
            bulk.outputs(raw.FPDFText_GetCharBox, every, handle)[:, [0, 2, 1, 3]],
        )

    def are_spaces(self) -> Array:
        return np.frombuffer(bytes(map(str.isspace, self.letters)), bool)

    def owners(self, places: Sequence[int]) -> list[int]:
        """The addresses of the text objects that draw some characters."""
        return [owner or 0 for owner in self._each(raw.FPDFText_GetTextObject, places)]

    def settings(self, places: Sequence[int]) -> Settings:
        owners = self.owners(places)
        distinct = list(set(owners))
        fonts, modes = (
            dict(zip(distinct, bulk.of_objects(function, distinct), strict=True))
            for function in (raw.FPDFTextObj_GetFont, raw.FPDFTextObj_GetTextRenderMode)
        )
        a, b, c, d, *_ = bulk.outputs(raw.FPDFText_GetMatrix, places, self.handle).T
        return Settings(
            [fonts[owner] or 0 for owner in owners],
            np.array([modes[owner] for owner in owners]),
            np.arctan2(b, a),
            np.hypot(c, d) * self._each(raw.FPDFText_GetFontSize, places),
        )

    def colours(self, places: Sequence[int]) -> Array:
        """Rows of red, green, blue and opacity."""
        return bulk.outputs(raw.FPDFText_GetFillColor, places, self.handle).astype(np.uint8)

    def baselines(self, places: Sequence[int]) -> Array:
        return bulk.outputs(raw.FPDFText_GetCharOrigin, places, self.handle)[:, 1]

    def _each(self, function: Any, places: Sequence[int]) -> list[Any]:
        return bulk.results(function, repeat(self.handle), places)
