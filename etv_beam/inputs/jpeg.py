"""What decoders leave unsaid about a JPEG, and what cameras add to one."""

import re

import simplejpeg

from etv_beam.imaging.arrays import Pixels
from etv_beam.inputs.pixel_modes import without_idle_colour

START, END = b"\xff\xd8", b"\xff\xd9"
START_OF_SCAN = 0xDA
MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
"""One that starts a segment or ends the image. Coded data holds none."""
METADATA = {*range(0xE1, 0xEE), 0xEF, 0xFE}
"""Comments, and the application segments but JFIF's and Adobe's, which say what the colours are."""
EXTRA_BYTES = re.compile(r"(\d+) extraneous bytes before marker 0x(\w\w)")
NOT_DAMAGE = re.compile(
    "tjDecompressHeader|Invalid SOS|JFIF revision|Adobe color|conversion|precision|JPEG process"
)
"""Reports of a header that is unusual, or that cameras get wrong to no harm."""
SMALLEST = {"min_height": 1, "min_width": 1}
"""Decodes at an eighth of the size."""
LARGE_PIXELS = 4_000_000
FIRST_BYTES = 2**14


def without_metadata(data: bytes) -> bytes:
    """The same pixels, without EXIF, XMP, comments, or the previews and clips that may follow."""
    parts, marker = [START], MARKER.search(data, max(data.find(START), 0))
    while marker and marker[0] != END:
        start, kind = marker.start(), marker[0][1]
        end = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        marker = MARKER.search(data, end)
        if kind == START_OF_SCAN:
            end = marker.start() if marker else len(data)
        if kind not in METADATA:
            parts.append(data[start:end])
    return b"".join([*parts, END])


def decode(data: bytes, is_grey: bool) -> Pixels | None:
    """Checked as `check` would, in the same pass. None if it needs a more lenient decoder."""
    data = without_metadata(data)
    try:
        height, width, *_ = simplejpeg.decode_jpeg_header(data, strict=False)
        is_grey = is_grey or (height * width > LARGE_PIXELS and not _has_colour(data))
        pixels: Pixels = simplejpeg.decode_jpeg(data, "GRAY" if is_grey else "RGB")
    except ValueError as error:
        _judge(str(error), data)
        return None
    return pixels[..., 0] if is_grey else pixels


def check(data: bytes) -> bool:
    """Raise if libjpeg reports corrupt data: Pillow and PDFium would fill the gap and go on.

    Returns whether it could tell, which it cannot of a JPEG with an unusual header.
    """
    data = without_metadata(data)
    try:
        simplejpeg.decode_jpeg(data, "GRAY", **SMALLEST)
    except ValueError as error:
        return _judge(str(error), data)
    return True


def _has_colour(data: bytes) -> bool:
    """Scanners store grey in three channels, which take four times as long to decode in full."""
    # Colour mostly shows at once. Beyond the data's end, the decoder draws grey.
    for part in (data[:FIRST_BYTES] + END, data):
        thumbnail = simplejpeg.decode_jpeg(part, "RGB", strict=False, **SMALLEST)
        if without_idle_colour(thumbnail).ndim > 2:
            return True
    return False


def _judge(report: str, data: bytes) -> bool:
    """Raise if libjpeg's report is of damage. Otherwise, whether it got to the image's end."""
    if extra := EXTRA_BYTES.search(report):
        padding = bytes(int(extra[1])) + bytes.fromhex(f"ff{extra[2]}")
        if data.endswith(padding):  # some cameras fill their last block with zeros
            return True
    if NOT_DAMAGE.search(report):
        return False
    raise OSError(f"a JPEG image is corrupt or truncated ({report})") from None
