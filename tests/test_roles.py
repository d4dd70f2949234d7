"""Roles, heading levels and reading order, on typed pages and on their scans alike."""

import io

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfgen.canvas import Canvas

from etv_beam import words_of
from tests.drawing import encode, page_of, pdf, typeset

PROSE = (
    "The boats leave the harbour before dawn and come back when the tide has turned, and the"
    " catch is weighed on the quay while the buyers wait in the shed behind the old stone wall."
)
CELLS = [["Port", "Boats", "Tons"], ["Westbury", "12", "340"], ["Eastcliff", "", "125"]]


def paragraph(canvas, top, font):
    canvas.setFont(font, 10)
    for number, line in enumerate(simpleSplit(PROSE, font, 10, 250)):
        canvas.drawString(25, top - 13 * number, line)


def report():
    """One page in two columns, with something of every role."""
    canvas = Canvas(file := io.BytesIO(), (595, 600))

    def put(text, x, y, font="Times-Roman", size=10, width=230):
        canvas.setFont(font, size)
        for number, line in enumerate(simpleSplit(text, font, size, width)):
            canvas.drawString(x, y - 1.2 * size * number, line)

    put("Harbour Review", 50, 575, size=8)
    put("The Year at Sea", 50, 530, "Helvetica-Bold", 20)
    put("1 Landings", 50, 495, "Helvetica-Bold", 12)
    put(PROSE, 50, 475)
    photo = np.random.default_rng(0).integers(0, 255, (12, 24), np.uint8)
    canvas.drawImage(ImageReader(Image.fromarray(photo)), 50, 315, 220, 105)
    put("Figure 1: The quay at low water", 50, 295, size=9)
    put("1.1 Weighing", 50, 265, "Times-Bold")
    put(PROSE, 50, 247)
    put("1. Mend the nets before winter", 60, 185)
    put("2. Paint the hull in spring", 60, 171)
    put(PROSE.replace("wall.", "wall and"), 50, 145)
    canvas.line(50, 85, 130, 85)
    put("1 Counted by the harbour office.", 50, 74, size=8)

    put("then carry it away. " + PROSE, 315, 495)
    put("Table 1: Catches by port", 315, 420, size=9)
    canvas.grid([315, 400, 470, 540], [410, 392, 374, 356])
    for row, texts in enumerate(CELLS):
        for x, text in zip((320, 405, 475), texts, strict=True):
            put(text, x, 397 - 18 * row)
    put(PROSE, 315, 330)
    put("a = (b + c) / 2", 390, 265, "Times-Italic")
    put(PROSE, 315, 240)
    put("weigh --port westbury", 325, 175, "Courier", 9)
    put(PROSE, 315, 150)
    put("17", 292, 30)
    canvas.save()
    return file.getvalue()


@pytest.fixture(scope="module")
def typed(reader):
    return next(reader.read(report()))


@pytest.fixture(scope="module")
def scanned(reader):
    """A little askew, as scans are."""
    image = pdfium.PdfDocument(report())[0].render(200 / 72, grayscale=True).to_pil()
    image.rotate(1.2, Image.BICUBIC, fillcolor=255).save(file := io.BytesIO(), "JPEG")
    return next(reader.read(file.getvalue()))


def test_a_typed_page_has_every_role_in_reading_order(typed):
    left = "title text figure caption title text list_item list_item text"
    right = "text caption table text formula text code text"
    expected = f"header title {left} {right} footnote footer"
    assert [block.role for block in typed.blocks] == expected.split()


@pytest.mark.parametrize("kind", ["typed", "scanned"])
def test_titles_tables_and_figures_are_the_same_on_a_scan(kind, request):
    blocks = request.getfixturevalue(kind).blocks
    titles = [(block.text.split()[-1], block.level) for block in blocks if block.role == "title"]
    assert titles == [("Sea", 1), ("Landings", 1), ("Weighing", 2)]
    [cells] = [block.cells for block in blocks if block.cells]
    assert [cell.text for cell in cells] == [text for row in CELLS for text in row]
    roles = [block.role for block in blocks]
    assert roles[roles.index("figure") + 1] == roles[roles.index("table") - 1] == "caption"
    assert roles[-2:] == ["footnote", "footer"]


def test_a_footnote_does_not_cut_a_sentence(typed):
    assert "wall and then carry" in " ".join(word.text for word in words_of(typed))


def test_a_chart_keeps_its_labels_and_is_no_table(reader):
    canvas = Canvas(file := io.BytesIO(), (400, 400))
    canvas.setFont("Helvetica", 9)
    canvas.rect(80, 150, 240, 120)
    for step in range(5):
        canvas.line(80, 150 + 30 * step, 320, 150 + 30 * step)
        canvas.drawRightString(75, 147 + 30 * step, str(10 * step))
        canvas.rect(95 + 45 * step, 150, 25, 17 + 19 * step, fill=True)
        canvas.drawString(97 + 45 * step, 138, str(2020 + step))
    canvas.drawString(80, 105, "Figure 2: Tons landed")
    canvas.rotate(90)
    canvas.drawString(195, -55, "Tons")
    canvas.save()
    figure, caption = next(reader.read(file.getvalue())).blocks
    assert (figure.role, caption.role) == ("figure", "caption")
    assert {"Tons", "0", "40", "2020", "2024"} <= {*figure.text.split()}


def test_a_scan_shows_code_by_its_pitch(scanned):
    assert [block.text[:5] for block in scanned.blocks if block.role == "code"] == ["weigh"]


def test_a_typewritten_scan_has_no_code(reader):
    image = pdfium.PdfDocument(pdf(lambda canvas: paragraph(canvas, 170, "Courier")))[0].render(3)
    assert {block.role for block in next(reader.read(encode(image.to_pil()))).blocks} == {"text"}


def test_a_garbled_formula_goes_with_its_number():
    prose = typeset("\n".join(["the river runs under a small stone bridge to the sea"] * 3))
    formula = [word._replace(confidence=0.2) for word in typeset("JDa Sint exp", 200, 300)]
    blocks = page_of(prose + formula + typeset("(1.20)", 510, 300)).blocks
    assert [block.role for block in blocks] == ["text", "formula"]


def test_drawn_bullets_make_a_list_even_in_a_rounded_frame(reader):
    def paint(canvas):
        canvas.roundRect(15, 60, 270, 110, 20)
        for at, text in enumerate(["Mend the nets", "Paint the hull", "Go to sea"]):
            canvas.circle(45, 134 - 15 * at, 2, fill=True)
            canvas.drawString(55, 130 - 15 * at, text)

    assert [block.role for block in next(reader.read(pdf(paint))).blocks] == ["list_item"] * 3


def test_a_line_chart_is_found_by_its_scale(reader):
    def paint(canvas):
        canvas.setFont("Helvetica", 8)
        canvas.setLineWidth(0.3)
        canvas.line(60, 50, 260, 50)
        canvas.line(60, 50, 60, 170)
        canvas.line(70, 70, 250, 75)
        for step in range(5):
            canvas.drawRightString(55, 47 + 30 * step, str(10 * step))
            canvas.drawString(70 + 40 * step, 40, str(2020 + step))

    [figure] = next(reader.read(pdf(paint))).blocks
    assert (figure.role, len(figure.text.split())) == ("figure", 10)


def test_the_last_of_widely_spaced_lines_is_no_footer():
    questions = [f"Did you travel to region {name} last year?" for name in "ABCDEF"]
    words = [w for row, text in enumerate(questions) for w in typeset(text, top=580 + 70 * row)]
    assert {block.role for block in page_of(words).blocks} == {"text"}


def roles_of(reader, paint, size=(595, 842)):
    return [block.role for block in next(reader.read(pdf(paint, size=size))).blocks]


def put(canvas, text, x, y, font="Times-Roman", size=10, width=330):
    canvas.setFont(font, size)
    for number, line in enumerate(simpleSplit(text, font, size, width)):
        canvas.drawString(x, y - 1.2 * size * number, line)


def test_headings_in_the_margin_come_before_their_prose(reader):
    def paint(canvas):
        for top, heading in ((700, "Purpose of the survey"), (600, "Scope")):
            put(canvas, heading, 60, top, "Times-Bold", width=70)
            put(canvas, f"{PROSE} {PROSE}", 160, top)

    assert roles_of(reader, paint) == ["title", "text"] * 2


def test_a_bold_line_between_rules_at_the_top_is_a_header(reader):
    def paint(canvas):
        put(canvas, "INDUSTRY OVERVIEW", 200, 790, "Times-Bold", 14)
        for y in (807, 782):
            canvas.line(60, y, 530, y)
        put(canvas, f"{PROSE} {PROSE}", 60, 750, width=470)

    assert roles_of(reader, paint) == ["header", "text"]


def test_a_slides_title_may_be_a_sentence_and_have_a_logos_words_beside_it(reader):
    def paint(canvas):
        put(canvas, "Landings rose in all four quarters.", 40, 480, "Helvetica", 28, 600)
        put(canvas, "Harbour Trust", 820, 484, "Helvetica", 12)
        put(canvas, PROSE, 40, 380, "Helvetica", 18, 600)

    assert roles_of(reader, paint, (960, 540)) == ["title", "text", "text"]


def test_small_print_has_headings_and_an_aside_in_brackets_is_none(reader):
    def paint(canvas):
        put(canvas, "(In thousands of tons)", 60, 700, "Times-Bold")
        put(canvas, f"{PROSE} {PROSE}", 60, 680)
        put(canvas, "Did you know?", 60, 580, "Times-Bold", 8)
        put(canvas, PROSE, 60, 568, size=8)

    assert roles_of(reader, paint) == ["text", "text", "title", "text"]


def test_a_number_beside_a_picture_under_the_text_does_not_make_that_a_footer(reader):
    def paint(canvas):
        put(canvas, " ".join([PROSE] * 6), 60, 750)
        photo = np.random.default_rng(0).integers(0, 255, (12, 24), np.uint8)
        canvas.drawImage(ImageReader(Image.fromarray(photo)), 90, 400, 110, 80)
        put(canvas, "12", 340, 440)

    assert sorted(roles_of(reader, paint)) == ["figure", "text", "text"]
