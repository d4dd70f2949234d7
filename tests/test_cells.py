"""Upright rules between the letters of a line: a table's part it, and others do not."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from etv_beam import Reader, words_of
from tests.drawing import draw, encode, font, text_of

ROWS = [["01/12/78", "44", "3.33", "16.00"], ["23/05/91", "70", "8.25", "39.10"]] * 2


def ruled(rows, padding):
    image, face = Image.new("L", (700, 300), "white"), font(24)
    pen, left = ImageDraw.Draw(image), 40
    for column in zip(*rows, strict=True):
        right = left + face.getlength(column[0]) + 2 * padding
        for top, text in zip(range(40, 300, 36), column, strict=False):
            pen.rectangle((left, top, right, top + 36), outline=0)
            pen.text((left + padding, top + 4), text, font=face)
        left = right
    return encode(image)


@pytest.mark.parametrize("recognizer", ["auto", "tesseract"])
def test_cells_with_hardly_any_padding_stay_apart(recognizer):
    words = words_of(next(Reader(recognizer=recognizer).read(ruled(ROWS, padding=1.5))))
    assert sorted(word.text for word in words) == sorted(np.ravel(ROWS))


def test_a_forms_boxes_of_one_digit_each_make_one_number(reader):
    assert text_of(reader, ruled([list("4820391")], padding=8)) == "4820391"


def test_a_scanners_streak_parts_no_word(reader):
    text = "Total 1100.00 due\nPaid 2450.75 late\nLeft 3086.20 over"
    image = draw(text)
    ImageDraw.Draw(image).line((152, 0, 152, image.height), 90)
    assert len(text_of(reader, encode(image)).split()) == len(text.split())
