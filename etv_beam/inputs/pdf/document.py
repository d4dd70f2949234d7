"""PDF files, through PDFium. It is not thread-safe: a child process reads one page at a time."""

import ctypes
import math
import mmap
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from itertools import islice, repeat
from typing import Any

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.inputs import passwords
from etv_beam.inputs.content import fingerprint, size_of
from etv_beam.inputs.pdf import bulk, damage
from etv_beam.inputs.pdf.objects import PageObjects, entry, number, open_objects, walk_pages
from etv_beam.inputs.pixel_modes import without_idle_colour
from etv_beam.inputs.sources import Content
from etv_beam.runtime.errors import UnsupportedFormatError

DPI = 200
MAX_RENDERED_PIXELS = 64_000_000
"""A page larger than A0 is rendered at a lower DPI."""
ICONS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FILEATTACHMENT, raw.FPDF_ANNOT_SOUND)
"""Annotations that show as a small picture, which OCR would take for a letter."""
ALL_BLACK = pdfium.PdfColorScheme(*[(0, 0, 0, 255)] * 4)
DAMAGED = "the PDF is too damaged to open"
# Finding a page walks the tree of all those before it, so a long file stays open for the next.
MIN_KEPT_PAGES = 16
MAX_KEPT_FILES = 4
MAX_KEPT_BYTES = 32 * 2**20
"""Of the pages that were read, as PDFium holds on to their streams."""

_kept: dict[Hashable, "PdfDocument"] = {}


@contextmanager
def open_pdf(content: Content) -> Iterator["PdfDocument"]:
    key = fingerprint(content), passwords.current.get()
    document = _kept.pop(key, None) or PdfDocument(content)
    try:
        yield document
    finally:
        is_long = document.page_count >= MIN_KEPT_PAGES
        if (
            is_long
            and size_of(content) * document.pages_opened < MAX_KEPT_BYTES * document.page_count
        ):
            _kept[key] = document
        else:
            document.close()
        if len(_kept) > MAX_KEPT_FILES:
            _kept.pop(next(iter(_kept))).close()


class PdfDocument:
    def __init__(self, content: Content) -> None:
        with ExitStack() as files:
            try:
                self._pdf = files.enter_context(_unlocked(content))
                self._objects = files.enter_context(
                    open_objects(content, inherit_page_attributes=False)
                )
            except pdfium.PdfiumError as error:
                if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                    which = "another" if passwords.current.get() else "a"
                    message = f"the PDF is encrypted and needs {which} password"
                    raise PermissionError(message) from error
                raise UnsupportedFormatError(DAMAGED) from error
            except pikepdf.PdfError as error:
                raise UnsupportedFormatError(DAMAGED) from error
            _refuse_if_cut_short(content)
            _refuse_if_only_a_cover(self._objects.Root)
            self._pdf.init_forms()
            self.close = files.pop_all().close
        self.page_count, self.pages_opened = len(self._pdf), 0
        self._walk = walk_pages(entry(self._objects.Root, "/Pages"))
        self._walked: list[PageObjects] = []
        self._sound: set[damage.ObjectId] = set()

    def render(self, page: int) -> tuple[Pixels, float | None]:
        self.check(page)
        with self.open_page(page) as opened:
            return opened.render(), opened.dpi

    def check(self, page: int) -> None:
        """Raise if any of what the page draws is damaged."""
        damage.check_page(self._objects_of(page), self._sound)

    @contextmanager
    def open_page(self, page: int) -> Iterator["PdfPage"]:
        self.pages_opened += 1
        with closing(self._pdf[page - 1]) as handle:
            yield PdfPage(handle, self._objects_of(page))

    def _objects_of(self, page: int) -> PageObjects:
        self._walked += islice(self._walk, max(page - len(self._walked), 0))
        return self._walked[page - 1] if page <= len(self._walked) else PageObjects(None, None)


def _unlocked(content: Content) -> pdfium.PdfDocument:
    """First with no password, as a file that needs none refuses one that is meant for others."""
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code != raw.FPDF_ERR_PASSWORD or not passwords.current.get():
            raise
    return pdfium.PdfDocument(content, passwords.current.get())


def _refuse_if_cut_short(content: Content) -> None:
    """What is left may open, and show an earlier version or pages that lack their fonts."""
    with ExitStack() as files:
        data: bytes | mmap.mmap
        if isinstance(content, bytes):
            data = content
        else:
            file = files.enter_context(content.open("rb"))
            data = files.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        # Whole, it ends with the place of its index, which may be followed by anything but objects.
        if (end := data.rfind(b"startxref")) >= 0 and data.find(b" 0 obj", end) >= 0:
            raise UnsupportedFormatError("the PDF is cut short")


def _refuse_if_only_a_cover(root: pikepdf.Object) -> None:
    if entry(root, "/Collection") is not None and entry(root, "/Names", "/EmbeddedFiles"):
        raise UnsupportedFormatError(
            "the PDF is a portfolio, whose own page is only a cover: extract the files inside it"
        )
    form = entry(root, "/AcroForm")
    if entry(form, "/XFA") is not None and entry(root, "/NeedsRendering"):
        raise UnsupportedFormatError(
            "the PDF is a dynamic XFA form, whose own page is only a notice:"
            " print it to a PDF from Adobe Reader"
        )


class PdfPage:
    """A page after its crop box, /Rotate and /UserUnit, measured in pixels at `dpi`."""

    def __init__(self, handle: pdfium.PdfPage, objects: PageObjects) -> None:
        self.handle, self.objects = handle, objects
        width, height = handle.get_size()
        unit = number(entry(objects.page, "/UserUnit"))  # which PDFium ignores
        units_an_inch = 72 / unit if unit > 0 else 72
        self._scale = min(DPI / units_an_inch, math.sqrt(MAX_RENDERED_PIXELS / (width * height)))
        self.dpi = round(self._scale * units_an_inch, 1)
        # A hair less, so that rounding error does not make a letter page 1701 pixels wide.
        self._scale *= 1 - 1e-7
        self.width, self.height = math.ceil(width * self._scale), math.ceil(height * self._scale)
        self.has_annotations = False
        """That may be drawn, as a link with no picture of its own is not."""
        for index in range(raw.FPDFPage_GetAnnotCount(handle)):
            with self._annotation(index) as annotation:
                if (kind := raw.FPDFAnnot_GetSubtype(annotation)) in ICONS:
                    raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
                if kind != raw.FPDF_ANNOT_LINK or raw.FPDFAnnot_HasKey(annotation, b"AP"):
                    self.has_annotations = True

    @contextmanager
    def without_annotations(self, indexes: list[int]) -> Iterator[None]:
        """Leave some out of the renderings."""
        with ExitStack() as restore:
            for index in indexes:
                annotation = restore.enter_context(self._annotation(index))
                flags = raw.FPDFAnnot_GetFlags(annotation)
                restore.callback(raw.FPDFAnnot_SetFlags, annotation, flags)
                raw.FPDFAnnot_SetFlags(annotation, flags | raw.FPDF_ANNOT_FLAG_HIDDEN)
            yield

    @contextmanager
    def _annotation(self, index: int) -> Iterator[object]:
        annotation = raw.FPDFPage_GetAnnot(self.handle, index)
        try:
            yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)

    def render(self, zoom: float = 1.0, grey: bool = False) -> Pixels:
        return without_idle_colour(self._draw(zoom, grayscale=grey))

    def close_up(self, bounds: Array, zoom: float) -> Pixels:
        """In grey, what lies within a left, top, right and bottom."""
        left, top, right, bottom = bounds.tolist()
        margins = left, self.height - bottom, self.width - right, top
        return self._draw(zoom, grayscale=True, crop=[side / self._scale for side in margins])

    def coverage(self, zoom: float) -> Pixels:
        """How much of each pixel the page's own content paints, whatever the text's colour."""
        options = {"color_scheme": ALL_BLACK, "draw_annots": False, "may_draw_forms": False}
        return ~self._draw(zoom, grayscale=True, **options)

    def _draw(self, zoom: float, **options: object) -> Pixels:
        # The buffer is Python's, so it outlives the bitmap.
        with closing(
            self.handle.render(self._scale * zoom, rev_byteorder=True, **options)
        ) as bitmap:
            return np.ascontiguousarray(bitmap.to_numpy())

    def drawn_objects(self, within_forms: bool = True) -> Iterator[tuple[int, int]]:
        """The type and the address of each, in the order of drawing."""
        count = raw.FPDFPage_CountObjects(self.handle)
        own = _children(raw.FPDFPage_GetObject, bulk.pointer(self.handle.raw), count)
        return _leaves(own) if within_forms else own

    def quad_of(self, box: pikepdf.Rectangle) -> Quads:
        return self.to_pixels(geometry.box_quads(box.llx, box.ury, box.urx, box.lly))

    def to_pixels(self, points: Array) -> Array:
        return geometry.transform(points, self.from_points)

    @cached_property
    def from_points(self) -> Array:
        return np.linalg.inv(self.to_points())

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


def _children(child_of: Any, parent: ctypes.c_void_p, count: int) -> Iterator[tuple[int, int]]:
    items = bulk.results(child_of, repeat(parent), range(count))
    return zip(bulk.of_objects(raw.FPDFPageObj_GetType, items), items, strict=True)


def _leaves(objects: Iterator[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    for kind, item in objects:
        if kind == raw.FPDF_PAGEOBJ_FORM:
            [count] = bulk.of_objects(raw.FPDFFormObj_CountObjects, [item])
            yield from _leaves(_children(raw.FPDFFormObj_GetObject, ctypes.c_void_p(item), count))
        else:
            yield kind, item
