"""Labels the pages of real PDFs from their text layers: `typeset_pages FOLDER PDF...`."""

import ctypes
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from etv_beam.datasets.labels import UNREADABLE, label_line
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Quads
from etv_beam.inputs.pdf.characters import UNKNOWN
from etv_beam.inputs.pdf.document import PdfDocument, PdfPage
from etv_beam.inputs.pdf.text_layer import LayerWord, read_layer
from etv_beam.training.synthetic.canvas import word_box

PAGES_A_FILE = 2
"""One document's pages are much alike."""
SIDES = (900, 1600)
"""The range of a rendering's longer side, in pixels."""
MIN_WORDS = 30
WORD = re.compile(r"\d|[^\W_]{2}|^\W*[aAI]\W*$")
"""Not a mark, nor a formula's lone letter."""


def write_pages(pdf: Path, folder: Path) -> None:
    """Some pages of a PDF as images, with labels in ICDAR2015's format."""
    seed = zlib.crc32(pdf.read_bytes())
    rng = np.random.default_rng(seed)
    with closing(PdfDocument(pdf)) as document:
        for number in rng.permutation(document.page_count)[:PAGES_A_FILE] + 1:
            with document.open_page(int(number)) as page:
                words, pictures = _shown(page), picture_quads(page)
                if not _is_legible(words, pictures):
                    continue
                zoom = rng.uniform(*SIDES) / max(page.width, page.height)
                name = f"{seed:08x}-{number}"
                Image.fromarray(page.render(zoom)).save(folder / f"{name}.png")
                # A picture may show words that the layer lacks.
                labels = [*_labels(page, words), *((quad, UNREADABLE) for quad in pictures)]
            lines = "".join(label_line(quad * zoom, text) for quad, text in labels)
            (folder / f"gt_{name}.txt").write_text(lines, "utf-8")


def _shown(page: PdfPage) -> list[LayerWord]:
    """A figure that was cropped from a page keeps all the page's text."""
    size = (page.width, page.height)
    return [word for word in read_layer(page) if geometry.near_frame(word.quad[None], size)]


def _is_legible(words: list[LayerWord], pictures: Quads) -> bool:
    """A font without a map to Unicode gives the wrong letters, and a picture may hide words."""
    quads = np.reshape([word.quad for word in words if word.text.isalpha()], (-1, 4, 2))
    is_prose = len(quads) >= max(MIN_WORDS, len(words) / 2)
    return is_prose and bool(geometry.covered_share(quads, pictures).mean() < 0.02)


def picture_quads(page: PdfPage) -> Quads:
    outlines = []
    for item in page.handle.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]):
        corners = geometry.box_quads(0, 1, 1, 0).tolist()
        while item is not None:
            corners, item = [item.get_matrix().on_point(*xy) for xy in corners], item.container
        outlines.append(corners)
    return geometry.transform(np.reshape(outlines, (-1, 4, 2)), np.linalg.inv(page.to_points()))


def _labels(page: PdfPage, words: list[LayerWord]) -> Iterator[tuple[Quads, str]]:
    to_pixels = np.linalg.inv(page.to_points())
    with closing(page.handle.get_textpage()) as layer:
        for word in words:
            text = word.text
            is_level = abs(geometry.angles(word.quad)) < 0.01 and not page.handle.get_rotation()
            if is_level and WORD.search(text) and UNKNOWN not in text:
                yield geometry.transform(_close_quad(layer, word.span), to_pixels), text
            else:
                yield word.quad, UNREADABLE


def _close_quad(layer: pdfium.PdfTextPage, span: range) -> Quads:
    """Around a level word's ink, in points. The layer's own box is as high as its font."""
    ink = np.array([layer.get_charbox(index) for index in span]) * (1, -1, 1, -1)
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(layer, span.start, x, y)
    raw.FPDFText_GetMatrix(layer, span.start, matrix)
    em = raw.FPDFText_GetFontSize(layer, span.start) * matrix.d
    return geometry.box_quads(*word_box(ink[:, [0, 3, 2, 1]], -y.value, em)) * (1, -1)


if __name__ == "__main__":
    (target := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    for file in sys.argv[2:]:
        write_pages(Path(file), target)
