"""Fills the empty text spans of a layout JSON from its document."""

from typing import Any

import numpy as np

from etv_beam.engine.reader import Reader
from etv_beam.imaging import geometry
from etv_beam.inputs.layout import dump, load, quad_of, text_spans
from etv_beam.inputs.sources import Source, Storage, read_bytes
from etv_beam.records.page import Page, words_of
from etv_beam.runtime.errors import as_document_error
from etv_beam.text import direction

MIN_SHARE_IN_SPAN = 0.4
MAX_SHAPE_MISMATCH = 0.03


def enrich_layout(layout: Source, document: Source, reader: Reader, storage: Storage) -> bytes:
    """The layout with each empty span's `text` filled, and every other field as it was."""
    with storage.fetch(layout) as content, as_document_error(layout.origin, "read"):
        entries = load(read_bytes(content))
    with storage.fetch(document) as content:
        pages = {origin.page: origin for origin in reader.pages_of(content, document.origin)}
        page_count = next(iter(pages.values())).page_count
        with as_document_error(document.origin, "enrich"):
            _check_numbers([entry["page_info"]["page_no"] for entry in entries], page_count)
        for entry in entries:
            spans = text_spans(entry)
            origin = pages.get(entry["page_info"]["page_no"] + 1)
            if origin and any(not span.get("text") for span in spans):
                with as_document_error(document.origin, "enrich"):
                    _fill(spans, entry["page_info"], reader.read_page(content, origin))
    return dump(entries)


def _check_numbers(numbers: list[int], page_count: int) -> None:
    """A layout has an entry for every page, even for one that was not analysed."""
    if extra := set(numbers) - set(range(page_count)):
        raise ValueError(
            f"the layout has page_no {min(extra)}, but the document ends at {page_count - 1}"
        )
    if missing := set(range(page_count)) - set(numbers):
        raise ValueError(
            f"the document has {page_count} pages, but the layout lacks page_no {min(missing)}:"
            " they are not the same document"
        )


def _fill(spans: list[dict[str, Any]], info: dict[str, Any], page: Page) -> None:
    """Each word goes to the one span that holds most of it."""
    scale = np.array([info["width"] / page.width, info["height"] / page.height])
    if not scale.min() > (1 - MAX_SHAPE_MISMATCH) * scale.max():
        raise ValueError(
            f"page_no {info['page_no']} is {info['width']}x{info['height']} in the layout, but"
            f" {page.width}x{page.height} in the document: they are not the same page"
        )
    words = list(words_of(page))
    quads = geometry.unflatten(word.quad for word in words) * scale
    word, span, shared = geometry.overlaps(quads, geometry.unflatten(map(quad_of, spans)))
    fits = np.flatnonzero(shared > MIN_SHARE_IN_SPAN * geometry.areas(quads)[word])
    homes = {word[pair]: span[pair] for pair in fits[np.argsort(shared[fits])]}
    texts: list[list[str]] = [[] for _ in spans]
    for index in sorted(homes):
        texts[homes[index]].append(words[index].text)
    for fields, own in zip(spans, texts, strict=True):
        fields["text"] = fields.get("text") or direction.join(own)
