"""Labelled values and check boxes, typed and scanned."""

import json

import numpy as np
import pikepdf
import pypdfium2
import pytest
from PIL import Image
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from etv_beam import Field, Word
from etv_beam.datasets.links import Link, read_links
from etv_beam.evaluation.fields import score_links
from etv_beam.fields.finding import lay_out_with_fields
from etv_beam.imaging import geometry
from etv_beam.pipelines.cli import main
from etv_beam.structure.blocks import Looks
from tests.drawing import draw, edited, encode, font, layered, pdf, scanned, typed, typeset

SIZE = (420, 300)
PROSE = """The ferry leaves the north quay every morning and calls at both of
the islands before it turns for home against the tide of the sound.
{}
Tickets are sold on board and at the harbour office, where the winter
timetable can be had from the first of October until it runs out."""


def fields_in(words):
    words = typeset(words) if isinstance(words, str) else words
    return lay_out_with_fields(words, (1000, 1000), Looks())[2]


def pairs(fields):
    return [(field.name, field.value) for field in fields]


def write(canvas, *placed, face="Helvetica", size=11):
    canvas.setFont(face, size)
    for x, y, text in placed:
        canvas.drawString(x, y, text)


def as_scan(document, turn=0):
    picture = pypdfium2.PdfDocument(document)[0].render(200 / 72, grayscale=True).to_pil()
    return encode(picture.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))


each_form = pytest.mark.parametrize(
    "saved",
    [bytes, as_scan, lambda document: as_scan(document, 93)],
    ids=["typed", "scanned", "turned"],
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Invoice No: 123", [("Invoice No", "123")]),
        ("Date:12/03/2024", [("Date", "12/03/2024")]),
        ("Time : 10:30", [("Time", "10:30")]),
        ("Colour: blue", [("Colour", "blue")]),
        ("(VAT No: 123456)", [("VAT No", "123456")]),
        ("Name: Ann Lee Date of birth: 1/2/90", [("Name", "Ann Lee"), ("Date of birth", "1/2/90")]),
        ("Re: Offer: May rates", [("Re", "Offer: May rates")]),
        ("Tel 555 1234 Fax 555 1235", [("Tel", "555 1234"), ("Fax", "555 1235")]),
        ("Milk          2.50\nTotal        12.50", [("Total", "12.50")]),
        ("Total . . . . . . $ 12.50", [("Total", "$ 12.50")]),
        ("Rechnungsnummer   2024-117", [("Rechnungsnummer", "2024-117")]),
        ("姓名：张三", [("姓名", "张三")]),
        (
            "Date          Order No\n12/03/2024    A-5521",
            [("Date", "12/03/2024"), ("Order No", "A-5521")],
        ),
        (
            "Ship to:  Ann Lee\n          4 Quay Road\nPhone:    555 1234",
            [("Ship to", "Ann Lee\n4 Quay Road"), ("Phone", "555 1234")],
        ),
        (
            "Bill to:            Invoice No: 77\nAnn Lee             Date: 1/2/24\n4 Quay Road",
            [("Invoice No", "77"), ("Bill to", "Ann Lee\n4 Quay Road"), ("Date", "1/2/24")],
        ),
        (
            "Policy No      88213\nInsurer        Mutual\nStart date     1/2/24",
            [("Policy No", "88213"), ("Insurer", "Mutual"), ("Start date", "1/2/24")],
        ),
        ("Paid by: Cash", [("Paid by", "Cash")]),
        (
            "Bill to:\nAcme Company\nBaker Street\nCape Town",
            [("Bill to", "Acme Company\nBaker Street\nCape Town")],
        ),
        ("Bank: Mutual   Sort code: 20-00", [("Bank", "Mutual"), ("Sort code", "20-00")]),
        ("Tel: 555 1234 | ann@example.org", [("Tel", "555 1234")]),
        (PROSE.format("\nRef: 2024/117\n"), [("Ref", "2024/117")]),
    ],
)
def test_a_label_gets_its_value(text, expected):
    assert pairs(fields_in(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        PROSE.format("One thing is certain: the boat will not wait for anyone at all."),
        PROSE.format("Note: Bicycles go free"),
        "We sail at 10:30 at odds of 3:1",
        "See https://example.org/ferry",
        "Figure 2: Tides",
        "Chapter 3: The Crossing",
        "def total(self, date: str) -> int:\n    name: str = x[1:2]",
        "Smith, J. (1999). Ferries: A History. London: Penguin.",
        "Tides: High and Low . . . . . . . 12\nIndex . . . . . . . . . . . . . 40",
        "Date         Amount\n01/02/24      12.50\n02/02/24      13.50",
        "North      1.50     2.50\nTotal      3.50     4.50",
        "Description    Qty    Amount\nLemons           2     12.50",
        "Item            Qty   Price\nCable: USB       10    4.50\nPlug              2    1.50",
        "Name: ________   Address: ________",
        "Paid: Yes ____ No ____",
        "Name: (please print)",
        "□ Buy tickets\n□ Board the ferry",
        "● Tickets\n  ○ Single\n  ○ Return",
    ],
)
def test_what_only_looks_like_a_field_is_none(text):
    assert fields_in(text) == []


@pytest.mark.parametrize("reading", [{"text": ""}, {"confidence": 0.2}])
def test_a_value_that_was_not_read_whole_is_left_out(reading):
    label, first, last = typeset("Name: Ann Lee")
    assert fields_in([label, first, last._replace(**reading)]) == []


def test_a_value_stands_left_of_its_label_in_hebrew():
    assert pairs(fields_in("כהן דוד שם:")) == [("שם", "דוד כהן")]


def test_a_fields_quad_is_its_values():
    words = typeset("Invoice No: 123")
    assert fields_in(words) == [Field("Invoice No", "123", "text", words[-1].quad, 0.9)]


@pytest.mark.parametrize(
    "text",
    [
        "Smoker: ☐ Yes ☒ No",
        "Smoker: □Yes ■No",
        "Smoker:   Yes ☐   No ☑",
        "Smoker: [ ] Yes [x] No",
        "Smoker:\n○ Yes\n◉ No",
    ],
)
def test_spelt_boxes_answer_their_question(text):
    expected = {("Yes", "unchecked"), ("No", "checked"), ("Smoker", "No")}
    assert set(pairs(fields_in(text))) == expected


def test_a_grid_of_boxes_takes_its_labels_from_its_head():
    fields = fields_in(
        "               Good    Poor\nFood            ☒       ☐\nService         ☐       ☒"
    )
    assert pairs(f for f in fields if f.kind == "text") == [("Food", "Good"), ("Service", "Poor")]


def test_a_heap_of_labels_is_no_fault():
    rng = np.random.default_rng(0)
    texts = [
        "Name:",
        "Total",
        "12.50",
        "",
        ":",
        "☐",
        "☒",
        "____",
        ". .",
        "[",
        "]",
        "X",
        "of",
        "שם:",
    ]
    for _ in range(40):
        corners = rng.uniform(0, 200, (30, 2))
        quads = geometry.box_quads(*corners.T, *(corners + rng.uniform(0, (60, 25), (30, 2))).T)
        words = [Word(str(rng.choice(texts)), geometry.flatten(quad), 0.9) for quad in quads]
        assert all(field.name and 0 <= field.confidence <= 1 for field in fields_in(words))


def marked_boxes(canvas):
    write(canvas, (30, 262, "Which of these did you bring on board?"))
    for row, label in enumerate(["Bicycle", "Suitcase", "Guitar", "Animal", "Pram"]):
        canvas.rect(30, 238 - 22 * row, 11, 11, fill=label == "Animal")
        write(canvas, (48, 240 - 22 * row, label))
    canvas.lines([(28, 214, 43, 229), (28, 229, 43, 214), (32, 200, 35, 196), (35, 196, 40, 204)])
    write(canvas, (31.7, 151.5, "X"))
    write(canvas, (30, 100, "Ticket:"), (108, 100, "Single"), (188, 100, "Return"))
    for x in (95, 175):
        canvas.circle(x, 104, 5.5)
    canvas.circle(175, 104, 2.5, fill=True)


@each_form
def test_drawn_boxes_are_empty_crossed_ticked_filled_or_typed_in(reader, saved):
    [page] = reader.read(saved(pdf(marked_boxes, size=SIZE)))
    assert dict(pairs(page.fields)) == {
        "Bicycle": "unchecked",
        **dict.fromkeys(["Suitcase", "Guitar", "Animal", "Pram", "Return"], "checked"),
        "Which of these did you bring on board?": "Suitcase\nGuitar\nAnimal\nPram",
        "Single": "unchecked",
        "Ticket": "Return",
    }


def ruled_form(canvas):
    canvas.grid([30, 210, 390], [270, 235, 200])
    labels = (33, 261, "Surname"), (213, 261, "Vessel"), (33, 226, "Date of birth")
    write(canvas, *labels, (213, 226, "Home port"), size=8)
    write(canvas, (36, 243, "Santos"), (216, 243, "Northern Star"), (36, 208, "14/03/1990"))
    write(canvas, (30, 160, "Witness"), (90, 161, "Peter Brown"))
    canvas.line(76, 157, 260, 157)
    write(canvas, (30, 125, "Policy No:"), (100, 125, "882134"), (30, 70, "01/02/2026"))
    canvas.line(30, 66, 150, 66)
    write(canvas, (30, 55, "Date"), size=8)


@each_form
def test_values_are_found_in_ruled_boxes_and_on_lines(reader, saved):
    [page] = reader.read(saved(pdf(ruled_form, size=SIZE)))
    assert pairs(page.fields) == [
        ("Surname", "Santos"),
        ("Vessel", "Northern Star"),
        ("Date of birth", "14/03/1990"),
        ("Witness", "Peter Brown"),
        ("Policy No", "882134"),
        ("Date", "01/02/2026"),
    ]


def test_the_letters_of_a_stamped_scan_are_no_check_boxes(reader):
    document = pdf(layered(scanned("BOOD ODD DOOR\nDODO BOB OBOE"), typed("Copy", (30, 20))))
    [page] = reader.read(document)
    assert (page.fields, "DOOR" in page.text) == ([], True)


def test_a_charts_legend_and_boxes_for_digits_are_no_check_boxes(reader):
    def paint(canvas):
        write(canvas, (30, 200, "Post"), (73, 200, "4"), (88, 200, "7"), (48, 150, "Cargo"))
        write(canvas, (48, 130, "People"))
        for x in (70, 85):
            canvas.rect(x, 197, 13, 13)
        for y, shade in ((149, 0.3), (129, 0.6)):
            canvas.setFillGray(shade)
            canvas.rect(30, y, 10, 10, fill=True)

    [page] = reader.read(pdf(paint, size=SIZE))
    assert page.fields == []


@pytest.mark.parametrize(
    ("name", "empty", "checked"),
    [("Wingdings", "o", "þ"), ("Wingdings-Regular", "¨", "ý"), ("Wingdings2", "£", "R")],
)
def test_wingdings_boxes_are_known_by_their_codes(reader, name, empty, checked):
    pdfmetrics.registerFont(TTFont("Symbols", font(10).path))

    def paint(canvas):
        write(canvas, (30, 200, empty), (110, 200, checked), face="Symbols")
        write(canvas, (45, 200, "Single"), (125, 200, "Return"))

    def rename(_, page):
        for used in page.Resources.Font.values():
            if "DejaVu" in str(used.BaseFont):
                used.BaseFont = pikepdf.Name(f"/{name}")

    [page] = reader.read(edited(pdf(paint, size=SIZE), rename))
    assert pairs(page.fields) == [("Single", "unchecked"), ("Return", "checked")]


def test_zapf_dingbats_have_a_tick_laid_over_a_box(reader):
    def paint(canvas):
        write(canvas, (30, 200, "❏"), (110, 200, "❏"), (111, 201, "✔"), face="ZapfDingbats")
        write(canvas, (45, 200, "Single"), (125, 200, "Return"))

    [page] = reader.read(pdf(paint, size=SIZE))
    assert pairs(page.fields) == [("Single", "unchecked"), ("Return", "checked")]


def test_links_match_by_text_and_place_and_only_once():
    here, there = (geometry.box_quads(x, 0, x + 50, 10) for x in (0, 100))
    links = [Link("Name:", "Annabel Lee", here)]

    def right(name, value, quad=here, likeness=0.8, copies=1):
        fields = [Field(name, value, "text", geometry.flatten(quad), 1.0)] * copies
        return score_links(fields, links, likeness).right

    assert right("NAME", "Annabel Lee", copies=2) == right("Name", "Annabe1 Lee") == 1
    assert right("Name", "Annabel") == right("Surname", "Annabel Lee") == 0
    assert right("Name", "Annabel Lee", there) == right("Name", "Annabe1 Lee", likeness=1) == 0


def test_evaluate_scores_a_forms_links(tmp_path, capsys):
    draw("Invoice No: 7730").save(tmp_path / "a.png")
    texts = [("question", "Invoice No:"), ("answer", "7730"), ("answer", "Unseen"), ("header", "A")]
    links = [[0, 1], [0, 2], [3, 0]]
    form = [
        {"id": at, "label": label, "text": text, "box": [40, 40, 300, 75], "words": []}
        | {"linking": [link for link in links if at in link]}
        for at, (label, text) in enumerate(texts)
    ]
    (tmp_path / "a.json").write_text(json.dumps({"form": form}))
    assert len(read_links(tmp_path / "a.json")) == 2
    assert main(["evaluate", str(tmp_path), "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)["links"]
    assert (scores["precision"], scores["recall"]) == (1, 0.5)


@each_form
def test_a_cross_may_run_far_out_of_its_box(reader, saved):
    def paint(canvas):
        write(canvas, (30, 200, "Did you travel abroad?"), (218, 200, "Yes"), (308, 200, "No"))
        for x in (195, 280):
            canvas.rect(x, 197, 14, 14)
        canvas.lines([(276, 190, 298, 218), (276, 218, 298, 190)])

    [page] = reader.read(saved(pdf(paint, size=SIZE)))
    assert dict(pairs(page.fields))["Did you travel abroad?"] == "No"


def test_a_doubtful_label_counts_only_if_it_is_clear_at_another_box():
    words = typeset("Fever?  ☒ Yes  ☐ No\n\n\nCough?  ☐ Yes  ☒IN\n\n\nCold?   ☐ Yes  ☒No")
    words = [w._replace(confidence=0.5) if w.text in ("☒IN", "☒No") else w for w in words]
    fields = fields_in(words)
    assert pairs(f for f in fields if f.kind == "text") == [("Fever?", "Yes"), ("Cold?", "No")]
    assert "IN" not in dict(pairs(fields))


def test_a_question_is_not_the_label_of_a_box_that_another_answer_follows():
    assert pairs(fields_in(f"Any cough?{' ' * 20}☐")) == [("Any cough?", "unchecked")]
    assert fields_in(f"Any cough?{' ' * 20}☐{' ' * 20}No") == []
