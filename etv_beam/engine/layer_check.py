"""Checks that a PDF's text layer says what its page shows, by reading a few words of each font."""

from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from itertools import count

import numpy as np

from etv_beam.imaging.arrays import Pixels
from etv_beam.imaging.blots import window
from etv_beam.imaging.crops import Crop
from etv_beam.inputs.loaded_page import ZOOM, LayerFont, Sample
from etv_beam.recognition.recognizer import Recognizer, mean_confidence
from etv_beam.records.page import Word

MIN_LIKENESS = 0.5
MIN_LETTERS = 4
SURE_CONFIDENCE = 0.7
MAX_CONFIRMED = 20_000

_confirmed: set[Hashable] = set()
"""Glyphs that were read as the letters that they stand for, on any page."""


def trusted_words(
    layer: Sequence[Word],
    fonts: Sequence[LayerFont],
    recognizer: Recognizer,
    render_preview: Callable[[], Pixels],
) -> tuple[Word, ...]:
    """Drop the words of each font whose codes do not stand for the letters that it draws.

    Where any is dropped, OCR must read it from `render_page`'s pixels.
    """
    unproven = [f for f in fonts if f.samples and not any(map(_is_confirmed, f.samples))]
    if not unproven:
        return tuple(layer)
    contradicted = _contradicted(unproven, recognizer, render_preview())
    garbled = {at for font in contradicted for at in font.words}
    return tuple(word for at, word in enumerate(layer) if at not in garbled)


def _contradicted(
    fonts: Sequence[LayerFont], recognizer: Recognizer, preview: Pixels
) -> list[LayerFont]:
    """Those of which sure readings differ from the layer, and none agrees."""
    doubts = dict.fromkeys(range(len(fonts)), 0)
    for turn in count():
        # A word of each font at once, as most agree at their first.
        samples = {at: fonts[at].samples[turn] for at in doubts if turn < len(fonts[at].samples)}
        if not samples:
            break
        results = recognizer.read([_crop(sample, preview) for sample in samples.values()])
        for (at, sample), readings in zip(samples.items(), results, strict=True):
            seen = "".join(reading.text for reading in readings)
            match = SequenceMatcher(None, seen.casefold(), sample.text.casefold())
            if match.ratio() > MIN_LIKENESS:
                _confirm(sample.glyphs, match)
                del doubts[at]
            elif len(seen) >= MIN_LETTERS and mean_confidence(readings) > SURE_CONFIDENCE:
                doubts[at] += 1
    return [fonts[at] for at in doubts if 2 * doubts[at] > len(fonts[at].samples)]


def _crop(sample: Sample, preview: Pixels) -> Crop:
    """Of the word alone."""
    quad = ZOOM * np.array(sample.corners)
    start, end = np.floor(quad.min(axis=0)).clip(0), np.ceil(quad.max(axis=0))
    return Crop(preview[window(np.r_[start, end])].copy(), quad - start, is_print=True)


def _is_confirmed(sample: Sample) -> bool:
    """Whether it would agree, going by the glyphs that were read in other words."""
    return sum(glyph in _confirmed for glyph in sample.glyphs) > MIN_LIKENESS * len(sample.text)


def _confirm(glyphs: Sequence[Hashable], match: "SequenceMatcher[str]") -> None:
    if len(_confirmed) > MAX_CONFIRMED:
        _confirmed.clear()
    for _, start, length in match.get_matching_blocks():
        _confirmed.update(glyphs[start : start + length])
