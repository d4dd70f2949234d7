"""A sheet of ink that remembers where its words are."""

import numpy as np
from PIL import Image, ImageDraw
from PIL.ImageFont import FreeTypeFont

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads


class Canvas:
    """Ink coverage from 0 to 255."""

    def __init__(self, width: int, height: int) -> None:
        self._image = Image.new("L", (width, height))
        self.draw = ImageDraw.Draw(self._image)
        self._boxes: list[Array] = []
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
            try:
                mask, (dx, dy) = font.getmask2(piece, "L", anchor="ls")
            except OSError as error:
                raise OSError(f"take the broken font {font.path!s} away: {error}") from error
            left, top = round(x) + dx, round(baseline) + dy
            # One rasterisation gives both the ink and its extent; ImageDraw.text would take two.
            self.draw.bitmap((left, top), Image.Image()._new(mask), fill=ink)
            if box := mask.getbbox():
                extents.append(np.add(box, (left, top, left, top)))
            x += font.getlength(piece) + tracking if tracking else 0
        if not extents:
            return x
        self._boxes.append(word_box(np.array(extents), baseline, font.size))
        self._is_mark.append(not any(character.isalnum() for character in word))
        return float(max(right for _, _, right, _ in extents))

    @property
    def coverage(self) -> Pixels:
        return np.asarray(self._image)

    @coverage.setter
    def coverage(self, pixels: Pixels) -> None:
        self._image.paste(Image.fromarray(pixels))

    @property
    def quads(self) -> Quads:
        return geometry.box_quads(*np.reshape(self._boxes, (-1, 4)).T)

    @property
    def is_mark(self) -> Array:
        """For each word, whether it is punctuation alone."""
        return np.array(self._is_mark, bool)


def word_box(inks: Array, baseline: float, em: float) -> Array:
    """The left, top, right and bottom of a word's label, from those of its letters' ink."""
    (left, top), (right, bottom) = inks[:, :2].min(axis=0), inks[:, 2:].max(axis=0)
    # A word with no tall letter gets a box nearly as high as its neighbours'.
    box = np.array([left, min(top, baseline - 0.62 * em), right, max(bottom, baseline)])
    return np.asarray(box + (0.07 * em + 0.4) * np.array([-1, -1, 1, 1]))


def blend(background: Pixels, colour: Array, coverage: Pixels) -> Pixels:
    """Lay a colour over an image."""
    alpha = coverage[..., None] * np.float32(1 / 255)
    return np.asarray(background + (colour.astype(np.float32) - background) * alpha, np.uint8)
