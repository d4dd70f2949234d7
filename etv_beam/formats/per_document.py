"""The formats that write one file a document, by name."""

import io
from collections.abc import Callable
from contextlib import AbstractContextManager

from etv_beam.formats import alto, hocr, layout_json, text
from etv_beam.formats.document import Document
from etv_beam.inputs.sources import Content

SUFFIXES = {"text": ".txt", "hocr": ".hocr", "alto": ".xml", "layout": ".json", "pdf": ".pdf"}
_RENDERERS = {
    "text": text.write,
    "hocr": hocr.write,
    "alto": alto.write,
    "layout": layout_json.write,
}


def render(
    name: str, document: Document, original: Callable[[], AbstractContextManager[Content]]
) -> bytes:
    """`original` fetches the document's own file, for the one format that needs it."""
    file = io.BytesIO()
    if name == "pdf":
        from etv_beam.formats import searchable_pdf  # slow to import

        with original() as content:
            searchable_pdf.write(document, content, file)
    else:
        _RENDERERS[name](document, file)
    return file.getvalue()
