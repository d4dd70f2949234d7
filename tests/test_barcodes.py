"""Barcodes, in pictures and in PDFs."""

import numpy as np
import pytest
import zxingcpp
from pikepdf import Name
from PIL import Image, ImageFilter
from reportlab.graphics.barcode import code128, qr
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from etv_beam.inputs.barcodes.reading import read_barcodes
from tests.drawing import NOTE, centre, draw, edited, encode, font, layered, pdf, typed

CODES = [
    ("QR Code", "https://example.org/ä\n2"),
    ("Data Matrix", "LOT 4471"),
    ("Aztec", "Seat 14A"),
    ("PDF417", "Boarding pass 7730"),
    ("Code 128", "INV-2024-0117"),
    ("Code 39", "12/A"),
    ("Code 93", "AB12"),
    ("Codabar", "A40156B"),
    ("ITF", "15400141288763"),
    ("EAN-13", "9783161484100"),
    ("EAN-8", "96385074"),
    ("UPC-A", "036000291452"),
    ("UPC-E", "01234565"),
]


def picture_of(symbology, value, scale=3):
    code = zxingcpp.create_barcode(value, zxingcpp.barcode_format_from_str(symbology))
    return Image.fromarray(np.array(code.to_image(scale=scale)))


def page_with(code, turn=0):
    page = draw(NOTE, canvas=(1000, 900))
    code = code.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    page.paste(code, (500 - code.width // 2, 550 - code.height // 2))
    return page.filter(ImageFilter.GaussianBlur(0.5))


def codes_in(image):
    return read_barcodes(np.asarray(image), image.size)


@pytest.mark.parametrize("turn", [0, 90, 10])
@pytest.mark.parametrize(("symbology", "value"), CODES)
def test_each_symbology_gives_its_value_as_printed(symbology, value, turn):
    is_square = symbology in ("QR Code", "Data Matrix", "Aztec")
    [code] = codes_in(page_with(picture_of(symbology, value, 6 if is_square else 3), turn))
    assert code[:3] == (symbology, value, "barcode")
    assert centre(code) == pytest.approx((500, 550), abs=25)


@pytest.mark.parametrize("turn", [25, 45, 200])
@pytest.mark.parametrize("symbology", ["QR Code", "Code 128", "ITF"])
def test_a_code_may_lie_at_any_angle(symbology, turn):
    [code] = codes_in(page_with(picture_of(symbology, "1540014128", 4), turn))
    assert code.value == "1540014128"


@pytest.mark.parametrize("scale", [3, 10, 40])
def test_a_picture_may_be_nothing_but_a_code(reader, scale):
    [page] = reader.read(encode(picture_of("QR Code", "7730", scale)))
    assert ([field.value for field in page.fields], page.text) == (["7730"], "")


def test_every_label_on_a_sheet_is_read():
    sheet = Image.new("L", (1700, 2200), "white")
    for at in range(30):
        label = picture_of("Code 128", f"BOX-{at:02}")
        sheet.paste(label, (80 + at % 3 * 540, 60 + at // 3 * 210))
    assert sorted(code.value for code in codes_in(sheet)) == [f"BOX-{at:02}" for at in range(30)]


def test_a_typed_pages_bars_may_be_a_font(reader):
    """Bars of `|` stand in for the glyphs of such a font."""
    pdfmetrics.registerFont(TTFont("Bars", font(10).path))
    row = np.asarray(picture_of("Code 39", "7730", 1))[0]

    def paint(canvas):
        canvas.setFont("Bars", 12)
        for x in np.flatnonzero(row == 0):
            canvas.drawString(30 + x, 60, "|")

    def rename(_, page):
        for used in page.Resources.Font.values():
            if "DejaVu" in str(used.BaseFont):
                used.BaseFont = Name("/Free3of9")

    [page] = reader.read(edited(pdf(layered(typed("Lemons"), paint)), rename))
    assert [field[:2] for field in page.fields] == [("Code 39", "7730")]


def test_typed_text_stays_where_it_lies_within_a_code(reader):
    def paint(canvas):
        canvas.drawImage(ImageReader(picture_of("QR Code", "https://example.org/pay", 8)), 0, 0)
        canvas.setFillGray(1)
        canvas.rect(118, 124, 30, 16, stroke=0, fill=1)

    [page] = reader.read(pdf(layered(paint, typed("PAY", (121, 128))), size=(300, 300)))
    assert ([field.name for field in page.fields], page.text) == (["QR Code"], "PAY")


def test_stripes_and_grids_are_no_codes():
    rng = np.random.default_rng(0)
    for _ in range(30):
        stripes = (np.arange(60) % 2).repeat(rng.choice([3, 7], 60)) * 255
        squares = rng.choice([0, 255], (25, 25)).repeat(5, axis=0).repeat(5, axis=1)
        for pattern in (np.tile(stripes, (80, 1)), squares):
            assert codes_in(page_with(Image.fromarray(pattern.astype(np.uint8)))) == ()


def test_ocr_invents_no_words_in_the_bars(reader):
    low = picture_of("Code 39", "ILL-111", 2)
    [page] = reader.read(encode(page_with(low.crop((0, 0, low.width, 30)))))
    assert (page.text, [field.value for field in page.fields][-1]) == (NOTE, "ILL-111")


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_typed_page_has_codes_as_drawings_and_as_images(reader, rotation):
    def paint(canvas):
        # Finer than the page's own pixels could show.
        code128.Code128("INV-2024-0117", barWidth=0.5, barHeight=25).drawOn(canvas, 20, 20)
        qr.QrCode("https://example.org/pay/7730", width=50, height=50).drawOn(canvas, 20, 70)
        canvas.drawImage(ImageReader(picture_of("Data Matrix", "LOT 4471", 8)), 130, 70, 40, 40)
        canvas.setPageRotation(rotation)

    [page] = reader.read(pdf(layered(typed("Lemons"), paint), size=(220, 220)))
    assert page.text == "Lemons"
    assert {field[:2] for field in page.fields} == {
        ("Code 128", "INV-2024-0117"),
        ("QR Code", "https://example.org/pay/7730"),
        ("Data Matrix", "LOT 4471"),
    }
