"""Decodes the likely spots of a page, with zxing-cpp."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias, cast

import cv2
import numpy as np
import zxingcpp
from zxingcpp import BarcodeFormat, BarcodeFormats

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.imaging.blots import window
from etv_beam.imaging.ink import grey
from etv_beam.inputs.barcodes.spots import find_spots
from etv_beam.records.field_kinds import FieldKind
from etv_beam.records.page import Field

Look: TypeAlias = Callable[[Array, float], Pixels]
"""A grey picture of what lies within some bounds of the page, enlarged if that shows more."""

# Code 39 is not read as its extension, which would turn the `/A` of `12/A` into `!`. Film edges
# and Aztec runes are left out, as they have so little structure that chance draws them.
BARS = BarcodeFormats(
    [
        BarcodeFormat.Codabar,
        BarcodeFormat.Code39Std,
        BarcodeFormat.Code93,
        BarcodeFormat.Code128,
        BarcodeFormat.DataBar,
        BarcodeFormat.EANUPC,
        BarcodeFormat.ITF,
        BarcodeFormat.PDF417,
    ]
)
SQUARES = BarcodeFormats(
    [
        BarcodeFormat.AztecCode,
        BarcodeFormat.DataMatrix,
        BarcodeFormat.PDF417,
        BarcodeFormat.QRCode,
    ]
)
MARGIN_SHARE, MIN_MARGIN = 0.25, 24
"""Round a spot, for the code's faint ends and its quiet zone: of its length, and in pixels."""
MAX_MISSES = 4
"""Spots without a code, after which the less likely ones are not tried."""
MAX_MISSED_SHARE, STRONG = 0.1, 33
"""Of the page, that may be decoded in vain for spots that are no stronger."""
CLOSE_UP_SIDE, MAX_ZOOM = 1200, 2.0
MIN_TILT = math.radians(2)
BAR_ZOOM, MAX_ZOOMED_SIDE = 2.0, 500
"""The decoder misses bars of under two pixels, which only a small code has."""
MIN_BAR_HEIGHT = 8
"""In the page's pixels. A row or two of anything may pass for a code without check digits."""


def read_barcodes(
    picture: Pixels, size: tuple[int, int], look: Look | None = None
) -> tuple[Field, ...]:
    """`picture` shows a page of `size` pixels. Without `look` it must be that size."""
    greys = grey(picture)
    look = look or partial(_cut, greys)
    found: list[Field] = []
    places = np.empty((0, 4, 2))
    misses, spare_area = 0, MAX_MISSED_SHARE * math.prod(size)
    for spot in find_spots(greys):
        core = spot.bounds * size[0] / greys.shape[1]
        bounds = _with_margins(core, size)
        sides = bounds[2:] - bounds[:2]
        is_worth_it = spot.strength > STRONG or sides.prod() < spare_area
        if is_worth_it and not _is_taken(geometry.box_quads(*core), places):
            patch = look(bounds, np.clip(CLOSE_UP_SIDE / sides.max(), 1, MAX_ZOOM))
            count = len(found)
            for quad, code in _decode(patch, bounds, spot.has_bars):
                if geometry.heights(quad) >= MIN_BAR_HEIGHT and not _is_taken(quad, places):
                    kind = FieldKind.BARCODE.value
                    found.append(Field(*_as_printed(code), kind, geometry.flatten(quad), 1.0))
                    places = np.r_[places, quad[None]]
            if len(found) == count:
                misses, spare_area = misses + 1, spare_area - sides.prod()
                if misses == MAX_MISSES:
                    break
    return tuple(found)


def _cut(greys: Pixels, bounds: Array, zoom: float) -> Pixels:
    return greys[window(bounds)]


def _is_taken(quad: Quads, places: Quads) -> bool:
    """Whether its centre lies in a code that has been read."""
    centre = quad.mean(axis=0)
    return bool(((places.min(axis=1) < centre) & (centre < places.max(axis=1))).all(axis=1).any())


def _with_margins(bounds: Array, size: tuple[int, int]) -> Array:
    margins = np.maximum(MARGIN_SHARE * (bounds[2:] - bounds[:2]), MIN_MARGIN)
    return np.asarray((bounds + np.r_[-margins, margins]).clip(0, size * 2).round())


def _decode(patch: Pixels, bounds: Array, has_bars: bool) -> list[tuple[Quads, zxingcpp.Barcode]]:
    """With their quads on the page."""
    scale = (bounds[2:] - bounds[:2]) / patch.shape[::-1]
    to_page = geometry.affine(scale=tuple(scale), target=bounds[:2])
    for view, matrix in _views_of_bars(patch) if has_bars else [(patch, np.eye(3))]:
        if codes := zxingcpp.read_barcodes(view, BARS if has_bars else SQUARES):
            back = to_page @ np.linalg.inv(matrix)
            return [(geometry.transform(_corners(code.position), back), code) for code in codes]
    return []


def _views_of_bars(patch: Pixels) -> Iterator[tuple[Pixels, Array]]:
    """To try in turn, each with the map to it. The decoder scans only rows and columns."""
    middle = patch[tuple(slice(side // 3, side - side // 3) for side in patch.shape)]
    across, down = (cv2.Scharr(middle, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    doubled = math.atan2(2 * np.vdot(across, down), np.vdot(across, across) - np.vdot(down, down))
    tilt, is_small = geometry.tilt(doubled / 2), max(patch.shape) < MAX_ZOOMED_SIDE
    if is_level := abs(tilt) < MIN_TILT:
        yield patch, np.eye(3)
    if is_small or not is_level:
        matrix = geometry.affine(-tilt, BAR_ZOOM if is_small else 1.0)
        corners = geometry.transform(geometry.box_quads(0, 0, *patch.shape[::-1]), matrix)
        matrix[:2, 2] = -corners.min(axis=0)
        width, height = np.ptp(corners, axis=0).astype(int).tolist()
        yield geometry.warp(patch, matrix, (width, height)), matrix


def _corners(position: zxingcpp.Position) -> Quads:
    points = position.top_left, position.top_right, position.bottom_right, position.bottom_left
    return np.array([(point.x, point.y) for point in points], float)


def _as_printed(code: zxingcpp.Barcode) -> tuple[str, str]:
    """The symbology and the value. The decoder gives every UPC the 13 digits of an EAN."""
    if code.format == BarcodeFormat.UPCE:
        return str(code.format), cast(dict[str, str], code.extra)["UPCE"]
    if code.format == BarcodeFormat.EAN13 and code.text.startswith("0"):
        return str(BarcodeFormat.UPCA), code.text[1:]
    is_retail = code.symbology == BarcodeFormat.EANUPC
    return str(code.format if is_retail else code.symbology), code.text
