"""From any of Pillow's modes to opaque grey or RGB, with no second copy of a whole image."""

from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np
from PIL import Image

from etv_beam.imaging.arrays import Array, Pixels

BAND_ROWS = 64
MIN_ALPHA_STEP = 32
MAX_SHADE_ON_WHITE = 160


def eight_bit(image: Image.Image) -> Pixels:
    convert: Callable[[Image.Image], Image.Image | Array]
    channels: tuple[int, ...]
    if image.mode.startswith(("I", "F")):
        # Twelve bits in sixteen are common, so the values set the range, not the type.
        ends = np.array([(v.min(), v.max()) for v in (_values(band) for _, band in _bands(image))])
        convert, channels = partial(_rescale, low=min(ends.min(), 0), high=ends.max()), ()
    elif image.has_transparency_data:
        convert, channels = partial(_lay_on, ground=_ground(image)), (3,)
    else:
        mode, channels = ("L", ()) if image.mode in ("1", "L") else ("RGB", (3,))
        convert = partial(Image.Image.convert, mode=mode)
    pixels = np.empty((image.height, image.width, *channels), np.uint8)
    for top, band in _bands(image):
        pixels[top : top + BAND_ROWS] = convert(band)
    return pixels


def _bands(image: Image.Image, overlap: int = 0) -> Iterator[tuple[int, Image.Image]]:
    for top in range(0, image.height, BAND_ROWS):
        bottom = min(top + BAND_ROWS + overlap, image.height)
        yield top, image.crop((0, max(top - overlap, 0), image.width, bottom))


def _values(band: Image.Image) -> Array:
    return np.nan_to_num(np.asarray(band, np.float32))


def _rescale(band: Image.Image, low: float, high: float) -> Array:
    return (_values(band) - low) * (255 / (high - low or 1))


def _ground(image: Image.Image) -> str:
    """White, or black where light strokes would vanish on white."""
    total, count = 0.0, 0
    for top, band in _bands(image, overlap=1):
        shades, alpha = cv2.split(np.asarray(band.convert("RGBA").convert("LA")))
        is_outline = (
            cv2.subtract(alpha, cv2.erode(alpha, np.ones((3, 3), np.uint8))) > MIN_ALPHA_STEP
        )
        own = slice(min(top, 1), min(top, 1) + BAND_ROWS)
        outline = shades[own][is_outline[own]]
        total, count = total + outline.sum(), count + outline.size
    return "black" if total > MAX_SHADE_ON_WHITE * count else "white"


def _lay_on(band: Image.Image, ground: str) -> Image.Image:
    flat, band = Image.new("RGB", band.size, ground), band.convert("RGBA")
    flat.paste(band, mask=band)
    return flat
