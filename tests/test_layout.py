import math

import numpy as np
import pytest

from etv_beam import words_of
from etv_beam.imaging import geometry
from etv_beam.structure.blocks import Looks, arrange
from etv_beam.text.direction import join, logical_order
from etv_beam.text.style import Style
from tests.drawing import page_of, typeset

VOCABULARY = "river stone and the of morning bridge water under a small wind harbour".split()  # noqa: SIM905


def prose(rng, lines, width):
    rows = []
    for _ in range(lines):
        row = ""
        while len(longer := f"{row} {rng.choice(VOCABULARY)}".strip()) <= width:
            row = longer
        rows.append(row)
    return "\n".join(rows)


def texts(words):
    return [word.text for word in words]


@pytest.mark.parametrize("seed", range(25))
def test_columns_are_read_in_turn_whatever_the_order_and_angle_of_the_words(seed):
    rng = np.random.default_rng(seed)
    count, gutter = rng.integers(2, 4), rng.integers(20, 80)
    pitch = 300 + gutter
    words = typeset(prose(rng, 2, int(count * pitch / 10) - 8), top=150)
    for column in range(count):
        top = 250 + rng.choice([0, 0, 9])
        words += typeset(prose(rng, rng.integers(6, 14), 30), 50 + column * pitch, top)
    words += typeset(prose(rng, 2, int(count * pitch / 10) - 8), top=700)
    angle = rng.uniform(-math.pi, math.pi)
    matrix = geometry.affine(angle, 1, (600, 500), (1000, 1000))
    quads = geometry.transform(geometry.unflatten(word.quad for word in words), matrix)
    turned = [w._replace(quad=geometry.flatten(q)) for w, q in zip(words, quads, strict=True)]
    page = page_of([turned[at] for at in rng.permutation(len(words))], size=(2000, 2000))
    assert list(words_of(page)) == turned
    assert math.cos(math.radians(page.rotation) - angle) > 0.9999


@pytest.mark.parametrize("seed", range(10))
def test_no_word_is_lost_or_doubled_in_a_jumble(seed):
    rng = np.random.default_rng(seed)
    words = []
    for number, word in enumerate(typeset(prose(rng, 8, 50))):
        matrix = geometry.affine(
            rng.normal(0, 0.8), rng.uniform(0.3, 3), word.quad[:2], rng.uniform(0, 900, 2)
        )
        quad = geometry.transform(geometry.unflatten([word.quad])[0], matrix)
        words.append(word._replace(text=str(number), quad=geometry.flatten(quad)))
    assert sorted(words_of(page_of(words))) == sorted(words)


@pytest.mark.parametrize(
    "rows",
    [
        "Rye bread              3.40\nGreen apples           2.15\nCoffee beans          11.90",
        "Name of the owner:      Not yet known\n"
        "Place of the sale:      The old market\n"
        "Kind of the goods:      Wool and cloth",
        "Item        Colour      Place\nChair       Green       Hall\n"
        "Table       Brown       Porch\nLamp        White       Attic",
    ],
)
def test_a_row_of_a_receipt_or_a_form_stays_one_line(rows):
    assert page_of(typeset(rows)).text.splitlines() == [
        " ".join(r.split()) for r in rows.splitlines()
    ]


def test_blocks_get_roles():
    body = prose(np.random.default_rng(0), 5, 60)
    words = [
        *typeset("Annual report", top=30),
        *typeset("The Harbour", top=150, size=40),
        *typeset(body, top=240),
        *typeset(body, top=420),
        *typeset("12", left=480, top=950),
    ]
    assert [block.role for block in page_of(words).blocks] == [
        "header",
        "title",
        "text",
        "text",
        "footer",
    ]


def test_right_to_left_columns_and_lines_come_in_logical_order():
    def column(letter, left):
        line = " ".join(letter * 3 + suffix for suffix in "אבגדה")
        return typeset("\n".join([line] * 5), left)

    page = page_of(column("ש", 50) + column("ת", 400))
    assert texts(words_of(page))[:5] == ["תתתה", "תתתד", "תתתג", "תתתב", "תתתא"]
    assert page.text.rindex("ת") < page.text.index("ש")


def test_a_latin_name_keeps_its_order_in_a_hebrew_line():
    seen = ["גגג", "New", "York", "בבב", "אאא"]
    assert [seen[at] for at in logical_order(seen)] == ["אאא", "בבב", "New", "York", "גגג"]


def test_chinese_is_joined_without_spaces():
    assert join(["中", "国", "", "2027"]) == "中国 2027"


def test_bullets_stay_with_their_items():
    item = "•   " + "\n    ".join(["the river runs under a small stone bridge and on"] * 4)
    blocks = page_of(typeset("\n".join([item] * 4))).blocks
    assert [(block.role, len(block.lines)) for block in blocks] == [("list_item", 4)] * 4


def test_each_entry_of_a_list_of_contents_is_a_block_apart_from_prose():
    lines = [
        "The chapters that follow tell of the year at sea.",
        "Boats and their crews ........................ 3",
        "Nets and how they are mended ................. 9",
        "Each of them was read by the master of the port.",
    ]
    assert [block.text for block in page_of(typeset("\n".join(lines))).blocks] == lines


def test_a_word_that_sticks_out_into_the_gutter_mixes_no_columns():
    line = "the river runs under a stone"
    left = typeset("\n".join([line, line + "wall"] + [line] * 8))
    right = typeset("\n".join([line] * 10), left=375)
    assert list(words_of(page_of(right + left))) == left + right


@pytest.mark.parametrize("rise", [-11, 11])
def test_a_bullet_off_its_line_is_no_block_of_its_own(rise):
    words = []
    for top in (200, 260, 320):
        words += typeset("•", top=top + rise) + typeset("Mend the nets", left=80, top=top)
    assert [block.text for block in page_of(words).blocks] == ["• Mend the nets"] * 3


def parts_of(words, size=(1000, 1300)):
    return [
        (block.role, " ".join(block.text.split())) for block in page_of(words, size=size).blocks
    ]


LINE = "the river runs under a small stone bridge and on to the sea"
BODY = "\n".join([LINE.capitalize(), *[LINE] * 13]) + "."


def panel(heading, text, left, top):
    return typeset(heading, left, top, size=28) + typeset(text, left, top + 50)


def test_a_grid_of_brief_panels_is_read_panel_by_panel_and_row_by_row():
    panels = [
        ("Dredging", "Deeper water\nat the quay"),
        ("Cranes", "Two new ones\nby the spring"),
        ("Training", "A course for\nevery crew"),
        ("Safety", "Ladders and\nmore lights"),
    ]
    words = typeset("Plans for the year", top=150, size=40)
    for at, texts in enumerate(panels):
        words += panel(*texts, 50 + 400 * (at % 2), 300 + 200 * (at // 2))
    found = parts_of(words, (1300, 1000))
    assert [text for _, text in found[1:]] == [t.replace("\n", " ") for p in panels for t in p]
    assert [role for role, _ in found] == ["title", *["title", "text"] * 4]


def test_lists_side_by_side_are_read_in_turn():
    left, right = "• Deep water\n• Loyal crews\n• New plant", "• Old cranes\n• Silt\n• High dues"
    assert page_of(typeset(left) + typeset(right, 450)).text.split() == f"{left} {right}".split()


def test_a_sidebar_cuts_no_sentence():
    narrow = "the river runs under a small bridge"
    flowing = typeset("\n".join([narrow.capitalize(), *[narrow] * 5, LINE + " again", LINE]))
    sidebar = typeset(
        "\n".join(["Boats pay their dues on", *["the first of each month"] * 3]), 480, size=16
    )
    assert list(words_of(page_of(sidebar + flowing))) == flowing + sidebar


def test_a_heading_under_two_columns_follows_both():
    column = "\n".join(["the river runs under a stone"] * 6)
    columns = typeset(column) + typeset(column, 400)
    rest = typeset("Sources", top=372, size=30) + typeset(BODY, top=415)
    assert list(words_of(page_of(rest + columns))) == columns + rest


def test_captions_side_by_side_are_two():
    words = typeset("Figure 1: Boats by port") + typeset("Figure 2: Tons by year", 500)
    assert [role for role, _ in parts_of(words)] == ["caption"] * 2


def test_references_with_hanging_lines_are_a_block_each():
    entry = f"Adams, J. (2019). {LINE}\n    Journal of Fisheries, 12, 44."
    assert len(parts_of(typeset("\n".join([entry] * 3)))) == 3


def test_a_ring_is_a_bullet_and_the_word_o_is_not():
    items = typeset("o  Mend the nets\no  Paint the hull")
    assert [role for role, _ in parts_of(items)] == ["list_item"] * 2
    assert [role for role, _ in parts_of(typeset("O mar é grande\nO barco é pequeno"))] == ["text"]


@pytest.mark.parametrize(
    ("text", "left", "top"),
    [
        ("Revision 2.4             Part 119             June 2019", 50, 1140),
        ("62", 335, 600),
        ("Harbour Trust                                    3 / 12", 50, 1120),
    ],
)
def test_a_footer_may_stand_high_on_its_page(text, left, top):
    assert parts_of(typeset(BODY) + typeset(text, left, top))[-1][0] == "footer"


def test_a_last_line_near_the_body_is_no_footer():
    words = typeset(BODY, top=780) + typeset("Signed by the master", top=1175)
    assert [role for role, _ in parts_of(words)] == ["text", "text"]


def test_a_stamp_along_the_side_of_a_page_is_furniture():
    stamp = typeset("Downloaded on Monday", 0, 0)
    matrix = geometry.affine(-math.pi / 2, target=(5, 800))
    quads = geometry.transform(geometry.unflatten(word.quad for word in stamp), matrix)
    turned = [w._replace(quad=geometry.flatten(q)) for w, q in zip(stamp, quads, strict=True)]
    assert parts_of(typeset(BODY, 150) + turned)[-1] == ("footer", "Downloaded on Monday")


@pytest.mark.parametrize(
    ("text", "size", "left", "role"),
    [
        ("Counting the boats", 20, 50, "title"),
        ("Results and Discussion", 20, 235, "title"),
        ("The boats were counted.", 20, 50, "text"),
        ("“We have never had a better season”", 32, 50, "text"),
    ],
)
def test_a_heading_is_told_by_its_place_and_wording_too(text, size, left, role):
    words = typeset(BODY) + typeset(text, left, 610, size) + typeset(BODY, top=630 + size)
    assert [role for role, _ in parts_of(words)] == ["text", role, "text"]


def test_a_chapters_number_and_its_title_are_one_heading():
    words = typeset("Chapter 3", top=200, size=32) + typeset("Winter", top=280, size=44)
    assert parts_of(words + typeset(BODY, top=400))[0] == ("title", "Chapter 3 Winter")


def test_an_unnumbered_heading_has_the_level_of_its_numbered_like():
    words = typeset("5 Results", size=28) + typeset(BODY, top=250)
    words += typeset("References", top=660, size=28) + typeset(BODY, top=710)
    assert [block.level for block in page_of(words, size=(1000, 1300)).blocks] == [1, None, 1, None]


def test_a_word_that_ocr_read_again_keeps_its_font():
    heading, body = typeset("Key findings"), typeset(BODY, top=226)
    styles = {tuple(word.quad): Style(20, is_bold=word in heading) for word in heading + body}
    heading[1] = heading[1]._replace(quad=[number + 1 for number in heading[1].quad])
    blocks, _ = arrange(heading + body, 1000, 1300, Looks(styles))
    assert [block.role for block in blocks] == ["title", "text"]


def test_a_heading_right_under_the_header_is_no_part_of_it():
    words = typeset("Harbour Review", top=25, size=16) + typeset("2.1 Tides", top=85, size=23)
    assert [role for role, _ in parts_of(words + typeset(BODY, top=135))] == [
        "header",
        "title",
        "text",
    ]
