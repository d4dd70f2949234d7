"""The original pages, untouched, under an invisible layer of the words that OCR read."""

import zlib
from collections.abc import Iterator
from typing import IO, BinaryIO, cast

import numpy as np
import pikepdf
from pikepdf import Dictionary, Name, Pdf

from etv_beam.formats.document import Document
from etv_beam.formats.glyphless_font import ADVANCE, DESCENT, GlyphlessFont
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array
from etv_beam.inputs.documents import open_document
from etv_beam.inputs.images import ImageDocument
from etv_beam.inputs.pdf import PdfDocument
from etv_beam.inputs.sources import Content, as_file, read_bytes
from etv_beam.records.page import Line, Page
from etv_beam.text.direction import is_right_to_left

FONT = Name("/EtvBeamText")
ASSUMED_DPI = 150
MAX_POINTS = 14_400
"""Along a side: the most that common viewers open."""
BOX_MARGIN = 0.09
LETTER = (612, 792)
# For each EXIF orientation, the map of the unit square that shows a stored image upright.
ORIENTATIONS = {
    1: "1 0 0 1 0 0",
    2: "-1 0 0 1 1 0",
    3: "-1 0 0 -1 1 1",
    4: "1 0 0 -1 0 1",
    5: "0 -1 -1 0 1 1",
    6: "0 -1 1 0 0 1",
    7: "0 1 1 0 0 0",
    8: "0 1 -1 0 1 0",
}


def write(document: Document, original: Content, file: IO[bytes]) -> None:
    font = GlyphlessFont()
    with open_document(original) as opened, _start(opened, original) as pdf:
        for number, page in document:
            if isinstance(page, str):
                if isinstance(opened, ImageDocument):
                    pdf.add_blank_page(page_size=LETTER)
                _add_notice(pdf, pdf.pages[number - 1], page)
                continue
            if isinstance(opened, ImageDocument):
                to_points = _add_image_page(pdf, opened, original, page)
            else:
                with opened.open_page(number) as shown:
                    to_points = shown.to_points()
            lines = (line for block in page.blocks for line in block.lines)
            if text := "\n".join(word for line in lines for word in _set(line, to_points, font)):
                # The page's own content may leave any graphics state behind.
                pdf.pages[number - 1].contents_add(b"q\n", prepend=True)
                pdf.pages[number - 1].contents_add(
                    f"\nQ q BT 3 Tr {FONT} 1 Tf\n{text}\nET Q".encode()
                )
        embedded = font.embed(pdf)
        for number in document.pages:
            pdf.pages[number - 1].add_resource(embedded, Name.Font, FONT)
        pdf.save(cast(BinaryIO, file), encryption=pdf.is_encrypted)


def _start(opened: ImageDocument | PdfDocument, original: Content) -> Pdf:
    if isinstance(opened, ImageDocument):
        return Pdf.new()
    return Pdf.open(as_file(original))


def _set(line: Line, to_points: Array, font: GlyphlessFont) -> Iterator[str]:
    """Operators that stretch each word over its quad, on the baseline that its line shares."""
    angle = float(geometry.angles(geometry.unflatten([line.quad])[0]))
    level = geometry.rotate(geometry.unflatten(word.quad for word in line.words), -angle)
    tops, bottoms = level[:, :2, 1].mean(axis=1), level[:, 2:, 1].mean(axis=1)
    usual = np.median(tops), np.median(bottoms)
    for word, quad, *own in zip(line.words, level, tops, bottoms, strict=True):
        if word.text and word.origin == "ocr":
            is_in_line = np.abs(np.subtract(own, usual)).max() < 0.35 * (usual[1] - usual[0])
            top, bottom = usual if is_in_line else own
            baseline = bottom + (bottom - top) * DESCENT / 1000
            # Boxes have a margin, without which readers would see no gap between words.
            inset = min(BOX_MARGIN * (bottom - top), np.ptp(quad[:, 0]) / 4)
            left, right = quad[:, 0].min() + inset, quad[:, 0].max() - inset
            corners = np.array(
                [[left, baseline], [right, baseline], [left, baseline - (bottom - top)]]
            )
            start, end, above = geometry.transform(geometry.rotate(corners, angle), to_points)
            matrix = (*(end - start) / (len(word.text) * ADVANCE / 1000), *(above - start), *start)
            # A PDF holds glyphs in the order in which they are seen.
            seen = word.text[::-1] if is_right_to_left([word.text]) else word.text
            yield f"{' '.join(f'{n:.3f}' for n in matrix)} Tm {font.encode(seen + ' ')} Tj"


def _add_image_page(pdf: Pdf, opened: ImageDocument, original: Content, page: Page) -> Array:
    """A JPEG goes in as it is, and any other image without loss. Returns the map to points."""
    if opened.image.format in ("JPEG", "MPO") and opened.image.mode in ("L", "RGB"):
        data = read_bytes(original)
        codec, size, is_grey = Name.DCTDecode, opened.image.size, opened.image.mode == "L"
        orientation = opened.orientation
    else:
        pixels, _ = opened.render(page.page)
        data = zlib.compress(pixels.tobytes(), 3)
        codec, size, is_grey = Name.FlateDecode, pixels.shape[1::-1], pixels.ndim == 2
        orientation = 1
    image = pdf.make_stream(
        data,
        Type=Name.XObject,
        Subtype=Name.Image,
        Width=size[0],
        Height=size[1],
        ColorSpace=Name.DeviceGray if is_grey else Name.DeviceRGB,
        BitsPerComponent=8,
        Filter=codec,
    )
    scale = min(72 / (page.dpi or ASSUMED_DPI), (MAX_POINTS - 1) / max(page.width, page.height))
    width, height = page.width * scale, page.height * scale
    sheet = pdf.add_blank_page()
    sheet.mediabox = pikepdf.Array([0, 0, width, height])
    name = sheet.add_resource(image, Name.XObject, Name("/Scan"))
    sheet.contents_add(
        f"q {width:.3f} 0 0 {height:.3f} 0 0 cm {ORIENTATIONS[orientation]} cm {name} Do Q".encode()
    )
    return geometry.affine(scale=(scale, -scale), target=(0, height))


def _add_notice(pdf: Pdf, sheet: pikepdf.Page, notice: str) -> None:
    left, top = float(sheet.cropbox[0]), float(sheet.cropbox[3])
    note = Dictionary(
        Type=Name.Annot, Subtype=Name.Text, Rect=[left, top - 24, left + 24, top], Contents=notice
    )
    sheet.obj.Annots = [*sheet.obj.get(Name.Annots, []), pdf.make_indirect(note)]
