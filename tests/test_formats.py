"""Each format, through a reader that is not ours."""

import json
import os
import re
from xml.etree import ElementTree

import pytest
import xmlschema
from hocr_spec import HocrValidator

from etv_beam import Failure
from etv_beam.formats import alto, hocr, layout_json, text
from etv_beam.formats.document import Document, file_stem
from etv_beam.inputs.layout import load as load_layout
from etv_beam.records.codec import page_from_json, to_json
from etv_beam.records.roles import Role
from tests.documents import block, document_of, stacked, table
from tests.drawing import NOTE, page_of, pdf, typed, typeset, written
from tests.running import command

HOSTILE = '<script>alert("x")</script> &amp; Größe'
SOURCE = 'in/<b>"a"\x01.tif'


@pytest.fixture
def document():
    """Its second page failed."""
    words = typeset("Running head", top=20) + typeset(f"{HOSTILE}\nsecond line\nthird line")
    pages = [page_of(words, SOURCE, 1, 3), page_of([], SOURCE, 3, 3)]
    return Document.gather(pages, [Failure(SOURCE, 2, "read", "OSError", "torn <page>")])


def test_json_gives_the_record_back(document):
    assert page_from_json(to_json(document.pages[1])) == document.pages[1]


def test_text_marks_pages_and_says_which_is_missing(document):
    first, second, third = written(text, document).decode().split("\f")
    assert HOSTILE in first
    assert (second, third) == ("[Page 2 could not be read: torn <page>]\n", "\n")


def test_hocr_is_valid_and_text_stays_text(document, tmp_path):
    (path := tmp_path / "a.hocr").write_bytes(written(hocr, document))
    report = HocrValidator("standard").validate(str(path))
    assert report.is_valid(), report.format("text")
    root = ElementTree.parse(path)
    assert [e.text for e in root.iterfind(".//*[@class='ocrx_word']")][2:5] == HOSTILE.split()
    assert "Page 2" in root.find(".//*[@id='page_2']").get("data-error")


def test_alto_keeps_text_as_text_and_marks_a_missing_page(document):
    root = ElementTree.fromstring(written(alto, document))
    assert [word.get("CONTENT") for word in root.iterfind(".//{*}String")][2:5] == HOSTILE.split()
    pages = [(p.get("PHYSICAL_IMG_NR"), p.get("QUALITY")) for p in root.iterfind(".//{*}Page")]
    assert pages == [("1", None), ("2", "Missing"), ("3", None)]


@pytest.mark.skipif(
    "ALTO_SCHEMA" not in os.environ, reason="set ALTO_SCHEMA to a copy of alto-4-4.xsd"
)
def test_alto_follows_its_schema(document, paper):
    # Lax, as its one import, for links that we do not write, would come from the network.
    schema = xmlschema.XMLSchema(os.environ["ALTO_SCHEMA"], allow="local", validation="lax")
    assert not schema.is_valid(written(alto, document).decode().replace("CONTENT", "TEXT"))
    for each in (document, paper):
        assert not list(schema.iter_errors(written(alto, each).decode()))


def test_layout_has_regions_and_spans_for_each_page(document):
    first, second, _ = load_layout(written(layout_json, document))
    assert [d["category_id"] for d in first["layout_dets"]] == [2, 1, 15, 15, 15, 15]
    assert first["layout_dets"][2] == {
        "category_id": 15,
        "poly": [50, 20, 170, 20, 170, 40, 50, 40],
        "score": 0.9,
        "text": "Running head",
    }
    assert (second["page_info"]["page_no"], "torn" in second["error"]) == (1, True)


@pytest.mark.parametrize("role", [*Role, "one that is yet to come"])
def test_every_format_takes_every_role(role):
    page = page_of(typeset("Tide tables"))
    document = Document.gather([page._replace(blocks=[page.blocks[0]._replace(role=role)])])
    assert all(b"tables" in written(format, document) for format in (hocr, alto, layout_json))
    tags = ElementTree.fromstring(written(alto, document)).iterfind(".//{*}LayoutTag")
    assert [tag.get("ID") for tag in tags] == list(Role)


@pytest.fixture
def paper():
    blocks = [
        block("Tides", "title", top=20, level=2),
        block("", "figure", top=60),
        block("Figure 1: The bay", "caption", top=170),
        block("Table 1: Heights", "caption", top=300),
        table([["Port", "High"], ["<Oban>", ""]], top=330),
        block("* In metres.", "footnote", top=390),
        block("h = a + b    (2)", "formula", top=500),
        block("1 By gauge.", "footnote", top=900),
    ]
    return document_of(blocks)


def test_hocr_has_the_roles(paper, tmp_path):
    (path := tmp_path / "a.hocr").write_bytes(written(hocr, paper))
    report = HocrValidator("standard").validate(str(path))
    assert report.is_valid(), report.format("text")
    root = ElementTree.parse(path)
    areas = root.findall(".//*[@data-role]")
    assert [area.get("data-role") for area in areas] == [b.role for b in paper.pages[1].blocks]
    assert areas[0].get("data-level") == "2"
    classes = {element.get("class") for element in root.iter()}
    assert {"ocr_title", "ocr_image", "ocr_caption", "ocr_table", "ocr_display"} < classes


def test_alto_has_the_roles(paper):
    space = ElementTree.fromstring(written(alto, paper)).find(".//{*}PrintSpace")
    assert [part.get("TAGREFS") for part in space] == [b.role for b in paper.pages[1].blocks]
    assert space.find("{*}ComposedBlock[@TYPE='figure']/{*}Illustration").get("HEIGHT") == "100"
    assert space.find("{*}ComposedBlock[@TYPE='table']//{*}String").get("CONTENT") == "Port"


def test_layout_has_figures_tables_captions_and_formulas(paper):
    [entry] = load_layout(written(layout_json, paper))
    regions = [d for d in entry["layout_dets"] if d["category_id"] != 15]
    assert [d["category_id"] for d in regions] == [0, 3, 4, 6, 5, 7, 8, 9, 1, 14]
    assert regions[4]["html"] == (
        "<table><tr><th>Port</th><th>High</th></tr><tr><td>&lt;Oban&gt;</td><td></td></tr></table>"
    )


def test_layout_gives_a_table_its_caption_and_all_its_notes():
    heads = stacked(("Table 2: Tides", "caption"), ("(In metres)", "text"))
    notes = [block(f"{n} Estimated.", "footnote", top=230 + 30 * n) for n in (1, 2)]
    blocks = [*heads, table([["Port", "High"], ["Oban", "4"]]), *notes]
    [entry] = load_layout(written(layout_json, document_of(blocks)))
    assert [d["category_id"] for d in entry["layout_dets"]][:5] == [6, 1, 5, 7, 7]


def test_file_names_are_safe_and_never_clash():
    sources = ["a/scan.pdf", "b/scan.pdf", "a/scan.png", "../..", "x/" + "é" * 300, "c:\\d\\e"]
    stems = [file_stem(source) for source in sources]
    assert len(set(stems)) == len(sources)
    assert all(re.fullmatch(r"[^./\\][^/\\]*", stem) and len(stem.encode()) < 200 for stem in stems)


def span(poly, text=""):
    left, top, right, bottom = poly
    return {
        "category_id": 15,
        "poly": [left, top, right, top, right, bottom, left, bottom],
        "score": 1.0,
        "text": text,
    }


def test_enrich_fills_empty_spans_and_keeps_the_rest(note, tmp_path):
    formula = {"category_id": 13, "poly": [0] * 8, "latex": "a\nb", "mine": [None, 1e-9]}
    # At twice the image's size.
    spans = [
        span((70, 75, 700, 150)),
        span((70, 160, 900, 230), "as it was"),
        span((70, 360, 900, 430)),
    ]
    layout = [
        {
            "layout_dets": [formula, *spans],
            "page_info": {"page_no": 0, "width": 1120, "height": 440},
        }
    ]
    (path := tmp_path / "layout.json").write_text(
        json.dumps(layout).replace("\\n", "\n"), "utf-8-sig"
    )
    assert command("enrich", path, note, "--output", tmp_path / "filled.json") == 0
    spans[0]["text"] = "Invoice number 7730"
    assert json.loads((tmp_path / "filled.json").read_text()) == layout


def test_enrich_takes_the_format_of_mineru_3(note, tmp_path):
    region = {"cls_id": 22, "label": "text", "bbox": [30, 30, 500, 170], "score": 0.9, "index": 1}
    line = {"label": "ocr_text", "bbox": [35, 37, 350, 75], "score": 1.0, "text": ""}
    info = {"page_no": 0, "width": 560, "height": 220}
    layout = [{"layout_dets": [region, line], "page_info": info}]
    (path := tmp_path / "layout.json").write_text(json.dumps(layout))
    assert command("enrich", path, note, "--output", tmp_path / "filled.json") == 0
    line["text"] = "Invoice number 7730"
    assert json.loads((tmp_path / "filled.json").read_text()) == layout


@pytest.mark.parametrize(
    ("info", "message"),
    [
        ({"page_no": 1}, "has page_no 1"),
        ({"height": 900}, "not the same page"),
        ({"width": "wide"}, "needs page_info"),
    ],
)
def test_enrich_refuses_a_layout_of_something_else(note, tmp_path, capsys, info, message):
    layout = [
        {
            "layout_dets": [span((0, 0, 9, 9))],
            "page_info": {"page_no": 0, "width": 560, "height": 220} | info,
        }
    ]
    (path := tmp_path / "layout.json").write_text(json.dumps(layout))
    assert command("enrich", path, note, "--output", tmp_path / "filled.json") == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "filled.json").exists()


def test_enrich_refuses_a_layout_with_fewer_pages_than_its_document(tmp_path, capsys):
    info = {"page_no": 0, "width": 300, "height": 200}
    layout = [{"layout_dets": [span((0, 0, 300, 200))], "page_info": info}]
    (path := tmp_path / "layout.json").write_text(json.dumps(layout))
    (other := tmp_path / "other.pdf").write_bytes(pdf(*[typed(NOTE)] * 3))
    assert command("enrich", path, other, "--output", tmp_path / "filled.json") == 1
    assert "has 3 pages, but the layout lacks page_no 1" in capsys.readouterr().err
