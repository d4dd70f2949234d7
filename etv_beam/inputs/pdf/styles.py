"""The size and the face of a PDF's words."""

import ctypes
import math
import re
import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import pypdfium2.raw as raw

from etv_beam.inputs.pdf.characters import Characters, address
from etv_beam.text.style import Style

# Many fonts say what they are only in their names. The short forms are TeX's.
BOLD = re.compile(r"(?i:bold|black|heavy|demi|-medi(ital)?$)|BX|CMB\d|SFSX|[-.]Bd?I?$|T[BZ]I?$")
MONOSPACED = re.compile(r"(?i:mono(?!type)|courier|consol|menlo|typewriter|nimbusmon)|TT\d+$|tt$")
MATHEMATICAL = re.compile(r"(?i:math)|CM(MI|B?SY|EX)|MS[AB]M|MT(MI|SY|EX)|[tp]x(mi|sy|ex)|EU[FS]M")
FORCE_BOLD_FLAG = 1 << 18
MAX_NAME_BYTES = 256


def styles_of(characters: Characters, spans: Sequence[range], scale: float) -> list[Style]:
    """Of each word, by its middle, as a mark at either end may differ. `scale` gives pixels."""
    fonts: dict[int, Any] = {}
    face = cache(lambda key: _face(fonts[key]))
    styles, colour = [], [ctypes.c_uint() for _ in "RGBA"]
    for span in spans:
        at = span[len(span) // 2]
        item, matrix = characters.owner(at), characters.matrix(at)
        key = address(font := raw.FPDFTextObj_GetFont(item))
        fonts[key] = font
        size = raw.FPDFText_GetFontSize(characters.handle, at) * math.hypot(matrix.c, matrix.d)
        # Word processors embolden a font that has no bold by stroking its outlines.
        is_stroked = raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        is_bold, is_monospaced, is_mathematical, name = face(key)
        raw.FPDFText_GetFillColor(characters.handle, at, *colour)
        look = zlib.crc32(name + bytes(part.value % 256 for part in colour))
        flags = is_bold or is_stroked, is_monospaced, is_mathematical
        styles.append(Style(abs(size) * scale, *flags, look))
    return styles


def _face(font: Any) -> tuple[bool, bool, bool, bytes]:
    buffer = ctypes.create_string_buffer(MAX_NAME_BYTES)
    raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
    name = buffer.value.decode("latin-1").rpartition("+")[2]
    flags = max(raw.FPDFFont_GetFlags(font), 0)
    return (
        bool(BOLD.search(name) or flags & FORCE_BOLD_FLAG),
        bool(MONOSPACED.search(name)),
        bool(MATHEMATICAL.search(name)),
        name.encode(),
    )
