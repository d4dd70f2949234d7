"""Finds the damage in a page's streams, which PDFium would draw as blank with no error."""

import math
import warnings
import zlib
from typing import Any, TypeAlias

import pikepdf
import pypdfium2 as pdfium
from pikepdf import Array, Dictionary, Name, Pdf, Stream

from etv_beam.inputs import group4, jbig2, jpeg, jpeg2000, limits
from etv_beam.inputs.pdf.objects import PageObjects, entry, listed, number, shown_alone

ObjectId: TypeAlias = tuple[int, int]

RESOURCE_KINDS = {"Do": "/XObject", "Tf": "/Font", "scn": "/Pattern", "SCN": "/Pattern"}
OPERATORS = " ".join([*RESOURCE_KINDS, "BT", "ET"])
FONT_FILES = ("/FontFile", "/FontFile2", "/FontFile3")
COMPONENTS = {"/DeviceRGB": 3, "/CalRGB": 3, "/Lab": 3, "/DeviceCMYK": 4}
FLATE = ("/FlateDecode", "/Fl")
FLUSHED = b"\x00\x00\xff\xff"
"""How Flate data ends whose writer flushed it, but never closed it."""
INFLATED_AT_ONCE = 2**16
LARGE_IMAGE_PIXELS = 2**24
"""Any smaller fits the memory that every page may take."""
FAX_COLUMNS = 1728
LOSSLESS = pikepdf.StreamDecodeLevel.specialized


def check_page(objects: PageObjects, sound: set[ObjectId]) -> None:
    """Raises `OSError`. Only what the page draws counts, as pages may share one list of images.

    `sound` gathers what has passed, so that what a file's pages share is checked once.
    """
    if not isinstance(objects.page, Dictionary):
        raise OSError("the page is missing from the file")
    # Unlike `get`, `items` shows a reference that leads nowhere.
    contents = dict(objects.page.items()).get("/Contents", Array())
    try:
        _check_drawing([None] if contents is None else listed(contents), objects.resources, sound)
    except BaseException as error:
        sound.clear()  # as it holds what was still being checked
        if isinstance(error, pikepdf.PdfError | pikepdf.DataDecodingError | zlib.error):
            # Their messages may quote the page.
            raise OSError("a stream of the page is corrupt or truncated") from None
        raise


def _check_drawing(parts: list[Any], resources: Any, seen: set[ObjectId]) -> None:
    if not all(isinstance(part, Stream) for part in parts):
        raise OSError("the page's content is missing from the file")
    for kind, name in _resources_used(parts):
        item = entry(resources, kind, name)
        if kind == "/XObject" and not isinstance(item, Stream):
            raise OSError("an image or a drawing of the page is missing from the file")
        if not isinstance(item, Dictionary | Stream) or item.objgen in seen:
            continue
        if item.is_indirect:
            seen.add(item.objgen)
        if kind == "/Font":
            _check_font(item)
        elif item.get("/Subtype") == Name.Image:
            for image in (item, item.get("/SMask"), item.get("/Mask")):
                if isinstance(image, Stream):
                    _check_image(image)
        elif isinstance(item, Stream):
            _check_drawing([item], item.get("/Resources") or resources, seen)


def _resources_used(parts: list[Stream]) -> set[tuple[str, Name]]:
    """Their kinds and names. Raises if the instructions are garbled or stop halfway."""
    with_checksum = sum(map(_check_flate, parts))
    used, is_in_text = set(), False
    with Pdf.new() as scratch, warnings.catch_warnings(record=True) as left_open:
        warnings.simplefilter("always", UserWarning)
        content = scratch.make_stream(b"\n".join(part.read_bytes(LOSSLESS) for part in parts))
        for instruction in pikepdf.parse_content_stream(content, OPERATORS):
            if kind := RESOURCE_KINDS.get(operator := str(instruction.operator)):
                used |= {(kind, name) for name in instruction.operands if isinstance(name, Name)}
            else:
                is_in_text = operator == "BT"
        has_slips = scratch.get_warnings() or left_open
    # Under a right checksum, a slip of syntax is the writer's, and viewers pass over it.
    if is_in_text or (has_slips and with_checksum < len(parts)):
        raise OSError("the page's content is corrupt or truncated")
    return used


def _check_font(font: Any) -> None:
    for face in (font, *listed(font.get("/DescendantFonts"))):
        for key in FONT_FILES:
            if isinstance(file := entry(face, "/FontDescriptor", key), Stream):
                _check_flate(file)


def _check_image(image: Stream) -> None:
    width, height = (int(number(image.get(key))) for key in ("/Width", "/Height"))
    if width * height > LARGE_IMAGE_PIXELS:
        limits.admit_pixels(width * height)
    filters = listed(image.get("/Filter"))
    last = len(filters) - 1
    match str(filters[-1]) if filters else None:
        case "/DCTDecode" | "/DCT":
            if not jpeg.check(_before_filter(image, last)):
                _check_with_pdfium(image)
        case "/JPXDecode":
            jpeg2000.check(_before_filter(image, last))
        case "/JBIG2Decode":
            jbig2.check(_before_filter(image, last))
            _check_with_pdfium(image)
        case "/CCITTFaxDecode" | "/CCF":
            settings = [None, *listed(image.get("/DecodeParms"))][-1]
            # The older codings mend themselves at each line, and real faxes have bad lines.
            if number(entry(settings, "/K")) < 0 and not entry(settings, "/EncodedByteAlign"):
                columns = int(number(entry(settings, "/Columns"), FAX_COLUMNS))
                limits.check(columns * height, limits.MAX_PIXELS, "pixels")
                group4.check(_before_filter(image, last), columns, height)
        case coding:
            if coding in FLATE:
                size = _inflated_size(_before_filter(image, last))
            else:
                size = len(_before_filter(image, len(filters)))
            bits = width * _components(image) * number(image.get("/BitsPerComponent"), 1)
            if size < math.ceil(bits / 8) * (height - 1):  # some writers drop a last row
                raise OSError("an image of the page is truncated")


def _components(image: Stream) -> float:
    family, detail, *_ = *listed(image.get("/ColorSpace")), None, None
    return (
        number(entry(detail, "/N"), 1)
        if family == Name.ICCBased
        else COMPONENTS.get(str(family), 1)
    )


def _check_with_pdfium(image: Stream) -> None:
    with shown_alone([(image, pikepdf.Rectangle(0, 0, 1, 1))]) as document:
        try:
            for item in document[0].get_objects():
                item.get_bitmap()
        except pdfium.PdfiumError:
            raise OSError("an image of the page is corrupt or truncated") from None


def _check_flate(stream: Stream) -> bool:
    """Whether it has any Flate data to check."""
    places = [at for at, name in enumerate(listed(stream.get("/Filter"))) if str(name) in FLATE]
    for at in places:
        _inflated_size(_before_filter(stream, at))
    return bool(places)


def _inflated_size(data: bytes) -> int:
    """qpdf, like PDFium, would pass over a wrong checksum and a missing end."""
    if not data.strip():
        return 0
    # Without its header and checksum, which some writers leave off.
    inflater, checksum, size = zlib.decompressobj(-zlib.MAX_WBITS), zlib.adler32(b""), 0
    for at in range(2, len(data), INFLATED_AT_ONCE):
        part = inflater.decompress(data[at : at + INFLATED_AT_ONCE])
        checksum, size = zlib.adler32(part, checksum), size + len(part)
    if inflater.eof:
        stated = inflater.unused_data[:4]
        is_sound = len(stated) < 4 or int.from_bytes(stated) == checksum
    else:
        is_sound = data.rstrip(b"\r\n").endswith(FLUSHED)
    if not is_sound:
        raise zlib.error
    return size


def _before_filter(stream: Stream, index: int) -> bytes:
    """The data that the stream's filter of this index is given."""
    if not index:
        return stream.read_raw_bytes()
    settings = [
        Dictionary({key: value for key, value in own.items() if isinstance(value, int)})
        if isinstance(own, Dictionary)
        else None
        for own in [*listed(stream.get("/DecodeParms")), *[None] * index][:index]
    ]
    with Pdf.new() as scratch:
        filters = [Name(str(name)) for name in listed(stream.get("/Filter"))[:index]]
        outer = scratch.make_stream(stream.read_raw_bytes(), Filter=filters, DecodeParms=settings)
        return outer.read_bytes(LOSSLESS)
