import math

import numpy as np
import pytest

from etv_beam import words_of
from etv_beam.imaging import geometry
from etv_beam.text.direction import join, logical_order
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
