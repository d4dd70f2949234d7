"""A page at one scale and angle, cut into tiles for the network."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from etv_beam.detection.decoding import decode
from etv_beam.detection.maps import CHANNELS, SIDE_MULTIPLE, STRIDE, TextMaps
from etv_beam.detection.runtimes import Network
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.ink import border_shade, is_print, marked_blocks, rgb
from etv_beam.runtime import deadlines

TILE_PIXELS = 1_500_000
"""A larger view is tiled, which bounds the network's memory."""
CONTEXT = 64
"""Pixels of its neighbours that a tile is shown with."""
SMALL_SIDE = 256
MARGIN = 16
"""Around a view with a small side, which may be cropped right to its letters."""

Scan: TypeAlias = Callable[[float], Boxes]
"""Gives the words that reach a score, in the page's coordinates."""


class Tile(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


class View:
    def __init__(self, pixels: Pixels, scale: float, angle: float = 0.0) -> None:
        """Text that reads along `angle` on the page is level in the view."""
        self.pixels, self.scale, self.angle = pixels, scale, angle
        outline = geometry.box_quads(0, 0, *pixels.shape[1::-1])
        outline = geometry.transform(outline, geometry.affine(-angle, scale))
        extent = np.ptp(outline, axis=0).round(3)
        is_small = extent.min() < SMALL_SIDE
        self.width, self.height = (_round_up(side + 2 * MARGIN * is_small) for side in extent)
        self.whole = Tile(0, 0, self.width, self.height)
        offset = MARGIN * is_small - outline.min(axis=0)
        self.matrix = geometry.affine(-angle, scale, target=offset)
        # A repeated edge would stretch the strokes that touch it.
        self._fill = border_shade(pixels) if is_small or angle else None
        self._last: tuple[Tile, Pixels] | None = None

    def tiles(self, side: int | None = None) -> list[Tile]:
        """A grid of about `side` pixels, or else of as few tiles as memory allows."""
        if side is None:
            if self.width * self.height <= TILE_PIXELS:
                return [self.whole]
            side = math.isqrt(TILE_PIXELS) - 2 * CONTEXT
        across, down = (_round_up(n / math.ceil(n / side)) for n in (self.width, self.height))
        return [
            Tile(left, top, min(left + across, self.width), min(top + down, self.height))
            for top in range(0, self.height, down)
            for left in range(0, self.width, across)
        ]

    def render(self, tile: Tile) -> Pixels:
        """The last one is kept, as a whole page is looked at several times."""
        if self._last is None or self._last[0] != tile:
            size = (tile.right - tile.left, tile.bottom - tile.top)
            self._last = tile, geometry.warp(self.pixels, self._matrix_for(tile), size, self._fill)
        return self._last[1]

    def detect(
        self, network: Network, min_score: float, tiles: Iterable[Tile] | None = None
    ) -> Boxes:
        return self.scan(network, tiles)(min_score)

    def scan(self, network: Network, tiles: Iterable[Tile] | None = None) -> Scan:
        """Maps are stitched before they are decoded, so no word is cut or doubled at a seam."""
        tiles = self.tiles() if tiles is None else list(tiles)
        left, top = np.min(tiles, axis=0)[:2]
        right, bottom = np.max(tiles, axis=0)[2:]
        maps = _blank_maps(bottom - top, right - left)
        for tile in tiles:
            deadlines.check()
            seen = Tile(
                max(tile.left - CONTEXT, 0),
                max(tile.top - CONTEXT, 0),
                min(tile.right + CONTEXT, self.width),
                min(tile.bottom + CONTEXT, self.height),
            )
            for whole, part in zip(maps, _run(network, self.render(seen)), strict=True):
                whole[_cells(tile, left, top)] = part[_cells(tile, seen.left, seen.top)]
        to_page = np.linalg.inv(self._matrix_for(Tile(left, top, right, bottom)))
        return lambda min_score: decode(maps, min_score).moved(to_page)

    def outlines(self, tiles: Sequence[Tile]) -> Quads:
        """Tiles in the page's coordinates."""
        quads = geometry.box_quads(*np.reshape(tiles, (-1, 4)).T)
        return geometry.transform(quads, np.linalg.inv(self.matrix))

    def place(self, quads: Quads, tile: Tile) -> Quads:
        """The page's quads in a tile's coordinates."""
        return geometry.transform(quads, self._matrix_for(tile))

    def _matrix_for(self, tile: Tile) -> Array:
        return np.asarray(geometry.affine(source=(tile.left, tile.top)) @ self.matrix)


def _run(network: Network, pixels: Pixels) -> TextMaps:
    """The network's maps, without its time spent on blank margins, gutters and bands."""
    if not is_print(pixels):
        return network(rgb(pixels))
    is_marked = marked_blocks(pixels, SIDE_MULTIPLE)
    # A blank block stays on each side of a marked one.
    rows, columns = (np.convolve(is_marked.any(axis), [1, 1, 1])[1:-1] > 0 for axis in (1, 0))
    maps = _blank_maps(*pixels.shape[:2])
    if rows.any():
        kept = pixels[rows.repeat(SIDE_MULTIPLE)].compress(columns.repeat(SIDE_MULTIPLE), axis=1)
        cells = np.ix_(*(blocks.repeat(SIDE_MULTIPLE // STRIDE) for blocks in (rows, columns)))
        for whole, part in zip(maps, network(rgb(kept)), strict=True):
            whole[cells] = part
    return maps


def _blank_maps(height: int, width: int) -> TextMaps:
    shape = (height // STRIDE, width // STRIDE)
    return TextMaps(*(np.zeros((*shape, count), np.float32) for count in CHANNELS))


def _cells(tile: Tile, left: int, top: int) -> tuple[slice, slice]:
    x0, y0, x1, y1 = (np.array(tile) - (left, top, left, top)) // STRIDE
    return slice(y0, y1), slice(x0, x1)


def _round_up(length: float) -> int:
    return SIDE_MULTIPLE * max(1, math.ceil(length / SIDE_MULTIPLE))
