"""Peak memory for large inputs, and a page's cost along a PDF: `memory [FORMAT...]`."""

import io
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, TiffImagePlugin

from benchmarks.measuring import measure
from etv_beam.formats.registry import DOCUMENT_FORMATS
from etv_beam.inputs.loading import load_page
from tests.drawing import NOTE, draw, page_of, pdf, typed, typeset

PAGES, LONG_PDF_PAGES, TIMED_PAGES = 4000, 10_000, 100
PROSE = "\n".join([" ".join(NOTE.split())] * 30)
"""390 words."""
FAX_SIZE, LARGE_SIZE = (1728, 2200), (13_600, 10_200)


def peak_mb(call: str) -> float:
    """Of a process that makes one call to this module, together with its children."""
    program = f"from benchmarks.memory import *; {call}"
    cost = measure([sys.executable, "-c", program], with_children=True)
    assert not cost.status, call
    return cost.peak_mb


def write(format: str, source: str) -> None:
    """The writer alone, on made-up records, as OCR of so many pages would take an hour."""
    import apache_beam as beam

    from etv_beam.transforms import WriteDocuments

    page = page_of(typeset(PROSE), source, page_count=PAGES, size=FAX_SIZE)
    with beam.Pipeline("FnApiRunner") as pipeline:
        numbers = pipeline | beam.Create(range(1, PAGES + 1))
        pages = numbers | beam.Map(lambda number: page._replace(page=number))
        _ = pages | WriteDocuments(Path(source).with_suffix(".out"), format)


def make_fax(path: Path) -> None:
    sheet = draw(PROSE, 40, FAX_SIZE).convert("1", dither=Image.Dither.NONE)
    sheet.save(one := io.BytesIO(), "TIFF", compression="group4")
    with TiffImagePlugin.AppendingTiffWriter(path, new=True) as file:
        for _ in range(PAGES):
            file.write(one.getvalue())
            file.newFrame()


def make_large_images(folder: Path) -> list[Path]:
    note = draw(NOTE, 300, LARGE_SIZE, (6000, 5000))
    note.convert("RGBA").save(folder / "grey RGBA.png", compress_level=1)
    colours = ImageOps.colorize(note, "navy", "white").convert("RGBA")
    colours.save(folder / "coloured RGBA.png", compress_level=1)
    Image.fromarray(np.asarray(note) * np.uint16(257)).save(folder / "16-bit.png", compress_level=1)
    return sorted(folder.glob("*.png"))


def milliseconds_a_page(path: Path, first: int) -> float:
    load_page(path, first)  # the first look at a part of the file walks to it
    started = time.process_time()
    for number in range(first, first + TIMED_PAGES):
        load_page(path, number)
    return 1000 * (time.process_time() - started) / TIMED_PAGES


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        (book := Path(work, "book.pdf")).write_bytes(pdf(*[typed(NOTE)] * LONG_PDF_PAGES))
        for first in (1, LONG_PDF_PAGES - TIMED_PAGES + 1):
            print(f"from page {first}: {milliseconds_a_page(book, first):.1f} CPU ms a page")
        for path in make_large_images(Path(work)):
            print(f"loading {path.name}: {peak_mb(f'load_page(Path({str(path)!r}), 1)'):.0f} MB")
        make_fax(fax := Path(work, "fax.tif"))
        for format in sys.argv[1:] or DOCUMENT_FORMATS:
            peak = peak_mb(f"write({format!r}, {str(fax)!r})")
            print(f"{PAGES} pages as {format}: {peak:.0f} MB", flush=True)
