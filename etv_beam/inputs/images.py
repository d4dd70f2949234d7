"""Image files, as a viewer shows them."""

import math
from functools import cache, cached_property

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps
from PIL.TiffImagePlugin import TiffImageFile

from etv_beam.imaging.arrays import Pixels
from etv_beam.inputs import limits, tiff_pages
from etv_beam.inputs.sources import Content, as_file
from etv_beam.runtime.errors import LimitError

# Pillow knows more, some through outside programs that untrusted files should not reach.
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "JPEG2000", "HEIF", "AVIF", "PPM")
MIN_DPI = 50
"""Smaller values are placeholders."""
BAND_ROWS = 64


@cache
def _prepare_pillow() -> None:
    """Its settings are global, so only a process that opens documents gets them."""
    pillow_heif.register_heif_opener()
    if Image.MAX_IMAGE_PIXELS:  # by default, it would refuse a 200-megapixel photo
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, limits.MAX_PIXELS)


class ImageDocument:
    def __init__(self, content: Content) -> None:
        _prepare_pillow()
        self._content = content
        try:
            self.image = Image.open(as_file(content), formats=FORMATS)
        except Image.DecompressionBombError as error:
            raise LimitError(
                f"the image is past the limit of {limits.MAX_PIXELS:,} pixels"
            ) from error

    def close(self) -> None:
        self.image.close()

    @property
    def page_count(self) -> int:
        return len(self._frames)

    def render(self, page: int) -> tuple[Pixels, float | None]:
        """A page's pixels, upright, opaque and square, and their DPI if the file gives it."""
        frame = self._frames[page - 1]
        if frame is None:
            raise OSError("the TIFF is damaged or cut short from this page on")
        if isinstance(self.image, TiffImageFile):
            self.image.close()
            self.image = tiff_pages.open_page(self._content, frame)
        else:
            self.image.seek(frame)
        across, down = (float(dpi) for dpi in self.image.info.get("dpi", (0, 0)))
        has_dpi = across >= MIN_DPI and down >= MIN_DPI
        dpi = max(across, down)
        stretch = (dpi / across, dpi / down) if has_dpi else (1.0, 1.0)
        limits.check(math.prod([*self.image.size, *stretch]), limits.MAX_PIXELS, "pixels")
        if self.orientation > 4:
            stretch = stretch[::-1]
        ImageOps.exif_transpose(self.image, in_place=True)
        pixels = _eight_bit(self.image)
        if max(stretch) > 1.03:
            pixels = cv2.resize(
                pixels, None, fx=stretch[0], fy=stretch[1], interpolation=cv2.INTER_CUBIC
            )
        return pixels, round(dpi, 1) if has_dpi else None

    @property
    def orientation(self) -> int:
        """EXIF's, from 1 to 8."""
        value = self.image.getexif().get(ExifTags.Base.Orientation, 1)
        return int(value) if value in range(1, 9) else 1

    @cached_property
    def _frames(self) -> list[int | None]:
        if self.image.format == "MPO":  # a JPEG with previews or depth maps
            return [0]
        if isinstance(self.image, TiffImageFile):
            return tiff_pages.page_offsets(self.image, self._content)
        return list(range(getattr(self.image, "n_frames", 1)))


def _eight_bit(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):
        # Twelve bits in sixteen are common, so the values set the range, not the type.
        values = np.nan_to_num(np.asarray(image, np.float32))
        low = min(values.min(), 0)
        return np.asarray((values - low) * (255 / (values.max() - low or 1)), np.uint8)
    if image.has_transparency_data:
        image = _flatten(image.convert("RGBA"))
    mode, channels = ("L", ()) if image.mode in ("1", "L") else ("RGB", (3,))
    pixels = np.empty((image.height, image.width, *channels), np.uint8)
    # Pillow would hand over a whole image through two more copies, slower than it decodes one.
    for top in range(0, image.height, BAND_ROWS):
        band = image.crop((0, top, image.width, min(top + BAND_ROWS, image.height)))
        pixels[top : top + BAND_ROWS] = band.convert(mode)
    return pixels


def _flatten(image: Image.Image) -> Image.Image:
    """Lay the image on white, or on black where light strokes would vanish on white."""
    alpha = np.asarray(image.getchannel("A"))
    outline = (cv2.subtract(alpha, cv2.erode(alpha, np.ones((3, 3), np.uint8))) > 32).view(np.uint8)
    shade = cv2.mean(np.asarray(image.convert("L")), outline)[0]
    flat = Image.new("RGB", image.size, "black" if shade > 160 else "white")
    flat.paste(image, mask=image)
    return flat
