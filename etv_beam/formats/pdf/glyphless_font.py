"""A PDF font for invisible text in any script."""

import io
from functools import cache
from itertools import islice

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Name, Object, Pdf

NAME = "Glyphless"
# In thousandths of the font's size.
ADVANCE, ASCENT, DESCENT = 500, 800, -200
MAP_ENTRIES = 100
"""The most that one section of a character map may hold."""


class GlyphlessFont:
    """Hands out a code for each character, and maps the codes back to Unicode."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}

    def encode(self, text: str) -> str:
        """As a hexadecimal string for a content stream."""
        codes = (self._codes.setdefault(character, len(self._codes) + 1) for character in text)
        return f"<{''.join(f'{code:04x}' for code in codes)}>"

    def embed(self, pdf: Pdf) -> Object:
        """Call this once all the text is encoded."""
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=Name(f"/{NAME}"),
            FontFile2=pdf.make_stream(_font_file()),
            FontBBox=[0, DESCENT, ADVANCE, ASCENT],
            Ascent=ASCENT,
            Descent=DESCENT,
            CapHeight=ASCENT,
            Flags=5,
            ItalicAngle=0,
            StemV=80,
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=Name(f"/{NAME}"),
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            CIDToGIDMap=pdf.make_stream(b"\0\1" * (len(self._codes) + 1)),
            FontDescriptor=pdf.make_indirect(descriptor),
            DW=ADVANCE,
        )
        font = Dictionary(
            Type=Name.Font,
            Subtype=Name.Type0,
            BaseFont=Name(f"/{NAME}"),
            Encoding=Name("/Identity-H"),
            DescendantFonts=[pdf.make_indirect(glyphs)],
            ToUnicode=pdf.make_stream(self._unicode_map()),
        )
        return pdf.make_indirect(font)

    def _unicode_map(self) -> bytes:
        entries = (
            f"<{code:04x}> <{c.encode('utf-16-be').hex()}>" for c, code in self._codes.items()
        )
        lines = [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
            "1 begincodespacerange <0000> <ffff> endcodespacerange",
        ]
        while section := list(islice(entries, MAP_ENTRIES)):
            lines += [f"{len(section)} beginbfchar", *section, "endbfchar"]
        lines.append("endcmap CMapName currentdict /CMap defineresource pop end end")
        return "\n".join(lines).encode()


@cache
def _font_file() -> bytes:
    # Two stray points draw nothing, yet give viewers a box to select.
    pen = TTGlyphPen(None)
    pen.moveTo((0, DESCENT))
    pen.lineTo((ADVANCE, ASCENT))
    pen.closePath()
    glyphs = dict.fromkeys((".notdef", "blank"), pen.glyph())
    builder = FontBuilder(unitsPerEm=1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (ADVANCE, 0)))
    builder.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
    builder.setupNameTable({"familyName": NAME, "styleName": "Regular"})
    builder.setupPost()
    file = io.BytesIO()
    builder.save(file)
    return file.getvalue()
