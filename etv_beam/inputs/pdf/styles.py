"""The size and the face of a PDF's words."""

import ctypes
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pypdfium2.raw as raw

from etv_beam.inputs.pdf.characters import Characters, address
from etv_beam.text.style import Style

# Many fonts say what they are only in their names. The short forms are TeX's.
BOLD = re.compile(r"(?i:bold|black|heavy|demi|-medi(ital)?$)|BX|CMB\d|SFSX|[-.]Bd?I?$|T[BZ]I?$")
MONOSPACED = re.compile(r"(?i:mono(?!type)|courier|consol|menlo|typewriter|nimbusmon)|TT\d+$|tt$")
MATHEMATICAL = re.compile(r"(?i:math)|CM(MI|B?SY|EX)|MS[AB]M|MT(MI|SY|EX)|[tp]x(mi|sy|ex)|EU[FS]M")
FORCE_BOLD_FLAG = 1 << 18
MAX_NAME_BYTES = 256
NARROW, BROAD = set("ijlt"), set("abdehmnopuw")
WIDTH_TOLERANCE = 0.03


def styles_of(characters: Characters, spans: Sequence[range], scale: float) -> list[Style]:
    """Of each word, by its middle, as a mark at either end may differ. `scale` gives pixels."""
    middles = [span[len(span) // 2] for span in spans]
    items = [characters.owner(at) for at in middles]
    fonts = [raw.FPDFTextObj_GetFont(item) for item in items]
    by_font = defaultdict(list)
    for number, font in enumerate(fonts):
        by_font[address(font)].append(number)
    faces = {
        key: _face(fonts[own[0]], _has_one_width(characters, [middles[at] for at in own]))
        for key, own in by_font.items()
    }
    styles, colour = [], [ctypes.c_uint() for _ in "RGBA"]
    for at, item, font in zip(middles, items, fonts, strict=True):
        face, matrix = faces[address(font)], characters.matrix(at)
        size = raw.FPDFText_GetFontSize(characters.handle, at) * math.hypot(matrix.c, matrix.d)
        # Word processors embolden a font that has no bold by stroking its outlines.
        is_stroked = raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        raw.FPDFText_GetFillColor(characters.handle, at, *colour)
        look = zlib.crc32(bytes(part.value for part in colour), face.face)
        styles.append(
            face._replace(size=abs(size) * scale, is_bold=face.is_bold or is_stroked, face=look)
        )
    return styles


def _face(font: Any, has_one_width: bool) -> Style:
    """Without a size."""
    buffer = ctypes.create_string_buffer(MAX_NAME_BYTES)
    raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
    name = buffer.value.decode("latin-1").rpartition("+")[2]
    return Style(
        size=0,
        is_bold=bool(BOLD.search(name) or max(raw.FPDFFont_GetFlags(font), 0) & FORCE_BOLD_FLAG),
        is_monospaced=has_one_width or bool(MONOSPACED.search(name)),
        is_mathematical=bool(MATHEMATICAL.search(name)),
        face=zlib.crc32(name.encode()),
    )


def _has_one_width(characters: Characters, places: list[int]) -> bool:
    """Whether its narrow letters take as much room as its broad ones, in level text."""
    shapes = []
    for letters in (NARROW, BROAD):
        boxes = characters.boxes[[at for at in places if characters.letters[at] in letters]]
        widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
        if not (is_level := widths < heights).any():
            return False
        shapes.append(float(np.median(widths[is_level] / heights[is_level])))
    return math.isclose(*shapes, rel_tol=WIDTH_TOLERANCE)
