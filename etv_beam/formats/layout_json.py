"""MinerU's layout JSON: a list of pages, each with its regions and spans of text."""

import json
from collections.abc import Sequence
from typing import IO, Any, TypeAlias

from etv_beam.formats.document import Document
from etv_beam.formats.markup import bounds
from etv_beam.imaging import geometry
from etv_beam.records.page import Page

Entry: TypeAlias = dict[str, Any]
Layout: TypeAlias = list[Entry]

CATEGORIES = {"title": 0, "text": 1, "header": 2, "footer": 2}
TEXT_SPAN = 15


def write(document: Document, file: IO[bytes]) -> None:
    file.write(b"[")
    for number, page in document:
        file.write((b", " if number > 1 else b"") + dump(_entry(number, page)))
    file.write(b"]")


def load(data: bytes) -> Layout:
    """Check the fields that we use. All others stay as they are."""
    try:
        # Real files have raw line breaks inside their strings.
        layout: Layout = json.loads(data, strict=False)
    except ValueError as error:
        raise ValueError(f"the layout is not JSON in Unicode: {error}") from error
    if not isinstance(layout, list):
        raise ValueError("the layout must be a list of pages")
    for index, page in enumerate(layout):
        match page:
            case {
                "layout_dets": [*detections],
                "page_info": {
                    "page_no": int() | float(),
                    "width": int() | float(),
                    "height": int() | float(),
                },
            } if all(map(_is_detection, detections)):
                continue
        raise ValueError(
            f"entry {index} of the layout needs page_info with page_no, width and height, and"
            " layout_dets that each have a category_id and a poly of eight numbers"
        )
    return layout


def dump(layout: Layout | Entry) -> bytes:
    return json.dumps(layout, ensure_ascii=False).encode(errors="backslashreplace")


def _is_detection(detection: object) -> bool:
    match detection:
        case {"category_id": int() | float(), "poly": [*poly]}:
            return len(poly) == 8 and all(isinstance(number, int | float) for number in poly)
    return False


def _entry(number: int, page: Page | str) -> Entry:
    if isinstance(page, str):
        info = {"page_no": number - 1, "width": 0, "height": 0}
        return {"layout_dets": [], "page_info": info, "error": page}
    info = {"page_no": number - 1, "width": page.width, "height": page.height}
    return {"layout_dets": _detections(page), "page_info": info}


def _detections(page: Page) -> list[dict[str, Any]]:
    def detection(category: int, quad: Sequence[float], score: float) -> dict[str, Any]:
        # Its readers take the first and third corners as an upright box.
        poly = geometry.box_quads(*bounds(quad, page)).astype(int).ravel().tolist()
        return {"category_id": category, "poly": poly, "score": score}

    regions, spans = [], []
    for block in (block for block in page.blocks if block.text):
        score = max(word.score for line in block.lines for word in line.words)
        regions.append(detection(CATEGORIES[block.role], block.quad, score))
        lines = (line for line in block.lines if line.text)
        spans += [
            detection(TEXT_SPAN, line.quad, line.confidence) | {"text": line.text} for line in lines
        ]
    return regions + spans
