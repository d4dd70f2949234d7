"""Looks again at the likely words of a scene, level and at several sizes, and averages the maps.

The network errs differently at each size. Words cover little of a photo, so a mosaic of their
surroundings costs less at all the sizes than the photo does at one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from etv_beam.detection.decoding import decode
from etv_beam.detection.maps import SIDE_MULTIPLE, STRIDE, TextMaps
from etv_beam.detection.orientation import page_direction
from etv_beam.detection.runtimes import Network
from etv_beam.detection.scales import not_under
from etv_beam.detection.view import Scan
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.ink import border_shade, rgb
from etv_beam.runtime import deadlines

LIKELY_SCORE = 0.6
LOWEST, HIGHEST = 22, 44
"""The heights in pixels at which a group's usual word is shown."""
MAX_ZOOM = 2.4
MARGIN = 1.3
"""Around a group, in the height of its usual word."""
MAX_SIZE_RATIO = 2.0
MIN_SHARE_ON_SEEDS = 0.25
SHELF_SLACK = 1.2
MOSAIC_PIXELS, MAX_SIDE = 1_200_000, 1600
"""Of all the patches, and of one. They bound the cost of a photo that is full of text."""


class _Patch(NamedTuple):
    seeds: Boxes
    matrix: Array
    """From the page to the patch."""
    width: int
    height: int

    def own(self, boxes: Boxes) -> Boxes:
        """Not other groups' words, which may show in the margin and be cut by it."""
        return boxes.take(
            geometry.covered_share(boxes.quads, self.seeds.quads) > MIN_SHARE_ON_SEEDS
        )


def look_again(
    network: Network, pixels: Pixels, scan: Scan, first: Boxes, looks: int, scores: Sequence[float]
) -> Boxes:
    """The words in a scene that reach the first of `scores`, and between them, the next.

    Where the mosaic has no room, the scan's `first` words stand.
    """
    found, patches, room = Boxes.empty(), [], MOSAIC_PIXELS
    likely = scan(min(*scores, LIKELY_SCORE))
    for patch in sorted(map(_patch, _groups(likely)), key=lambda p: p.width * p.height):
        if patch.width * patch.height <= room and max(patch.width, patch.height) <= MAX_SIDE:
            room -= patch.width * patch.height
            patches.append(patch)
        else:
            found = found.join(patch.own(first))
    if patches:
        found = found.join(_detect(network, pixels, patches, looks, scores))
    return found


def _detect(
    network: Network, pixels: Pixels, patches: list[_Patch], looks: int, scores: Sequence[float]
) -> Boxes:
    corners, size = _pack(patches)
    background = border_shade(pixels)
    mosaic = np.full((*size[::-1], 3), background, np.uint8)
    for patch, (left, top) in zip(patches, corners, strict=True):
        cut = geometry.warp(pixels, patch.matrix, (patch.width, patch.height), background)
        mosaic[top : top + patch.height, left : left + patch.width] = rgb(cut)
    maps, boxes, found = _mean_maps(network, mosaic, looks), Boxes.empty(), Boxes.empty()
    # At a lower score alone, close words would run together.
    for score in scores:
        boxes = boxes.join(not_under(decode(maps, score), boxes))
    for patch, corner in zip(patches, corners, strict=True):
        centres = boxes.quads.mean(axis=1) - corner
        shown = boxes.take(((centres > 0) & (centres < (patch.width, patch.height))).all(axis=1))
        to_page = np.linalg.inv(geometry.affine(target=corner) @ patch.matrix)
        found = found.join(patch.own(shown.moved(to_page)))
    return found


def _groups(boxes: Boxes) -> list[Boxes]:
    """Neighbours of like size."""
    sizes = boxes.sizes
    reach = geometry.grow(boxes.quads, MARGIN * sizes, 0.5 * MARGIN * sizes)
    first, second = geometry.touching(reach, boxes.quads)
    is_alike = np.abs(np.log(sizes[first] / sizes[second])) < math.log(MAX_SIZE_RATIO)
    labels = np.arange(len(sizes))
    for a, b in zip(first[is_alike], second[is_alike], strict=True):
        labels[labels == labels[a]] = labels[b]
    return [boxes.take(labels == label) for label in np.unique(labels)]


def _patch(seeds: Boxes) -> _Patch:
    size = max(float(np.exp(np.log(seeds.sizes).mean())), HIGHEST / MAX_ZOOM)
    # No further than to the nearest quarter turn, which leaves the direction to the network.
    matrix = geometry.affine(-geometry.tilt(page_direction(seeds)[0]), HIGHEST / size)
    corners = geometry.transform(seeds.quads.reshape(-1, 2), matrix)
    low, high = corners.min(axis=0) - MARGIN * HIGHEST, corners.max(axis=0) + MARGIN * HIGHEST
    return _Patch(seeds, geometry.affine(source=low) @ matrix, *map(math.ceil, high - low))


def _pack(patches: list[_Patch]) -> tuple[Array, tuple[int, int]]:
    """Each patch's top left corner, and the size of the whole: shelves, the tallest first."""
    area = sum(patch.width * patch.height for patch in patches)
    width = max(round(SHELF_SLACK * math.sqrt(area)), *(patch.width for patch in patches))
    corners = np.zeros((len(patches), 2), int)
    shelves: list[list[int]] = []  # the first free x, and the top
    bottom = 0
    for at in np.argsort([-patch.height for patch in patches]):
        shelf = next((s for s in shelves if s[0] + patches[at].width <= width), None)
        if shelf is None:
            shelves.append(shelf := [0, bottom])
            bottom += patches[at].height
        corners[at] = shelf
        shelf[0] += patches[at].width
    right = max(end for end, _ in shelves)
    return corners, (right + -right % STRIDE, bottom + -bottom % STRIDE)


def _mean_maps(network: Network, mosaic: Pixels, looks: int) -> TextMaps:
    size, opinions = np.array(mosaic.shape[1::-1]), []
    for zoom in np.geomspace(1, LOWEST / HIGHEST, looks):
        deadlines.check()
        seen = SIDE_MULTIPLE * np.maximum(np.rint(size * zoom / SIDE_MULTIPLE), 1).astype(int)
        maps = network(cv2.resize(mosaic, seen))
        growth = np.tile(np.log(size / seen, dtype=np.float32), 2)
        maps = maps._replace(distances=maps.distances + growth)
        opinions.append([np.atleast_3d(cv2.resize(part, size // STRIDE)) for part in maps])
    return TextMaps(*(np.mean(parts, axis=0) for parts in zip(*opinions, strict=True)))
