"""Checks that a PDF's text layer says what its page shows, by reading a few words of each font."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher

from etv_beam.inputs.loaded_page import LayerFont, Sample
from etv_beam.recognition.recognizer import Recognizer, mean_confidence
from etv_beam.records.page import Word

MIN_LIKENESS = 0.5
MIN_LETTERS = 4
SURE_CONFIDENCE = 0.7
MAX_CONFIRMED = 20_000

_confirmed: set[Hashable] = set()
"""Glyphs that were read as the letters that they stand for, on any page."""


def trusted_words(
    layer: Sequence[Word], fonts: Sequence[LayerFont], recognizer: Recognizer
) -> tuple[Word, ...]:
    """Drop the words of each font whose codes do not stand for the letters that it draws.

    Where any is dropped, OCR must read it from `render_page`'s pixels.
    """
    garbled = {
        at for font in fonts if _is_contradicted(font.samples, recognizer) for at in font.words
    }
    return tuple(word for at, word in enumerate(layer) if at not in garbled)


def _is_contradicted(samples: Sequence[Sample], recognizer: Recognizer) -> bool:
    """Whether sure readings differ from the layer, and none agrees."""
    if any(map(_is_confirmed, samples)):
        return False
    contradictions = 0
    for text, crop, glyphs in samples:
        [readings] = recognizer.read([crop])
        seen = "".join(reading.text for reading in readings)
        match = SequenceMatcher(None, seen.casefold(), text.casefold())
        if match.ratio() > MIN_LIKENESS:
            _confirm(glyphs, match)
            return False
        contradictions += len(seen) >= MIN_LETTERS and mean_confidence(readings) > SURE_CONFIDENCE
    return 2 * contradictions > len(samples)


def _is_confirmed(sample: Sample) -> bool:
    """Whether it would agree, going by the glyphs that were read in other words."""
    return sum(glyph in _confirmed for glyph in sample.glyphs) > MIN_LIKENESS * len(sample.text)


def _confirm(glyphs: Sequence[Hashable], match: "SequenceMatcher[str]") -> None:
    if len(_confirmed) > MAX_CONFIRMED:
        _confirmed.clear()
    for _, start, length in match.get_matching_blocks():
        _confirmed.update(glyphs[start : start + length])
