"""Signs in photos: what reading adds to the detector's boxes."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from etv_beam import Reader, words_of
from etv_beam.detection import detector
from etv_beam.imaging import geometry
from etv_beam.imaging.boxes import Boxes
from etv_beam.recognition.choice import choose_recognizer
from etv_beam.recognition.transcription import transcribe
from tests.drawing import encode, font


def scene_of(*texts):
    """A wall in uneven light with a text on each row, and their quads."""
    wall = Image.linear_gradient("L").resize((600, 500)).point(lambda shade: 110 + shade // 2)
    pen, places = ImageDraw.Draw(wall), [(60, 40 + 110 * row) for row in range(len(texts))]
    for place, text in zip(places, texts, strict=True):
        pen.text(place, text, 0, font(36))
    bounds = [pen.textbbox(*pair, font(36)) for pair in zip(places, texts, strict=True)]
    return wall, geometry.from_bounds(np.add(bounds, (-3.0, -3, 3, 3)))


def boxes_of(quads, *scores):
    return Boxes(quads, np.array(scores), np.tile([1.0, 0], (len(quads), 1)))


def read(wall, quads):
    found = transcribe(
        np.asarray(wall), boxes_of(quads, 1.0), choose_recognizer("auto", "eng"), False
    )
    return found.words


def test_a_box_around_two_words_is_parted():
    wall, quads = scene_of("NORTH GATE")
    north, gate = read(wall, quads)
    assert (north.text, gate.text) == ("NORTH", "GATE")
    assert north.quad[2] == pytest.approx(60 + font(36).getlength("NORTH"), abs=12)
    assert gate.quad[0] >= north.quad[2]


@pytest.mark.parametrize("degrees", [90, 270])
def test_a_word_on_its_side_is_read(degrees):
    wall, quads = scene_of("HARBOUR")
    left, top, right, bottom = geometry.bounds(quads, 0)[0]
    banner = wall.crop((left - 20, top - 20, right + 20, bottom + 20)).rotate(degrees, expand=True)
    upright = geometry.box_quads(20, 20, banner.width - 20, banner.height - 20)[None]
    assert [word.text for word in read(banner, upright)] == ["HARBOUR"]


def test_reading_settles_the_boxes_that_the_detector_doubts(monkeypatch):
    wall, quads = scene_of("Tickets", "7", "4", "Lift")
    blank = quads + np.array([300, 0])
    found = boxes_of(np.r_[quads, blank[:1]], 0.85, 0.91, 0.85, 0.99, 0.91)
    monkeypatch.setattr(
        detector, "look_again", lambda *given: found.take(found.scores >= given[-1][-1])
    )

    def texts(**options):
        return sorted(word.text for word in words_of(next(Reader(**options).read(encode(wall)))))

    assert texts() == ["7", "Lift", "Tickets"]
    assert texts(min_score=0.89) == ["", "7", "Lift"]
