"""A page's image for the screen: as small a file as keeps its smallest print readable."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels
from etv_beam.inputs.loading import render_page
from etv_beam.inputs.sources import Content
from etv_beam.records.page import Page, words_of

USUAL_PIXELS = 4_000_000
"""A4 at 200 DPI. Any page may keep so many, as its smallest print may not have been found."""
READABLE_HEIGHT = 20
"""Of a word, in pixels."""
SMALL_PRINT_PERCENTILE = 1
MAX_PIXELS, MAX_SIDE = 64_000_000, 32_000
"""What browsers are sure to decode."""
GREY_STEP = 17
"""Sixteen greys show print as well as 256, in half the bytes."""
JPEG = (cv2.IMWRITE_JPEG_QUALITY, 60, cv2.IMWRITE_JPEG_OPTIMIZE, 1)
PNG = (cv2.IMWRITE_PNG_COMPRESSION, 3, cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_DEFAULT)

_NEAREST_GREY = (np.rint(np.arange(256) / GREY_STEP) * GREY_STEP).astype(np.uint8)


class Image(NamedTuple):
    suffix: str
    data: bytes


def scale_for(page: Page) -> float:
    area = page.width * page.height
    wanted = math.sqrt(USUAL_PIXELS / area)
    if wanted < 1 and (quads := [word.quad for word in words_of(page)]):
        heights = geometry.heights(geometry.unflatten(quads))
        small = max(float(np.percentile(heights, SMALL_PRINT_PERCENTILE)), 1)
        wanted = max(wanted, READABLE_HEIGHT / small)
    return min(wanted, 1, math.sqrt(MAX_PIXELS / area), MAX_SIDE / max(page.width, page.height))


def image_of(content: Content, number: int, scale: float) -> Image:
    """It opens the document, so it must run in a child process."""
    pixels = render_page(content, number)
    if scale < 1:
        size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    if pixels.ndim == 3:
        return _encode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), JPEG)
    choices = _encode(".jpg", pixels, JPEG), _encode(".png", cv2.LUT(pixels, _NEAREST_GREY), PNG)
    return min(choices, key=lambda image: len(image.data))


def _encode(suffix: str, pixels: Pixels, parameters: tuple[int, ...]) -> Image:
    return Image(suffix, cv2.imencode(suffix, pixels, parameters)[1].tobytes())
