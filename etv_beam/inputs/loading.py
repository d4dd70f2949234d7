"""The first stage: one page's pixels, and the words of its text layer that can be trusted."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, TypeAlias, get_args

import cv2

from etv_beam.engine.state import PageImage
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels, Quads
from etv_beam.imaging.crops import Crop
from etv_beam.imaging.ink import detail, is_flat
from etv_beam.inputs.documents import open_document
from etv_beam.inputs.pdf import PdfDocument, PdfPage
from etv_beam.inputs.sources import Content
from etv_beam.inputs.text_layer import UNKNOWN, LayerWord, hide_text, read_layer
from etv_beam.recognition.recognizer import Recognizer, mean_confidence
from etv_beam.records.page import Word
from etv_beam.runtime.errors import Origin

OcrMode: TypeAlias = Literal["auto", "always"]

PREVIEW_ZOOM = 0.5
MIN_INK_CONTRAST = 16
MIN_DETAIL = 12
SPOT_CHECKS = 3
SURE_CONFIDENCE = 0.7
LAST_LATIN = "\u024f"


@dataclass(frozen=True)
class PageLoader:
    recognizer: Recognizer | None
    """Checks that a text layer says what the page shows. Without one, no layer is used."""
    ocr: OcrMode = "auto"

    def __post_init__(self) -> None:
        if self.ocr not in get_args(OcrMode):
            raise ValueError(f"ocr must be one of {get_args(OcrMode)}: {self.ocr!r}")

    def __call__(self, content: Content, origin: Origin) -> PageImage:
        with open_document(content) as document:
            if isinstance(document, PdfDocument) and self.recognizer and self.ocr == "auto":
                with document.open_page(origin.page or 1) as page:
                    return _with_layer(page, origin, self.recognizer)
            pixels, dpi = document.render(origin.page or 1)
        return PageImage(origin, pixels.shape[1], pixels.shape[0], pixels, dpi)


def _with_layer(page: PdfPage, origin: Origin, recognizer: Recognizer) -> PageImage:
    """Compare the page with and without its text: that shows what is visible and what is left."""
    words = read_layer(page)
    if not words:
        return PageImage(origin, page.width, page.height, page.render(), page.dpi)
    shown = page.render(PREVIEW_ZOOM, grey=True)
    hide_text(page)
    bare = page.render(PREVIEW_ZOOM, grey=True)
    visible = list(_inked(words, cv2.absdiff(shown, bare)))
    trusted = _legible(visible, shown, recognizer)
    pixels = None
    if len(trusted) < len(visible):
        hide_text(page, False)
        pixels = page.render()
    elif not is_flat(bare) and cv2.countNonZero(detail(bare, rule_length=15)) > MIN_DETAIL:
        pixels = page.render()
    layer = (Word(w.text, geometry.flatten(w.quad), 1.0, origin="text_layer") for w in trusted)
    return PageImage(origin, page.width, page.height, pixels, page.dpi, tuple(layer))


def _inked(words: list[LayerWord], ink: Pixels) -> Iterator[LayerWord]:
    """Not those that are white on white, under an image or outside the crop box."""
    for word in words:
        own = ink[_window(word.quad)]
        # The middle band alone, as the next line's letters may reach into the box.
        trim = len(own) // 4 if any(map(str.isalnum, word.text)) else 0
        if own[trim : len(own) - trim].max(initial=0) > MIN_INK_CONTRAST:
            yield word


def _legible(words: list[LayerWord], shown: Pixels, recognizer: Recognizer) -> list[LayerWord]:
    """Drop the words of each font whose codes do not stand for the letters that it draws."""
    fonts = defaultdict(list)
    for word in words:
        fonts[word.font].append(word)
    garbled = {
        font
        for font, own in fonts.items()
        if 2 * sum(map(_is_unmapped, own)) > len(own) or _is_contradicted(own, shown, recognizer)
    }
    return [word for word in words if word.font not in garbled and not _is_unmapped(word)]


def _is_unmapped(word: LayerWord) -> bool:
    return any(
        c == UNKNOWN or unicodedata.category(c) in ("Cc", "Co", "Cn")
        for c in word.text
        if not " " <= c <= "~"
    )


def _is_contradicted(words: list[LayerWord], shown: Pixels, recognizer: Recognizer) -> bool:
    """Whether sure readings of a font's words differ from the layer, and none agrees.

    Broken fonts give Latin letters and marks. Any other script may be beyond the recogniser.
    """
    latin = (word for word in words if len(word.text) > 3 and max(word.text) <= LAST_LATIN)
    samples = sorted(latin, key=lambda word: abs(len(word.text) - 7))[:SPOT_CHECKS]
    contradictions = 0
    for word in samples:
        window = _window(word.quad)
        alone = word.quad * PREVIEW_ZOOM - (window[1].start, window[0].start)
        [readings] = recognizer.read([Crop(shown[window], alone, is_print=True)])
        seen = "".join(reading.text for reading in readings)
        if SequenceMatcher(None, seen.casefold(), word.text.casefold()).ratio() > 0.5:
            return False
        contradictions += len(seen) > 3 and mean_confidence(readings) > SURE_CONFIDENCE
    return 2 * contradictions > len(samples)


def _window(quad: Quads) -> tuple[slice, slice]:
    """Where a word lies in the preview."""
    xs, ys = ([max(value * PREVIEW_ZOOM, 0) for value in values] for values in quad.T.tolist())
    return slice(int(min(ys)), math.ceil(max(ys))), slice(int(min(xs)), math.ceil(max(xs)))
