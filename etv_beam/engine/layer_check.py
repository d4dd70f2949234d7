"""Checks that a PDF's text layer says what its page shows, by reading a few words of each font."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from etv_beam.inputs.loaded_page import LayerFont, Sample
from etv_beam.recognition.recognizer import Recognizer, mean_confidence
from etv_beam.records.page import Word

MIN_LIKENESS = 0.5
MIN_LETTERS = 4
SURE_CONFIDENCE = 0.7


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
    contradictions = 0
    for text, crop in samples:
        [readings] = recognizer.read([crop])
        seen = "".join(reading.text for reading in readings)
        if SequenceMatcher(None, seen.casefold(), text.casefold()).ratio() > MIN_LIKENESS:
            return False
        contradictions += len(seen) >= MIN_LETTERS and mean_confidence(readings) > SURE_CONFIDENCE
    return 2 * contradictions > len(samples)
