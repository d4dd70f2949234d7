"""From any of Pillow's modes to opaque grey or RGB, with no second copy of a whole image."""

from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np
from PIL import Image

from etv_beam.imaging.arrays import Array, Pixels

BAND_ROWS = 64
OPAQUE = 255
MIN_ALPHA_STEP = 32
MAX_SHADE_ON_WHITE = 160


def eight_bit(image: Image.Image) -> Pixels:
    """Grey, unless it has colour."""
    convert: Callable[[Image.Image], Image.Image | Array]
    image.load()  # which may turn it
    if image.mode.startswith(("I", "F")):
        # Twelve bits in sixteen are common, so the values set the range, not the type.
        ends = np.array([(v.min(), v.max()) for v in (_values(band) for _, band in _bands(image))])
        convert = partial(_rescale, low=min(ends.min(), 0), high=ends.max())
    elif image.has_transparency_data and not _is_opaque(image):
        convert = partial(_lay_on, ground=_ground(image))
    else:
        convert = partial(Image.Image.convert, mode="L" if image.mode in ("1", "L") else "RGB")
    pixels = np.empty((image.height, image.width), np.uint8)
    for top, band in _bands(image):
        own = np.asarray(convert(band))
        if own.ndim > pixels.ndim and (own := without_idle_colour(own)).ndim > pixels.ndim:
            greys, pixels = pixels[:top], np.empty((*pixels.shape, 3), np.uint8)
            pixels[:top] = greys[..., None]
            del greys
        pixels[top : top + BAND_ROWS] = own
    return pixels


def without_idle_colour(pixels: Pixels) -> Pixels:
    """RGB that is all grey becomes grey, which is a third as much to move and to resample."""
    if pixels.ndim == 2:
        return pixels
    greys = np.empty(pixels.shape[:2], np.uint8)
    for top in range(0, len(pixels), BAND_ROWS):
        red, green, blue = cv2.split(pixels[top : top + BAND_ROWS])
        if not (np.array_equal(red, green) and np.array_equal(red, blue)):
            return pixels
        greys[top : top + BAND_ROWS] = red
    return greys


def _is_opaque(image: Image.Image) -> bool:
    """As most screenshots are, though they have an alpha channel."""
    return image.mode in ("RGBA", "LA") and all(
        np.asarray(band.getchannel("A")).min() == OPAQUE for _, band in _bands(image)
    )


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
