"""Tables, roles and order on held-out documents: `structure typed|scanned|liteparse FOLDER`.

`structure ctdar FOLDER` scores the tables of the cTDaR pages that are held out for the test.
`structure cost IMAGE...` gives the CPU time of structure beside that of Tesseract alone.
"""

import io
import json
import sys
import time
from pathlib import Path
from statistics import fmean

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from benchmarks.peers import tesseract
from etv_beam import Block, Cell, Page, Reader, Role, words_of
from etv_beam.datasets.table_pages import load_table_pages, split_of
from etv_beam.evaluation.scores import Tally
from etv_beam.evaluation.structure import Read, score_structure
from etv_beam.evaluation.tables import score_tables, similarities, with_words
from etv_beam.imaging import geometry
from etv_beam.pipelines.commands.evaluate import reading_with
from etv_beam.structure.blocks import Looks, arrange

DPI, QUALITY = 200, 75
LITEPARSE_ROLES = {"heading": Role.TITLE, "list_item": Role.LIST_ITEM, "table": Role.TABLE}


def typed() -> Read:
    return reading_with(Reader())


def scanned() -> Read:
    """Each page as a grey JPEG."""
    reader = Reader()

    def read(path: Path, number: int | None) -> list[Page]:
        if path.suffix != ".pdf":
            return list(reader.read(path))
        document, pages = pdfium.PdfDocument(path), []
        for index in [number - 1] if number else range(len(document)):
            image = document[index].render(DPI / 72, grayscale=True).to_pil()
            image.save(file := io.BytesIO(), "JPEG", quality=QUALITY, dpi=(DPI, DPI))
            pages += reader.read(file.getvalue())
        return pages

    return read


def liteparse() -> Read:
    """On the text layer, without OCR."""
    from liteparse import LiteParse

    def block(found) -> Block:
        rows = [*([found.header] if found.header else []), *(found.rows or [])]
        cells = [Cell(c.text, [], y, x) for y, row in enumerate(rows) for x, c in enumerate(row)]
        text = found.text or "\n".join(found.lines or [cell.text for cell in cells])
        x, y, width, height = vars(found.bbox).values() if found.bbox else (0, 0, 0, 0)
        quad = geometry.flatten(geometry.box_quads(x, y, x + width, y + height))
        return Block(text, quad, LITEPARSE_ROLES.get(found.kind, Role.TEXT), [], cells=cells)

    def read(path: Path, number: int | None) -> list[Page]:
        if path.suffix != ".pdf":
            return []
        parser = LiteParse(
            ocr_enabled=False, extract_blocks=True, quiet=True, target_pages=number and str(number)
        )
        return [
            Page(str(path), page.page_num, page.width, page.height, "", [*map(block, page.blocks)])
            for page in parser.parse(path).pages
        ]

    return read


WAYS = {way.__name__: way for way in (typed, scanned, liteparse)}


def ctdar(folder: Path) -> dict[str, float]:
    """The labels have no text, so a cell's is the words that we read in it."""
    reader, total, likenesses = Reader(), Tally(), []
    for path, tables in load_table_pages(folder):
        if split_of(path) == "test" and all(table.cells for table in tables):
            pages = list(reader.read(path, on_failure=print))
            words = [word for page in pages for word in words_of(page)]
            found = [with_words(b.cells, words) for page in pages for b in page.blocks if b.cells]
            expected = [[with_words(table.cells, words) for table in tables]]
            total += score_tables(found, expected)
            likenesses += similarities(found, expected)
    return {"f": round(total.f, 3), "teds": round(fmean(likenesses), 3), "of": len(likenesses)}


def cost(paths: list[Path]) -> dict[str, float]:
    """CPU seconds a page, and for one with four and with sixteen times the words."""
    reader, alone = Reader(), tesseract()
    seconds = dict.fromkeys(["tesseract", "structure", "x4", "x16"], 0.0)
    for path in paths:
        page, pixels = next(reader.read(path)), np.asarray(Image.open(path).convert("L"))
        start = time.process_time()
        list(alone(path))
        seconds["tesseract"] += time.process_time() - start
        for name, count in (("structure", 1), ("x4", 4), ("x16", 16)):
            words = [
                word._replace(quad=np.add(word.quad, [0, copy * page.height] * 4).tolist())
                for copy in range(count)
                for word in words_of(page)
            ]
            looks = Looks(picture=np.concatenate([pixels] * count))
            start = time.process_time()
            arrange(words, page.width, count * page.height, looks)
            seconds[name] += time.process_time() - start
    return {name: round(total / len(paths), 3) for name, total in seconds.items()}


if __name__ == "__main__":
    if sys.argv[1] == "cost":
        print(cost([*map(Path, sys.argv[2:])]))
    elif sys.argv[1] == "ctdar":
        print(ctdar(Path(sys.argv[2])))
    else:
        read = WAYS[sys.argv[1]]()
        for name, figures in score_structure(Path(sys.argv[2]), read, held_out=True).items():
            print(name, json.dumps({key: round(value, 3) for key, value in figures.items()}))
