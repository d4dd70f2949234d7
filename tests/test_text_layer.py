"""A text layer gives what a reader sees, spelt as its author spelt it."""

import numpy as np
import pikepdf
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth

from etv_beam import Reader, words_of
from etv_beam.inputs.loading import load_page
from tests.drawing import centre, edited, layered, pdf, typed

CARD = "Card 5500-1234-9876-4321"


def layer(data):
    return " ".join(word.text for word in load_page(data, 1).layer)


def after(text, size=12):
    return 30 + stringWidth(text, "Helvetica", size)


def bar(start, end, shade=0, bottom=146, height=15):
    def paint(canvas):
        canvas.setFillGray(shade)
        canvas.rect(start, bottom, end - start, height, stroke=0, fill=1)

    return paint


def picture(start, end):
    image = ImageReader(Image.linear_gradient("L"))
    return lambda canvas: canvas.drawImage(image, start, 146, end - start, 15)


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize(
    "cover", [bar, picture, lambda *ends: bar(*ends, shade=1)], ids=["black", "image", "white"]
)
@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [(5, 20, "Card 4321"), (10, 14, "Card 5500- -9876-4321"), (7, 24, "Card 55")],
)
def test_covered_characters_are_left_out(cover, start, end, expected, rotation):
    data = pdf(layered(typed(CARD), cover(after(CARD[:start]), after(CARD[:end]))))
    assert layer(edited(data, lambda _, page: page.rotate(rotation, relative=True))) == expected


def test_a_crop_box_cuts_a_word_between_its_characters():
    def crop(_, page):
        page.CropBox = [after(CARD[:20]), 0, 300, 200]

    assert layer(edited(pdf(typed(CARD)), crop)) == "4321"


def test_a_bar_that_leaves_the_tips_of_letters_still_hides_them():
    assert (
        layer(pdf(layered(typed("Name Holloway"), bar(after("Name "), 200, 0, 149, 8)))) == "Name"
    )


@pytest.mark.parametrize(("shade", "new"), [(1, "987.65"), (1, "900.00"), (0, "WITHHELD")])
def test_text_under_a_patch_stays_hidden_when_more_is_typed_on_it(shade, new):
    left = after("Total ")
    on_top = typed(new, (left, 150), colour=1 - shade)
    assert (
        layer(pdf(layered(typed("Total 100.00"), bar(left, 200, shade), on_top))) == f"Total {new}"
    )


@pytest.mark.parametrize("bottom", [152.6, 148.2], ids=["struck through", "underlined"])
def test_a_line_hides_no_character(bottom):
    text = "-418.62 berth_desk@example.org"
    assert layer(pdf(layered(typed(text), bar(28, 280, 0, bottom, 1.2)))) == text


def test_fine_print_and_white_on_black_keep_every_character():
    def fine(canvas):
        canvas.setFont("Helvetica", 3)
        for row in range(8):
            canvas.drawString(30 + row * 0.13, 100 - row * 5.1, "1.05, ill.")

    paint = layered(fine, bar(20, 200), typed("-1.5 mm", colour=1))
    assert layer(pdf(paint)) == "1.05, ill. " * 8 + "-1.5 mm"


def spelt_as(content, letters):
    """A page in which each ASCII letter of `letters` stands for its value."""

    def change(document, page):
        pairs = " ".join(
            f"<{ord(a):02x}> <{b.encode('utf-16-be').hex()}>" for a, b in letters.items()
        )
        cmap = f"begincmap {len(letters)} beginbfchar {pairs} endbfchar endcmap"
        page.Resources.Font.F1.ToUnicode = document.make_stream(cmap.encode())

    return edited(pdf(lambda c: c.addLiteral(f"BT /F1 12 Tf 30 150 Td {content} ET")), change)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        pytest.param(r"[(caf) -111 (\264) 444 (e noir)] TJ", "café noir", id="accent first"),
        pytest.param(r"[(Zu) 444 (\250) -111 (rich)] TJ", "Zürich", id="letter first"),
        pytest.param(r"[(na) 28 (\250) 305 (ive)] TJ", "naïve", id="dotless"),
        pytest.param(r"[(l'ECOLE)] TJ 6.5 2.5 Td (\264) Tj", "l'ÉCOLE", id="raised, drawn last"),
        pytest.param(r"(it\264s x^2 `a` ~b) Tj", "it´s x^2 `a` ~b", id="beside letters"),
    ],
)
def test_a_loose_accent_joins_its_letter(content, expected):
    assert layer(spelt_as(content, {"i": "ı" if "ï" in expected else "i"})) == expected


@pytest.mark.parametrize(("mapped", "origin"), [("fi", "text_layer"), ("i", "ocr")])
def test_a_ligature_that_is_mapped_to_one_letter_is_read_from_the_page(reader, mapped, origin):
    def with_ligature(_, page):
        page.Resources.Font.F1.Encoding = {"/Differences": [ord("q"), pikepdf.Name.fi]}

    data = edited(spelt_as("(it is deqned in this list) Tj", {"q": mapped}), with_ligature)
    [page] = reader.read(data)
    assert page.text == "it is defined in this list"
    assert [word.origin for word in words_of(page)][2] == origin


@pytest.mark.parametrize("ligature", ["لا", "\ufefc"], ids=["two letters", "presentation form"])
def test_lam_alef_keeps_its_order(ligature):
    assert layer(spelt_as("(abc) Tj", {"a": "م", "b": ligature, "c": "س"})) == "سلام"


@pytest.mark.parametrize(
    ("capital", "first", "expected"),
    [
        ("M", "embers agreed that", "Members agreed that"),
        ("T", "HE BOARD agreed that", "THE BOARD agreed that"),
        ("A", " majority agreed that", "A majority agreed that"),
    ],
)
def test_a_drop_capital_joins_its_word(capital, first, expected):
    def large(canvas):
        canvas.setFont("Helvetica", 38)
        canvas.drawString(30, 132, capital)

    def beside(canvas):
        canvas.setFont("Helvetica", 12)
        for y, line in ((150, first), (132, "the old trees should")):
            canvas.drawString(after(capital, 38) + 3, y, line)

    data = pdf(layered(large, beside, typed("be pruned before winter.", (30, 114))))
    assert layer(data) == f"{expected} the old trees should be pruned before winter."


def form(value, change=lambda widget: None, **options):
    def paint(canvas):
        canvas.acroForm.textfield(
            name="name", value=value, x=90, y=143, width=180, height=20, fontSize=12, **options
        )

    return edited(pdf(layered(typed("Name"), paint)), lambda _, page: change(page.Annots[0]))


def without_picture(widget):
    del widget.AP


@pytest.mark.parametrize("change", [lambda _: None, without_picture], ids=["drawn", "not drawn"])
def test_a_fields_value_comes_from_the_file(reader, change):
    [page] = reader.read(form("Bob I1l-O0", change))
    assert page.text.split() == ["Name", "Bob", "I1l-O0"]
    assert {word.origin for word in words_of(page)} == {"text_layer"}


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_fields_words_lie_over_their_ink(reader, rotation):
    data = edited(form("Grey Heron"), lambda _, page: page.rotate(rotation, relative=True))
    [taken], [seen] = reader.read(data), Reader(ocr="always").read(data)
    for ours, theirs in zip(words_of(taken), words_of(seen), strict=True):
        assert centre(ours) == pytest.approx(centre(theirs), abs=7)


def setting(**entries):
    def change(widget):
        for key, value in entries.items():
            widget[f"/{key}"] = value

    return change


@pytest.mark.parametrize(
    ("drawn", "entries", "expected"),
    [
        pytest.param("old", {"V": "Жанна 漢字"}, "Name Жанна 漢字", id="stale picture"),
        pytest.param("4 8 2 0", {"V": "4820"}, "Name 4820", id="comb"),
        pytest.param(
            "15%",
            {"V": "0.15", "AA": {"/F": {"/S": pikepdf.Name.JavaScript}}},
            "Name 15%",
            id="formatted",
        ),
        pytest.param(
            "",
            {"FT": pikepdf.Name.Ch, "V": "NO", "Opt": [["NO", "Norway"]]},
            "Name Norway",
            id="choice",
        ),
        pytest.param("***", {"V": "secret", "Ff": 1 << 13}, "Name", id="password"),
        pytest.param("secret", {"F": 2}, "Name", id="hidden"),
        pytest.param("secret", {"Rect": [400, 0, 500, 20]}, "Name", id="off the page"),
    ],
)
def test_kinds_of_field(drawn, entries, expected):
    assert layer(form(drawn, setting(**entries))) == expected


def annotated(data, **entries):
    def change(document, page):
        page.Annots = [
            *page.get("/Annots", []),
            document.make_indirect(pikepdf.Dictionary(**entries)),
        ]

    return edited(data, change)


def test_a_sticky_notes_icon_is_not_read():
    note = {"Subtype": pikepdf.Name.Text, "Rect": [200, 140, 220, 160], "Contents": "Ask"}
    plain = pdf(typed("Name"))
    for use_layer in (True, False):
        pixels = (
            load_page(data, 1, use_layer).pixels for data in (annotated(plain, **note), plain)
        )
        assert np.array_equal(*pixels)
