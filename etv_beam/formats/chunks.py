"""Cuts a document into pieces of a bounded size, along its structure."""

import re
import uuid
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from etv_beam.formats.document import Document
from etv_beam.formats.flow import Passage, passages
from etv_beam.formats.tables import Row, Table
from etv_beam.records.chunk import Chunk, Region
from etv_beam.records.roles import Role

MAX_CHARACTERS = 1000
"""About the 256 tokens that small embedding models read."""
MIN_CHARACTERS = 50
MIN_SHARE = 1 / 3
"""Of the room, which a piece fills before it may be cut at the end of a sentence or a word."""
SEPARATOR = "\n\n"
NAMESPACE = uuid.UUID("0c5a4f0e-6f0b-4c57-9a0e-3d1e7be7a7c4")

_CUTS = (
    re.compile(r"\n|[.!?][\"'\u201d\u2019)\]]* (?![a-z])|[\u3002\uff01\uff1f]"),
    re.compile(r"\s"),
)
"""From the best place to the worst."""


class _Piece(NamedTuple):
    text: str
    regions: list[Region]


def chunks_of(document: Document, max_characters: int = MAX_CHARACTERS) -> Iterator[Chunk]:
    key = next(iter(document.pages.values())).key
    flow = (passage for passage in passages(document) if isinstance(passage, Passage))
    for index, (headings, pieces) in enumerate(_packed(flow, max_characters)):
        regions = [region for piece in pieces for region in piece.regions]
        yield Chunk(
            id=str(uuid.uuid5(NAMESPACE, ascii((document.source, key, index)))),
            index=index,
            text=SEPARATOR.join(piece.text for piece in pieces),
            source=document.source,
            key=key,
            headings=headings,
            pages=sorted({region.page for region in regions}),
            boxes=regions,
        )


def _packed(flow: Iterable[Passage], limit: int) -> Iterator[tuple[list[str], list[_Piece]]]:
    """Whole passages of one section, as many as fit. Titles and captions go with what follows."""
    titles: dict[int, str] = {}
    held: list[_Piece] = []
    leading = 0  # how many of the last pieces are titles or captions
    previous = None
    for passage in flow:
        if passage.role == Role.TITLE:
            if held and (previous != Role.TITLE or len(held) > leading):
                yield [*titles.values()], held
                held, leading = [], 0
            level = passage.parts[0].block.level or 1
            titles = {at: text for at, text in titles.items() if at < level} | {level: passage.text}
        lead = _size(held[len(held) - leading :])
        first_room = limit - lead if lead < MIN_SHARE * limit else limit
        is_a_lead = passage.role == Role.TITLE or (
            passage.role == Role.CAPTION and previous not in (Role.FIGURE, Role.TABLE)
        )
        for piece in _pieces(passage, first_room, limit):
            if _size(held) + len(piece.text) > limit:
                kept = leading if lead + len(piece.text) <= limit else 0
                yield [*titles.values()], held[: len(held) - kept]
                held, leading = held[len(held) - kept :], kept
            held.append(piece)
            leading = leading + 1 if is_a_lead else 0
            lead = _size(held[len(held) - leading :])
        previous = passage.role
    if held:
        yield [*titles.values()], held


def _size(pieces: list[_Piece]) -> int:
    return sum(len(piece.text) + len(SEPARATOR) for piece in pieces)


def _pieces(passage: Passage, first_room: int, room: int) -> Iterator[_Piece]:
    if passage.table is not None:
        yield from _table_pieces(passage.table, first_room, room)
        return
    text, spans = passage.text, passage.spans
    ends = list(accumulate(len(span.text) for span in spans))
    for start, end in _ranges(text, first_room, room):
        lines = spans[bisect_right(ends, start) : bisect_left(ends, end) + 1]
        blocks = (list(group) for _, group in groupby(lines, lambda span: id(span.part)))
        regions = [_region(own[0].part.page, [span.quad for span in own]) for own in blocks]
        yield _Piece(text[start:end].rstrip(), regions)


def _ranges(text: str, first_room: int, room: int) -> Iterator[tuple[int, int]]:
    start, size = 0, first_room
    while start < len(text):
        end = min(start + size, len(text))
        if end < len(text):
            least = start + int(MIN_SHARE * size)
            cuts = ([found.end() for found in cut.finditer(text, least, end)] for cut in _CUTS)
            end = next((places[-1] for places in cuts if places), end)
        if text[start:end].strip():
            yield start, end
        start, size = end, room


def _table_pieces(table: Table, first_room: int, room: int) -> Iterator[_Piece]:
    """Whole rows, under the header each time."""
    grid = table.grid(repeat_labels=True)
    count = table.head if table.head < len(grid) else 0
    names = [
        " ".join(dict.fromkeys(filter(None, texts))) for texts in zip(*grid[:count], strict=True)
    ]
    header = f"{_row(names)}\n{_row(['---'] * table.width)}\n" if count else ""
    text, rows, size = header, table.rows[:count], first_room
    for row, texts in zip(table.rows[count:], grid[count:], strict=True):
        line = _row(texts)
        if text != header and len(text) + len(line) > size:
            yield _Piece(text.rstrip(), _row_regions(rows))
            text, rows, size = header, [], room
        rows.append(row)
        if len(header) + len(line) <= room:
            text += f"{line}\n"
            continue
        # Too wide for one piece, so each value goes with its column's name.
        if count:
            line = "\n".join(f"{n}: {t}" if n else t for n, t in zip(names, texts, strict=True))
        for start, end in _ranges(line, room, room):
            yield _Piece(line[start:end].rstrip(), _row_regions(rows))
        rows = []
    if text != header:
        yield _Piece(text.rstrip(), _row_regions(rows))


def _row(texts: list[str]) -> str:
    cells = (text.replace("|", r"\|").replace("\n", "<br>") for text in texts)
    return f"| {' | '.join(cells)} |"


def _row_regions(rows: list[Row]) -> list[Region]:
    regions = []
    for page, own in groupby((row for row in rows if row.cells), lambda row: row.page):
        cells = [cell for row in own for cell in row.cells]
        # One that spans rows may reach far into other chunks.
        least = min(cell.row_span for cell in cells)
        regions.append(_region(page, [cell.quad for cell in cells if cell.row_span == least]))
    return regions


def _region(page: int, quads: list[Sequence[float]]) -> Region:
    xs, ys = ([value for quad in quads for value in quad[axis::2]] for axis in (0, 1))
    return Region(page, [float(edge) for edge in (min(xs), min(ys), max(xs), max(ys))])
