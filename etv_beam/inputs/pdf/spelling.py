"""Where the order of a page's glyphs is not the order of its letters."""

import math
import re
import unicodedata
from itertools import compress, count, groupby

import numpy as np

from etv_beam.inputs.pdf.characters import Characters

ACCENTS = {
    **{chr(code): chr(code) for code in range(0x300, 0x370)},
    **{
        accent: unicodedata.normalize("NFKD", accent)[-1]
        for accent in "\xa8\xaf\xb4\xb8\u02d8\u02d9\u02da\u02db\u02dc\u02dd"
    },
    **{"`": "\u0300", "^": "\u0302", "\u02c6": "\u0302", "~": "\u0303", "\u02c7": "\u030c"},
    **{"\u02ca": "\u0301", "\u02cb": "\u0300", "\u02c9": "\u0304"},
}
"""Each as a combining mark."""
DOTTED = {"\u0131": "i", "\u0237": "j"}
"""TeX takes the dot off to make room for an accent."""
MIN_SHARED_HEIGHT = 0.3
"""Of an accent's box and its letter's. One over a capital is raised."""
RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff]{2,}")
LIGATURES = {unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB1D, 0xFEFD)}
"""The Hebrew and Arabic ones, as their letters."""


def order_ligatures(characters: Characters) -> None:
    """PDFium turns right-to-left text round letter by letter, even within one glyph."""
    letters, inks = characters.letters, characters.inks
    for run in RIGHT_TO_LEFT.finditer("".join(letters)):
        for _, glyph in groupby(range(*run.span()), lambda at: inks[at].tolist()):
            first, *others = glyph
            own = slice(first, first + 1 + len(others))
            spelt = "".join(letters[own])
            if others and spelt not in LIGATURES and spelt[::-1] in LIGATURES:
                letters[own] = spelt[::-1]


def compose_accents(characters: Characters) -> None:
    """Give each accent that is a glyph of its own to the letter that it stands over or under."""
    letters, boxes = characters.letters, characters.boxes

    def is_guessed_space(at: int) -> bool:
        return 0 <= at < len(letters) and letters[at] == " " and boxes[at, 0] == boxes[at, 2]

    for at in list(compress(count(), map(ACCENTS.__contains__, letters))):
        if (base := _base_of(at, characters)) is None:
            continue
        letters[base] = DOTTED.get(letters[base], letters[base]) + ACCENTS[letters[at]]
        # PDFium takes the step to and from an accent for a space. The gaps will tell.
        start, end = at - is_guessed_space(at - 1), at + 1 + is_guessed_space(at + 1)
        beside = start - 1 if start and not letters[start - 1].isspace() else end
        letters[start:end] = [""] * (end - start)
        boxes[start:end] = boxes[beside if beside < len(letters) else base]


def _base_of(accent: int, characters: Characters) -> int | None:
    """It need not come next to its accent in the file."""
    boxes, [direction] = characters.boxes, characters.settings([accent]).directions
    along, up = (0, 1) if abs(math.cos(direction)) >= abs(math.sin(direction)) else (1, 0)
    middle = characters.inks[accent, along::2].mean()
    bottom, top = boxes[accent, up::2]
    shared = np.minimum(boxes[:, up + 2], top) - np.maximum(boxes[:, up], bottom)
    is_under = (boxes[:, along] < middle) & (middle < boxes[:, along + 2])
    found = np.flatnonzero(is_under & (shared > MIN_SHARED_HEIGHT * (top - bottom))).tolist()
    initials = ((at, characters.letters[at][:1]) for at in found)
    bases = [at for at, letter in initials if letter.isalpha() and letter not in ACCENTS]
    return min(bases, key=lambda at: abs(at - accent), default=None)
