"""The formats that write one file a document, by name."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from etv_beam.formats import alto, hocr, layout_json, text
from etv_beam.formats.document import Document
from etv_beam.inputs.sources import Content

SUFFIXES = {"text": ".txt", "hocr": ".hocr", "alto": ".xml", "layout": ".json", "pdf": ".pdf"}
_RENDERERS = {
    "text": text.render,
    "hocr": hocr.render,
    "alto": alto.render,
    "layout": layout_json.render,
}


def render(
    name: str, document: Document, original: Callable[[], AbstractContextManager[Content]]
) -> bytes:
    """`original` fetches the document's own file, for the one format that needs it."""
    if name == "pdf":
        from etv_beam.formats import searchable_pdf  # slow to import

        with original() as content:
            return searchable_pdf.render(document, content)
    return _RENDERERS[name](document)
