"""Draws a few documents to try the job on: `python -m etv_beam.pipelines.samples FOLDER`."""

import sys
from pathlib import Path

import numpy as np
import zxingcpp
from PIL import Image, ImageDraw, ImageFilter, ImageFont

COLUMNS = (
    "The ferry leaves the north quay\nevery morning at seven and calls\n"
    "at both islands before it turns\nfor home against the tide.",
    "Tickets are sold on board and\nat the harbour office, where the\n"
    "winter timetable can be had\nfrom the first of October.",
)
RECEIPT = (
    ("Rye bread", "3.40"),
    ("Green apples", "2.15"),
    ("Coffee beans", "11.90"),
    ("Total", "17.45"),
)
CLAIM = (("Claim No:", "48213"), ("Name:", "Maria Santos"), ("Date of loss:", "14/03/2026"))


def draw_samples(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _notice().save(folder / "notice.png")
    _claim().save(folder / "claim.png")
    _sign().save(folder / "sign.jpg", quality=85)
    tilted = _receipt().rotate(8, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    tilted.save(
        folder / "scans.pdf",
        save_all=True,
        append_images=[_notice().rotate(90, expand=True)],
        resolution=200,
    )


def _notice() -> Image.Image:
    image = Image.new("L", (1200, 480), "white")
    _write(image, (70, 50), "Island Ferry Service", 64)
    for x, column in zip((70, 640), COLUMNS, strict=True):
        _write(image, (x, 190), column, 32)
    return image


def _receipt() -> Image.Image:
    image = Image.new("L", (640, 480), "white")
    _write(image, (60, 50), "Corner Grocery", 44)
    for row, (item, price) in enumerate(RECEIPT):
        _write(image, (60, 160 + 60 * row), item, 32)
        _write(image, (580, 160 + 60 * row), price, 32, anchor="ra")
    return image


def _claim() -> Image.Image:
    image = Image.new("L", (1000, 480), "white")
    _write(image, (60, 40), "Luggage Claim", 44)
    for row, texts in enumerate((*CLAIM, ("Insured:",))):
        for x, text in zip((60, 300), texts, strict=False):
            _write(image, (x, 150 + 70 * row), text, 32)
    pen = ImageDraw.Draw(image)
    for x, text in ((300, "Yes"), (480, "No")):
        pen.rectangle((x, 364, x + 30, 394), outline="black", width=2)
        _write(image, (x + 48, 360), text, 32)
    pen.line((306, 378, 314, 388, 326, 368), "black", 4)
    code = zxingcpp.create_barcode("LC-48213", zxingcpp.BarcodeFormat.QRCode)
    image.paste(Image.fromarray(np.array(code.to_image(scale=5))), (810, 30))
    return image


def _sign() -> Image.Image:
    plate = Image.new("RGBA", (560, 240), "navy")
    _write(plate, (280, 120), "PLATFORM 14\nWay out", 72, anchor="mm", fill="white")
    plate = plate.rotate(-7, Image.Resampling.BICUBIC, expand=True)
    scene = Image.merge(
        "RGB", [Image.linear_gradient("L").rotate(turn).resize((960, 540)) for turn in (0, 180, 90)]
    )
    scene.paste(plate, (190, 110), plate)
    return scene.filter(ImageFilter.GaussianBlur(1))


def _write(
    image: Image.Image,
    at: tuple[int, int],
    text: str,
    size: int,
    anchor: str = "la",
    fill: str = "black",
) -> None:
    ImageDraw.Draw(image).text(
        at, text, fill, ImageFont.load_default(size), anchor, spacing=size // 2
    )


if __name__ == "__main__":
    draw_samples(Path(sys.argv[1]))
