"""A typed page gets no more OCR than it needs, and no less."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from reportlab.lib.utils import ImageReader

from etv_beam import Reader, words_of
from etv_beam.engine import layer_check, stages
from etv_beam.engine.settings import Settings
from etv_beam.engine.state import PageImage
from etv_beam.imaging import geometry
from etv_beam.imaging.boxes import Boxes
from etv_beam.inputs.loading import render_page
from etv_beam.runtime.errors import Origin
from tests.drawing import centre, draw, edited, layered, pdf, text_of, typed

LETTER = (612, 792)
PIXELS_A_POINT = 200 / 72
PROSE = "Orders leave the harbour before seven"


@dataclass(eq=False)
class Watched:
    """The real recogniser, which notes the size of each picture that it reads from."""

    pictures: list = field(default_factory=list)

    def read(self, crops):
        self.pictures += [crop.page.shape[:2] for crop in crops]
        return Reader().settings.chosen_recognizer.read(crops)


def logo(text, left, bottom):
    image = ImageReader(draw(text, 40, (260, 90), (20, 20)))
    return lambda canvas: canvas.drawImage(image, left, bottom, 104, 36)


def seen(page):
    return {word.text: word for word in words_of(page) if word.origin == "ocr"}


def test_only_the_pictures_are_read_and_their_words_keep_their_places():
    paint = layered(logo("Heron", 60, 720), typed(PROSE, (60, 400)), logo("Walnut", 420, 60))
    watched = Watched()
    [page] = Reader(recognizer=watched).read(pdf(paint, size=LETTER))
    assert seen(page).keys() == {"Heron", "Walnut"}
    for text, (x, y) in {"Heron": (92, 738), "Walnut": (455, 78)}.items():
        expected = x * PIXELS_A_POINT, (LETTER[1] - y) * PIXELS_A_POINT
        assert centre(seen(page)[text]) == pytest.approx(expected, abs=20)
    assert max(height * width for height, width in watched.pictures) < page.width * page.height / 20


def test_a_logo_is_read_once_and_another_in_its_place_anew():
    watched = Watched()
    sheets = (
        layered(logo(name, 60, 720), typed(str(number), (60, 400)))
        for number, name in enumerate(["Heron", "Heron", "Hero"])
    )
    found, calls = [], []
    for page in Reader(recognizer=watched).read(pdf(*sheets, size=LETTER)):
        found += seen(page)
        calls.append(len(watched.pictures))
    assert found == ["Heron", "Heron", "Hero"]
    assert 0 < calls[0] == calls[1] < calls[2]


def test_a_font_is_checked_on_its_first_page_alone(monkeypatch):
    monkeypatch.setattr(layer_check, "_confirmed", set())
    watched = Watched()
    pages = Reader(recognizer=watched).read(pdf(typed(PROSE), typed("another harbour")))
    assert [len(watched.pictures) for _ in pages] == [1, 1]


def test_a_font_that_passed_does_not_vouch_for_its_garbled_namesake(reader):
    def garble(document, page):
        ranges = "2 beginbfrange <20> <20> <0020> <41> <79> <0042> endbfrange"
        page.Resources.Font.F1.ToUnicode = document.make_stream(
            f"begincmap {ranges} endcmap".encode()
        )

    sound = pdf(typed("abcdefg"), typed("hijklmn"), typed("opqrstu"), typed(PROSE))
    assert [page.text for page in reader.read(sound)][-1] == PROSE
    assert text_of(reader, edited(pdf(typed(PROSE)), garble)) == PROSE


def test_a_typed_digit_is_not_read_again_from_a_box_much_wider_than_it():
    settings, document = Settings(), pdf(typed("7"))
    page = stages.load(PageImage(Origin("a.pdf", page=1), content=document), settings)
    quads = geometry.grow(geometry.unflatten([page.layer[0].quad]), 12, 2)
    boxes = Boxes(quads, np.ones(1), np.array([[1.0, 0.0]]))
    page = replace(page, pixels=render_page(document, 1), boxes=boxes)
    assert [word.text for word in stages.recognize(page, settings).words] == ["7"]


@pytest.mark.parametrize("title", ["THE HILL SHOP", "HOTEL\nELITE", "LIFT", "THE HILL"])
def test_large_letters_of_level_and_upright_strokes_are_no_rules(reader, title):
    image = ImageReader(draw(title, 120, (1200, 400), (20, 20)))
    paint = layered(
        typed(PROSE, (60, 700)), lambda canvas: canvas.drawImage(image, 60, 400, 432, 144)
    )
    [page] = reader.read(pdf(paint, size=LETTER))
    assert [*seen(page)] == title.split()
