"""Quads, and the affine maps that move them and their pixels together.

Angles are in radians and grow clockwise, because y points down.
"""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import TypeVar

import cv2
import numpy as np
import shapely

from etv_beam.imaging.arrays import Array, Pixels, Quads

Angle = TypeVar("Angle", float, Array)

MIN_INTERPOLATED_SCALE = 0.65
"""Shrinking further without averaging would alias."""
OUTWARD = np.array([-1, -1, 1, 1])
"""The way in which each of a box's bounds grows."""
_CORNERS = np.array([[0, 1], [2, 1], [2, 3], [0, 3]])
# Weights on the corners that give the mean of two opposite sides.
_ALONG, _DOWN = np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]]) / 2


def box_quads(
    left: Array | float, top: Array | float, right: Array | float, bottom: Array | float
) -> Quads:
    corners = np.empty((*np.broadcast(left, top, right, bottom).shape, 8))
    for at, edge in enumerate((left, top, right, top, right, bottom, left, bottom)):
        corners[..., at] = edge
    return corners.reshape(*corners.shape[:-1], 4, 2)


def widths(quads: Quads) -> Array:
    """Lengths along the reading direction."""
    return _lengths(_along(quads))


def heights(quads: Quads) -> Array:
    return _lengths(_down(quads))


def angles(quads: Quads) -> Array:
    """Reading directions. The longer pair of sides counts for more, as it is better defined."""
    along, down = (side * _lengths(side)[..., None] for side in (_along(quads), _down(quads)))
    return np.asarray(np.arctan2(along[..., 1] - down[..., 0], along[..., 0] + down[..., 1]))


def tilt(angle: Angle) -> Angle:
    """How far an angle lies from the nearest quarter turn."""
    return (angle + math.pi / 4) % (math.pi / 2) - math.pi / 4


def rotate(points: Array, angle: Array | float) -> Array:
    """Turn (..., 2) points about the origin."""
    turned = np.ascontiguousarray(points, float).view(complex)[..., 0] * np.exp(1j * angle)
    return np.asarray(turned)[..., None].view(float)


def bounds(quads: Quads, angle: Array | float = 0.0) -> Array:
    """The left, top, right and bottom of each, in a frame that reads along its `angle`."""
    level = rotate(quads, -np.asarray(angle)[..., None])
    # NumPy is slow to reduce so short an axis.
    corners = [level[..., at, :] for at in range(4)]
    return np.concatenate([reduce(np.minimum, corners), reduce(np.maximum, corners)], axis=-1)


def from_bounds(edges: Array, angle: Array | float = 0.0) -> Quads:
    """The inverse of `bounds`."""
    return rotate(edges[..., _CORNERS], np.asarray(angle)[..., None])


def joint_bounds(edges: Array, groups: Array, count: int) -> Array:
    """Around the bounds of each group. An empty group's are inside out, and infinite."""
    joint = np.full((4, count), -np.inf)
    for side, values in zip(joint, (edges * OUTWARD).T, strict=True):
        np.maximum.at(side, groups, values)
    return np.asarray(joint.T * OUTWARD)


def enclose(points: Array, angle: float) -> Quads:
    """The smallest rectangle that holds the points and reads along `angle`."""
    level = rotate(points.reshape(-1, 2), -angle)
    return from_bounds(np.concatenate([level.min(axis=0), level.max(axis=0)]), angle)


def turn(quads: Quads, quarters: Array | int) -> Quads:
    """The same outlines, read in a direction that is `quarters` quarter turns further clockwise."""
    order = (np.arange(4) + np.asarray(quarters)[..., None]) % 4
    return np.take_along_axis(quads, np.broadcast_to(order[..., None], quads.shape), axis=-2)


def areas(quads: Quads) -> Array:
    return np.asarray(shapely.area(_polygons(quads)))


def touching(first: Quads, second: Quads) -> tuple[Array, Array]:
    """Indices of the pairs that meet, found through a spatial index."""
    first, second = np.reshape(first, (-1, 4, 2)), np.reshape(second, (-1, 4, 2))
    if _are_upright(first) and _are_upright(second):  # as typed words are: their bounds tell
        tree = shapely.STRtree(shapely.linestrings(second))
        rows, columns = tree.query(shapely.linestrings(first))
    else:
        rows, columns = shapely.STRtree(_polygons(second)).query(_polygons(first), "intersects")
    return rows, columns


def overlaps(first: Quads, second: Quads) -> tuple[Array, Array, Array]:
    """Indices of the pairs that meet, and the area that each pair shares."""
    rows, columns = touching(first, second)
    return rows, columns, shared_areas(first[rows], second[columns])


def shared_areas(first: Quads, second: Quads) -> Array:
    """Pair by pair."""
    return np.asarray(shapely.area(shapely.intersection(_polygons(first), _polygons(second))))


def covered_share(quads: Quads, cover: Quads) -> Array:
    """How much of each quad lies under `cover`, whose own overlaps count twice."""
    rows, _, shared = overlaps(quads, cover)
    return np.asarray(np.bincount(rows, shared, len(quads)) / np.maximum(areas(quads), 1e-9))


def near_frame(quads: Quads, size: Sequence[int]) -> Array:
    """Whether each quad's upright bounds reach into a picture of (width, height)."""
    return np.asarray(((quads.max(axis=1) > 0) & (quads.min(axis=1) < size)).all(axis=1))


def grow(quads: Quads, along: Array | float, across: Array | float) -> Quads:
    """Move the ends out by `along` pixels each, and the top and bottom by `across`."""
    return quads + rotate(box_quads(-along, -across, along, across), angles(quads)[..., None])


def mean_angle(directions: Array, weights: Array) -> float:
    return math.atan2(weights @ np.sin(directions), weights @ np.cos(directions))


def flatten(quad: Quads) -> list[float]:
    """The eight numbers of a record's quad."""
    return [round(10 * number) / 10 for number in quad.ravel().tolist()]


def flatten_all(quads: Quads) -> list[list[float]]:
    return list((quads.reshape(-1, 8).round(1) + 0.0).tolist())  # never -0.0


def unflatten(quads: Iterable[Sequence[float]]) -> Quads:
    return np.array(list(quads), np.float64).reshape(-1, 4, 2)


def affine(
    angle: float = 0.0,
    scale: float | tuple[float, float] = 1.0,
    source: Array | tuple[float, float] = (0.0, 0.0),
    target: Array | tuple[float, float] = (0.0, 0.0),
) -> Array:
    """The 3x3 map that turns, then scales, about `source` and puts that point at `target`."""
    across, down = scale if isinstance(scale, tuple) else (scale, scale)
    cos, sin = math.cos(angle), math.sin(angle)
    (a, b), (c, d) = (across * cos, -across * sin), (down * sin, down * cos)
    (x, y), (u, v) = source, target
    return np.array([[a, b, u - a * x - b * y], [c, d, v - c * x - d * y], [0, 0, 1]])


def transform(points: Array, matrix: Array) -> Array:
    """Apply an affine or perspective 3x3 map to (..., 2) points."""
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(mapped[..., :2] / mapped[..., 2:])


def warp(pixels: Pixels, matrix: Array, size: tuple[int, int], fill: float | None = None) -> Pixels:
    """Resample through an affine map into (width, height), without aliasing.

    Beyond the source lies `fill`, or else its repeated edge. The cost follows the area
    that is read, not the size of the source.
    """
    back = cv2.invertAffineTransform(matrix[:2])
    footprint = back @ np.array([[0, size[0]] * 2, [0, 0, size[1], size[1]], [1] * 4])
    columns, rows = map(_span, footprint.tolist(), pixels.shape[1::-1])
    region, start = pixels[rows, columns], (columns.start, rows.start)
    # Halving is OpenCV's fastest way to average; interpolation covers the rest.
    factor, scale = 1, math.sqrt(abs(cv2.determinant(matrix)))
    while factor * scale <= MIN_INTERPOLATED_SCALE and min(region.shape[:2]) > 1:
        region = cv2.resize(region, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        factor *= 2
    # OpenCV puts whole coordinates at pixel centres.
    centred = affine(target=(-0.5, -0.5)) @ matrix @ affine(0, factor, (-0.5, -0.5), start)
    border = cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT
    return cv2.warpAffine(region, centred[:2], size, borderMode=border, borderValue=[fill or 0] * 3)


def _span(places: list[float], limit: int) -> slice:
    """The pixels that interpolating at `places` reads, and at least one."""
    start = min(max(math.floor(min(places)) - 2, 0), limit - 1)
    return slice(start, max(math.ceil(max(places)) + 2, start + 1))


def _lengths(vectors: Array) -> Array:
    return np.asarray(np.hypot(vectors[..., 0], vectors[..., 1]))


def _along(quads: Quads) -> Array:
    return np.asarray(_ALONG @ quads)


def _down(quads: Quads) -> Array:
    return np.asarray(_DOWN @ quads)


def _are_upright(quads: Quads) -> bool:
    numbers = quads.reshape(-1, 8)
    return np.array_equal(numbers[:, [0, 1, 2, 5]], numbers[:, [6, 3, 4, 7]])


def _polygons(quads: Quads) -> Array:
    # The hull, as some labels cross themselves.
    return np.asarray(shapely.convex_hull(shapely.linestrings(np.reshape(quads, (-1, 4, 2)))))
