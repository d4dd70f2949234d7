"""Which of a page's characters a reader can see, found by drawing it with and without them."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import cv2
import numpy as np
import pypdfium2.raw as raw

from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.inputs.pdf.characters import Characters, address
from etv_beam.inputs.pdf.document import PdfPage

ZOOM = 0.5
MIN_CONTRAST = 16
"""Between a glyph and its ground, of 255."""
MIN_SHARE = 0.4
"""Of a character's ink, that must show."""
WHOLE_SHARE = 0.9
MIN_OVERPRINT = 0.3
"""Of a character's box, that another one covers."""
MAX_ROUNDS = 4
THIN_PIXELS = 2.5
MIN_GLYPH_PIXELS = 1.5
"""A smaller one, such as fine print's full stop, may leave no trace. It goes with its word."""
MAX_RULE_SHARE = 0.5
"""Of a character's box, that a line through it may cover."""


class Previews(NamedTuple):
    page: PdfPage
    text: list[Any]
    """The page's text objects."""
    graphics: list[Any]
    """All its others."""
    whole: Pixels
    bare: Pixels
    """Without the text."""

    @staticmethod
    def of(page: PdfPage) -> "Previews | None":
        """None for a page without text."""
        text: list[Any] = []
        graphics: list[Any] = []
        for kind, item in page.drawn_objects():
            (text if kind == raw.FPDF_PAGEOBJ_TEXT else graphics).append(item)
        if not text:
            return None
        whole = _without(page, [])
        is_text_alone = not graphics and not raw.FPDFPage_GetAnnotCount(page.handle)
        bare = np.full_like(whole, 255) if is_text_alone else _without(page, text)
        return Previews(page, text, graphics, whole, bare)


@contextmanager
def hidden(items: list[Any]) -> Iterator[None]:
    """Leave some of a page's objects out of its renderings. The file does not change."""
    for item in items:
        raw.FPDFPageObj_SetIsActive(item, False)
    try:
        yield
    finally:
        for item in items:
            raw.FPDFPageObj_SetIsActive(item, True)


def seen_characters(previews: Previews) -> Iterator[tuple[Characters, Array]]:
    """The page's characters, and whether each shows: not under a bar, white on white or cropped.

    Where new text is typed over a patch that hides the old, the two come apart, as PDFium would
    take a character that they have in the same place for one.
    """
    with _characters(previews, []) as (characters, boxes):
        shares = _shares(boxes, previews, [], cv2.absdiff(previews.whole, previews.bare))
        if not (stale := _typed_over(characters, boxes, shares, previews)):
            yield characters, _is_shown(characters, boxes, shares, previews)
            return
    old, new = _split(previews.text, stale)
    for own, others in ((old, new), (new, old)):
        with _characters(previews, others) as (characters, boxes):
            shares = _shares_alone(boxes, previews, own, others)
            yield characters, _is_shown(characters, boxes, shares, previews)


@contextmanager
def _characters(previews: Previews, left_out: list[Any]) -> Iterator[tuple[Characters, Array]]:
    """With their boxes in the previews."""
    with hidden(left_out):
        text = previews.page.handle.get_textpage()
    with closing(text):
        characters = Characters.of(text.raw)
        yield characters, _in_preview(characters.inks, previews)


def _split(items: list[Any], chosen: set[int]) -> tuple[list[Any], list[Any]]:
    return [i for i in items if address(i) in chosen], [
        i for i in items if address(i) not in chosen
    ]


def _is_shown(characters: Characters, boxes: Array, shares: Array, previews: Previews) -> Array:
    is_shown = shares >= MIN_SHARE
    sides = boxes[:, 2:] - boxes[:, :2]
    is_too_small = np.asarray((sides.max(axis=1) < MIN_GLYPH_PIXELS) | (sides.min(axis=1) <= 0))
    for at in np.flatnonzero(~is_shown).tolist():
        letter = characters.letters[at]
        if not letter.isspace() and is_shown[max(at - 1, 0) : at + 2].any():
            is_shown[at] = is_too_small[at] or (
                not letter.isalnum() and _lies_on_a_rule(boxes[at], characters.boxes[at], previews)
            )
    return is_shown


def _without(page: PdfPage, items: list[Any]) -> Pixels:
    with hidden(items):
        return page.render(ZOOM, grey=True)


def _in_preview(boxes: Array, previews: Previews) -> Array:
    """As left, top, right and bottom."""
    page = previews.page
    zoom = np.divide(previews.whole.shape[::-1], (page.width, page.height))  # after rounding
    corners = page.to_pixels(boxes.reshape(-1, 2, 2)) * zoom
    return np.hstack([np.minimum(*corners.swapaxes(0, 1)), np.maximum(*corners.swapaxes(0, 1))])


def _shares(boxes: Array, previews: Previews, left_out: list[Any], change: Pixels) -> Array:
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


def _shares_alone(boxes: Array, previews: Previews, own: list[Any], others: list[Any]) -> Array:
    """The same for some text objects, which may show against the page or against other text."""
    change = np.maximum(
        cv2.absdiff(previews.whole, _without(previews.page, own)),
        cv2.absdiff(previews.bare, _without(previews.page, others)),
    )
    return _shares(boxes, previews, others, change)


def _sums(integral: Array, windows: Array) -> Array:
    limits = np.tile(integral.shape[::-1], 2) - 1
    left, top, right, bottom = np.nan_to_num(windows).clip(0, limits).astype(int).T
    return np.asarray(
        integral[bottom, right]
        - integral[top, right]
        - integral[bottom, left]
        + integral[top, left]
    )


def _typed_over(
    characters: Characters, boxes: Array, shares: Array, previews: Previews
) -> set[int]:
    """The text objects with a hidden character that other text lies on."""
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    has_ink = (areas > 1) & np.array([not letter.isspace() for letter in characters.letters], bool)
    if not (is_doubtful := has_ink & (shares < WHOLE_SHARE)).any():
        return set()
    owners = np.array([address(characters.owner(at)) for at in range(len(boxes))])
    has_ink &= shares > 0
    rivals: dict[int, set[int]] = {}
    for at in np.flatnonzero(has_ink & np.isin(owners, owners[is_doubtful])):
        sides = np.minimum(boxes[:, 2:], boxes[at, 2:]) - np.maximum(boxes[:, :2], boxes[at, :2])
        is_on_it = has_ink & (sides.clip(0).prod(axis=1) > MIN_OVERPRINT * areas[at])
        owner = int(owners[at])
        for rival in set(owners[is_on_it].tolist()) - {owner}:
            rivals.setdefault(owner, set()).add(rival)
            rivals.setdefault(rival, set()).add(owner)
    # Objects that lie apart are measured in one round.
    rounds: list[set[int]] = [set() for _ in range(MAX_ROUNDS)]
    for owner, own in rivals.items():
        next((apart for apart in rounds if not apart & own), rounds[-1]).add(owner)
    stale = set()
    for apart in filter(None, rounds):
        is_hidden = _shares_alone(boxes, previews, *_split(previews.text, apart)) < MIN_SHARE
        stale |= apart & set(owners[has_ink & is_hidden].tolist())
    return stale


def _lies_on_a_rule(ink: Array, box: Array, previews: Previews) -> bool:
    """A minus that is struck through, or an underscore in a link, adds no ink but is not hidden."""
    under, around = (
        previews.bare[tuple(_window(edges))] for edges in (ink, _in_preview(box, previews)[0])
    )
    if not under.size or not around.size:
        return False
    ground = np.median(around)
    stands_out = np.abs(around - ground) > MIN_CONTRAST
    return bool(np.abs(under - ground).max() > MIN_CONTRAST and stands_out.mean() < MAX_RULE_SHARE)


def _window(box: Array) -> Iterable[slice]:
    starts, ends = np.floor(box[1::-1]).clip(0), np.ceil(box[:1:-1]).clip(0)
    return (slice(int(start), int(end)) for start, end in zip(starts, ends, strict=True))
