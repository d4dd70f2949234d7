"""Opens a document by its content."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import TYPE_CHECKING

from PIL import UnidentifiedImageError

from etv_beam.inputs import kinds, limits
from etv_beam.inputs.content import open_binary
from etv_beam.inputs.images import ImageDocument
from etv_beam.inputs.sources import Content, Source
from etv_beam.runtime.errors import DocumentError, UnsupportedFormatError

if TYPE_CHECKING:
    from etv_beam.inputs.pdf.document import PdfDocument

START_BYTES = 1029
"""A PDF's signature may follow 1,024 bytes of anything."""
EMPTY, UNKNOWN = "the file is empty", "not an image or a PDF"


@contextmanager
def open_document(content: Content) -> Iterator["ImageDocument | PdfDocument"]:
    opening: AbstractContextManager[ImageDocument | PdfDocument]
    try:
        opening = closing(ImageDocument(content))
    except UnidentifiedImageError:
        _refuse_unless_pdf(_start_of(content))
        from etv_beam.inputs.pdf.document import open_pdf  # slow to import

        opening = open_pdf(content)
    with opening as document:
        yield document


def count_pages(content: Content) -> int:
    with open_document(content) as document:
        limits.check(document.page_count, limits.MAX_PAGES, "pages")
        return document.page_count


def is_not_a_document(source: Source, error: DocumentError) -> bool:
    """Whether a file merely lay among documents: neither its content nor its name is one's."""
    if not source.is_listed or error.failure.error != UnsupportedFormatError.__name__:
        return False
    is_unknown = error.failure.message in (EMPTY, UNKNOWN)
    return kinds.is_system_file(source.name) or (
        is_unknown and not kinds.is_named_as_document(source.name)
    )


def _refuse_unless_pdf(start: bytes) -> None:
    # First, as an archive that holds a PDF would open as that one alone.
    if kind := kinds.kind_of(start):
        raise UnsupportedFormatError(f"the file is {kind}, which cannot be read")
    if b"%PDF" not in start:
        raise UnsupportedFormatError(UNKNOWN if start else EMPTY)


def _start_of(content: Content) -> bytes:
    with open_binary(content) as file:
        return file.read(START_BYTES)
