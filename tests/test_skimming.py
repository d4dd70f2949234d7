"""The small detector takes level print, and leaves the rest to the ResNet-50."""

import numpy as np
import pytest

from etv_beam import Reader
from etv_beam.detection.skimming import BEST_HEIGHT, skim
from etv_beam.detection.view import View
from tests.drawing import NOTE, draw, encode, text_of

PROSE = "\n".join([NOTE] * 3)


def page():
    return draw(PROSE, canvas=(900, 800))


def no_network(pixels):
    raise AssertionError(f"the ResNet-50 was shown {pixels.shape}")


def test_plain_print_needs_no_resnet():
    boxes = skim(np.asarray(page()), 0.6, 0.9, no_network)
    assert len(boxes.scores) == pytest.approx(len(PROSE.split()), abs=1)


@pytest.mark.parametrize(
    "image", [draw(NOTE), *(page().rotate(d, fillcolor=255) for d in (30, 90))]
)
def test_a_few_words_and_turned_pages_are_not_skimmed(image):
    assert skim(np.asarray(image), 0.6, 0.9, no_network) is None


def test_what_the_small_network_cannot_see_is_still_read(reader):
    image = page()
    stamp = draw("Approved", 44, (260, 70), (10, 5)).rotate(40, expand=True, fillcolor=255)
    image.paste(stamp, (620, 60))
    image.paste(draw("PAID", 230, (700, 260), (10, 0)), (100, 520))
    assert sorted(text_of(reader, encode(image)).split()) == sorted(
        [*PROSE.split(), "Approved", "PAID"]
    )


def test_the_papers_pipeline_and_named_weights_use_one_detector(tmp_path):
    (weights := tmp_path / "east.tflite").touch()
    readers = Reader(), Reader(recognizer="tesseract"), Reader(weights=weights)
    assert [reader.settings.detector.skims for reader in readers] == [True, False, False]


def test_small_print_is_skimmed_again_at_a_size_that_suits_the_network(monkeypatch):
    scales, detect = [], View.detect
    monkeypatch.setattr(
        View, "detect", lambda view, *a: scales.append(view.scale) or detect(view, *a)
    )
    boxes = skim(np.asarray(page()), 0.4, 0.9, no_network)
    assert np.median(boxes.sizes) * scales[1] == pytest.approx(BEST_HEIGHT, rel=0.15)
