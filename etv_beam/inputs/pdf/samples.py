"""A few words of a font as the page draws them, to check that the layer spells them alike."""

import math
from collections.abc import Hashable
from heapq import nsmallest

from etv_beam.imaging.arrays import Quads
from etv_beam.imaging.crops import Crop
from etv_beam.inputs.loaded_page import Sample
from etv_beam.inputs.pdf.previews import ZOOM, Previews
from etv_beam.inputs.pdf.text_layer import LayerWord

SAMPLES_A_FONT = 3
SAMPLE_LETTERS, MIN_SAMPLE_LETTERS = 7, 4
LAST_LATIN = "\u024f"
POINT_DIGITS = 2


def samples_of(words: list[LayerWord], previews: Previews) -> tuple[Sample, ...]:
    """Broken fonts give Latin letters and marks. Any other script may be beyond the recogniser."""
    latin = [
        word
        for word in words
        if len(word.text) >= MIN_SAMPLE_LETTERS
        and (word.text.isascii() or max(word.text) <= LAST_LATIN)
    ]
    samples = []
    for word in nsmallest(SAMPLES_A_FONT, latin, lambda word: abs(len(word.text) - SAMPLE_LETTERS)):
        window = _window(word.quad)
        alone = word.quad * ZOOM - (window[1].start, window[0].start)
        crop = Crop(previews.whole[window].copy(), alone, is_print=True)
        samples.append(Sample(word.text, crop, _glyphs(word)))
    return tuple(samples)


def _glyphs(word: LayerWord) -> tuple[Hashable, ...]:
    """Each letter with its font's name and the size of its ink. A wrong code would change that."""
    if not len(word.span) == len(word.text) == len(word.text.casefold()):
        return ()
    inks = word.inks[word.span.start : word.span.stop]
    sides = [*map(tuple, (inks[:, 2:] - inks[:, :2]).round(POINT_DIGITS).tolist())]
    if 2 * len(set(sides)) <= len(sides):  # a font may claim one size for all its glyphs
        return ()
    return tuple((word.style.face, *pair) for pair in zip(word.text, sides, strict=True))


def _window(quad: Quads) -> tuple[slice, slice]:
    """Where a word lies in the preview."""
    xs, ys = (quad.T * ZOOM).tolist()
    return _range(ys), _range(xs)


def _range(places: list[float]) -> slice:
    return slice(int(max(min(places), 0)), math.ceil(max(*places, 0)))
