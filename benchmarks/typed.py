"""What typed pages cost: `typed book PDF`, `typed reports PDF...` or `typed length`."""

import sys
import tempfile
from pathlib import Path

import cv2

from benchmarks.measuring import ETV_BEAM, Cost, cpu_seconds, measure
from etv_beam import Reader
from etv_beam.inputs.documents import count_pages
from etv_beam.runtime.errors import Origin
from tests.drawing import NOTE, pdf, typed

LITEPARSE = """
import sys, liteparse
options = dict(ocr_enabled=False, output_format="markdown", quiet=True, max_pages=int(sys.argv[2]))
result = liteparse.LiteParse(**options).parse(sys.argv[1])
assert result.text and len(result.pages) == options["max_pages"]
"""
LENGTHS = (100, 1000, 10_000)


def as_markdown(path: Path, cores: int, with_children: bool = False) -> Cost:
    with tempfile.TemporaryDirectory() as output:
        command = [*ETV_BEAM, "extract", path, "--output", output, "--format=markdown"]
        return measure(command, cores=cores, with_children=with_children)


def book(path: str) -> None:
    """Beside liteparse, each with its start, and then on two cores."""
    pages = count_pages(Path(path))
    theirs = measure([sys.executable, "-c", LITEPARSE, path, pages], cores=1)
    print(f"{pages} pages; liteparse: {theirs}", flush=True)
    one = as_markdown(Path(path), cores=1)
    print(f"one worker: {one}; {one.cpu_seconds / theirs.cpu_seconds:.1f} times its CPU time")
    two = as_markdown(Path(path), cores=2)
    print(f"two workers: {two}; {one.wall_seconds / two.wall_seconds:.2f} times as fast")


def reports(*paths: str) -> None:
    """Each file's middle page from its layer, with OCR of its pictures, and then by OCR alone."""
    cv2.setNumThreads(1)
    readers = {mode: Reader(ocr=mode) for mode in ("auto", "always")}
    for reader in readers.values():  # loads the models
        list(reader.read(pdf(typed(NOTE))))
    seconds = dict.fromkeys(readers, 0.0)
    for path in map(Path, paths):
        middle = Origin(path.name, page=count_pages(path) // 2 + 1)
        for mode, reader in readers.items():
            started = cpu_seconds()
            reader.read_page(path, middle)
            seconds[mode] += cpu_seconds() - started
    layer, ocr = (total / len(paths) for total in seconds.values())
    print(f"CPU s a page: {layer:.3f} typed, {ocr:.3f} by OCR alone, a share of {layer / ocr:.2f}")


def length() -> None:
    """Time and memory, children counted, for ever longer files of short notes."""
    with tempfile.TemporaryDirectory() as work:
        for pages in LENGTHS:
            (path := Path(work, "notes.pdf")).write_bytes(pdf(*[typed(NOTE)] * pages))
            print(f"{pages} pages: {as_markdown(path, cores=1, with_children=True)}", flush=True)


if __name__ == "__main__":
    {way.__name__: way for way in (book, reports, length)}[sys.argv[1]](*sys.argv[2:])
