"""Markdown is read back by GitHub's own parser, and CSV by Python's."""

import csv
import io
import random

import cmarkgfm
import lxml.html
import pytest
from cmarkgfm.cmark import Options
from reportlab.platypus import SimpleDocTemplate, Table

from etv_beam.formats import csv_tables, markdown
from etv_beam.formats.document import Document
from tests.documents import block, document_of, stacked, table
from tests.drawing import written

OPEN = "The harbour was dredged in the spring and\nthe first of the larger ships came in on"
PRICES = [["Item", "Price"], ["Rope", "4.50"]]


def html_of(*pages):
    source = written(markdown, document_of(*pages)).decode()
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    return cmarkgfm.github_flavored_markdown_to_html(source, options)


def tree_of(*pages):
    return lxml.html.fragment_fromstring(html_of(*pages), create_parent=True)


def outline(*pages):
    return [(part.tag, part.text_content()) for part in tree_of(*pages).iterchildren("*")]


def grids(*pages):
    return [
        [[cell.text_content() for cell in row] for row in found.iter("tr")]
        for found in tree_of(*pages).iter("table")
    ]


def sheets(*pages):
    return {
        name: list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))
        for name, data in csv_tables.parts(document_of(*pages))
    }


def test_each_role_takes_its_form_and_furniture_is_left_out():
    blocks = stacked(
        ("Annual report", "header"),
        ("Tides and\ncurrents", "title", 2),
        ("if x:\n    y  = ```z```", "code"),
        ("North\nSouth", "figure"),
        ("Figure 1: The bay", "caption"),
        ("a = b * c * d", "formula"),
        ("17", "footer"),
    )
    assert outline(blocks) == [
        ("h2", "Tides and currents"),
        ("pre", "if x:\n    y  = ```z```\n"),
        ("blockquote", "\nNorth\nSouth\n"),
        ("p", "Figure 1: The bay"),
        ("p", "a = b * c * d"),
    ]
    assert "<!-- figure on page 2 -->" in html_of([], [block("", "figure")])


def test_lists_nest_by_their_indents_and_keep_their_numbers():
    items = [("3. Rig", 0), ("• Mast", 1), ("7. Stay", 2), ("(a) Boom", 1), ("4. Sail", 0)]
    items += [("9. Moor", 0), ("10. Rest", 0), ("§ 12 applies", 0)]
    blocks = [block(t, "list_item", 50 + 40 * d, 100 + 30 * i) for i, (t, d) in enumerate(items)]

    def seen(item):
        parent = item.getparent()
        number = int(parent.get("start", 1)) + parent.index(item) if parent.tag == "ol" else None
        text = item.text_content().strip().split("\n")[0]
        return number, text, len([*item.iterancestors("li")])

    assert [seen(item) for item in tree_of(blocks).iter("li")] == [
        (3, "Rig", 0),
        (None, "Mast", 1),
        (7, "Stay", 2),
        (None, "(a) Boom", 1),
        (4, "Sail", 0),
        (9, "Moor", 0),
        (10, "Rest", 0),
        (None, "§ 12 applies", 0),
    ]


def test_the_mark_of_a_note_is_no_bullet():
    assert outline([block("* Estimated.", "list_item")]) == [("ul", "\n* Estimated.\n")]
    assert outline(stacked(*[("* Rope", "list_item")] * 2)) == [("ul", "\nRope\nRope\n")]


def test_a_figures_source_is_not_the_rest_of_a_paragraph():
    source = "Source: The harbour master, in his report."
    second = stacked(("", "figure"), (source, "text"), ("the tide.", "text"))
    [(_, body), (_, note)] = outline([block(OPEN)], second)
    assert (body[-12:], note) == ("on the tide.", source)


def test_any_text_stays_text_in_any_place():
    signs = [*"#|<>[]()*_`~\\&$!-+=:.1a  ", "&amp;", "<b>", "---", "1.", "```", "[^1]", "[ ]"]
    signs += ["http://a.io/_b", "www.a.io", "<!--", "](x)", "2)"]
    choose = random.Random(5)
    for _ in range(400):
        text = " ".join("".join(choose.choices(signs, k=choose.randint(1, 7))).split()) or "#"
        assert outline([block(text)]) == [("p", text)]
        assert outline([block(text, "title", level=3)]) == [("h3", text)]
        assert outline([block(f"{text}\n{text}", "formula")]) == [("p", f"{text}\n{text}")]
        assert outline([block(f"• {text}", "list_item")])[0][1].strip() == text
        assert grids([table([[text, "b"], ["c", text]])]) == [[[text, "b"], ["c", text]]]
        assert grids([table([[(text, 1, 2), None]])]) == [[[text]]]
        assert not [*tree_of([block(text)]).iter("a")]


@pytest.mark.parametrize(
    ("lines", "elsewhere", "joined"),
    [
        ("naviga-\ntion", "", "navigation"),
        ("co-\noperate", "co-operate", "co-operate"),
        ("with-\nout", "with out without", "without"),
        ("long-\nterm", "a long term", "long-term"),
        ("evidence-\nbased", "based", "evidence-based"),
        ("low-\nmargin and sub-\nmarket", "sub-market", "low-margin and sub-market"),
        ("state-of-\nthe-art", "", "state-of-the-art"),
        ("self-\nadministered, high-\nquality", "", "self-administered, high-quality"),
        ("sentence-\nlevel, widely-\nshared", "", "sentence-level, widely-shared"),
        ("high-\nlighted short-\nening", "", "highlighted shortening"),
        ("problem-\nsolving", "", "problem-solving"),
        ("sec-\ntion and sub-\nmarket", "sub-market", "section and sub-market"),
        ("Anglo-\nSaxon", "", "Anglo-Saxon"),
        ("1990-\n1995", "", "1990-1995"),
        ("pre-\nand post-war", "", "pre- and post-war"),
        ("fell by -\n5 points", "", "fell by - 5 points"),
        ("Schiff\u00ad\nfahrt", "", "Schifffahrt"),
        ("港口\n很大", "", "港口很大"),
    ],
)
def test_lines_join_as_the_document_spells(lines, elsewhere, joined):
    start = "This line is long enough to be prose: "
    assert outline([block(start + lines)], [block(elsewhere, "footer")]) == [("p", start + joined)]


def test_an_address_keeps_its_lines():
    assert outline([block("Ship to\nAda Lane\n12 Quay Street")])[0][1].count("\n") == 2


@pytest.mark.parametrize("rest", ["the tide.", "Monday, as the pilots had said they would."])
def test_a_paragraph_goes_on_over_columns_and_pages_and_past_floats(rest):
    whole = ("p", f"{OPEN} {rest}".replace("\n", " "))
    assert outline([block(OPEN, top=800), block(rest, left=550, top=100)]) == [whole]
    first = [block(OPEN), block("1 By barge.", "footnote", top=900), block("4", "footer")]
    second = [block("Ports", "header"), block("Figure 2: Ships", "caption"), block(rest)]
    assert outline(first, second) == [whole, ("p", "1 By barge."), ("p", "Figure 2: Ships")]


def test_a_paragraph_ends_at_a_full_stop_a_title_or_a_missing_page():
    assert len(outline([block(f"{OPEN[:-3]}.")], [block("Monday came, and with it the fog.")])) == 2
    assert len(outline([block(OPEN)], stacked(("Fog", "title"), ("the tide.", "text")))) == 3
    assert outline([block(OPEN)], None, [block("the tide.")])[1:] == [
        ("p", "[Page 2 could not be read]"),
        ("p", "the tide."),
    ]


def test_cells_keep_their_places():
    rows = [["", "Spring\ntide", "Neap"], ["Oban", "", "2.9\n3.1"]]
    assert "<td>2.9<br>3.1</td>" in html_of([table(rows)])
    assert grids([table(rows)]) == [[["", "Spring tide", "Neap"], ["Oban", "", "2.93.1"]]]
    assert grids([table(PRICES[1:], head=0)]) == [[["", ""], ["Rope", "4.50"]]]


def test_cells_that_span_are_html_in_markdown_and_stand_once_in_csv():
    page = [table([[("Port", 2, 1), ("Tide", 1, 2), None], [None, "High", "Low"], [*"A12"]], 2)]
    assert '<th rowspan="2">Port</th><th colspan="2">Tide</th>' in html_of(page)
    assert sheets(page) == {
        "-page-1-table-1": [["Port", "Tide", ""], ["", "High", "Low"], [*"A12"]]
    }


@pytest.mark.parametrize(
    "second",
    [
        [table([PRICES[0], ["Tar", "9"]])],
        [table([["Tar", "9"]], head=0)],
        [block("Table 1 (continued)", "caption", top=100), table([PRICES[0], ["Tar", "9"]])],
    ],
)
def test_a_table_goes_on_over_a_page(second):
    first = [table(PRICES), block("* Net.", "footnote", top=900), block("1", "footer", top=950)]
    assert grids(first, second) == [*sheets(first, second).values()] == [[*PRICES, ["Tar", "9"]]]
    assert "continued" not in html_of(first, second)


@pytest.mark.parametrize(
    "later",
    [
        [[table([["Port", "Fee"], ["Oban", "9"]])]],
        [[table([["Tar", "9"]], head=0, width=300)]],
        [[block("Table 2: Last year", "caption", top=100), table(PRICES)]],
        [None, [table(PRICES)]],
        [[], [table(PRICES)]],
    ],
)
def test_another_table_stays_apart(later):
    assert len(sheets([table(PRICES)], *later)) == 2


def test_no_cell_is_a_formula_and_amounts_stay_numbers():
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-cmd|' /C calc'!A0", "＝1", "+44 20 7946"]
    amounts = ["-5", "-1,234.50", "-1 234,5 €", "-$3", "-.5%", "+2e-3", "-", "(12)", "Größe"]
    changed = {"−7.5": "-7.5", "– 12": "-12", "a;=1+1": "a;'=1+1"}
    [rows] = sheets([table([formulas + amounts + [*changed]], head=0)]).values()
    assert rows == [[f"'{text}" for text in formulas] + amounts + [*changed.values()]]


@pytest.mark.parametrize("repeats", [0, 1])
@pytest.mark.parametrize("rules", ["GRID", "LINEBELOW"])
def test_a_typeset_table_over_three_pages_is_one_file(reader, repeats, rules):
    rows = [["Item", "Count", "Amount"]]
    rows += [[f"Rope of {n} feet", "" if n % 7 == 3 else str(n), f"-{n}.50"] for n in range(90)]
    style = [(rules, (0, 0), (-1, -1), 0.5, "black"), ("FONT", (0, 0), (-1, 0), "Helvetica-Bold")]
    SimpleDocTemplate(file := io.BytesIO()).build([Table(rows, 120, None, style, repeats)])
    document = Document.gather(reader.read(file.getvalue()))
    [(_, data)] = csv_tables.parts(document)
    assert (document.page_count, list(csv.reader(data.decode().splitlines()))) == (3, rows)


def test_a_line_that_each_page_repeats_in_its_margin_stands_once():
    def page(text):
        return [block("Harbour Review", "title", top=60), block(text), block("Total 9.50", top=900)]

    texts = [text for _, text in outline(page("Cod."), page("Hake."))]
    assert texts == ["Harbour Review", "Cod.", "Total 9.50", "Hake.", "Total 9.50"]


def test_a_row_of_dots_is_left_out():
    assert outline([block("Ada Lane\n" + "." * 30), block("_" * 30, top=400)]) == [
        ("p", "Ada Lane")
    ]


def test_an_item_whose_bullet_was_not_read_is_not_nested():
    items = [block("• Rope", "list_item"), block("Tar", "list_item", 70, 230)]
    assert outline([*items, block("o  Oars", "list_item", 40, 260)]) == [
        ("ul", "\nRope\nTar\nOars\n")
    ]


def test_an_address_takes_in_no_stray_word():
    assert len(outline([block("Ada Lane\nQuay Street"), block("si", left=700, top=100)])) == 2
