"""One page's pixels and text layer, from plain functions that a child process can run."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import cv2

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels, Quads
from etv_beam.imaging.crops import Crop
from etv_beam.imaging.ink import detail, is_flat
from etv_beam.inputs.documents import open_document
from etv_beam.inputs.pdf import PdfDocument, PdfPage
from etv_beam.inputs.sources import Content
from etv_beam.inputs.text_layer import UNKNOWN, LayerWord, hide_text, read_layer
from etv_beam.records.page import Word

PREVIEW_ZOOM = 0.5
MIN_INK_CONTRAST = 16
MIN_DETAIL = 12
SAMPLES_A_FONT = 3
LAST_LATIN = "\u024f"


class Sample(NamedTuple):
    """A word as the layer spells it, and as the page draws it."""

    text: str
    crop: Crop


class LayerFont(NamedTuple):
    words: tuple[int, ...]
    """Places in `LoadedPage.layer`."""
    samples: tuple[Sample, ...]


class LoadedPage(NamedTuple):
    width: int
    height: int
    pixels: Pixels | None
    """What is left to read. None when the layer holds all of the page's text."""
    dpi: float | None
    layer: tuple[Word, ...] = ()
    """The visible words of a PDF's text layer."""
    fonts: tuple[LayerFont, ...] = ()
    """For checking that the layer says what the page shows."""


def load_page(content: Content, number: int, use_layer: bool = True) -> LoadedPage:
    """Pages count from 1."""
    with open_document(content) as document:
        if isinstance(document, PdfDocument) and use_layer:
            with document.open_page(number) as page:
                return _with_layer(page)
        pixels, dpi = document.render(number)
    return LoadedPage(pixels.shape[1], pixels.shape[0], pixels, dpi)


def render_page(content: Content, number: int) -> Pixels:
    """All that a page shows, its text layer included."""
    with open_document(content) as document:
        return document.render(number)[0]


def _with_layer(page: PdfPage) -> LoadedPage:
    """Compare the page with and without its text: that shows what is visible and what is left."""
    words = read_layer(page)
    if not words:
        return LoadedPage(page.width, page.height, page.render(), page.dpi)
    shown = page.render(PREVIEW_ZOOM, grey=True)
    hide_text(page)
    bare = page.render(PREVIEW_ZOOM, grey=True)
    visible = list(_inked(words, cv2.absdiff(shown, bare)))
    mapped = _mapped(visible)
    pixels = None
    if len(mapped) < len(visible):
        hide_text(page, False)
        pixels = page.render()
    elif not is_flat(bare) and cv2.countNonZero(detail(bare, rule_length=15)) > MIN_DETAIL:
        pixels = page.render()
    layer = tuple(Word(w.text, geometry.flatten(w.quad), 1.0, origin="text_layer") for w in mapped)
    fonts = tuple(
        LayerFont(tuple(own), _samples([mapped[at] for at in own], shown))
        for own in _by_font(mapped)
    )
    return LoadedPage(page.width, page.height, pixels, page.dpi, layer, fonts)


def _inked(words: list[LayerWord], ink: Pixels) -> Iterator[LayerWord]:
    """Not those that are white on white, under an image or outside the crop box."""
    for word in words:
        own = ink[_window(word.quad)]
        # The middle band alone, as the next line's letters may reach into the box.
        trim = len(own) // 4 if any(map(str.isalnum, word.text)) else 0
        if own[trim : len(own) - trim].max(initial=0) > MIN_INK_CONTRAST:
            yield word


def _by_font(words: list[LayerWord]) -> list[list[int]]:
    places = defaultdict(list)
    for at, word in enumerate(words):
        places[word.font].append(at)
    return list(places.values())


def _mapped(words: list[LayerWord]) -> list[LayerWord]:
    """Drop the words with codes that have no Unicode, and all of a font that has mostly such."""
    is_lost = [_is_unmapped(word) for word in words]
    for own in _by_font(words):
        if 2 * sum(is_lost[at] for at in own) > len(own):
            for at in own:
                is_lost[at] = True
    return [word for word, lost in zip(words, is_lost, strict=True) if not lost]


def _is_unmapped(word: LayerWord) -> bool:
    return any(
        c == UNKNOWN or unicodedata.category(c) in ("Cc", "Co", "Cn")
        for c in word.text
        if not " " <= c <= "~"
    )


def _samples(words: list[LayerWord], shown: Pixels) -> tuple[Sample, ...]:
    """Broken fonts give Latin letters and marks. Any other script may be beyond the recogniser."""
    latin = (word for word in words if len(word.text) > 3 and max(word.text) <= LAST_LATIN)
    samples = []
    for word in sorted(latin, key=lambda word: abs(len(word.text) - 7))[:SAMPLES_A_FONT]:
        window = _window(word.quad)
        alone = word.quad * PREVIEW_ZOOM - (window[1].start, window[0].start)
        samples.append(Sample(word.text, Crop(shown[window].copy(), alone, is_print=True)))
    return tuple(samples)


def _window(quad: Quads) -> tuple[slice, slice]:
    """Where a word lies in the preview."""
    xs, ys = ([max(value * PREVIEW_ZOOM, 0) for value in values] for values in quad.T.tolist())
    return slice(int(min(ys)), math.ceil(max(ys))), slice(int(min(xs)), math.ceil(max(xs)))
