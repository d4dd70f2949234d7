"""Which of a page's characters a reader can see."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

import cv2
import numpy as np
import shapely

from etv_beam.imaging.arrays import Array
from etv_beam.inputs.pdf.characters import Characters
from etv_beam.inputs.pdf.plain_sight import is_in_plain_sight
from etv_beam.inputs.pdf.previews import (
    MIN_CONTRAST,
    Previews,
    hidden,
    in_preview,
    ink_shares,
    shares_alone,
)

MIN_SHARE = 0.4
"""Of a character's ink, that must show."""
WHOLE_SHARE = 0.9
MIN_OVERPRINT = 0.3
"""Of a character's box, that another one covers."""
MAX_ROUNDS = 4
MIN_GLYPH_PIXELS = 1.5
"""A smaller one, such as fine print's full stop, may leave no trace. It goes with its word."""
MAX_RULE_SHARE = 0.5
"""Of a character's box, that a line through it may cover."""


def seen_characters(previews: Previews) -> Iterator[tuple[Characters, Array | None]]:
    """The page's characters, and whether each shows: not under a bar, white on white or cropped.

    None stands for all of them.

    Where new text is typed over a patch that hides the old, the two come apart, as PDFium would
    take a character that they have in the same place for one.
    """
    with _characters(previews, []) as characters:
        if is_in_plain_sight(characters, previews):
            yield characters, None
            return
        boxes = in_preview(characters.inks, previews)
        shares = ink_shares(boxes, previews, [], cv2.absdiff(previews.whole, previews.bare))
        if not (stale := _typed_over(characters, boxes, shares, previews)):
            yield characters, _is_shown(characters, boxes, shares, previews)
            return
    old, new = _split(previews.text, stale)
    for own, others in ((old, new), (new, old)):
        with _characters(previews, others) as characters:
            boxes = in_preview(characters.inks, previews)
            shares = shares_alone(boxes, previews, own, others)
            yield characters, _is_shown(characters, boxes, shares, previews)


@contextmanager
def _characters(previews: Previews, left_out: list[int]) -> Iterator[Characters]:
    with hidden(left_out):
        text = previews.page.handle.get_textpage()
    with closing(text):
        yield Characters.of(text.raw)


def _split(items: list[int], chosen: set[int]) -> tuple[list[int], list[int]]:
    own = [item for item in items if item in chosen]
    return own, [item for item in items if item not in chosen]


def _is_shown(characters: Characters, boxes: Array, shares: Array, previews: Previews) -> Array:
    is_shown = shares >= MIN_SHARE
    for at in np.flatnonzero(~is_shown & ~characters.are_spaces()).tolist():
        if is_shown[max(at - 1, 0) : at + 2].any():
            sides = boxes[at, 2:] - boxes[at, :2]
            is_shown[at] = (sides.max() < MIN_GLYPH_PIXELS or sides.min() <= 0) or (
                not characters.letters[at].isalnum()
                and _lies_on_a_rule(boxes[at], characters.boxes[at], previews)
            )
    return is_shown


def _typed_over(
    characters: Characters, boxes: Array, shares: Array, previews: Previews
) -> set[int]:
    """The text objects with a hidden character that other text lies on."""
    areas = (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])
    has_ink = (areas > 1) & ~characters.are_spaces()
    if not (is_doubtful := has_ink & (shares < WHOLE_SHARE)).any():
        return set()
    owners = np.array(characters.owners(range(len(boxes))))
    inked = np.flatnonzero(has_ink := has_ink & (shares > 0))
    overprints = _overprints(boxes[inked], owners[inked])
    if not np.isin(overprints[:, 0], owners[is_doubtful]).any():
        return set()
    # Not only the doubtful ones count, as a hidden letter may lie on one that shows.
    rivals: dict[int, set[int]] = {}
    for owner, rival in overprints.tolist():
        rivals.setdefault(owner, set()).add(rival)
        rivals.setdefault(rival, set()).add(owner)
    # Objects that lie apart are measured in one round.
    rounds: list[set[int]] = [set() for _ in range(MAX_ROUNDS)]
    for owner, own in rivals.items():
        next((apart for apart in rounds if not apart & own), rounds[-1]).add(owner)
    stale = set()
    for apart in filter(None, rounds):
        is_hidden = shares_alone(boxes, previews, *_split(previews.text, apart)) < MIN_SHARE
        stale |= apart & set(owners[has_ink & is_hidden].tolist())
    return stale


def _overprints(boxes: Array, owners: Array) -> Array:
    """For each character that one of another text object lies on, the two objects."""
    shapes = shapely.box(*boxes.T)
    pairs = shapely.STRtree(shapes).query(shapes).T
    pairs = pairs[owners[pairs[:, 0]] != owners[pairs[:, 1]]]
    under, over = boxes[pairs.T]
    sides = np.minimum(under[:, 2:], over[:, 2:]) - np.maximum(under[:, :2], over[:, :2])
    areas = (under[:, 2:] - under[:, :2]).prod(axis=1)
    return np.asarray(owners[pairs[sides.prod(axis=1) > MIN_OVERPRINT * areas]])


def _lies_on_a_rule(ink: Array, box: Array, previews: Previews) -> bool:
    """A minus that is struck through, or an underscore in a link, adds no ink but is not hidden."""
    under, around = (
        previews.bare[tuple(_window(edges))] for edges in (ink, in_preview(box, previews)[0])
    )
    if not under.size or not around.size:
        return False
    ground = np.median(around)
    stands_out = np.abs(around - ground) > MIN_CONTRAST
    return bool(np.abs(under - ground).max() > MIN_CONTRAST and stands_out.mean() < MAX_RULE_SHARE)


def _window(box: Array) -> Iterable[slice]:
    starts, ends = np.floor(box[1::-1]).clip(0), np.ceil(box[:1:-1]).clip(0)
    return (slice(int(start), int(end)) for start, end in zip(starts, ends, strict=True))
