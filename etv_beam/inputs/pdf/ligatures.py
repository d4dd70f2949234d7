"""Finds the ligatures that a font maps to one of their letters, as in "deined" for "defined"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from etv_beam.inputs.pdf.characters import Characters

PARTS = frozenset("fhilt")
MIN_WIDTH_RATIO = 1.45
MIN_HEIGHT_RATIO = 0.9
"""A small capital is wide too, but lower."""


def lost_ligatures(characters: Characters, words: Iterable[tuple[int, range]]) -> Iterator[int]:
    """The places of glyphs far wider than their letter is elsewhere in the font.

    `words` are the font and the span of each level word.
    """
    uses = defaultdict(list)
    for font, span in words:
        for at in span:
            if characters.letters[at] in PARTS:
                uses[font, characters.letters[at]].append(at)
    inks, boxes = characters.inks, characters.boxes
    # The letters of a ligature that is mapped rightly share its box.
    is_shared = np.r_[False, (inks[1:] == inks[:-1]).all(axis=1), False]
    for places in map(np.array, uses.values()):
        own = places[
            ~is_shared[places] & ~is_shared[places + 1] & (inks[places, 3] > inks[places, 1])
        ]
        if len(own):
            width, height = (inks[own, 2:] - inks[own, :2]).T
            aspect, size = width / height, height / np.maximum(boxes[own, 3] - boxes[own, 1], 1e-6)
            is_wide = aspect > MIN_WIDTH_RATIO * aspect.min()
            suspects = own[is_wide & (size > MIN_HEIGHT_RATIO * size[aspect.argmin()])].tolist()
            # A word may change its font after its first letter.
            usual = int(own[aspect.argmin()])
            yield from (at for at in suspects if characters.font(at) == characters.font(usual))
