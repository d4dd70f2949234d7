"""ICDAR 2013's tables, typeset anew with fewer rules: `restyled_tables SOURCE TARGET`.

Most of the originals have a full grid. TARGET gets a folder for each style, with the same labels,
for `benchmarks.structure`.
"""

import random
import shutil
import sys
from collections.abc import Iterator
from html import escape
from pathlib import Path

import numpy as np
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Flowable, PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

from etv_beam import Cell
from etv_beam.datasets.tables import LABELS, load_tables

STYLES = ("bare", "three-rules", "row-rules", "shaded")
FONTS = (("Helvetica", "Helvetica-Bold"), ("Times-Roman", "Times-Bold"))
# In points.
SIZE, WIDTH, HEIGHT, MARGIN, PADDING = 9, 470, 800, 72, 13
WRAPS = (90, 150, 220)
PROSE = (
    "The figures were gathered in the spring and checked against those of the year before, and"
    " where the two did not agree the office was asked to count again. "
) * 2


def restyle(tables: list[list[Cell]], style: str, path: Path) -> None:
    chance = random.Random(path.name + style)
    story = [part for cells in tables for part in _page(cells, style, chance)]
    sizes = [part.wrap(0, 0) for part in story if isinstance(part, Table)]
    width, height = np.max([*sizes, (WIDTH, HEIGHT / 2)], axis=0)
    size = width + 2 * MARGIN, height + HEIGHT / 2
    SimpleDocTemplate(str(path), pagesize=size).build(story)


def _page(cells: list[Cell], style: str, chance: random.Random) -> Iterator[Flowable]:
    plain, bold = chance.choice(FONTS)
    prose = ParagraphStyle("", fontName=plain)
    yield from (Paragraph(PROSE, prose), Spacer(0, SIZE))
    if chance.random() < 1 / 2:
        yield from (Paragraph("Table 1: What was counted", prose), Spacer(0, SIZE / 2))
    yield _table(cells, style, (plain, bold), chance)
    yield from (Spacer(0, 1.5 * SIZE), Paragraph(PROSE, prose), PageBreak())


def _table(cells: list[Cell], style: str, fonts: tuple[str, str], chance: random.Random) -> Table:
    ys, xs = sorted({cell.row for cell in cells}), sorted({cell.column for cell in cells})
    head = max(max(c.row_span, 1 + (c.column_span > 1)) for c in cells if c.row == ys[0])
    wrap, alignment, padding = chance.choice(WRAPS), chance.randrange(3), chance.choice((1, 2, 4))
    rows, widths = [[""] * len(xs) for _ in ys], [SIZE] * len(xs)
    commands = [
        ("VALIGN", (0, 0), (-1, -1), chance.choice(("TOP", "MIDDLE"))),
        *((side, (0, 0), (-1, -1), padding) for side in ("TOPPADDING", "BOTTOMPADDING")),
    ]
    for cell in cells:
        y, x, words = ys.index(cell.row), xs.index(cell.column), cell.text.split()
        last_y = np.searchsorted(ys, cell.row + cell.row_span) - 1
        last_x = np.searchsorted(xs, cell.column + cell.column_span) - 1
        font = fonts[y < head]
        is_brief = x and len(cell.text) < 2 * SIZE
        look = ParagraphStyle("", fontName=font, fontSize=SIZE, leading=1.2 * SIZE)
        look.alignment = int(last_x > x > 0) or (alignment if is_brief or (x and y < head) else 0)
        rows[y][x] = Paragraph(escape(cell.text), look)
        if (last_x, last_y) != (x, y):
            commands.append(("SPAN", (x, y), (int(last_x), int(last_y))))
        whole = min(stringWidth(" ".join(words), font, SIZE), wrap / (1 + (y < head)))
        needed = max([whole * (last_x == x), *(stringWidth(word, font, SIZE) for word in words)])
        widths[x] = max(widths[x], needed)
    lines = {"three-rules": (head - 1, -1), "row-rules": range(len(ys))}.get(style, ())
    commands += [("LINEBELOW", (0, y), (-1, y), 0.5, "black") for y in lines]
    if style == "three-rules":
        commands.append(("LINEABOVE", (0, 0), (-1, 0), 0.8, "black"))
    if style == "shaded":
        commands.append(("BACKGROUND", (0, 0), (-1, head - 1), "lightsteelblue"))
        commands.append(("ROWBACKGROUNDS", (0, head), (-1, -1), ["white", "whitesmoke"]))
    spare = max(WIDTH - sum(widths) - PADDING * len(xs), 0) / len(xs) * chance.random()
    return Table(rows, [width + PADDING + spare for width in widths], style=commands)


if __name__ == "__main__":
    for document in load_tables(Path(sys.argv[1])):
        labels = document.path.with_name(document.path.stem + LABELS)
        for style in STYLES:
            (folder := Path(sys.argv[2], style)).mkdir(parents=True, exist_ok=True)
            restyle(document.readings[0], style, folder / document.path.name)
            shutil.copy(labels, folder)
