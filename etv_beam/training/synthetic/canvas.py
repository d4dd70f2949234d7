"""A sheet of ink that remembers where its words are."""

import numpy as np
from PIL import Image, ImageDraw
from PIL.ImageFont import FreeTypeFont

from etv_beam import geometry
from etv_beam.arrays import Array, Pixels, Quads


class Canvas:
    """Ink coverage from 0 to 255."""

    def __init__(self, width: int, height: int) -> None:
        self._image = Image.new("L", (width, height))
        self.draw = ImageDraw.Draw(self._image)
        self._boxes: list[tuple[float, float, float, float]] = []
        self._is_mark: list[bool] = []

    def write(
        self,
        word: str,
        x: float,
        baseline: float,
        font: FreeTypeFont,
        ink: int = 255,
        tracking: float = 0,
    ) -> float:
        """Set a word, with `tracking` pixels between letters, and return where its ink ends."""
        extents = []
        for piece in word if tracking else [word]:
            mask, (dx, dy) = font.getmask2(piece, "L", anchor="ls")
            left, top = round(x) + dx, round(baseline) + dy
            # One rasterisation gives both the ink and its extent; ImageDraw.text would take two.
            self.draw.bitmap((left, top), Image.Image()._new(mask), fill=ink)
            if box := mask.getbbox():
                extents.append(np.add(box, (left, top, left, top)))
            x += font.getlength(piece) + tracking if tracking else 0
        if not extents:
            return x
        low, high = np.min(extents, axis=0)[:2], np.max(extents, axis=0)[2:]
        # A word with no tall letter gets a box nearly as high as its neighbours'.
        rise, margin = min(low[1], baseline - 0.62 * font.size), 0.07 * font.size + 0.4
        drop = max(high[1], baseline)
        self._boxes.append((low[0] - margin, rise - margin, high[0] + margin, drop + margin))
        self._is_mark.append(not any(character.isalnum() for character in word))
        return float(high[0])

    @property
    def coverage(self) -> Pixels:
        return np.asarray(self._image)

    @property
    def quads(self) -> Quads:
        return geometry.box_quads(*np.reshape(self._boxes, (-1, 4)).T)

    @property
    def is_mark(self) -> Array:
        """For each word, whether it is punctuation alone."""
        return np.array(self._is_mark, bool)


def blend(background: Pixels, colour: Array, coverage: Pixels) -> Pixels:
    """Lay a colour over an image."""
    alpha = coverage[..., None] * np.float32(1 / 255)
    return np.asarray(background + (colour.astype(np.float32) - background) * alpha, np.uint8)
