"""PDF files, through PDFium."""

import ctypes
import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.inputs.sources import Content
from etv_beam.runtime.errors import UnsupportedFormatError

DPI = 200
MAX_RENDERED_PIXELS = 64_000_000
"""A page larger than A0 is rendered at a lower DPI."""

# PDFium is not thread-safe, even across documents.
_lock = threading.RLock()


class PdfDocument:
    def __init__(self, content: Content) -> None:
        with _lock:
            try:
                self._pdf = pdfium.PdfDocument(content)
            except pdfium.PdfiumError as error:
                if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                    raise PermissionError("the PDF is encrypted and needs a password") from error
                raise UnsupportedFormatError(
                    "not an image or a PDF, or too damaged to open as one"
                ) from error
            self._pdf.init_forms()
            self.page_count = len(self._pdf)

    def close(self) -> None:
        with _lock:
            self._pdf.close()

    def render(self, page: int) -> tuple[Pixels, float | None]:
        with self.open_page(page) as opened:
            return opened.render(), opened.dpi

    @contextmanager
    def open_page(self, page: int) -> Iterator["PdfPage"]:
        """No other thread can use PDFium while the context lasts."""
        with _lock, closing(self._pdf[page - 1]) as handle:
            yield PdfPage(handle)


class PdfPage:
    """A page after its crop box and /Rotate, measured in pixels at `dpi`."""

    def __init__(self, handle: pdfium.PdfPage) -> None:
        self.handle = handle
        width, height = handle.get_size()
        self._scale = min(DPI / 72, math.sqrt(MAX_RENDERED_PIXELS / (width * height)))
        self.dpi = round(self._scale * 72, 1)
        # A hair less, so that rounding error does not make a letter page 1701 pixels wide.
        self._scale *= 1 - 1e-7
        self.width, self.height = math.ceil(width * self._scale), math.ceil(height * self._scale)

    def render(self, zoom: float = 1.0, grey: bool = False) -> Pixels:
        bitmap = self.handle.render(self._scale * zoom, rev_byteorder=True, grayscale=grey)
        with closing(bitmap):
            return np.array(bitmap.to_numpy())

    def to_points(self) -> Array:
        """The map from these pixels to the PDF's own coordinates."""
        corners = []
        for x, y in ((0, 0), (self.width, 0), (0, self.height)):
            point = ctypes.c_double(), ctypes.c_double()
            raw.FPDF_DeviceToPage(self.handle, 0, 0, self.width, self.height, 0, x, y, *point)
            corners.append([coordinate.value for coordinate in point])
        origin, right, bottom = np.array(corners)
        matrix = geometry.affine(target=origin)
        matrix[:2, 0], matrix[:2, 1] = (
            (right - origin) / self.width,
            (bottom - origin) / self.height,
        )
        return matrix
