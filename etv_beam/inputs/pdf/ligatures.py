"""Finds the ligatures that a font maps to one of their letters, as in "deined" for "defined"."""

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.inputs.pdf.characters import Characters

PARTS = {letter: number for number, letter in enumerate("fhilt", 1)}
MIN_WIDTH_RATIO = 1.45
MIN_HEIGHT_RATIO = 0.9
"""A small capital is wide too, but lower."""
MAX_ASPECTS = {"i": 0.5, "l": 0.5, "h": 1.2}
"""Of these letters' ink, except in a font of one width or of capitals."""
SHORT = frozenset("aenou")
NEARBY = 8
MIN_ASCENT, SAME_WIDTH = 1.2, 0.08


def lost_ligatures(characters: Characters, fonts: Array) -> Array:
    """The places of glyphs far wider than their letter is elsewhere in the font.

    `fonts` has, for each character of a level word, the font of that word. Elsewhere it is zero.
    """
    _, letters, boxes, inks = characters
    parts = np.frombuffer(bytes([PARTS.get(letter, 0) for letter in letters]), np.uint8)
    places = np.flatnonzero((parts > 0) & (fonts != 0) & (inks[:, 3] > inks[:, 1]))
    # The letters of a ligature that is mapped rightly share its box.
    for beside in (-1, 1):
        others = (places + beside).clip(0, len(inks) - 1)
        places = places[(others == places) | (inks[others] != inks[places]).any(axis=1)]
    widths, heights = (inks[places, 2:] - inks[places, :2]).T
    aspects = widths / heights
    sizes = heights / np.maximum(boxes[places, 3] - boxes[places, 1], 1e-6)
    by_aspect = np.argsort(aspects, kind="stable")
    uses = fonts[places] * (len(PARTS) + 1) + parts[places]
    kinds, narrowest = np.unique(uses[by_aspect], return_index=True)
    usual = by_aspect[narrowest][np.searchsorted(kinds, uses)]
    is_wide = aspects > MIN_WIDTH_RATIO * aspects[usual]
    is_suspect = is_wide & (sizes > MIN_HEIGHT_RATIO * sizes[usual])
    # A heading's font may have no other such letter on the page.
    for at in by_aspect[narrowest].tolist():
        place = int(places[at])
        if aspects[at] > MAX_ASPECTS.get(letters[place], np.inf):
            is_suspect[usual == at] |= _stands_out(place, characters)
    suspects = places[is_suspect]
    if not len(suspects):
        return np.asarray(suspects)
    # A word may change its font after its first letter.
    own, expected = (
        characters.settings(some.tolist()).fonts for some in (suspects, places[usual[is_suspect]])
    )
    return np.asarray(suspects[np.equal(own, expected)])


def _stands_out(place: int, characters: Characters) -> bool:
    """Whether a glyph is taller than its font's short letters, and of another width."""
    _, letters, boxes, inks = characters
    nearby = range(max(place - NEARBY, 0), min(place + NEARBY, len(letters)))
    short = [at for at in nearby if letters[at] in SHORT]
    font, *fonts = characters.settings([place, *short]).fonts
    if not (short := [at for at, own in zip(short, fonts, strict=True) if own == font]):
        return False
    steps = np.diff(boxes[[place, *short], ::2]).ravel()
    height, *heights = np.diff(inks[[place, *short], 1::2]).ravel()
    return bool(height > MIN_ASCENT * max(heights) and np.ptp(steps) > SAME_WIDTH * steps[0])
