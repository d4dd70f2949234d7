"""Documents whose structure is given, so that the writers are tested apart from its finder."""

from etv_beam import Block, Cell, Line, Page
from etv_beam.formats.document import Document
from etv_beam.imaging import geometry
from tests.drawing import typeset

LEADING, COLUMN = 26, 150


def around(parts):
    return geometry.flatten(geometry.enclose(geometry.unflatten(p.quad for p in parts), 0))


def box(*edges):
    return geometry.flatten(geometry.box_quads(*edges))


def block(text, role="text", left=50, top=200, level=None):
    lines = []
    for row, line in enumerate(text.split("\n")):
        if words := typeset(line, left, top + LEADING * row):
            lines.append(Line(" ".join(w.text for w in words), around(words), 0.9, words))
    quad = around(lines) if lines else box(left, top, left + 300, top + 100)
    return Block("\n".join(line.text for line in lines), quad, role, lines, level)


def table(rows, head=1, left=50, top=200, width=COLUMN):
    """An entry is a text, (text, row span, column span), or None under a cell that spans."""
    cells = []
    for row, entries in enumerate(rows):
        for column, entry in enumerate(entries):
            if entry is not None:
                text, down, across = (entry, 1, 1) if isinstance(entry, str) else entry
                x, y = left + width * column, top + LEADING * row
                quad = box(x, y, x + width * across, y + LEADING * down)
                cells.append(Cell(text, quad, row, column, down, across, row < head))
    lines = (" ".join(c.text for c in cells if c.row == row) for row in range(len(rows)))
    return block("\n".join(lines), "table", left, top)._replace(quad=around(cells), cells=cells)


def stacked(*entries, left=50):
    """A block for each (text, role) or (text, role, level), one under another."""
    blocks, top = [], 100
    for text, role, *level in entries:
        blocks.append(block(text, role, left, top, *level))
        top += LEADING * (text.count("\n") + 2)
    return blocks


def pages_of(*pages, source="a.pdf"):
    """Each is a list of blocks, or None for one that failed."""
    texts = ["\n\n".join(block.text for block in blocks or ()) for blocks in pages]
    return [
        Page(source, number, 1000, 1000, text, blocks, len(pages))
        for number, (blocks, text) in enumerate(zip(pages, texts, strict=True), start=1)
        if blocks is not None
    ]


def document_of(*pages):
    return Document.gather(pages_of(*pages))
