import pikepdf
import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from etv_beam import DocumentError, Reader, words_of
from etv_beam.inputs.loading import load_page
from tests.drawing import NOTE, centre, edited, layered, pdf, scanned, text_of, typed


def origins(reader, data):
    return {word.origin for page in reader.read(data) for word in words_of(page)}


def test_a_text_layer_is_used_unless_ocr_is_always(reader):
    data = pdf(typed(NOTE))
    assert (text_of(reader, data), origins(reader, data)) == (NOTE, {"text_layer"})
    always = Reader(ocr="always")
    assert (text_of(always, data), origins(always, data)) == (NOTE, {"ocr"})


def test_letter_spacing_parts_words_only_where_it_stands_out(reader):
    def paint(canvas):
        canvas.drawString(30, 150, "WIDE TITLE", charSpace=3)
        line = canvas.beginText(30, 120)
        for spacing, letters in ((0, "nam"), (3.3, "ea"), (0, "number")):
            line.setCharSpace(spacing)
            line.textOut(letters)
        canvas.drawText(line)

    assert text_of(reader, pdf(paint)).split() == ["WIDE", "TITLE", "name", "a", "number"]


@pytest.mark.parametrize(
    ("pieces", "gaps", "expected"),
    [
        ("T H E PA P E R", (170, 170, 500, 170, 170, 170), "THE PAPER"),
        ("it at no cost", (170,) * 3, "it at no cost"),
        ("a b c d", (300,) * 3, "a b c d"),
    ],
)
def test_a_heading_set_letter_by_letter_keeps_its_words(reader, pieces, gaps, expected):
    spaced = " ".join(f"({p}) -{gap}" for p, gap in zip(pieces.split(), (*gaps, 0), strict=True))

    def paint(canvas):
        canvas.addLiteral(f"BT /F1 12 Tf 30 150 Td [{spaced}] TJ ET")

    assert text_of(reader, pdf(paint)) == expected


def test_a_page_of_text_and_rules_leaves_no_pixels_to_read(reader):
    data = pdf(layered(typed(NOTE), lambda canvas: canvas.grid([20, 200, 280], [100, 127, 170])))
    assert load_page(data, 1).pixels is None


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_layer_boxes_match_the_ink_under_any_rotation_and_crop_box(reader, rotation):
    def change(_, page):
        page.Rotate, page.CropBox = rotation, [15, 90, 250, 185]

    data = edited(pdf(layered(typed(NOTE), typed("Outside", at=(30, 30)))), change)
    [layer], [seen] = reader.read(data), Reader(ocr="always").read(data)
    assert layer.text == seen.text == NOTE
    assert layer.rotation == pytest.approx(rotation, abs=0.5)
    for ours, theirs in zip(words_of(layer), words_of(seen), strict=True):
        assert centre(ours) == pytest.approx(centre(theirs), abs=7)


def test_text_in_an_image_is_read_beside_the_layer(reader):
    data = pdf(layered(scanned(NOTE), typed("Copy", at=(30, 40))))
    assert text_of(reader, data) == f"{NOTE}\n\nCopy"
    assert origins(reader, data) == {"ocr", "text_layer"}


@pytest.mark.parametrize(
    "paint",
    [
        pytest.param(layered(scanned(NOTE), typed("stale words", mode=3)), id="invisible"),
        pytest.param(layered(typed("buried words"), scanned(NOTE)), id="under the scan"),
        pytest.param(layered(scanned(NOTE), typed("white words", (30, 40), colour=1)), id="white"),
    ],
)
def test_a_hidden_layer_neither_shows_nor_hides_the_scan(reader, paint):
    assert text_of(reader, pdf(paint)) == NOTE


@pytest.mark.parametrize(
    "first", ["0024", "00a1", "e000"], ids=["shifted", "mojibake", "private use"]
)
def test_a_garbled_layer_gives_way_to_ocr(reader, first):
    def garble(document, page):
        ranges = f"2 beginbfrange <20> <20> <0020> <21> <7a> <{first}> endbfrange"
        for font in page.Resources.Font.values():
            font.ToUnicode = document.make_stream(f"begincmap {ranges} endcmap".encode())

    assert text_of(reader, edited(pdf(typed(NOTE)), garble)) == NOTE


def test_an_owner_password_is_no_obstacle_but_a_user_password_is_named(reader):
    assert text_of(reader, pdf(typed(NOTE), encrypt=StandardEncryption("", "owner"))) == NOTE
    with pytest.raises(DocumentError, match="needs a password"):
        text_of(reader, pdf(typed(NOTE), encrypt="secret"))


def test_a_page_is_as_large_as_its_user_unit_makes_it(reader):
    def shrink(document, page):
        page.MediaBox, page.UserUnit = [0, 0, 30, 20], 10
        page.contents_add(b"0.1 0 0 0.1 0 0 cm ", prepend=True)

    data = pdf(layered(scanned(NOTE), typed("Copy", at=(30, 40))))
    [plain], [scaled] = reader.read(data), reader.read(edited(data, shrink))
    assert (scaled.width, scaled.dpi, scaled.text) == (plain.width, 200, f"{NOTE}\n\nCopy")


def as_portfolio(document, _):
    document.attachments["letter.pdf"] = pdf(typed(NOTE))
    document.Root.Collection = pikepdf.Dictionary()


def as_dynamic_form(document, _):
    document.Root.AcroForm = pikepdf.Dictionary(XFA=document.make_stream(b"<xdp/>"), Fields=[])
    document.Root.NeedsRendering = True


@pytest.mark.parametrize(
    ("change", "cause"), [(as_portfolio, "portfolio"), (as_dynamic_form, "XFA")]
)
def test_a_cover_does_not_pass_for_the_document(reader, change, cause):
    with pytest.raises(DocumentError, match=cause):
        text_of(reader, edited(pdf(typed("Please wait")), change))


def test_a_long_file_that_is_rewritten_is_read_anew(reader, tmp_path):
    for word in ("before", "afterwards"):
        (tmp_path / "book.pdf").write_bytes(pdf(*[typed(f"{word} {n}") for n in range(20)]))
        assert text_of(reader, tmp_path).split("\f") == [f"{word} {n}" for n in range(20)]
