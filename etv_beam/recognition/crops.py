"""Level strips of text, cut from a page's full-resolution pixels."""

from typing import NamedTuple

import cv2
import numpy as np

from etv_beam import geometry
from etv_beam.arrays import Array, Pixels, Quads
from etv_beam.shades import border_shade, grey

HEIGHT = 40
MAX_WIDTH = 6000
# In heights of the text's box.
END_MARGIN = 0.12
SIDE_MARGIN = 0.04


class Crop(NamedTuple):
    pixels: Pixels
    matrix: Array
    """From the page to the crop."""


def cut(pixels: Pixels, quad: Quads, ends: float = END_MARGIN, sides: float = SIDE_MARGIN) -> Crop:
    height = max(float(geometry.heights(quad)), 1.0)
    width, full_height = float(geometry.widths(quad)) + 2 * ends * height, height * (1 + 2 * sides)
    scale = min(HEIGHT / full_height, MAX_WIDTH / width)
    size = (max(round(width * scale), 4), HEIGHT)
    angle = float(geometry.angles(quad))
    matrix = geometry.affine(-angle, scale, quad.mean(axis=0), np.array(size) / 2)
    is_inside = (quad > 1).all() and (quad + 1 < pixels.shape[1::-1]).all()
    # Past the page's edge, repeated pixels would stretch the strokes that touch it.
    fill = None if is_inside else _background(geometry.warp(pixels, matrix, size))
    return Crop(geometry.warp(pixels, matrix, size, fill), matrix)


def dark_on_light(crop: Pixels) -> Pixels:
    """Grey, at full contrast, as Tesseract's models were trained."""
    shades = grey(crop)
    if border_shade(shades) < shades.mean():
        shades = 255 - shades
    return cv2.normalize(shades, np.empty(0), 0, 255, cv2.NORM_MINMAX)


def _background(crop: Pixels) -> float:
    return float(np.median(crop))
