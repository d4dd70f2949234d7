"""A few words of each font, by which to check that the layer spells what the page draws."""

from collections.abc import Hashable
from heapq import nsmallest

from etv_beam.inputs.loaded_page import Sample
from etv_beam.inputs.pdf.text_layer import LayerWord

SAMPLES_A_FONT = 3
SAMPLE_LETTERS, MIN_SAMPLE_LETTERS = 7, 4
LAST_LATIN = "\u024f"
POINT_DIGITS = 2


def samples_of(words: list[LayerWord]) -> tuple[Sample, ...]:
    """Broken fonts give Latin letters and marks. Any other script may be beyond the recogniser."""
    latin = [
        word
        for word in words
        if len(word.text) >= MIN_SAMPLE_LETTERS
        and (word.text.isascii() or max(word.text) <= LAST_LATIN)
    ]
    chosen = nsmallest(SAMPLES_A_FONT, latin, lambda word: abs(len(word.text) - SAMPLE_LETTERS))
    return tuple(Sample(word.text, word.quad.tolist(), _glyphs(word)) for word in chosen)


def _glyphs(word: LayerWord) -> tuple[Hashable, ...]:
    """Each letter with its font's name and the size of its ink. A wrong code would change that."""
    if not len(word.span) == len(word.text) == len(word.text.casefold()):
        return ()
    inks = word.inks[word.span.start : word.span.stop]
    sides = [*map(tuple, (inks[:, 2:] - inks[:, :2]).round(POINT_DIGITS).tolist())]
    if 2 * len(set(sides)) <= len(sides):  # a font may claim one size for all its glyphs
        return ()
    return tuple((word.style.face, *pair) for pair in zip(word.text, sides, strict=True))
