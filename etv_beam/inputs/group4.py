"""CCITT Group 4, the coding of faxes and of black-and-white scans, through libtiff."""

import io
import re
import struct
from contextlib import suppress

from PIL import Image
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

COMPRESSION = 4
ZEROS = "0" * 11
"""No run of codes holds so many, so they end the image."""
END_OF_BLOCK = re.compile(f"{ZEROS}+1{ZEROS}1")
UNLIKE_CODES = (b"\xff\xff\xff", b"\x49\x24\x92")
"""Over and over: each edge stays where it was in the row above, or moves one to the left."""


def encode(image: Image.Image) -> bytes:
    """An image of mode `1`. Its zeros are coded as the standard's white."""
    one_strip = {Tag.RowsPerStrip: image.height}
    # A new image, as Pillow would copy a TIFF's own tags.
    image.copy().save(file := io.BytesIO(), "TIFF", compression="group4", tiffinfo=one_strip)
    file.seek(0)
    tags = TiffImageFile(file).tag_v2
    [start], [length] = tags[Tag.StripOffsets], tags[Tag.StripByteCounts]
    return file.getvalue()[start : start + length]


def check(data: bytes, width: int, height: int) -> None:
    """Raise if the codes end before the image does. Decoders leave the rest blank."""
    bits = f"{int.from_bytes(data):0{8 * len(data)}b}"
    end = (bits + ZEROS).find(ZEROS)
    if END_OF_BLOCK.match(bits, end):
        return
    # That mark is optional. Nothing that follows a whole image changes it.
    codes = data[: end // 8 + 2]
    with suppress(OSError):
        one, other = (_decode(codes + more * height, width, height) for more in UNLIKE_CODES)
        if one == other:
            return
    raise OSError("a fax-coded image is corrupt or truncated")


def _decode(data: bytes, width: int, height: int) -> bytes:
    tags = ImageFileDirectory_v2()
    tags.update(
        {
            Tag.ImageWidth: width,
            Tag.ImageLength: height,
            Tag.Compression: COMPRESSION,
            Tag.PhotometricInterpretation: 1,
            Tag.StripOffsets: 0,  # Pillow counts it from the directory's end
            Tag.StripByteCounts: len(data),
        }
    )
    header = struct.pack("<2sHI", b"II", 42, 8)
    return TiffImageFile(io.BytesIO(header + tags.tobytes(len(header)) + data)).tobytes()
