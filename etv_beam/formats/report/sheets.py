"""A page as the browser gets it: a row of the list, a text to search, and a layout to draw.

The layout refers to the text by spans, so that a match leads to exactly its own words.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from etv_beam.formats.markup import legal
from etv_beam.formats.tables import Table
from etv_beam.imaging import geometry
from etv_beam.records.field_kinds import CHECKED, FieldKind
from etv_beam.records.page import Block, Cell, Field, Page, Word, words_of
from etv_beam.text import direction

THRESHOLDS = (60, 80, 90, 95, 99)
"""In per cent. The reviewer chooses the one under which a word is doubtful."""
UNREAD = "\ufffc"
"""Stands in the text for a word that was found but not read."""

Span = tuple[int, int]
"""A start and an end, in UTF-16 units, as JavaScript counts."""


class Sheet(NamedTuple):
    """Each is JSON."""

    row: str
    text: str
    layout: str


def sheet_of(page: Page, image: str | None) -> Sheet:
    """`image` is the relative address of the page's image."""
    transcript = _Transcript()
    blocks = [transcript.block(block, page.page) for block in page.blocks]
    if not page.blocks and page.text:
        blocks = [{"role": "text", "span": transcript.add(page.text)}]
    spaced = " ".join(page.text.split())
    fields = [transcript.field(field, spaced) for field in page.fields]
    text = "".join(transcript.pieces).rstrip()
    layout = {
        "image": image,
        "size": (page.width, page.height),
        "rotation": page.rotation,
        "blocks": blocks,
        "fields": fields,
        "words": transcript.words,
        "plain": None if page.text == text else page.text,
    }
    return Sheet(to_json(_row(page)), to_json(text), to_json(layout))


def to_json(value: object) -> str:
    """Safe within a script element, which only "<" can end."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return legal(text).replace("<", "\\u003c")


def _row(page: Page) -> list[Any]:
    words = list(words_of(page))
    read = [_percent(word.confidence) for word in words if word.text]
    confidence = page.confidence
    if confidence is None and words:  # the first release's records have none
        confidence = round(sum(word.confidence for word in words if word.text) / len(words), 3)
    return [
        *(page.source, page.key, page.page, page.page_count, confidence),
        min(read, default=None),
        len(words) - len(read),
        [sum(percent < threshold for percent in read) for threshold in THRESHOLDS],
        sum(bool(block.cells) for block in page.blocks),
        len(page.fields),
    ]


class _Transcript:
    """Builds the text, and notes each word as [start, end, per cent, *corners]."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.words: list[list[int]] = []
        self._length = 0

    def add(self, text: str, words: Sequence[Word] = (), end: str = "\n\n") -> Span:
        """A word that is not in `text` keeps its box, with an empty span."""
        start = place = self._length
        passed = 0
        for word in words:
            spelling = word.text or UNREAD
            first = place
            if (found := text.find(spelling, passed)) >= 0:
                first += _units(text[passed:found])
                passed, place = found + len(spelling), first + _units(spelling)
            self.words.append([first, place, _percent(word.confidence), *_corners(word.quad)])
        self.pieces += text, end
        self._length += _units(text + end)
        return start, self._length - len(end)

    def block(self, block: Block, page: int) -> dict[str, Any]:
        words = [word for line in block.lines for word in line.words]
        shown: dict[str, Any] = {
            "role": block.role,
            "level": block.level,
            "quad": _corners(block.quad),
        }
        if block.cells:
            return shown | {"rows": self._rows(block.cells, words, page)}
        text = block.text
        if not all(word.text for word in words):
            lines = ([word.text or UNREAD for word in line.words] for line in block.lines)
            text = "\n".join(map(direction.join, lines))
        return shown | {"span": self.add(text, words, "\n\n" if text else "")}

    def field(self, field: Field, page_text: str) -> dict[str, Any]:
        def part(text: str) -> str | Span:
            # What the page's text has already would be found twice.
            return text if " ".join(text.split()) in page_text else self.add(text)

        is_box = field.kind == FieldKind.CHECKBOX
        return {
            "name": part(field.name),
            "value": field.value == CHECKED if is_box else part(field.value),
            "quad": _corners(field.quad),
            "percent": _percent(field.confidence),
        }

    def _rows(self, cells: Sequence[Cell], words: Sequence[Word], page: int) -> list[list[Any]]:
        within = _words_by_cell(cells, words)
        rows = []
        for row in Table.of(cells, page).rows:
            rows.append([self._cell(cell, within[cell.row, cell.column]) for cell in row.cells])
            self.add("", end="\n")
        self.add("", end="\n")
        return rows

    def _cell(self, cell: Cell, words: Sequence[Word]) -> list[int]:
        """As [start, end, row span, column span, whether it is a header]."""
        read, unread = [w for w in words if w.text], [w for w in words if not w.text]
        text = direction.join([cell.text, *UNREAD * len(unread)])
        span = self.add(text, [*read, *unread], end="\t")
        return [*span, cell.row_span, cell.column_span, int(cell.is_header)]


def _words_by_cell(
    cells: Sequence[Cell], words: Sequence[Word]
) -> dict[tuple[int, int], list[Word]]:
    """A table's lines run across it. A word's cell is the nearest, of those that have its text."""
    areas = shapely.polygons(geometry.unflatten(cell.quad for cell in cells))
    centres = shapely.points(np.mean(geometry.unflatten(word.quad for word in words), axis=1))
    unclaimed = [Counter(cell.text.split()) for cell in cells]
    within: dict[tuple[int, int], list[Word]] = defaultdict(list)
    nearest = shapely.STRtree(areas).nearest(centres).tolist()
    for word, centre, at in zip(words, centres, nearest, strict=True):
        # Cells drop a leader's dots, which must not move to one that happens to have some.
        if unclaimed[at][word.text] < 1 and any(map(str.isalnum, word.text)):
            holders = [other for other, left in enumerate(unclaimed) if left[word.text] > 0]
            at = min(holders, key=lambda other: centre.distance(areas[other]), default=at)
        unclaimed[at][word.text] -= 1
        within[cells[at].row, cells[at].column].append(word)
    return within


def _corners(quad: Sequence[float]) -> list[int]:
    """Of an upright box, only the first and the third."""
    corners = [round(number) for number in quad]
    left, top, _, _, right, bottom, _, _ = corners
    is_upright = corners == [left, top, right, top, right, bottom, left, bottom]
    return [left, top, right, bottom] if is_upright else corners


def _percent(confidence: float) -> int:
    """Rounded down, so that what is under a threshold also shows as less."""
    return math.floor(round(100 * confidence, 4))


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
