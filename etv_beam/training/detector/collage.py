"""Collages of small crops, which spend less of a training step on background."""

from collections.abc import Callable
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from etv_beam.imaging import geometry
from etv_beam.training.sample import Sample

PATCH_WIDTH, PATCH_HEIGHT = 150, 100
MIN_VISIBLE_HEIGHT = 0.75


def collage(rng: Generator, size: int, crop: Callable[[tuple[int, int]], Sample]) -> Sample:
    """A square of patches, each of which `crop` makes to a given width and height."""
    pixels, quads, ignored = np.empty((size, size, 3), np.uint8), [], []
    for top, bottom in pairwise(_cuts(rng, size, PATCH_HEIGHT)):
        for left, right in pairwise(_cuts(rng, size, PATCH_WIDTH)):
            patch = clip_words(crop((right - left, bottom - top)))
            pixels[top:bottom, left:right] = patch.pixels
            quads.append(patch.quads + np.array([left, top]))
            ignored.append(patch.ignored)
    return Sample(pixels, np.concatenate(quads), np.concatenate(ignored))


def clip_words(sample: Sample) -> Sample:
    """End each word where the picture ends, and ignore those of which too little is left."""
    size = sample.pixels.shape[1::-1]
    is_near = geometry.near_frame(sample.quads, size)
    quads, ignored = sample.quads[is_near], sample.ignored[is_near]
    frame, is_visible = geometry.box_quads(0, 0, *size), np.ones(len(quads), bool)
    for at in np.flatnonzero(((quads < 0) | (quads > size)).any(axis=(1, 2))):
        area, outline = cv2.intersectConvexConvex(quads[at].astype("f4"), frame.astype("f4"))
        is_visible[at] = area > 1
        if is_visible[at]:
            width, height = geometry.widths(quads[at]), geometry.heights(quads[at])
            quads[at] = geometry.enclose(outline, float(geometry.angles(quads[at])))
            length = geometry.widths(quads[at])
            is_stump = length < min(1.2 * height, 0.8 * width)
            ignored[at] |= is_stump or area < MIN_VISIBLE_HEIGHT * height * length
    return Sample(sample.pixels, quads[is_visible], ignored[is_visible])


def _cuts(rng: Generator, size: int, spacing: int) -> list[int]:
    count = max(round(size / spacing), 1)
    inner = (np.arange(1, count) + rng.uniform(-0.2, 0.2, count - 1)) * size / count
    return [0, *map(int, inner), size]
