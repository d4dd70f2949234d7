"""Writes the table network's examples to a folder: `python -m etv_beam.training.tables WAY ...`.

`typeset FOLDER PROSE COUNT` makes pages up, with the words of a text file.
`labelled FOLDER SOURCE` reads cTDaR's pages, or any with their tables' boxes.
`taught FOLDER SOURCE` takes pages of PDFs on which we find as many tables as there are captions.
`trusted FOLDER PDF...` takes all of their pages, with the tables that we find.
"""

import re
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import pypdfium2 as pdfium

from etv_beam.datasets.table_pages import PlacedTable, load_table_pages, split_of
from etv_beam.engine.running import advance
from etv_beam.engine.settings import Settings
from etv_beam.engine.stages import STEPS
from etv_beam.engine.state import PageImage
from etv_beam.imaging import geometry
from etv_beam.runtime.errors import DocumentError, Origin
from etv_beam.structure.blocks import Looks
from etv_beam.training.tables.examples import Example, example_of
from etv_beam.training.tables.pages import make_page

Examples = Iterator[tuple[str, Example]]

TABLE_CAPTION, FIGURE_CAPTION = (
    re.compile(rf"(?m)^(?i:{name}) [\dIVX.]+(?:[:.] |\s*$| [A-Z])")
    for name in ("table", "figure|fig.")
)
MAX_PAGES = 30


def typeset(prose: str, count: str) -> Examples:
    text = Path(prose).read_text("utf-8").split()
    for seed in range(int(count)):
        paper = make_page(seed, text)
        words, looks = paper.read()
        if words:
            yield str(seed), example_of(words, paper.picture.shape[1], looks, paper.tables)


def labelled(source: str) -> Examples:
    for path, tables in load_table_pages(Path(source)):
        if split_of(path) != "test" and (page := _read(path, 1)):
            yield path.stem, _example(page, tables)


def taught(source: str) -> Examples:
    """Of each document, a page with a table, one with a figure and one with neither."""
    for path in sorted(Path(source).rglob("*.pdf")):
        name = f"{zlib.crc32(path.read_bytes()):08x}"
        document = pdfium.PdfDocument(path)
        texts = [
            document[at].get_textpage().get_text_range() for at in range(len(document))[:MAX_PAGES]
        ]
        kinds = {
            "table" if TABLE_CAPTION.search(text) else bool(FIGURE_CAPTION.search(text)): at
            for at, text in Random(name).sample([*enumerate(texts)], len(texts))
        }
        for at in kinds.values():
            if (page := _read(path, at + 1)) and page.layer:
                tables = _found(page)
                if len(tables) == len(TABLE_CAPTION.findall(texts[at])):
                    yield f"{name}-{at + 1}", _example(page, tables)


def trusted(*documents: str) -> Examples:
    for path in map(Path, documents):
        for number in range(1, len(pdfium.PdfDocument(path)) + 1):
            if page := _read(path, number):
                yield f"{path.stem}~{number:02}", _example(page, _found(page))


def _found(page: PageImage) -> list[PlacedTable]:
    return [
        PlacedTable(geometry.bounds(geometry.unflatten([block.quad]))[0], [*block.cells])
        for block in page.blocks
        if block.cells
    ]


def _read(path: Path, number: int) -> PageImage | None:
    """None if it fails, or has no words."""
    page, settings = PageImage(Origin(str(path), page=number), content=path), Settings()
    try:
        for step in STEPS:
            page = advance(page, step, settings)
    except DocumentError as error:
        print(error, file=sys.stderr)
        return None
    return page if page.words else None


def _example(page: PageImage, tables: list[PlacedTable]) -> Example:
    looks = Looks(page.styles, page.backdrop if page.layer else page.pixels)
    return example_of(page.words, page.width, looks, tables)


WAYS: dict[str, Callable[..., Examples]] = {
    way.__name__: way for way in (typeset, labelled, taught, trusted)
}

if __name__ == "__main__":
    way, folder, *arguments = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    for stem, example in WAYS[way](*arguments):
        example.save(Path(folder, f"{stem}.npz"))
