"""The command on small, large and oversized inputs, under a cap on memory: `sizes PDF`.

The PDF is a real one with a text layer and at least 1,100 pages.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pikepdf
import pypdfium2
from PIL import Image

from benchmarks.measuring import ETV_BEAM, measure
from tests.drawing import NOTE, draw, layered, pdf, typed

MAX_GB = 6
A0_POINTS = (3370, 2384)


def make_inputs(folder: Path, book: Path) -> None:
    draw(NOTE).save(folder / "one small image.png")
    draw(NOTE, 200, (8064, 6048), (3000, 2000)).convert("RGB").save(folder / "48 megapixels.jpg")
    with pypdfium2.PdfDocument(book) as source:
        scan = source[100].render(600 / 72, grayscale=True).to_pil()
        scan.save(folder / "a page at 600 DPI.png", dpi=(600, 600))
    (folder / "2000 thumbnails").mkdir()
    for number in range(2000):
        draw(f"Order {number}", 20, (160, 120)).save(folder / "2000 thumbnails" / f"{number}.jpg")
    draw(NOTE, 300, (16320, 12240), (9000, 7000)).convert("RGB").save(folder / "200 megapixels.jpg")
    draw(NOTE, 80, (28087, 19866), (25000, 19000)).convert("1").save(
        folder / "A0 at 600 DPI.tif", compression="group4", dpi=(600, 600)
    )
    (folder / "A0.pdf").write_bytes(
        pdf(layered(typed(NOTE), lambda c: c.circle(1500, 1200, 900)), size=A0_POINTS)
    )
    Image.new("1", (40000, 40000), 1).save(folder / "too many pixels.tif", compression="group4")
    with (folder / "too many bytes.png").open("wb") as file:
        file.truncate(3 * 2**30)
    (folder / "too many pages.pdf").write_bytes(pdf(*[lambda _: None] * 20_001))
    note = draw(NOTE, 42, (2550, 3300), (300, 300)).convert("1")
    for count in (100, 1000):
        pages = {"save_all": True, "append_images": [note] * (count - 1), "compression": "group4"}
        note.save(folder / f"{count} scanned notes at 300 DPI.tif", dpi=(300, 300), **pages)
    for count in (10, 100, 1000):
        with pikepdf.open(book) as source, pikepdf.new() as part:
            part.pages.extend(source.pages[100 : 100 + count])
            part.save(folder / f"{count} typed pages.pdf")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        # In another process, as a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as maker:
            maker.submit(make_inputs, Path(work), Path(sys.argv[1])).result()
        print(f"import apache_beam: {measure([sys.executable, '-c', 'import apache_beam'])}")
        for path in sorted(Path(work).iterdir()):
            output = path.with_suffix(".out")
            cost = measure([*ETV_BEAM, "extract", path, "--output", output], max_gb=MAX_GB)
            pages = [n for f in output.glob("pages*.jsonl") for n in f.read_bytes().splitlines()]
            found = ", text found" * any(b"fresh lemons" in page for page in pages)
            print(
                f"{path.name}: {cost}; {len(pages)} pages{found}",
                flush=True,
            )
