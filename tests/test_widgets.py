"""A PDF's own form fields."""

import pikepdf
import pytest
from pikepdf import Array, Name, String
from reportlab.lib.utils import ImageReader

from etv_beam.records.codec import page_from_json, to_json
from tests.drawing import draw, edited, pdf

SIZE = (420, 300)


def application(canvas):
    form, line = canvas.acroForm, {"height": 16, "width": 120, "x": 110}
    canvas.setFont("Helvetica", 11)
    for y, label in ((270, "Surname:"), (245, "Town"), (220, "Cabin"), (195, "Notes:")):
        canvas.drawString(30, y + 4, label)
    form.textfield(name="f1", tooltip="Type your name", value="Müller", y=270, **line)
    form.textfield(name="f2", tooltip="Town of birth", value="Total: 5", y=245, **line)
    options = [("Inside", "in"), ("Sea view", "sea")]
    form.choice(name="f3", value="sea", options=options, y=220, **line)
    form.textfield(name="f4", y=195, **line)
    form.textfield(name="office.use", value="A\nB", fieldFlags="multiline", x=290, y=20, height=40)
    form.textfield(name="pin", value="1234", fieldFlags="password", y=60, **line)
    form.textfield(name="id", value="77", annotationFlags="hidden", y=30, **line)
    canvas.drawString(50, 163, "Send me offers")
    form.checkbox(name="c1", checked=True, x=30, y=160, size=13)
    form.checkbox(name="c2", tooltip="Vegetarian", x=230, y=160, size=13)
    canvas.drawString(30, 123, "Smoker?")
    for x, label in ((110, "Yes"), (180, "No")):
        form.radio(name="r1", value=label.lower(), selected=label == "No", x=x, y=120, size=13)
        canvas.drawString(x + 18, 123, label)


def read(reader, change=lambda widgets: None):
    document = edited(pdf(application, size=SIZE), lambda _, page: change(list(page.Annots)))
    [page] = reader.read(document)
    return page.fields


def test_each_field_comes_once_with_the_name_that_a_user_sees(reader):
    fields = read(reader)
    assert [field[:3] for field in fields] == [
        ("Surname", "Müller", "text"),
        ("Town of birth", "Total: 5", "text"),
        ("Cabin", "Sea view", "text"),
        ("Notes", "", "text"),
        ("Send me offers", "checked", "checkbox"),
        ("Vegetarian", "unchecked", "checkbox"),
        ("Yes", "unchecked", "checkbox"),
        ("No", "checked", "checkbox"),
        ("Smoker?", "No", "text"),
        ("office.use", "A\nB", "text"),
    ]
    assert {field.confidence for field in fields} == {1}
    assert fields[0].quad[:2] == pytest.approx([110 * 200 / 72, 14 * 200 / 72], abs=1)


@pytest.mark.parametrize(
    ("key", "state"), [("/V", Name.Yes), ("/V", String("Yes")), ("/AS", Name.Yes)]
)
def test_a_box_is_checked_by_its_value_or_its_look(reader, key, state):
    def check(widgets):
        next(widget for widget in widgets if widget.get("/T") == "c2")[key] = state

    assert ("Vegetarian", "checked") in [field[:2] for field in read(reader, check)]


def test_a_list_gives_all_that_was_chosen(reader):
    def choose(widgets):
        widgets[2].V = Array(["in", "sea"])

    assert read(reader, choose)[2].value == "Inside\nSea view"


def test_a_form_that_prints_nothing_still_has_its_fields(reader):
    def paint(canvas):
        for x, value in ((30, "single"), (90, "return")):
            canvas.acroForm.radio(name="ticket", value=value, x=x, y=100, selected=x == 90)

    [page] = reader.read(pdf(paint))
    expected = [("single", "unchecked"), ("return", "checked"), ("ticket", "return")]
    assert [field[:2] for field in page.fields] == expected


def test_a_state_may_be_spelt_in_any_encoding(reader):
    def rename(widgets):
        box = next(widget for widget in widgets if widget.get("/T") == "c1")
        box.AP = pikepdf.Object.parse(b"<< /N << /S\xed 1 /Off 1 >> >>")
        box.V = box.AS = pikepdf.Object.parse(b"/S\xed")

    assert ("Send me offers", "checked") in [field[:2] for field in read(reader, rename)]


def test_a_state_that_is_not_utf_8_gives_a_record_that_can_be_stored(reader):
    def paint(canvas):
        for x, value in ((30, "weiblich"), (90, "male")):
            canvas.acroForm.radio(name="sex", value=value, x=x, y=100)

    def rename(_, page):
        page.Annots[1].AP = pikepdf.Object.parse(b"<< /N << /m#e4nnlich 1 /Off 1 >> >>")
        page.Annots[1].AS = pikepdf.Object.parse(b"/m#e4nnlich")

    [page] = reader.read(edited(pdf(paint), rename))
    assert page_from_json(to_json(page)).fields[-1][:2] == ("sex", "männlich")


@pytest.mark.parametrize("value", ["", "Santos"])
def test_a_scanned_form_keeps_its_printed_boxes_once_it_is_filled(reader, value):
    scan = draw("☒ Send me offers\n☐ Vegetarian meals")

    def paint(canvas):
        canvas.drawImage(ImageReader(scan), 0, 82, 300, 118)
        canvas.acroForm.textfield(name="surname", value=value, x=20, y=20, height=16)

    [page] = reader.read(pdf(paint))
    boxes = [field[:2] for field in page.fields if field.kind == "checkbox"]
    assert boxes == [("Send me offers", "checked"), ("Vegetarian meals", "unchecked")]
