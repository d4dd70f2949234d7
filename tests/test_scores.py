import numpy as np
import pytest

from etv_beam import Word
from etv_beam.datasets.folders import LabelledImage
from etv_beam.datasets.labels import Label
from etv_beam.evaluation.protocols import score_pages
from etv_beam.evaluation.scores import Tally, figures, score_boxes, score_figures, score_words
from etv_beam.imaging import geometry
from tests.drawing import page_of


def spans(*ends):
    """Boxes ten pixels high, from their left and right ends."""
    return np.reshape([geometry.box_quads(left, 0, right, 10) for left, right in ends], (-1, 4, 2))


@pytest.mark.parametrize(
    ("found", "expected", "ignored", "tally"),
    [
        pytest.param([(0, 51)], [(0, 100)], [0], Tally(1, 1, 1), id="IoU 0.51"),
        pytest.param([(0, 50)], [(0, 100)], [0], Tally(0, 1, 1), id="IoU 0.5"),
        pytest.param([(0, 100), (1, 100)], [(0, 100)], [0], Tally(1, 2, 1), id="doubled"),
        pytest.param([(0, 100)], [(0, 70), (30, 100)], [0, 0], Tally(1, 1, 2), id="one to one"),
        pytest.param([(0, 10)], [(0, 100)], [1], Tally(0, 0, 0), id="inside an ignored label"),
        pytest.param([(60, 160)], [(0, 100)], [1], Tally(0, 1, 0), id="40% inside it"),
        pytest.param([], [(0, 100)], [0], Tally(0, 0, 1), id="nothing found"),
        pytest.param([(0, 100)], [], [], Tally(0, 1, 0), id="no labels"),
    ],
)
def test_the_box_protocol(found, expected, ignored, tally):
    assert score_boxes(spans(*found), spans(*expected), np.array(ignored, bool)) == tally


def test_precision_recall_and_f():
    tally = Tally(1, 1, 4) + Tally(2, 3, 2)
    assert (tally.precision, tally.recall, tally.f) == (0.75, 0.5, 0.6)


def test_words_compare_as_a_bag():
    assert score_words(["The the cat, -"], ["the CAT", "sat"]) == Tally(2, 3, 3)
    assert score_words(["The the cat,"], ["the cat"], exact=True) == Tally(1, 3, 2)


def test_end_to_end_needs_the_box_and_the_text_and_a_failed_image_is_all_misses():
    quads = spans((0, 50), (100, 150), (200, 250))
    truth = LabelledImage(None, [*map(Label, quads, ("Exit", "SALE", "open"))])
    words = [
        Word(t, geometry.flatten(q), 1) for t, q in zip(("EXIT!", "SOLE", ""), quads, strict=True)
    ]
    scores = score_pages([page_of(words), None], [truth, truth])
    assert scores == {
        "boxes": Tally(3, 3, 6),
        "end to end": Tally(1, 2, 6),
        "words": Tally(1, 2, 6),
        "words, exact": Tally(0, 2, 6),
    }


def test_vowel_signs_count_and_each_chinese_character_is_a_word():
    assert score_words(["कि"], ["का"]) == Tally(0, 1, 1)
    assert score_words(["中文", "字"], ["中国字"]) == Tally(2, 3, 3)


def test_a_figure_is_right_only_with_its_sign_and_separators():
    expected = ["\u22127.50", "$1,200", "2003-04", "A4"]
    assert score_figures(["-7.50 (1,200) 2003\u201304"], expected) == Tally(4, 4, 4)
    assert score_figures(["7.50", "1.200", "200304"], expected) == Tally(0, 3, 4)


def test_a_footnotes_mark_is_no_part_of_the_figure_before_it():
    assert figures("in 2008.¹⁸ and 10²") == ["2008", "18", "10", "2"]
