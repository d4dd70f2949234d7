"""Small renderings of a page with and without its text, which show how much of that is seen."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

import cv2
import numpy as np
import pypdfium2.raw as raw

from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.inputs.loaded_page import ZOOM
from etv_beam.inputs.pdf import bulk
from etv_beam.inputs.pdf.document import PdfPage

MIN_CONTRAST = 16
"""Between a glyph and its ground, of 255."""
THIN_PIXELS = 2.5


class Previews:
    """Each is drawn when it is first needed, which must be while nothing is `hidden`."""

    def __init__(self, page: PdfPage) -> None:
        self.page = page
        self.text, self.graphics = text_and_graphics(page.drawn_objects())
        self.is_text_alone = not self.graphics and not page.has_annotations

    @cached_property
    def whole(self) -> Pixels:
        return _without(self.page, [])

    @cached_property
    def bare(self) -> Pixels:
        """Without the text."""
        if self.is_text_alone:
            return np.full_like(self.whole, 255)
        return _without(self.page, self.text)


def text_and_graphics(objects: Iterable[tuple[int, int]]) -> tuple[list[int], list[int]]:
    """The addresses of the text objects, and of all the others."""
    text: list[int] = []
    graphics: list[int] = []
    for kind, item in objects:
        (text if kind == raw.FPDF_PAGEOBJ_TEXT else graphics).append(item)
    return text, graphics


@contextmanager
def hidden(items: list[int]) -> Iterator[None]:
    """Leave some of a page's objects out of its renderings. The file does not change."""
    bulk.of_objects(raw.FPDFPageObj_SetIsActive, items, False)
    try:
        yield
    finally:
        bulk.of_objects(raw.FPDFPageObj_SetIsActive, items, True)


def _without(page: PdfPage, items: list[int]) -> Pixels:
    with hidden(items):
        return page.render(ZOOM, grey=True)


def in_preview(boxes: Array, previews: Previews) -> Array:
    """As left, top, right and bottom."""
    page = previews.page
    zoom = np.divide(previews.whole.shape[::-1], (page.width, page.height))  # after rounding
    matrix = zoom[:, None] * page.from_points[:2]
    one, other = matrix[:, :2] @ boxes.T.reshape(2, 2, -1) + matrix[:, 2:]
    return np.vstack([np.minimum(one, other), np.maximum(one, other)]).T


def ink_shares(boxes: Array, previews: Previews, left_out: list[int], change: Pixels) -> Array:
    """How much of the text's ink in each box makes a `change` to the page."""
    with hidden(previews.graphics + left_out):
        # A Type 3 font may keep its own colours.
        ink = cv2.max(previews.page.coverage(ZOOM), change)
    least = cv2.convertScaleAbs(ink, alpha=MIN_CONTRAST / 255)
    lost = cv2.bitwise_and(ink, cv2.compare(change, least, cv2.CMP_LE))
    # Sums past 32 bits wrap round, which their differences undo.
    painted, windows = cv2.integral(ink), np.rint(boxes)
    # Glyphs are drawn on whole pixels, so a thin one may lie just outside its box.
    is_thin = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) < THIN_PIXELS
    windows[is_thin & (_sums(painted, windows) < 255)] += (-1, -1, 1, 1)
    seen = total = _sums(painted, windows)
    if cv2.countNonZero(lost):
        seen = total - _sums(cv2.integral(lost), windows)
    return np.asarray(seen / np.maximum(total, 1))


def shares_alone(boxes: Array, previews: Previews, own: list[int], others: list[int]) -> Array:
    """The same for some text objects, which may show against the page or against other text."""
    change = np.maximum(
        cv2.absdiff(previews.whole, _without(previews.page, own)),
        cv2.absdiff(previews.bare, _without(previews.page, others)),
    )
    return ink_shares(boxes, previews, others, change)


def _sums(integral: Array, windows: Array) -> Array:
    limits = np.tile(integral.shape[::-1], 2) - 1
    left, top, right, bottom = np.nan_to_num(windows).clip(0, limits).astype(int).T
    return np.asarray(
        integral[bottom, right]
        - integral[top, right]
        - integral[bottom, left]
        + integral[top, left]
    )
