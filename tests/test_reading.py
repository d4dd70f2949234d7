"""What business pages hold, read with the shipped weights."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from etv_beam import DocumentError, Reader, Reading, words_of
from etv_beam.evaluation.scores import score_figures, score_words
from etv_beam.imaging import geometry
from etv_beam.imaging.blots import find_ink
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.crops import Crop, network_input
from etv_beam.imaging.ink import grey, is_print
from etv_beam.recognition import languages
from etv_beam.recognition.alignment import align
from etv_beam.recognition.box_sorting import sort_boxes
from etv_beam.recognition.choice import choose_recognizer
from etv_beam.recognition.lines import find_lines
from etv_beam.recognition.transcription import transcribe
from tests.drawing import NOTE, draw, encode, page_of, text_of

OWN = pytest.mark.parametrize("recognizer", ["auto", "tesseract"])
ITEMS = ["Freight", "Storage", "Customs duty", "Insurance", "Packing", "Returns", "Handling fee"]


def statement(seed, typeface):
    """A ruled table of amounts, in 8-point type at 200 DPI, and its cells."""
    rng, image, cells = np.random.default_rng(seed), Image.new("L", (1300, 900), "white"), []
    pen, face = ImageDraw.Draw(image), ImageFont.truetype(typeface, 22)
    for y in range(60, 860, 40):
        amounts = [f"{rng.normal() * 10 ** rng.integers(1, 6):,.2f}" for _ in range(3)]
        row = [str(rng.choice(ITEMS)), str(rng.integers(10)), *amounts]
        for x, cell in zip(range(280, 1300, 240), row, strict=True):
            pen.text((x - 14, y), cell, font=face, anchor="rm")
            pen.rectangle((x - 240, y - 20, x, y + 20), outline=0)
        cells += row
    return image, cells


@OWN
@pytest.mark.parametrize("typeface", ["DejaVuSans.ttf", "DejaVuSerif.ttf", "DejaVuSansMono.ttf"])
def test_the_floor_on_accuracy(recognizer, typeface):
    image, cells = statement(0, typeface)
    text = text_of(Reader(recognizer=recognizer), encode(image, "JPEG", quality=60))
    assert score_figures([text], cells).f >= 0.98
    assert score_words([text], cells).f >= 0.98


@OWN
def test_ink_beside_a_short_box_is_read_and_lies_in_its_words_quad(recognizer):
    pixels = np.asarray(draw("-110,000.50"))
    rows, columns = np.nonzero(pixels < 128)
    short = geometry.box_quads(columns.min() + 30, rows.min() - 2, columns.max() - 16, rows.max())
    boxes = Boxes(short[None], np.ones(1), np.array([[1.0, 0]]))
    [word] = transcribe(pixels, boxes, choose_recognizer(recognizer, "auto"), True).words
    left, top, _, _, right, bottom, _, _ = word.quad
    assert word.text == "-110,000.50"
    assert left <= columns.min() <= columns.max() < right
    assert top <= rows.min() <= rows.max() < bottom


def read_boxes(image, *bounds):
    """The words that come of the boxes that a detector is supposed to have given."""
    quads = geometry.from_bounds(np.array(bounds, float))
    boxes = Boxes(quads, np.ones(len(quads)), np.tile([1.0, 0], (len(quads), 1)))
    found = transcribe(np.asarray(image), boxes, choose_recognizer("auto", "auto"), True)
    return sorted(word.text for word in found.words)


def typed_at(*places):
    """A sheet with a text at each (x, y), and the bounds of each."""
    image, face = Image.new("L", (900, 400), "white"), ImageFont.truetype("DejaVuSans.ttf", 24)
    pen = ImageDraw.Draw(image)
    for x, y, text in places:
        pen.text((x, y), text, font=face)
    return image, [np.add(pen.textbbox((x, y), t, face), (-2, -2, 2, 2)) for x, y, t in places]


def test_a_tight_column_that_was_boxed_as_one_word_is_read_row_by_row():
    rows = [(40, 40 + 21 * at, text) for at, text in enumerate(["254", "370", "48", "92"])]
    labels = [(300, 40 + 40 * at, "Total") for at in range(3)]
    image, bounds = typed_at(*rows, *labels)
    column = (*bounds[0][:3], bounds[3][3])
    assert read_boxes(image, column, *bounds[4:]) == ["254", "370", "48", "92", *["Total"] * 3]


def test_a_line_does_not_run_on_over_its_leader():
    image, bounds = typed_at((40, 40, "Plane"), (112, 40, "." * 90), (812, 40, "11"))
    quads = geometry.from_bounds(np.array(bounds[::2], float))
    boxes = Boxes(quads, np.ones(2), np.ones((2, 2)))
    lines = find_lines(np.asarray(image), boxes, 0.0, quads[:0], True, reads_sideways=None)
    assert [float(geometry.widths(line.quad)) < 100 for line in lines] == [True, True]


def test_a_scanners_black_borders_change_nothing(reader):
    image, _ = statement(0, "DejaVuSans.ttf")
    bordered = ImageOps.expand(image, (500, 0, 0, 200), "black")
    assert is_print(np.asarray(bordered))
    assert text_of(reader, encode(bordered)) == text_of(reader, encode(image))


@OWN
def test_spaces_in_numbers_come_from_the_page(recognizer):
    text = "Balance 3 949.75\nPhone 01 44 72 90\nAccount 48213907"
    assert text_of(Reader(recognizer=recognizer), encode(draw(text))) == text


@pytest.mark.parametrize("text", ["11", "4.3", "1,037"])
def test_a_jpegs_ripples_around_a_short_figure_stay_paper(text):
    pixels = np.asarray(Image.open(io.BytesIO(encode(draw(text, 22), "JPEG", quality=70))))
    quad = geometry.enclose(np.argwhere(grey(pixels) < 128)[:, ::-1], 0)
    strip = Crop(pixels, geometry.grow(quad, 2, 2), is_print=True).with_context()
    assert np.mean(network_input(strip) < 0) < 0.2


@pytest.mark.parametrize("degrees", [90, 270])
def test_words_on_their_side_are_read_on_a_level_page(reader, degrees):
    page = draw(NOTE, canvas=(560, 560))
    page.paste(
        draw("Weight per crate", 24, (260, 50), (10, 10)).rotate(degrees, expand=True), (60, 260)
    )
    assert text_of(reader, encode(page)) == f"{NOTE}\n\nWeight per crate"


def test_print_from_the_back_and_specks_give_no_letters(reader):
    back = ImageOps.mirror(draw(f"{NOTE}\n{NOTE}", canvas=(560, 500), at=(40, 200)))
    pixels = np.minimum(draw(NOTE, canvas=(560, 500)), 215 + np.asarray(back) // 255 * 40)
    for x, y in np.random.default_rng(0).integers((0, 190), (560, 500), (40, 2)):
        pixels[y : y + 3, x : x + 3] = 0
    assert text_of(reader, encode(Image.fromarray(pixels))) == NOTE


@OWN
@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("Wir müssen größere Kisten für Äpfel prüfen", "Latin"),
        ("Książka leży na półce obok małego żółwia", "Latin"),
        ("Счёт нужно оплатить до конца месяца", "Cyrillic"),
        ("Το τιμολόγιο πρέπει να πληρωθεί αύριο", "Greek"),
        ("הספר החדש נמצא על השולחן", "Hebrew"),
        ("كتاب جديد على المكتب", "Arabic"),
    ],
)
def test_a_script_needs_no_option(recognizer, text, script):
    [page] = Reader(recognizer=recognizer).read(encode(draw(text, 34, (900, 130))))
    assert (page.text, page.scripts) == (text, [script])


@pytest.fixture
def without_stock_models(monkeypatch, tmp_path):
    monkeypatch.setattr(languages, "tessdata", lambda: tmp_path)


@pytest.mark.usefixtures("without_stock_models")
def test_a_page_in_a_script_without_its_model_fails_with_the_remedy(reader):
    page = encode(draw("הספר החדש נמצא על השולחן", 34, (900, 130)))
    with pytest.raises(DocumentError, match=r"Hebrew script.*apt-get install .*tesseract-ocr-heb"):
        text_of(reader, page)


@pytest.mark.usefixtures("without_stock_models")
def test_a_few_such_words_keep_their_boxes(reader):
    [page] = reader.read(encode(draw(f"{NOTE}\nהספר החדש", canvas=(560, 260))))
    assert (page.text, page.scripts) == (NOTE, ["Latin", "Hebrew"])
    assert [word.confidence for word in words_of(page) if not word.text] == [0, 0]


def test_the_last_word_of_a_page_is_as_sure_as_the_rest(reader):
    [page] = reader.read(encode(draw(NOTE)))
    *others, last = (word.confidence for word in words_of(page))
    assert last > 0.98
    assert min(others) > 0.95


def test_a_pages_confidence_falls_with_its_print(reader):
    sharp = draw(NOTE)
    images = (sharp, sharp.reduce(5).resize(sharp.size), draw(""))
    clean, worn, blank = (page.confidence for page in reader.read(*map(encode, images)))
    assert clean > 0.95 > worn
    assert blank is None


def test_chinese_words_keep_their_order_however_they_were_boxed():
    class Stock:
        def read(self, crops):
            return [[Reading(word, 0.9) for word in words] for _ in crops]

    words = ["在", "一", "台", "计算", "机", "上", "，", "安装", "多", "处理", "器", "。"]
    pixels = np.full((100, 520), 255, np.uint8)
    pixels[40:64, 40:460][:, np.arange(420) % 6 < 2] = 0
    quads = geometry.box_quads(np.array([40, 70]), 38, np.array([66, 460]), 66)
    found = transcribe(pixels, Boxes(quads, np.ones(2), np.ones((2, 2))), Stock(), True).words
    assert page_of(found).text == "".join(words)
    assert min(word.quad[2] - word.quad[0] for word in found) > 15


def test_a_reading_of_a_lone_accent_finds_its_place():
    pairs = align(["Total", "\u0301", "due"], [50.0, 30.0])
    assert [word for words, _ in pairs for word in words] == [0, 1, 2]


def test_a_doubtful_letter_between_two_boxed_words_is_kept():
    image, bounds = typed_at((40, 100, "deck"), (108, 100, "i"), (126, 100, "office"))
    quads = geometry.from_bounds(np.array(bounds[::2], float))
    boxes = Boxes(quads, np.ones(2), np.tile([1.0, 0], (2, 1)))
    spans = {"deck": (0.05, 0.35), "i": (0.46, 0.46), "office": (0.6, 0.95)}
    words = [Reading(text, 0.58 if text == "i" else 0.95, span) for text, span in spans.items()]
    recognizer = SimpleNamespace(read=lambda crops: [words for _ in crops])
    found = transcribe(np.asarray(image), boxes, recognizer, True)
    assert [word.text for word in found.words] == list(spans)


def test_a_sideways_word_that_reads_badly_alone_goes_with_its_line():
    label, (low, water) = typed_at((40, 100, "low"), (90, 100, "water"))
    image, level = typed_at(*((300, 40 + 40 * row, "the harbour office") for row in range(4)))
    image.paste(label.crop((0, 0, 200, 200)).rotate(90), (0, 0))
    turned = [(top, 200 - right, bottom, 200 - left) for left, top, right, bottom in (low, water)]
    quads = geometry.from_bounds(np.array([*level, *turned], float))
    boxes = Boxes(quads, np.ones(6), np.tile([1.0, 0], (6, 1)))
    ink = find_ink(np.asarray(image), quads, 0.0)
    _, sideways = sort_boxes(ink, boxes, lambda asked: geometry.heights(asked) > 60)
    assert len(sideways.scores) == 2
