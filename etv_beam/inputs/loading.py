"""One page's pixels and text layer, from plain functions that a child process can run."""

from etv_beam.imaging.arrays import Pixels
from etv_beam.inputs.barcodes.reading import read_barcodes
from etv_beam.inputs.documents import open_document
from etv_beam.inputs.images import ImageDocument
from etv_beam.inputs.loaded_page import ZOOM, LoadedPage
from etv_beam.inputs.sources import Content


def load_page(content: Content, number: int, use_layer: bool = True) -> LoadedPage:
    """Pages count from 1."""
    with open_document(content) as document:
        if use_layer and not isinstance(document, ImageDocument):
            from etv_beam.inputs.pdf.loading import load_with_layer  # slow to import

            document.check(number)
            with document.open_page(number) as page:
                return load_with_layer(page)
        pixels, dpi = document.render(number)
    size = pixels.shape[1], pixels.shape[0]
    return LoadedPage(*size, pixels, dpi, barcodes=read_barcodes(pixels, size))


def render_page(content: Content, number: int) -> Pixels:
    """All that a page shows, its text layer included."""
    with open_document(content) as document:
        return document.render(number)[0]


def render_preview(content: Content, number: int) -> Pixels:
    """The same of a typed page that has been loaded, grey and reduced."""
    with open_document(content) as document:
        assert not isinstance(document, ImageDocument)
        with document.open_page(number) as page:
            return page.render(ZOOM, grey=True)
