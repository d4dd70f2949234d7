"""Pages as MinerU's layout JSON: blocks are its regions, and lines its spans."""

from collections.abc import Sequence
from typing import IO, Any

from etv_beam.formats.document import Document
from etv_beam.formats.markup import bounds
from etv_beam.imaging import geometry
from etv_beam.inputs.layout import TEXT_SPAN, Entry, dump
from etv_beam.records.page import Page
from etv_beam.records.roles import Role

CATEGORIES: dict[str, int] = {Role.TITLE: 0, Role.TEXT: 1, Role.HEADER: 2, Role.FOOTER: 2}


def write(document: Document, file: IO[bytes]) -> None:
    file.write(b"[")
    for number, page in document:
        file.write((b", " if number > 1 else b"") + dump(_entry(number, page)))
    file.write(b"]")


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
        category = CATEGORIES.get(block.role, CATEGORIES[Role.TEXT])
        regions.append(detection(category, block.quad, score))
        lines = (line for line in block.lines if line.text)
        spans += [
            detection(TEXT_SPAN, line.quad, line.confidence) | {"text": line.text} for line in lines
        ]
    return regions + spans
