"""Parts a PDF page into the words that its file spells out, and the pixels that are left to OCR."""

import math
import unicodedata
from collections import defaultdict

import cv2

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels, Quads
from etv_beam.imaging.crops import Crop
from etv_beam.imaging.ink import detail, is_flat
from etv_beam.inputs.loaded_page import LayerFont, LoadedPage, Sample
from etv_beam.inputs.pdf.characters import UNKNOWN
from etv_beam.inputs.pdf.document import PdfPage
from etv_beam.inputs.pdf.drop_capitals import join_drop_capitals
from etv_beam.inputs.pdf.form_fields import read_fields
from etv_beam.inputs.pdf.previews import ZOOM, Previews, hidden
from etv_beam.inputs.pdf.text_layer import LayerWord, words_from
from etv_beam.inputs.pdf.visibility import seen_characters
from etv_beam.records.page import Word

MIN_DETAIL = 12
RULE_LENGTH = 15
SAMPLES_A_FONT = 3
SAMPLE_LETTERS, MIN_SAMPLE_LETTERS = 7, 4
LAST_LATIN = "\u024f"


def load_with_layer(page: PdfPage) -> LoadedPage:
    fields = read_fields(page)
    with page.without_annotations(list(fields)):
        loaded = _load_content(page)
    values = (_record(*word) for words in fields.values() for word in words)
    return loaded._replace(layer=(*loaded.layer, *values))


def typed_words(page: PdfPage) -> list[Word]:
    """What `load_with_layer` would take from the file, had every font its Unicode."""
    values = (_record(*word) for words in read_fields(page).values() for word in words)
    visible = _visible(previews) if (previews := Previews.of(page)) else []
    return [*(_record(word.text, word.quad) for word in visible), *values]


def _visible(previews: Previews) -> list[LayerWord]:
    return [
        word
        for characters, is_shown in seen_characters(previews)
        for word in words_from(characters, previews.page.to_pixels, is_shown)
    ]


def _load_content(page: PdfPage) -> LoadedPage:
    if (previews := Previews.of(page)) is None:
        return LoadedPage(page.width, page.height, page.render(), page.dpi)
    visible = _visible(previews)
    words = _mapped(visible)
    pixels = None
    if len(words) < len(visible):
        pixels = page.render()
    elif not is_flat(previews.bare) and (
        cv2.countNonZero(detail(previews.bare, RULE_LENGTH)) > MIN_DETAIL
    ):
        with hidden(previews.text):
            pixels = page.render()
    words = join_drop_capitals(words)
    fonts = tuple(
        LayerFont(tuple(own), _samples([words[at] for at in own], previews.whole))
        for own in _by_font(words)
    )
    layer = tuple(_record(word.text, word.quad) for word in words)
    styles = {tuple(a.quad): b.style for a, b in zip(layer, words, strict=True) if b.style}
    backdrop = None if is_flat(previews.bare) else previews.bare
    return LoadedPage(page.width, page.height, pixels, page.dpi, layer, fonts, styles, backdrop)


def _record(text: str, quad: Quads) -> Word:
    return Word(text, geometry.flatten(quad), 1.0, origin="text_layer")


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
    latin = (
        word
        for word in words
        if len(word.text) >= MIN_SAMPLE_LETTERS and max(word.text) <= LAST_LATIN
    )
    samples = []
    for word in sorted(latin, key=lambda word: abs(len(word.text) - SAMPLE_LETTERS))[
        :SAMPLES_A_FONT
    ]:
        window = _window(word.quad)
        alone = word.quad * ZOOM - (window[1].start, window[0].start)
        samples.append(Sample(word.text, Crop(shown[window].copy(), alone, is_print=True)))
    return tuple(samples)


def _window(quad: Quads) -> tuple[slice, slice]:
    """Where a word lies in the preview."""
    xs, ys = ([max(value * ZOOM, 0) for value in values] for values in quad.T.tolist())
    return slice(int(min(ys)), math.ceil(max(ys))), slice(int(min(xs)), math.ceil(max(xs)))
