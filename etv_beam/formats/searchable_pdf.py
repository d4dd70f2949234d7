"""The original pages, as they look, under an invisible layer of the words that OCR read."""

import shutil
import tempfile
import zlib
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import IO, BinaryIO, cast

import pikepdf
from pikepdf import Dictionary, Name, Pdf

from etv_beam.formats.document import Document
from etv_beam.formats.pdf import scans
from etv_beam.formats.pdf.glyphless_font import GlyphlessFont
from etv_beam.formats.pdf.invisible_text import set_words
from etv_beam.formats.pdf.old_layer import remove_old_layer
from etv_beam.formats.pdf.signatures import is_signed, signature_quads
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array
from etv_beam.inputs.content import open_binary
from etv_beam.inputs.documents import open_document
from etv_beam.inputs.images import ImageDocument
from etv_beam.inputs.pdf.document import PdfPage, open_pdf
from etv_beam.inputs.pdf.loading import typed_words
from etv_beam.inputs.pdf.objects import open_objects
from etv_beam.inputs.sources import Content
from etv_beam.records.page import Page, Word, words_of

MIN_LIKENESS = 0.5
"""Between a word that OCR read and the typed one in its place."""
MIN_SHARE_IN_SIGNATURE = 0.5
NOTE_POINTS = 24


def write(document: Document, original: Content, file: IO[bytes]) -> None:
    with open_document(original) as opened:
        if isinstance(opened, ImageDocument):
            _write_from_images(document, opened, original, file)
            return
    with open_objects(original) as pdf:
        if _add_to_pdf(document, pdf, original):
            if "/Perms" in pdf.Root:  # Adobe Reader's extra rights hold for the old bytes alone
                del pdf.Root.Perms
            pdf.save(cast(BinaryIO, file), encryption=pdf.is_encrypted)
            return
    with open_binary(original) as source:
        shutil.copyfileobj(source, file)


def _write_from_images(
    document: Document, opened: ImageDocument, original: Content, file: IO[bytes]
) -> None:
    with tempfile.TemporaryFile() as pictures:
        scans.write(document, opened, original, pictures)
        pictures.seek(0)
        with Pdf.open(cast(BinaryIO, pictures)) as pdf:
            layer = _Layer(pdf)
            for sheet, (_, page) in zip(pdf.pages, document, strict=True):
                if isinstance(page, str):
                    _add_notice(pdf, sheet, page)
                elif words := _read_by_ocr(page):
                    layer.add(sheet, page, words, scans.to_points(page))
            layer.finish()
            pdf.save(cast(BinaryIO, file), object_stream_mode=pikepdf.ObjectStreamMode.generate)


def _add_to_pdf(document: Document, pdf: Pdf, original: Content) -> bool:
    """Whether there was anything to add."""
    if len(pdf.pages) != document.page_count:
        raise OSError("the PDF's list of pages is damaged")
    layer, signed = _Layer(pdf), is_signed(pdf)
    sheets = list(pdf.pages)
    for number, page in document:
        sheet = sheets[number - 1]
        if isinstance(page, str):
            _add_notice(pdf, sheet, page)
        elif _read_by_ocr(page):
            with open_pdf(original) as source, source.open_page(number) as shown:
                if words := _still_missing(page, shown):
                    if signed:
                        raise PermissionError(
                            "the PDF is signed, and adding OCR's words would break that"
                        )
                    remove_old_layer(pdf, sheet, shown)
                    layer.add(sheet, page, words, shown.to_points())
    layer.finish()
    return not signed and (bool(layer.sheets) or len(document.pages) < len(document.numbers))


class _Layer:
    def __init__(self, pdf: Pdf) -> None:
        self._pdf, self._font = pdf, GlyphlessFont()
        # The file may have been through here before, and its pages may share their fonts.
        # So the name has a number that no object has had.
        self._name = Name(f"/EtvBeamText{pdf.make_indirect(Dictionary()).objgen[0]}")
        self.sheets: list[pikepdf.Page] = []

    def add(self, sheet: pikepdf.Page, page: Page, words: Sequence[Word], to_points: Array) -> None:
        text = set_words(page, words, to_points, self._font, str(self._name))
        # The page's own content may leave any graphics state behind.
        sheet.contents_add(b"q\n", prepend=True)
        packed = zlib.compress(f"\nQ {text}".encode())
        sheet.contents_add(self._pdf.make_stream(packed, Filter=Name.FlateDecode))
        self.sheets.append(sheet)

    def finish(self) -> None:
        font = self._font.embed(self._pdf)
        for sheet in self.sheets:
            sheet.add_resource(font, Name.Font, self._name)


def _read_by_ocr(page: Page) -> list[Word]:
    return [word for word in words_of(page) if word.text and word.origin == "ocr"]


def _still_missing(page: Page, shown: PdfPage) -> list[Word]:
    """OCR's words, but for those that the page has as text, and a signature's own."""
    words = _read_by_ocr(page)
    quads = geometry.unflatten(word.quad for word in words)
    # Where the layer was used, OCR has read only what it lacks.
    typed = typed_words(shown) if all(word.origin == "ocr" for word in words_of(page)) else []
    is_known = geometry.covered_share(quads, signature_quads(shown)) > MIN_SHARE_IN_SIGNATURE
    pairs = geometry.touching(quads, geometry.unflatten(word.quad for word in typed))
    for own, other in zip(*pairs, strict=True):
        read, spelt = words[own].text.casefold(), typed[other].text.casefold()
        if read in spelt or SequenceMatcher(None, read, spelt).ratio() >= MIN_LIKENESS:
            is_known[own] = True
    return [word for word, known in zip(words, is_known, strict=True) if not known]


def _add_notice(pdf: Pdf, sheet: pikepdf.Page, notice: str) -> None:
    left, top = float(sheet.cropbox[0]), float(sheet.cropbox[3])
    note = Dictionary(
        Type=Name.Annot,
        Subtype=Name.Text,
        Rect=[left, top - NOTE_POINTS, left + NOTE_POINTS, top],
        Contents=notice,
    )
    sheet.obj.Annots = [*sheet.obj.get(Name.Annots, []), pdf.make_indirect(note)]
