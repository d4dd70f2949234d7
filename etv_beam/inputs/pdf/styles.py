"""The size and the face of a PDF's words."""

import ctypes
import math
import re
import zlib
from collections import defaultdict
from functools import cache
from statistics import median

import pypdfium2.raw as raw

from etv_beam.inputs.pdf.characters import Characters
from etv_beam.text.style import Style

# Many fonts say what they are only in their names. The short forms are TeX's.
BOLD = re.compile(r"(?i:bold|black|heavy|demi|-medi(ital)?$)|BX|CMB\d|SFSX|[-.]Bd?I?$|T[BZ]I?$")
MONOSPACED = re.compile(r"(?i:mono(?!type)|courier|consol|menlo|typewriter|nimbusmon)|TT\d+$|tt$")
MATHEMATICAL = re.compile(r"(?i:math)|CM(MI|B?SY|EX)|MS[AB]M|MT(MI|SY|EX)|[tp]x(mi|sy|ex)|EU[FS]M")
FORCE_BOLD_FLAG = 1 << 18
MAX_NAME_BYTES = 256
NARROW, BROAD = set("ijlt"), set("abdehmnopuw")
WIDTH_TOLERANCE = 0.03


def styles_of(characters: Characters, places: list[int], scale: float) -> list[Style]:
    """Of some characters, such as one of each word. `scale` gives pixels."""
    fonts, modes, _, sizes = characters.settings(places)
    by_font = defaultdict(list)
    for font, at in zip(fonts, places, strict=True):
        by_font[font].append(at)
    faces = {font: _face(font, _has_one_width(characters, own)) for font, own in by_font.items()}

    @cache
    def style(font: int, size: float, is_stroked: bool, colour: bytes) -> Style:
        face = faces[font]
        look = zlib.crc32(colour, face.face)
        return face._replace(size=size, is_bold=face.is_bold or is_stroked, face=look)

    # Word processors embolden a font that has no bold by stroking its outlines.
    are_stroked = modes == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    colours = characters.colours(places).view("V4").ravel().tolist()
    return list(map(style, fonts, (abs(sizes) * scale).tolist(), are_stroked.tolist(), colours))


def font_name(address: int) -> str:
    """Without the prefix of a subset."""
    buffer = ctypes.create_string_buffer(MAX_NAME_BYTES)
    raw.FPDFFont_GetBaseFontName(ctypes.cast(address, raw.FPDF_FONT), buffer, len(buffer))
    return buffer.value.decode("latin-1").rpartition("+")[2]


def _face(address: int, has_one_width: bool) -> Style:
    """Without a size."""
    font = ctypes.cast(address, raw.FPDF_FONT)
    name = font_name(address)
    return Style(
        size=0,
        is_bold=bool(BOLD.search(name) or max(raw.FPDFFont_GetFlags(font), 0) & FORCE_BOLD_FLAG),
        is_monospaced=has_one_width or bool(MONOSPACED.search(name)),
        is_mathematical=bool(MATHEMATICAL.search(name)),
        face=zlib.crc32(name.encode()),
    )


def _has_one_width(characters: Characters, places: list[int]) -> bool:
    """Whether its narrow letters take as much room as its broad ones, in level text."""
    kinds = [[at for at in places if characters.letters[at] in kind] for kind in (NARROW, BROAD)]
    if not all(kinds):
        return False
    shapes = []
    for own in kinds:
        sides = (characters.boxes[own, 2:] - characters.boxes[own, :2]).tolist()
        if not (level := [width / height for width, height in sides if 0 <= width < height]):
            return False
        shapes.append(median(level))
    return math.isclose(*shapes, rel_tol=WIDTH_TOLERANCE)
