"""Pages of level print, which a small network reads. The ResNet-50 sees only what that leaves."""

import math

import cv2
import numpy as np

from etv_beam.detection import scales
from etv_beam.detection.maps import SIDE_MULTIPLE
from etv_beam.detection.orientation import MIN_AGREEMENT, page_direction
from etv_beam.detection.runtimes import Network, borrow_network
from etv_beam.detection.view import View
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.imaging.boxes import Boxes
from etv_beam.weights import SMALL_INT8_FILE

MIN_WORDS = 25
"""Fewer may be a poster's or a logo's, and cost the ResNet-50 little."""
MAX_SLANT = math.radians(5)
MIN_HEIGHT, BEST_HEIGHT = 12, 16
"""Of the usual word, in pixels. The small network boxes smaller print too loosely."""
MIN_DETAIL_SHARE = 0.09
"""Of a block's pixels, that are edges where it holds a few letters."""


def skim(greys: Pixels, scale: float, min_score: float, full: Network) -> Boxes | None:
    """None unless the page is level print."""
    view = View(greys, scale)
    with borrow_network(str(SMALL_INT8_FILE), "litert") as small:
        boxes = view.detect(small, min_score)
        angle, agreement = page_direction(boxes)
        if len(boxes.scores) < MIN_WORDS or abs(angle) > MAX_SLANT or agreement < MIN_AGREEMENT:
            return None
        if (height := float(np.median(boxes.sizes)) * scale) < MIN_HEIGHT:
            view = View(greys, scale * min(BEST_HEIGHT / height, scales.FINER))
            boxes = view.detect(small, min_score)
        boxes = scales.add_small_words(small, view, boxes, min_score, on_paper=True)
    boxes = boxes.take(_is_level(boxes))
    if (rest := _rest(view, boxes)) is None:
        return boxes
    alone = View(rest, 1.0).detect(full, max(min_score, scales.SURE_SCORE))
    alone = alone.moved(np.linalg.inv(view.matrix))
    boxes = scales.not_under(boxes, alone.take(~_is_level(alone)))
    boxes = boxes.join(scales.not_under(alone, boxes))
    return scales.add_large_words(full, greys, boxes, scale, min_score)


def _is_level(boxes: Boxes) -> Array:
    """The small network sees a slanted word only as fragments."""
    return np.asarray(np.abs(geometry.tilt(geometry.angles(boxes.quads))) < 2 * MAX_SLANT)


def _rest(view: View, boxes: Boxes) -> Pixels | None:
    """The view, blank but for the surroundings of the detail that no word explains."""
    pixels = view.render(view.whole)
    edges = scales.unexplained(view, view.whole, scales.with_halos(boxes), scales.CONTRAST)
    blocks = (view.width // SIDE_MULTIPLE, view.height // SIDE_MULTIPLE)
    shares = cv2.resize(edges * 255, blocks, interpolation=cv2.INTER_AREA) / 255
    is_kept = cv2.dilate((shares > MIN_DETAIL_SHARE).view(np.uint8), np.ones((3, 3), np.uint8))
    if not is_kept.any():
        return None
    paper = np.uint8(np.median(pixels[::SIDE_MULTIPLE, ::SIDE_MULTIPLE]))
    return np.where(is_kept.repeat(SIDE_MULTIPLE, 0).repeat(SIDE_MULTIPLE, 1), pixels, paper)
