"""Image files, as a viewer shows them."""

import math
from functools import cache, cached_property

import cv2
import pillow_heif
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import TiffImageFile

from etv_beam.imaging.arrays import Pixels
from etv_beam.inputs import jpeg, jpeg2000, limits, tiff_pages
from etv_beam.inputs.pixel_modes import eight_bit, without_idle_colour
from etv_beam.inputs.sources import Content, as_file, read_bytes
from etv_beam.runtime.errors import LimitError

# Pillow knows more, some through outside programs that untrusted files should not reach.
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "JPEG2000", "HEIF", "AVIF", "PPM")
MIN_DPI = 50
"""Smaller values are placeholders."""
MAX_UNEVENNESS = 1.03
"""Between the DPI across and down. A fax has twice as many dots one way."""
FIRST_SIDEWAYS = 5
FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}
"""OpenCV's code for each of EXIF's orientations."""


@cache
def prepare_pillow() -> None:
    """Its settings are global, so only a process that opens documents gets them."""
    pillow_heif.register_heif_opener()
    if Image.MAX_IMAGE_PIXELS:  # by default, it would refuse a 200-megapixel photo
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, limits.MAX_PIXELS)


class ImageDocument:
    def __init__(self, content: Content) -> None:
        prepare_pillow()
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
        self._seek(page)
        across, down = (float(dpi) for dpi in self.image.info.get("dpi", (0, 0)))
        has_dpi = across >= MIN_DPI and down >= MIN_DPI
        dpi = max(across, down)
        stretch = (dpi / across, dpi / down) if has_dpi else (1.0, 1.0)
        limits.admit_pixels(math.prod([*self.image.size, *stretch]))
        if self.orientation >= FIRST_SIDEWAYS:
            stretch = stretch[::-1]
        pixels = self._checked_pixels()
        if max(stretch) > MAX_UNEVENNESS:
            pixels = cv2.resize(
                pixels, None, fx=stretch[0], fy=stretch[1], interpolation=cv2.INTER_CUBIC
            )
        return pixels, round(dpi, 1) if has_dpi else None

    def stored_pixels(self, page: int) -> Pixels:
        """Upright and opaque, but as wide and as high as the file has them."""
        self._seek(page)
        limits.admit_pixels(math.prod(self.image.size))
        return self._upright_pixels()

    @property
    def is_jpeg(self) -> bool:
        return self.image.format in ("JPEG", "MPO")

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

    def _seek(self, page: int) -> None:
        frame = self._frames[page - 1]
        if frame is None:
            raise OSError("the TIFF is damaged or cut short from this page on")
        if isinstance(self.image, TiffImageFile):
            self.image.close()
            self.image = tiff_pages.open_page(self._content, frame)
        else:
            self.image.seek(frame)

    def _checked_pixels(self) -> Pixels:
        if self.is_jpeg and self.image.mode in ("L", "RGB"):
            pixels = jpeg.decode(read_bytes(self._content), is_grey=self.image.mode == "L")
            if pixels is not None:
                return _upright(without_idle_colour(pixels), self.orientation)
        elif self.is_jpeg:
            jpeg.check(read_bytes(self._content))
        elif self.image.format == "JPEG2000":
            jpeg2000.check(read_bytes(self._content))
        return self._upright_pixels()

    def _upright_pixels(self) -> Pixels:
        pixels = eight_bit(self.image)  # first, as Pillow turns some formats while it loads them
        return _upright(pixels, self.orientation)


def _upright(pixels: Pixels, orientation: int) -> Pixels:
    if orientation >= FIRST_SIDEWAYS:
        pixels = cv2.transpose(pixels)
    return cv2.flip(pixels, FLIPS[orientation], pixels) if orientation in FLIPS else pixels
