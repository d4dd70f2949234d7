"""Opens a document by its content."""

import mimetypes
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import PurePath

from PIL import UnidentifiedImageError

from etv_beam.inputs import limits
from etv_beam.inputs.images import ImageDocument
from etv_beam.inputs.pdf import PdfDocument
from etv_beam.inputs.sources import Content, Source
from etv_beam.runtime.errors import DocumentError, UnsupportedFormatError

DOCUMENT_SUFFIXES = {
    *(".pdf", ".heic", ".heif", ".jp2", ".j2k", ".webp", ".avif", ".jxl", ".djvu", ".xps", ".ps"),
    *(".doc", ".docx", ".odt", ".rtf", ".ppt", ".pptx"),
}


@contextmanager
def open_document(content: Content) -> Iterator[ImageDocument | PdfDocument]:
    document: ImageDocument | PdfDocument
    try:
        document = ImageDocument(content)
    except UnidentifiedImageError:
        if not (len(content) if isinstance(content, bytes) else content.stat().st_size):
            raise UnsupportedFormatError("the file is empty") from None
        document = PdfDocument(content)
    with closing(document):
        yield document


def count_pages(content: Content) -> int:
    with open_document(content) as document:
        limits.check(document.page_count, limits.MAX_PAGES, "pages")
        return document.page_count


def is_not_a_document(source: Source, error: DocumentError) -> bool:
    """Whether a file merely lay among documents: neither its content nor its name is one's."""
    path = PurePath(source.name.lower())
    media_type = mimetypes.types_map.get(path.suffix, "")
    is_named_as_one = media_type.startswith("image/") or path.suffix in DOCUMENT_SUFFIXES
    is_sidecar = path.name.startswith("._")  # macOS writes one beside each file
    is_unknown = error.failure.error == UnsupportedFormatError.__name__
    return source.is_listed and is_unknown and (is_sidecar or not is_named_as_one)
