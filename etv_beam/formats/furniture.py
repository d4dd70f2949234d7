"""What a reader passes over: running headers and footers, and lines that only part the text."""

import re
from collections import deque
from typing import NamedTuple

from etv_beam.formats.document import shown_blocks
from etv_beam.records.page import Block, Page
from etv_beam.records.roles import Role
from etv_beam.structure import marks
from etv_beam.structure.margins import FURNITURE, MARGIN_OF_THREE_PARTS, MAX_MARGIN_BANDS

PAGES_COMPARED = 2
"""Left and right pages may have different headers."""
MAX_SHIFT = 0.01
"""Of the page's height."""
MAY_RUN = (Role.TEXT, Role.TITLE, Role.FIGURE, *FURNITURE)
DIVIDER = re.compile(r"[._·…]( ?[._·…]){9,}")


class _Sighting(NamedTuple):
    text: str
    top: float


class Furniture:
    """A page alone may not show that a line is its header. Its neighbours do, by repeating it."""

    def __init__(self) -> None:
        self._seen = deque[list[_Sighting]](maxlen=PAGES_COMPARED)

    def body_of(self, page: Page) -> list[Block]:
        """Pages come in order. A repeated line stays where it first stood, so nothing is lost."""
        blocks = [*filter(None, map(_without_dividers, shown_blocks(page)))]
        sightings = [_sighting(block, page) for block in blocks]
        body = [
            block
            for block, own in zip(blocks, sightings, strict=True)
            if block.role not in FURNITURE and not (own and self._is_repeated(own))
        ]
        self._seen.append([*filter(None, sightings)])
        return body

    def _is_repeated(self, own: _Sighting) -> bool:
        earlier = (other for page in self._seen for other in page)
        return any(own.text == text and abs(own.top - top) < MAX_SHIFT for text, top in earlier)


def _sighting(block: Block, page: Page) -> _Sighting | None:
    """Of a few words in a margin. Slides share titles, and invoices their totals, by chance."""
    top, bottom = (edge(block.quad[1::2]) / page.height for edge in (min, max))
    is_in_margin = min(bottom, 1 - top) < MARGIN_OF_THREE_PARTS
    if not is_in_margin or block.role not in MAY_RUN or len(block.lines) > MAX_MARGIN_BANDS:
        return None
    if block.role == Role.TITLE and page.width > page.height:
        return None
    words = [word for word in block.text.split() if word != str(page.page)]
    has_values = any(
        marks.is_value(w) and marks.DIGIT.search(w) and not marks.YEAR.fullmatch(w) for w in words
    )
    return _Sighting(" ".join(words), top) if words and not has_values else None


def _without_dividers(block: Block) -> Block | None:
    if block.cells or block.role == Role.CODE or not DIVIDER.search(block.text):
        return block
    lines = [line for line in block.lines if not DIVIDER.fullmatch(line.text)]
    text = "\n".join(line.text for line in lines if line.text)
    return block._replace(text=text, lines=lines) if text or block.role == Role.FIGURE else None
