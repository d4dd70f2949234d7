"""Plain text, with a form feed between pages."""

from etv_beam.formats.document import Document


def render(document: Document) -> bytes:
    pages = (f"[{page}]" if isinstance(page, str) else page.text for _, page in document)
    return "\f".join(f"{text}\n" for text in pages).encode()
