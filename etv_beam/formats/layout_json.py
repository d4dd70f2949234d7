"""Pages as MinerU's layout JSON: blocks are its regions, and lines its spans."""

from collections.abc import Sequence
from itertools import pairwise
from typing import IO, Any

import shapely

from etv_beam.formats.continuation import height
from etv_beam.formats.document import Document, shown_blocks
from etv_beam.formats.markup import bounds
from etv_beam.formats.tables import Table
from etv_beam.imaging import geometry
from etv_beam.inputs.layout import TEXT_SPAN, Entry, dump
from etv_beam.records.page import Block, Page
from etv_beam.records.roles import Role
from etv_beam.structure import marks

CATEGORIES: dict[str, int] = {
    Role.TITLE: 0,
    Role.TEXT: 1,
    Role.HEADER: 2,
    Role.FOOTER: 2,
    Role.FIGURE: 3,
    Role.CAPTION: 4,
    Role.TABLE: 5,
    Role.FORMULA: 8,
}
TABLE_CAPTION, TABLE_FOOTNOTE, FORMULA_NUMBER, FORMULA_SPAN = 6, 7, 9, 14
MAX_LINES_TO_A_NOTE = 3
"""From a table. A note further off is the page's."""


def write(document: Document, file: IO[bytes]) -> None:
    file.write(b"[")
    for index, (number, page) in enumerate(document):
        file.write((b", " if index else b"") + dump(_entry(number, page)))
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
    blocks = shown_blocks(page)
    for index, block in enumerate(blocks):
        words = [word for line in block.lines for word in line.words]
        score = max((word.score for word in words), default=1.0)
        regions.append(detection(_category(blocks, index), block.quad, score))
        if block.cells:
            regions[-1]["html"] = Table.of(block.cells, page.page).html()
        if block.role == Role.FORMULA:
            spans.append(detection(FORMULA_SPAN, block.quad, score) | {"latex": ""})
            if len(words) > 1 and marks.EQUATION_NUMBER.fullmatch(words[-1].text):
                regions.append(detection(FORMULA_NUMBER, words[-1].quad, score))
        lines = (line for line in block.lines if line.text)
        spans += [
            detection(TEXT_SPAN, line.quad, line.confidence) | {"text": line.text} for line in lines
        ]
    return regions + spans


def _category(blocks: list[Block], index: int) -> int:
    """A caption's, or a note's, depends on what it stands next to."""
    block = blocks[index]
    if block.role == Role.CAPTION:
        around = blocks[max(index - 1, 0) : index + 2]
        insets = [other for other in around if other.role in (Role.TABLE, Role.FIGURE)]
        nearest = min(insets, key=lambda other: _gap(block, other), default=None)
        is_named = marks.CAPTION.match(block.text)
        if marks.TABLE.match(block.text) if is_named else nearest and nearest.role == Role.TABLE:
            return TABLE_CAPTION
    if block.role == Role.FOOTNOTE and _is_under_a_table(blocks[: index + 1]):
        return TABLE_FOOTNOTE
    return CATEGORIES.get(block.role, CATEGORIES[Role.TEXT])


def _is_under_a_table(blocks: list[Block]) -> bool:
    """Whether the last is, or is under its other notes."""
    for note, above in pairwise(reversed(blocks)):
        if note.role != Role.FOOTNOTE or not note.lines:
            break
        if _gap(note, above) > MAX_LINES_TO_A_NOTE * height(note.lines[0].quad):
            break
        if above.role == Role.TABLE:
            return True
    return False


def _gap(first: Block, second: Block) -> float:
    return float(shapely.distance(*shapely.polygons(geometry.unflatten([first.quad, second.quad]))))
