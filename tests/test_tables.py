"""Tables: what is one, and which cell each word goes to."""

import math

import cv2
import numpy as np
import pypdfium2
import pytest
from shapely import Point, Polygon

from etv_beam.imaging import geometry
from etv_beam.structure.blocks import Looks, arrange
from etv_beam.text.style import Style
from etv_beam.training.tables.pages import make_page
from tests.drawing import centre, encode, pdf, typeset

SIZE, PITCH, STEP = 1000, 26, 10
"""Of the page, of a line and of a letter, as `typeset` sets them."""
PROSE = "the river runs under a small stone bridge to the sea"
INVOICE = """\
Item                     Qty      Price       Amount
Rye bread                  2       3.40         6.80
Coffee beans from the      1      11.90        11.90
hills of Peru
Delivery                                        4.00
Discount                          -1.00        -1.00"""
INVOICE_CELLS = [
    ["Item", "Qty", "Price", "Amount"],
    ["Rye bread", "2", "3.40", "6.80"],
    ["Coffee beans from the\nhills of Peru", "1", "11.90", "11.90"],
    ["Delivery", "", "", "4.00"],
    ["Discount", "", "-1.00", "-1.00"],
]


def drawn(text):
    """Words, and a picture of the rules that `|`, `-` and `+` stand for."""
    picture, plain = np.full((SIZE, SIZE), 255, np.uint8), []
    for row, line in enumerate(text.splitlines()):
        is_rule = "--" in line
        for column, mark in enumerate(line):
            x, y = 55 + STEP * column, 210 + PITCH * row
            if mark == "|":
                cv2.line(picture, (x, y - PITCH), (x, y + PITCH), 0)
            elif is_rule and mark in "-+":
                cv2.line(picture, (x - STEP // 2, y), (x + STEP // 2, y), 0)
        plain.append("" if is_rule else line.replace("|", " "))
    return typeset("\n".join(plain)), Looks(picture=picture)


def tables(words, looks=None, size=(SIZE, SIZE)):
    blocks, _ = arrange(words, *size, looks)
    assert sorted(w for b in blocks for line in b.lines for w in line.words) == sorted(words)
    found = [block for block in blocks if block.role == "table"]
    for table in found:
        places = [
            (cell.row + down, cell.column + across)
            for cell in table.cells
            for down in range(cell.row_span)
            for across in range(cell.column_span)
        ]
        assert sorted(places) == list(np.ndindex(*np.max(places, axis=0) + 1))
        assert sorted(table.text.split()) == sorted(" ".join(c.text for c in table.cells).split())
    return found


def rows(table):
    numbers = sorted({cell.row for cell in table.cells})
    return [[cell.text for cell in table.cells if cell.row == number] for number in numbers]


def spans(table):
    return {
        c.text: (c.row_span, c.column_span) for c in table.cells if c.row_span * c.column_span > 1
    }


def test_an_invoices_items_keep_their_amounts():
    [table] = tables(typeset(INVOICE))
    assert rows(table) == INVOICE_CELLS
    assert [cell.text for cell in table.cells if cell.is_header] == INVOICE_CELLS[0]


def turned(words, degrees, own_degrees=None):
    """Their boxes may turn by less than their places, as a detector's do."""
    matrix = geometry.affine(math.radians(degrees), 1, (300, 280), (500, 650))
    quads = geometry.unflatten(word.quad for word in words)
    centres = quads.mean(axis=1, keepdims=True)
    own = math.radians(degrees if own_degrees is None else own_degrees)
    quads = geometry.transform(centres, matrix) + geometry.rotate(quads - centres, own)
    return [w._replace(quad=geometry.flatten(q)) for w, q in zip(words, quads, strict=True)]


@pytest.mark.parametrize("degrees", [2, -2, 5, 90, 180, 270])
def test_a_turned_table_on_an_upright_page(degrees):
    words = turned(typeset(INVOICE), degrees)
    [table] = tables(typeset("\n".join([PROSE] * 4), top=150) + words)
    assert rows(table) == INVOICE_CELLS
    for word in words:
        [cell] = [
            c
            for c in table.cells
            if Polygon(np.reshape(c.quad, (4, 2))).contains(Point(centre(word)))
        ]
        assert word.text in cell.text


@pytest.mark.parametrize(("degrees", "own_degrees"), [(1.2, 0.4), (-1.4, -0.7), (3, 2.3)])
def test_rows_hold_on_a_skewed_page_whose_words_understate_the_skew(degrees, own_degrees):
    expected = [["Port", "Tons"], *([f"Quay{n}", f"{n * 7 % 10}.5"] for n in range(9))]
    words = typeset("\n".join(f"{label:75}{value}" for label, value in expected), left=-100)
    [table] = tables(turned(words, degrees, own_degrees))
    assert rows(table) == expected


@pytest.mark.parametrize("degrees", [3, 2, 0, -2, -3])
def test_a_table_askew_of_the_prose_beside_it(degrees):
    prose = typeset("\n".join([PROSE[:33], PROSE[22:]] * 12), left=10, top=330)
    [table] = tables(prose + turned(typeset(INVOICE, left=200), degrees))
    assert rows(table) == INVOICE_CELLS


def test_amounts_on_the_line_under_their_item_stay_with_it():
    [table] = tables(
        typeset(
            "Description      Qty     Price     Total\n"
            "Green tea\n                   1      2.20      2.20\n"
            "Coffee\n                   3      1.50      4.50\n"
            "Take away\n                   2      0.20      0.40"
        )
    )
    assert rows(table)[1:] == [
        ["Green tea", "1", "2.20", "2.20"],
        ["Coffee", "3", "1.50", "4.50"],
        ["Take away", "2", "0.20", "0.40"],
    ]


def test_a_grid_keeps_its_empty_rows():
    [table] = tables(
        *drawn("""\
+------------+-------+--------+
| Sample     | Mass  | Volume |
+------------+-------+--------+
| Sand       |  12.5 |    4.0 |
+------------+-------+--------+
|            |       |        |
+------------+-------+--------+
| Clay       |  10.1 |        |
+------------+-------+--------+
|            |       |        |
+------------+-------+--------+""")
    )
    assert [row[0] for row in rows(table)] == ["Sample", "Sand", "", "Clay", ""]


def test_fills_alone_mark_a_slides_table():
    cells = [["Stage", "What happens"], ["Catch", "Boats go out\nbefore dawn"], ["Sale", "At noon"]]
    picture, words = np.full((SIZE, SIZE), 255, np.uint8), []
    for row, column in np.ndindex(3, 2):
        left, top = 100 + 300 * column, 200 + 80 * row
        picture[top : top + 76, left : left + 296] = 225 if row else 90
        words += typeset(cells[row][column], left + 15, top + 15)
    [table] = tables(words, Looks(picture=picture))
    assert rows(table) == cells


def test_a_bar_charts_values_are_no_table():
    picture, words = np.full((SIZE, SIZE), 255, np.uint8), typeset("Figure 2: Catches", top=620)
    cv2.line(picture, (100, 560), (800, 560), 0)
    for at, (year, split) in enumerate(zip(range(2021, 2026), (40, 55, 35, 62, 48), strict=True)):
        left, y = 130 + 130 * at, 560 - 3 * split
        picture[260:y, left : left + 90], picture[y:560, left : left + 90] = 200, 120
        words += typeset(f"{100 - split}%", left + 30, (260 + y) // 2 - 10)
        words += typeset(f"{split}%", left + 30, (y + 560) // 2 - 10)
        words += typeset(str(year), left + 25, 570)
    assert tables(words, Looks(picture=picture)) == []


@pytest.mark.parametrize("seed", range(20))
def test_each_word_is_in_one_block_and_each_place_in_one_cell(seed):
    paper = make_page(100_000 + seed, PROSE.split() * 20)
    words, looks = paper.read()
    tables([word for word in words if word.text.strip(".")], looks, paper.picture.shape[::-1])


def test_a_grid_gives_spans_and_cells_of_several_lines():
    [table] = tables(
        *drawn("""\
+----------+-----------------+
| Region   |      Sales      |
           +--------+--------+
|          | 2025   | 2026   |
+----------+--------+--------+
| North    | 12     | 14     |
| Coast    |        |        |
+----------+--------+--------+
| South    |        | 9      |
+----------+--------+--------+""")
    )
    assert rows(table) == [
        ["Region", "Sales"],
        ["2025", "2026"],
        ["North\nCoast", "12", "14"],
        ["South", "", "9"],
    ]
    assert spans(table) == {"Region": (2, 1), "Sales": (1, 2)}
    assert {cell.row for cell in table.cells if cell.is_header} == {0, 1}


def test_a_heading_spans_the_columns_that_its_rule_underlines():
    [table] = tables(
        *drawn("""\
Table 2: Catches by port
--------------------------------------------
                Cod               Hake
           --------------    ---------------
Port       Boats    Tons     Boats     Tons
--------------------------------------------
Westbury      12     340         3       41
Eastcliff      7     125                 18
--------------------------------------------
Source: the harbour office""")
    )
    assert spans(table) == {"Port": (2, 1), "Cod": (1, 2), "Hake": (1, 2)}
    assert rows(table)[2:] == [
        ["Westbury", "12", "340", "3", "41"],
        ["Eastcliff", "7", "125", "", "18"],
    ]


def test_rules_down_alone_leave_each_item_its_row():
    [table] = tables(
        *drawn("""\
+------------+-------+--------+
| Item       | Qty   | Amount |
+------------+-------+--------+
| Rope       |     2 |   8.00 |
| Tar        |     1 |   3.50 |
+------------+-------+--------+
| Total      |       |  11.50 |
+------------+-------+--------+""")
    )
    assert rows(table)[1:] == [["Rope", "2", "8.00"], ["Tar", "1", "3.50"], ["Total", "", "11.50"]]


def test_values_a_space_apart_stay_in_their_columns():
    text = """\
Name      Born      Age
Ada       1/2/80      7
Bo        3/4/90      9
Cy        01/12/780 44"""
    [table] = tables(typeset(text))
    assert rows(table)[-1] == ["Cy", "01/12/780", "44"]


def test_a_currency_sign_stays_with_its_amount():
    text = """\
                 2026         2025
Sales        $   1,200    $     980
Costs             (300)        (410)
Profit       $     900    $     570"""
    [table] = tables(typeset(text))
    assert rows(table) == [
        ["", "2026", "2025"],
        ["Sales", "$ 1,200", "$ 980"],
        ["Costs", "(300)", "(410)"],
        ["Profit", "$ 900", "$ 570"],
    ]


def test_labels_in_lower_case_and_lone_values_keep_their_rows():
    text = """\
Method          Top      Mean
Baseline       71.2
ours                     68.0
ours, large    74.0      70.1
                9.5
Other          70.0      66.3"""
    [table] = tables(typeset(text))
    assert rows(table)[1:5] == [
        ["Baseline", "71.2", ""],
        ["ours", "", "68.0"],
        ["ours, large", "74.0", "70.1"],
        ["", "9.5", ""],
    ]


NOT_TABLES = {
    "contents": """\
1   Boats          3
2   Nets           9
3   Tides         14
4   Ports         22""",
    "an index": "boats ........ 31, 40\nnets ......... 9\ntides ........ 22\nwind ......... 4",
    "addresses": """\
Bill to                  Ship to
Harbour Stores Ltd       North Pier Workshop
14 Quay Street           2 Lantern Road
Westbury                 Eastcliff""",
    "three addresses": """\
From               Bill to               Ship to
Rope Works         Harbour Stores        Pier Workshop
3 Mill Lane        14 Quay Street        2 Lantern Road
Norton             Westbury              Eastcliff""",
    "prose": "\n".join(["   ".join(["the river runs under a small"] * 3)] * 6),
    "a list": "1.    Mend the nets\n2.    Tar the hull\n3.    Coil the ropes\n4.    Go to sea",
    "equations": "x = a + b        (1)\ny = a - b        (2)\nz = x + y        (3)",
    "an axis": "\n".join(
        ["10        20        30        40", *["Cod       Hake      Sole      Bass"] * 3]
    ),
    "a form": "Name:       Ada\nPort:       Westbury\nBoat:       Heron\nCrew:       4",
}


@pytest.mark.parametrize("name", NOT_TABLES)
def test_what_is_no_table(name):
    assert tables(typeset(NOT_TABLES[name])) == []


def test_two_columns_of_prose_between_rules_are_no_table():
    prose = ["the river runs under a small stone     and on to the sea by the old mill"] * 20
    rule = "-" * len(prose[0])
    assert (
        tables(*drawn("\n".join([rule, "Notes" + " " * 34 + "Abstract", rule, *prose, rule]))) == []
    )


def test_sums_between_a_receipts_rules_keep_their_rows():
    [table] = tables(
        *drawn("""\
Item            Qty       Sum
-----------------------------
Rope              2      8.00
-----------------------------
Tar               1      3.50
-----------------------------
                Net     11.50
                Tax      2.30
-----------------------------""")
    )
    assert rows(table)[-2:] == [["", "Net", "11.50"], ["", "Tax", "2.30"]]


def test_a_pair_of_addresses_is_read_one_after_the_other():
    blocks, _ = arrange(typeset(NOT_TABLES["addresses"]), SIZE, SIZE)
    assert [block.text.split("\n")[::3] for block in blocks] == [
        ["Bill to", "Westbury"],
        ["Ship to", "Eastcliff"],
    ]


def test_a_table_in_one_column_takes_nothing_from_the_other():
    line = "the river runs under a small stone"
    left = typeset("\n".join([line] * 12))
    values = """\
Port        Boats     Tons
Westbury       12      340
Norton          7      125
Eastcliff       3       18"""
    right = typeset("\n".join([line] * 3 + ["", values, ""] + [line] * 3), left=440)
    [table] = tables(left + right)
    assert rows(table) == [row.split() for row in values.splitlines()]


@pytest.mark.parametrize("seed", range(30))
def test_no_number_moves_whatever_cells_are_empty(seed):
    rng = np.random.default_rng(seed)
    count, align = rng.integers(2, 7), rng.choice(["<", ">", "^"])
    expected = [["Port", *(f"Q{column}" for column in range(count))]]
    for row in range(rng.integers(3, 12)):
        values = [f"{rng.uniform(-9, 10 ** rng.integers(1, 5)):.1f}" for _ in range(count)]
        kept = rng.integers(count)
        expected.append(
            [f"Quay {'ABCDEFGHIJKL'[row]}"]
            + [
                value if at == kept or row == 0 or rng.random() > 0.3 else ""
                for at, value in enumerate(values)
            ]
        )
    text = "\n".join(
        f"{label:10}" + "".join(f"{v:{align}10}" for v in rest) for label, *rest in expected
    )
    [table] = tables(typeset(text))
    assert rows(table) == expected


def test_a_tables_last_row_at_the_foot_of_the_page_is_no_footer():
    expected = [["Port", "Boats", "Tons"], *([f"Quay{n}", f"{n}.5", str(90 - n)] for n in range(5))]
    text = "\n\n".join("{:12}{:>8}{:>8}".format(*row) for row in expected)
    [table] = tables(typeset(text, top=660))
    assert rows(table) == expected


def test_an_invoices_items_are_no_column_of_prose():
    items = """\
Front and rear mooring lines, tarred         100.00     100.00
New set of brass rowlocks and pins            15.00      30.00
Labour on the hull and on the deck             5.00      15.00"""
    seller = typeset("\n".join(["Harbour Stores and General Chandlery"] * 4))
    stamp = typeset("Second\ncopy\nfor\nyou", left=500, top=213)
    [table] = tables(seller + stamp + typeset(items, top=400))
    assert [row[-1] for row in rows(table)] == ["100.00", "30.00", "15.00"]
    assert rows(table)[0][0].startswith("Front")


def test_a_head_above_the_first_rule_belongs_to_its_table():
    [table] = tables(
        *drawn("""\
Port        Boats      Tons

---------------------------
Westbury       12       340
---------------------------
Norton          7       125
---------------------------
Eastcliff       3        18""")
    )
    assert [row[0] for row in rows(table)] == ["Port", "Westbury", "Norton", "Eastcliff"]


def test_wrapped_cells_keep_to_their_rows_when_values_stand_halfway_down():
    labels = ["Open Boats\nNorth Sea\nin all", "Open Boats\nBaltic Fleet\nin all"] * 2
    words = typeset(f"{'Fleet':25}Count     Tons", top=160)
    for at, label in enumerate(labels):
        words += typeset(label, top=200 + 90 * at)
        words += typeset(f"{at + 1}         {9 - at}.5", left=300, top=226 + 90 * at)
    [table] = tables(words)
    assert rows(table)[1:] == [
        [label, f"{at + 1}", f"{9 - at}.5"] for at, label in enumerate(labels)
    ]


def test_a_caption_makes_a_table_of_two_columns_of_words():
    text = "Port         Trade\nWestbury     Cod and hake\nNorton       Timber\nEastcliff    Coal"
    assert tables(typeset(text)) == []
    [table] = tables(typeset(f"Table 4: Trades\n\n{text}"))
    assert rows(table)[2] == ["Norton", "Timber"]


def test_a_receipts_summary_of_tax_is_a_table_of_its_own():
    items, tax = tables(
        typeset("""\
Item                       Total
Rope                        5.50
Tar                         2.70
Cash                        8.20
Tax summary     Net          Tax
Standard       7.74         0.46
Reduced        0.00         0.00""")
    )
    assert rows(items)[1:] == [["Rope", "5.50"], ["Tar", "2.70"], ["Cash", "8.20"]]
    assert rows(tax)[0] == ["Tax summary", "Net", "Tax"]


def test_leaders_stay_out_of_cells():
    text = """\
Port                 Boats     Tons
Westbury........        12      340
Norton Inc. . . . .      7      125
Eastcliff .......        3       18"""
    blocks, _ = arrange(typeset(text), SIZE, SIZE)
    assert [row[0] for row in rows(blocks[0])] == ["Port", "Westbury", "Norton Inc.", "Eastcliff"]


def test_amounts_on_two_lines_between_rules_are_two_rows():
    [table] = tables(
        *drawn("""\
----------------------------------------
Item                     2026       2025
----------------------------------------
Owed to us            1,304.1    1,315.3
Less what may
never be paid            62.5       60.0
----------------------------------------
                      1,241.6    1,255.3
----------------------------------------""")
    )
    assert rows(table)[1:3] == [
        ["Owed to us", "1,304.1", "1,315.3"],
        ["Less what may\nnever be paid", "62.5", "60.0"],
    ]


def test_no_value_joins_its_label_though_no_line_has_both():
    words = typeset(f"{'':22}2025     2026", top=160)
    for at, top in enumerate((200, 270, 340)):
        words += typeset("Boats of the\nnorth sea", top=top)
        words += typeset(f"1{at}.5     2{at}.5", left=270, top=top + 13)
    [table] = tables(words)
    assert rows(table)[1:] == [["Boats of the\nnorth sea", f"1{n}.5", f"2{n}.5"] for n in range(3)]


def test_a_label_spans_the_rows_that_it_is_centred_on():
    text = """\
Port         Fish     Tons
             Cod        12
Westbury     Hake        7
             Sole        3
Norton       Cod         5
             Hake        1
Eastcliff    Cod         2
             Hake        4"""
    [table] = tables(typeset(text))
    assert spans(table) == {"Westbury": (3, 1)}


def test_a_wide_gap_parts_the_columns_of_a_grid_of_one_item():
    [table] = tables(
        *drawn("""\
+-----+---------------------------+--------+
| Qty | Service            Price  | Sum    |
+-----+---------------------------+--------+
| 1   | Design             85.00  | 85.00  |
+-----+---------------------------+--------+""")
    )
    assert rows(table)[1] == ["1", "Design", "85.00", "85.00"]


def test_a_monospaced_head_in_capitals_keeps_its_words_together(reader):
    def paint(canvas):
        canvas.setFont("Courier", 14)
        for x, text in ((30, "ITEM"), (190, "UNIT PRICE"), (320, "AMOUNT")):
            canvas.drawString(x, 160, text)
        canvas.setFont("Helvetica", 10)
        for row, name in enumerate(["Front and rear brake cables", "New set of pedal arms"] * 2):
            canvas.drawString(30, y := 138 - 20 * row, name)
            canvas.drawRightString(274, y, "15.00")
            canvas.drawRightString(370, y, "30.00")

    picture = pypdfium2.PdfDocument(pdf(paint, size=(400, 200)))[0].render(2.5).to_pil()
    [page] = reader.read(encode(picture))
    [table] = [block for block in page.blocks if block.cells]
    assert rows(table)[0] == ["ITEM", "UNIT PRICE", "AMOUNT"]


def test_an_address_is_in_no_row_of_the_labels_beside_it():
    letterhead = """\
From                      Invoice number       US-001
East Repair Inc.            Invoice date   11/02/2019
1912 Harvest Lane                  Order    2312/2019
New York, NY 12210              Due date   26/02/2019"""
    [table] = tables(typeset(letterhead))
    assert rows(table)[1] == ["Invoice date", "11/02/2019"]


def test_addresses_keep_the_heads_that_stand_well_above_them():
    heads, rest = NOT_TABLES["addresses"].split("\n", 1)
    blocks, _ = arrange(typeset(heads, top=180) + typeset(rest, top=226), SIZE, SIZE)
    lines = "\n".join(block.text for block in blocks).split("\n")
    assert [lines[0], lines[len(lines) // 2]] == ["Bill to", "Ship to"]


def test_a_photographed_grid_may_slope_against_its_words():
    picture, words = np.full((SIZE, SIZE), 255, np.uint8), []
    questions = ["Do you have a fever?", "Do you have a cough?", "Did you travel abroad?"]
    for row in range(len(questions) + 1):
        cv2.line(picture, (40, 200 + 80 * row), (900, 218 + 80 * row), 0, 3)
    for x, y in ((40, 200), (600, 212), (900, 218)):
        cv2.line(picture, (x, y), (x, y + 240), 0, 3)
    for row, question in enumerate(questions):
        words += typeset(f"{question:60}Never", top=238 + 80 * row)
    [table] = tables(words, Looks(picture=picture))
    assert rows(table) == [[question, "Never"] for question in questions]


def test_letters_stems_draw_no_prose_into_the_table_above():
    words, looks = drawn(f"""\
{"-" * 56}
Benefit                  Period            Year
{"-" * 56}
Term life                  0.51           27.00
Loan paid                 12.00          840.00
{"-" * 56}
From this week your hourly rate has changed
and the difference will be paid in August
{"-" * 56}""")
    cv2.line(looks.picture, (195, 366), (195, 418), 0)
    [table] = tables(words, looks._replace(styles={tuple(w.quad): Style(20) for w in words}))
    assert rows(table)[-1] == ["Loan paid", "12.00", "840.00"]


def test_dollar_signs_make_no_column_though_some_are_misread():
    statement = """\
Item                   2021        2022
Opening cash     S   34,155  $   36,599
Net income            7,778       2,028
Closing cash     S   40,667  $   37,700
Interest         $      179  $      349"""
    [table] = tables(typeset(statement))
    assert rows(table)[-1] == ["Interest", "$ 179", "$ 349"]


def test_most_rows_of_a_grid_may_span_its_columns():
    statement = """\
Date        Credit      Debit
2022
Opening balance
24 May      1,000
25 May                     40
2023
2 June         70
No further entries
Closing balance
Checked by the bank
Thank you"""
    picture, lines = np.full((SIZE, SIZE), 255, np.uint8), statement.splitlines()
    for row in range(len(lines) + 1):
        cv2.line(picture, (40, 197 + PITCH * row), (400, 197 + PITCH * row), 0)
    for row, line in enumerate(lines):
        for x in (40, 160, 280, 400) if "  " in line else (40, 400):
            cv2.line(picture, (x, 197 + PITCH * row), (x, 223 + PITCH * row), 0)
    [table] = tables(typeset(statement), Looks(picture=picture))
    assert len(rows(table)) == len(lines)


def test_rules_may_stop_short_of_the_labels_and_the_last_amounts():
    words, looks = drawn("""\
             -------------------------
Earnings      Rate     Hours       Pay       Year
             -------------------------
Regular      10.00     32.00    320.00  16,640.00
Overtime     15.00      1.00     15.00     780.00
Holiday      10.00      8.00     80.00   4,160.00
             -------------------------""")
    [table] = tables(words, looks)
    assert rows(table)[1] == ["Regular", "10.00", "32.00", "320.00", "16,640.00"]


def test_one_word_set_a_little_apart_makes_no_column():
    text = """\
Source          Type                    Tokens      Words
Baseline        Web                     3.71        3.32
Journals        Academic papers         58.6        51.1
Forums          Math web pages          12.2        11.1
Proofs          Coq   code              11.8        10.8
Stack           Git                     83.0        70.0
Wiki            All                     3.70        3.16"""
    [table] = tables(typeset(text))
    assert rows(table)[4] == ["Proofs", "Coq code", "11.8", "10.8"]
