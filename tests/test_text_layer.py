"""A text layer gives what a reader sees, spelt as its author spelt it."""

import numpy as np
import pikepdf
import pypdfium2
import pytest
from pikepdf import Dictionary, Name
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth

from etv_beam import Reader, words_of
from etv_beam.inputs.loading import load_page
from tests.drawing import centre, edited, layered, pdf, typed

CARD = "Card 5500-1234-9876-4321"
SECRET = "BT /F1 12 Tf 30 90 Td (secret) Tj ET"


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


def with_resources(content):
    """A page that says Shown, and then has `content`, which may use any of these."""

    def change(document, page):
        stream = document.make_stream

        def indirect(**entries):
            return document.make_indirect(Dictionary(**entries))

        white = indirect(FunctionType=2, Domain=[0, 1], C0=[1], C1=[1], N=1)
        off = indirect(Type=Name.OCG, Usage=Dictionary(View=Dictionary(ViewState=Name.OFF)))
        box, unit = [0, 0, 9, 9], [1, 0, 0, 1, 0, 0]
        blank, nothing = stream(b"1 0 0 0 1 1 d1"), stream(b"", Subtype=Name.Form, BBox=box)
        glyphs = {
            "Encoding": Dictionary(Differences=[97, Name.a]),
            "CharProcs": Dictionary(a=blank),
        }
        metrics = {"FontBBox": box, "FontMatrix": unit, "FirstChar": 97, "Widths": [1]}
        offered = {
            "Clear": ("/ExtGState", Dictionary(ca=0)),
            "Mask": ("/ExtGState", Dictionary(SMask=Dictionary(S=Name.Alpha, G=nothing))),
            "Bleach": ("/ExtGState", Dictionary(TR=white)),
            "Off": ("/Properties", off),
            "Empty": (
                "/Pattern",
                stream(b"", PatternType=1, PaintType=1, BBox=box, XStep=9, YStep=9),
            ),
            "Blank": ("/Font", indirect(Type=Name.Font, Subtype=Name.Type3, **glyphs, **metrics)),
            "Small": ("/XObject", stream(SECRET.encode(), Subtype=Name.Form, BBox=box)),
        }
        for name, (kind, resource) in offered.items():
            if f"/{name} " in content:
                page.add_resource(resource, Name(kind), Name(f"/{name}"))
        page.contents_add(content.encode())

    return edited(pdf(typed("Shown")), change)


@pytest.mark.parametrize(
    "content",
    [
        f"1 g {SECRET}",
        f"/Clear gs {SECRET}",
        f"/Mask gs {SECRET}",
        f"/Bleach gs {SECRET}",
        f"/OC /Off BDC {SECRET} EMC",
        f"/Pattern cs /Empty scn {SECRET}",
        f"0 0 9 9 re W n {SECRET}",
        f"7 Tr {SECRET}",
        f"1 0 0 1 300 0 cm {SECRET}",
        f".01 0 0 .01 9 9 cm {SECRET}",
        "BT /Blank 12 Tf 30 90 Td (aaaa) Tj ET",
        "/Small Do",
    ],
    ids=lambda content: content.replace(SECRET, "")[:20],
)
def test_text_that_nothing_covers_may_still_be_hidden(content):
    assert layer(with_resources(content)) == "Shown"


def test_an_annotation_hides_what_it_covers():
    def cover(document, page):
        black = document.make_stream(b"0 0 1 1 re f", Subtype=Name.Form, BBox=[0, 0, 1, 1])
        page.Annots = [Dictionary(Subtype=Name.Link, Rect=[0, 80, 99, 105], AP=Dictionary(N=black))]

    assert layer(edited(with_resources(SECRET), cover)) == "Shown"


def test_a_page_of_plain_text_is_not_drawn(monkeypatch):
    monkeypatch.delattr(pypdfium2.PdfPage, "render")
    assert layer(with_resources(SECRET)) == "Shown secret"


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
@pytest.mark.parametrize("text", ["it is defined in this list", "The rules defined here"])
def test_a_ligature_mapped_to_one_letter_is_read_from_the_page(reader, text, mapped, origin):
    def with_ligature(_, page):
        page.Resources.Font.F1.Encoding = {"/Differences": [ord("q"), pikepdf.Name.fi]}

    data = edited(spelt_as(f"({text.replace('fi', 'q')}) Tj", {"q": mapped}), with_ligature)
    [page] = reader.read(data)
    assert page.text == text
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
