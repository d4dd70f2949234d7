"""Parts a PDF page into the words that its file spells out, and the pixels that are left to OCR."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from operator import not_

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels
from etv_beam.imaging.ink import is_flat
from etv_beam.inputs.barcodes.reading import read_barcodes
from etv_beam.inputs.loaded_page import LayerFont, LoadedPage
from etv_beam.inputs.pdf.characters import UNKNOWN
from etv_beam.inputs.pdf.document import PdfPage
from etv_beam.inputs.pdf.drop_capitals import join_drop_capitals
from etv_beam.inputs.pdf.form_fields import FieldWord, read_fields
from etv_beam.inputs.pdf.pictures import left_to_read
from etv_beam.inputs.pdf.previews import Previews
from etv_beam.inputs.pdf.samples import samples_of
from etv_beam.inputs.pdf.styles import font_name
from etv_beam.inputs.pdf.text_layer import LayerWord, words_from
from etv_beam.inputs.pdf.visibility import seen_characters
from etv_beam.inputs.pdf.widgets import read_widgets
from etv_beam.records.page import Field, Word

BARCODE_FONT = re.compile(r"(?i)bar.?code|(code|c|ean).?(39|128|13)|[23].?of.?[59]|idautomation")
NOT_LETTERS = ("Cc", "Co", "Cn")
"""Unicode's control, private and unassigned codes."""


def load_with_layer(page: PdfPage) -> LoadedPage:
    fields = read_fields(page)
    with page.without_annotations(list(fields)):
        loaded = _load_content(page)
    values = _records([word for words in fields.values() for word in words])
    return loaded._replace(layer=loaded.layer + values, widgets=read_widgets(page))


def typed_words(page: PdfPage) -> list[Word]:
    """What `load_with_layer` would take from the file, had every font its Unicode."""
    values = [word for words in read_fields(page).values() for word in words]
    visible = _visible(previews) if (previews := Previews(page)).text else []
    return list(_records([*visible, *values]))


def _visible(previews: Previews) -> list[LayerWord]:
    return [
        word
        for characters, is_shown in seen_characters(previews)
        for word in words_from(characters, previews.page.to_pixels, is_shown)
    ]


def _load_content(page: PdfPage) -> LoadedPage:
    if not (previews := Previews(page)).text:
        return _as_picture(page)
    words, unmapped = _split_unmapped(_visible(previews))
    backdrop = None if previews.is_text_alone or is_flat(previews.bare) else previews.bare
    if unmapped and not words:
        return _as_picture(page)._replace(backdrop=backdrop)
    has_typed_bars = any(
        BARCODE_FONT.search(font_name(font)) for font in {w.font for w in words + unmapped}
    )
    pixels, windows = left_to_read(page, previews.text, backdrop, [word.quad for word in unmapped])
    words = join_drop_capitals(words)
    fonts = tuple(
        LayerFont(tuple(own), samples_of([words[at] for at in own])) for own in _by_font(words)
    )
    layer = _records(words)
    # What OCR reads in an unmapped word's place takes its style.
    styled = zip(layer + _records(unmapped), words + unmapped, strict=True)
    styles = {tuple(record.quad): word.style for record, word in styled}
    return LoadedPage(
        page.width,
        page.height,
        pixels,
        page.dpi,
        layer,
        fonts,
        styles,
        backdrop,
        windows if layer else (),
        barcodes=_barcodes(page, previews.whole if has_typed_bars else backdrop),
    )


def _as_picture(page: PdfPage) -> LoadedPage:
    pixels = page.render()
    return LoadedPage(page.width, page.height, pixels, page.dpi, barcodes=_barcodes(page, pixels))


def _barcodes(page: PdfPage, picture: Pixels | None) -> tuple[Field, ...]:
    return (
        () if picture is None else read_barcodes(picture, (page.width, page.height), page.close_up)
    )


def _records(words: Sequence[LayerWord | FieldWord]) -> tuple[Word, ...]:
    quads = geometry.flatten_all(np.array([word.quad for word in words]))
    return tuple(
        Word(word.text, quad, 1.0, 1.0, "text_layer")
        for word, quad in zip(words, quads, strict=True)
    )


def _by_font(words: list[LayerWord]) -> list[list[int]]:
    places = defaultdict(list)
    for at, word in enumerate(words):
        places[word.font].append(at)
    return list(places.values())


def _split_unmapped(words: list[LayerWord]) -> tuple[list[LayerWord], list[LayerWord]]:
    """Sets apart the words with codes that have no Unicode, and all of a font of mostly such."""
    letters = set("".join([word.text for word in words]))
    unmapped = {c for c in letters if c == UNKNOWN or unicodedata.category(c) in NOT_LETTERS}
    if not unmapped:
        return words, []
    is_lost = [not unmapped.isdisjoint(word.text) for word in words]
    for own in _by_font(words):
        if 2 * sum(is_lost[at] for at in own) > len(own):
            for at in own:
                is_lost[at] = True
    return list(compress(words, map(not_, is_lost))), list(compress(words, is_lost))
