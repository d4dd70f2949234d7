"""An image file's pages as a PDF. It is written by hand, as qpdf would hold every image at once."""

import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

import cv2
from PIL import Image

from etv_beam.formats.document import Document
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array
from etv_beam.inputs import group4, jpeg
from etv_beam.inputs.images import ImageDocument
from etv_beam.inputs.sources import Content, read_bytes
from etv_beam.records.page import Page

ASSUMED_DPI = 150
MAX_POINTS = 14_400
"""Along a side: the most that common viewers open."""
LETTER = (612, 792)
FLATE_LEVEL = 3
FIRST_PAGE, OBJECTS_A_PAGE = 3, 3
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


class _Scan(NamedTuple):
    data: bytes
    size: tuple[int, ...]
    coding: str
    is_grey: bool = True
    bits: int = 8
    orientation: int = 1


def write(document: Document, opened: ImageDocument, original: Content, file: IO[bytes]) -> None:
    """A page that could not be read is left blank."""
    file.write(b"%PDF-1.4\n")
    offsets = []
    for number, body in enumerate(_objects(document, opened, original), 1):
        offsets.append(file.tell())
        file.writelines([b"%d 0 obj\n" % number, body, b"\nendobj\n"])
    start, size = file.tell(), len(offsets) + 1
    file.write(b"xref\n0 %d\n0000000000 65535 f \n" % size)
    file.writelines(b"%010d 00000 n \n" % offset for offset in offsets)
    file.write(b"trailer <</Size %d /Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, start))


def to_points(page: Page) -> Array:
    """The map from a page's pixels to its sheet."""
    width, height = _size_in_points(page)
    return geometry.affine(scale=(width / page.width, -height / page.height), target=(0, height))


def _size_in_points(page: Page) -> tuple[float, float]:
    scale = min(72 / (page.dpi or ASSUMED_DPI), (MAX_POINTS - 1) / max(page.width, page.height))
    return page.width * scale, page.height * scale


def _objects(document: Document, opened: ImageDocument, original: Content) -> Iterator[bytes]:
    ids = [FIRST_PAGE + OBJECTS_A_PAGE * index for index in range(len(document.numbers))]
    yield b"<</Type /Catalog /Pages 2 0 R>>"
    yield f"<</Type /Pages /Count {len(ids)} /Kids [{' '.join(f'{n} 0 R' for n in ids)}]>>".encode()
    for own, (number, page) in zip(ids, document, strict=True):
        width, height = LETTER if isinstance(page, str) else _size_in_points(page)
        sheet = f"/Type /Page /Parent 2 0 R /MediaBox [0 0 {width:.3f} {height:.3f}]"
        if isinstance(page, str):
            yield from (f"<<{sheet} /Resources <<>>>>".encode(), b"null", b"null")
            continue
        scan = _scan(opened, original, number)
        resources = f"/Resources <</XObject <</Scan {own + 2} 0 R>>>>"
        yield f"<<{sheet} /Contents {own + 1} 0 R {resources}>>".encode()
        turn = ORIENTATIONS[scan.orientation]
        yield _stream("", f"q {width:.3f} 0 0 {height:.3f} 0 0 cm {turn} cm /Scan Do Q".encode())
        colours = "/DeviceGray" if scan.is_grey else "/DeviceRGB"
        yield _stream(
            f"/Subtype /Image /Width {scan.size[0]} /Height {scan.size[1]} /Filter {scan.coding}"
            f" /ColorSpace {colours} /BitsPerComponent {scan.bits}",
            scan.data,
        )


def _stream(entries: str, data: bytes) -> bytes:
    return b"<<%b /Length %d>>\nstream\n%b\nendstream" % (entries.encode(), len(data), data)


def _scan(opened: ImageDocument, original: Content, number: int) -> _Scan:
    """A JPEG's pixels go in as they are coded, and any other image's without loss."""
    if opened.is_jpeg and (mode := opened.image.mode) in ("L", "RGB"):
        data = jpeg.without_metadata(read_bytes(original))
        return _Scan(data, opened.image.size, "/DCTDecode", mode == "L", 8, opened.orientation)
    pixels = opened.stored_pixels(number)
    size, is_grey = pixels.shape[1::-1], pixels.ndim == 2
    if not is_grey or cv2.inRange(pixels, (1,), (254,)).any():
        return _Scan(zlib.compress(pixels.data, FLATE_LEVEL), size, "/FlateDecode", is_grey)
    ink = Image.fromarray(pixels == 0)
    fax = f"/CCITTFaxDecode /DecodeParms <</K -1 /Columns {size[0]}>>"
    # Fax coding suits print, and Flate a dithered picture.
    codings = (
        _Scan(group4.encode(ink), size, fax, bits=1),
        _Scan(
            zlib.compress(ink.tobytes(), FLATE_LEVEL), size, "/FlateDecode /Decode [1 0]", bits=1
        ),
    )
    return min(codings, key=lambda scan: len(scan.data))
