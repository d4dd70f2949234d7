"""Plain text, with a form feed between pages."""

from typing import IO

from etv_beam.formats.document import Document


def write(document: Document, file: IO[bytes]) -> None:
    for index, (_, page) in enumerate(document):
        start = "\f" if index else ""
        text = f"[{page}]" if isinstance(page, str) else page.text
        file.write(f"{start}{text}\n".encode())
