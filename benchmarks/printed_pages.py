"""Makes labelled scans of real PDFs. Poppler draws the pages and gives their words."""

import argparse
import html
import io
import re
import subprocess
import zlib
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from etv_beam.datasets.labels import UNREADABLE, label_line
from etv_beam.imaging import geometry
from etv_beam.inputs.pdf.document import PdfDocument
from etv_beam.training.typeset_pages import picture_quads

WORD = re.compile(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>')
JPEG_QUALITY = 75


def label_page(pdf: Path, number: int, pictures: np.ndarray, options: argparse.Namespace) -> None:
    name = f"{pdf.stem.replace('.', '-')}-{number}"
    only = ["-q", "-cropbox", "-f", str(number), "-l", str(number)]
    drawn = subprocess.check_output(["pdftoppm", *only, "-r", str(options.dpi), pdf])
    image = Image.open(io.BytesIO(drawn))
    if options.worn:
        image = worn(image, zlib.crc32(name.encode()))
    if options.jpeg:
        image.save(options.folder / f"{name}.jpg", quality=JPEG_QUALITY)
    else:
        image.convert("L").save(options.folder / f"{name}.png")
    words = subprocess.check_output(["pdftotext", *only, "-bbox", pdf, "-"], text=True)
    labels = [
        (geometry.box_quads(*map(float, box)), text)
        for *box, marked_up in WORD.findall(words)
        if any(map(str.isalnum, text := html.unescape(marked_up)))
    ]
    # A picture may show words that the layer lacks. One that lies behind text is a background.
    quads = np.reshape([quad for quad, _ in labels], (-1, 4, 2))
    labels += [(p, UNREADABLE) for p in pictures if geometry.covered_share(p[None], quads) < 0.02]
    lines = (label_line(quad * options.dpi / 72, text) for quad, text in labels)
    (options.folder / f"gt_{name}.txt").write_text("".join(lines), "utf-8")


def worn(image: Image.Image, seed: int) -> Image.Image:
    """As from metal type on rough paper: strokes clog in some places and break in others."""
    rng = np.random.default_rng(seed)
    ink = cv2.GaussianBlur(255 - np.asarray(image.convert("L"), np.float32), (0, 0), 1.1)
    pressure, grain = (
        cv2.resize(rng.normal(0, spread, np.array(ink.shape) // size), image.size)
        for spread, size in ((16, 40), (20, 2))
    )
    printed = cv2.GaussianBlur((ink + pressure + grain > 105).astype(np.float32), (0, 0), 0.7)
    return Image.fromarray((215 - 170 * printed).astype(np.uint8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pages", help="such as 21,45,70, or all")
    parser.add_argument("pdfs", type=Path, nargs="+")
    parser.add_argument("--dpi", type=int, default=300)
    parser.add_argument("--jpeg", action="store_true", help="in colour, and not as grey PNGs")
    parser.add_argument("--worn", action="store_true", help="like an old book")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for pdf in options.pdfs:
        with closing(PdfDocument(pdf)) as document:
            everything = range(1, document.page_count + 1)
            for number in (
                everything if options.pages == "all" else map(int, options.pages.split(","))
            ):
                with document.open_page(number) as page:
                    pictures = picture_quads(page) * 72 / page.dpi
                label_page(pdf, number, pictures, options)


if __name__ == "__main__":
    main()
