"""End to end, with the shipped weights and the real Tesseract."""

import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from etv_beam import DocumentError, Reader, SetupError, words_of
from etv_beam.detection import second_look
from etv_beam.imaging import geometry
from etv_beam.imaging.ink import marked_blocks
from etv_beam.pipelines.samples import COLUMNS, draw_samples
from tests import engines
from tests.drawing import NOTE, centre, draw, encode, font, pdf, text_of, typed


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    draw_samples(folder := tmp_path_factory.mktemp("samples"))
    return folder


@pytest.mark.parametrize("recognizer", ["tesseract", "pytesseract", "ppocr"])
def test_each_recognizer_reads_paper_and_scenes(recognizer, note, samples):
    reader = Reader(recognizer=recognizer)
    assert text_of(reader, note) == NOTE
    assert text_of(reader, samples / "sign.jpg").split() == ["PLATFORM", "14", "Way", "out"]


def test_the_samples_come_out_in_reading_order(reader, samples):
    receipt, sideways = reader.read(samples / "scans.pdf")
    assert "Green apples 2.15" in receipt.text.splitlines()
    assert [block.text for block in sideways.blocks] == ["Island Ferry Service", *COLUMNS]
    assert sideways.blocks[0].role == "title"


def test_no_recognizer_gives_boxes_alone(note):
    [page] = Reader(recognizer="none").read(note)
    assert (page.text, [word.text for word in words_of(page)]) == ("", [""] * len(NOTE.split()))


def test_tensorflow_agrees_with_the_int8_model(reader, note):
    [int8], [full] = reader.read(note), Reader(runtime="tensorflow").read(note)
    assert full.text == int8.text
    for ours, theirs in zip(words_of(int8), words_of(full), strict=True):
        assert ours.quad == pytest.approx(theirs.quad, abs=3)


@pytest.mark.parametrize("degrees", [4, 17, 33, 45, 62, 90, 135, 180, 200, 270, 310])
def test_turned_text_is_read_and_located_on_the_page(reader, degrees):
    upright = draw(NOTE)
    turned = upright.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    level, page = reader.read(encode(upright), encode(turned))
    assert page.text == NOTE
    assert page.rotation == pytest.approx(degrees, abs=2)
    matrix = geometry.affine(
        math.radians(degrees), 1, np.divide(upright.size, 2), np.divide(turned.size, 2)
    )
    expected = geometry.transform(geometry.unflatten(w.quad for w in words_of(level)), matrix)
    assert geometry.unflatten(w.quad for w in words_of(page)) == pytest.approx(expected, abs=9)


@pytest.mark.parametrize(
    ("text", "size", "canvas", "at"),
    [
        pytest.param("OPEN", 700, (2400, 1100), (150, 100), id="huge letters"),
        pytest.param(
            "Tiny words in the corner", 16, (5000, 4000), (4500, 3800), id="small letters"
        ),
        pytest.param(NOTE, 18, (6400, 4500), (5000, 4000), id="small paragraph"),
        pytest.param("Pack my box with five dozen jugs", 11, (260, 60), (20, 20), id="thumbnail"),
        pytest.param(
            "Pneumonoultramicroscopicsilicovolcanoconiosis",
            50,
            (1400, 140),
            (40, 40),
            id="long word",
        ),
        pytest.param("", 20, (300, 300), (0, 0), id="blank"),
        pytest.param("", 20, (1, 1), (0, 0), id="one pixel"),
    ],
)
def test_text_of_any_size(reader, text, size, canvas, at):
    assert text_of(reader, encode(draw(text, size, canvas, at))) == text


@pytest.mark.parametrize("room", [0, second_look.MOSAIC_PIXELS])
def test_a_photo_of_a_page_in_uneven_light(reader, monkeypatch, room):
    monkeypatch.setattr(second_look, "MOSAIC_PIXELS", room)
    text = "When the tide turns, the boats\n"
    text += "come home (all but one of them)\nand the harbour falls quiet."
    light = np.linspace(0.35, 1, 640) * np.linspace(0.7, 1, 240)[:, None]
    photo = Image.fromarray((np.asarray(draw(text, canvas=(640, 240))) * light).astype(np.uint8))
    assert text_of(reader, encode(photo, "JPEG")) == text


@pytest.mark.parametrize("room", [0, 60_000, second_look.MOSAIC_PIXELS])
def test_signs_keep_their_places_whichever_of_them_fit_the_mosaic(reader, monkeypatch, room):
    monkeypatch.setattr(second_look, "MOSAIC_PIXELS", room)
    scene = Image.linear_gradient("L").resize((1100, 700))
    signs = {
        "Harbour": (220, 130, 70, 12),
        "Tickets": (850, 200, 26, -20),
        "EXIT": (560, 560, 40, 0),
    }
    for text, (x, y, size, degrees) in signs.items():
        plate = Image.new("LA", (5 * size, 2 * size), "white")
        ImageDraw.Draw(plate).text((2.5 * size, size), text, "black", font(size), "mm")
        plate = plate.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
        scene.paste(plate, (x - plate.width // 2, y - plate.height // 2), plate)
    words = sorted(words_of(next(reader.read(encode(scene)))))
    assert [word.text for word in words] == sorted(signs)
    for word in words:
        x, y, size, _ = signs[word.text]
        assert centre(word) == pytest.approx((x, y), abs=size / 5)


def test_a_crop_that_touches_its_letters(reader):
    image = draw("Total 9035")
    assert text_of(reader, encode(image.crop(ImageOps.invert(image).getbbox()))) == "Total 9035"


def test_no_word_is_cut_or_doubled_at_a_seam(reader, monkeypatch):
    monkeypatch.setattr("etv_beam.detection.view.TILE_PIXELS", 224**2)
    assert text_of(reader, encode(draw(NOTE))) == NOTE


def test_english_needs_no_system_package(note, tmp_path):
    script = "import sys, etv_beam; print(next(etv_beam.Reader().read(sys.argv[1])).text)"
    bare = {name: value for name, value in os.environ.items() if name != "TESSDATA_PREFIX"}
    command = [sys.executable, "-c", script, note]
    output = subprocess.check_output(command, env=bare | {"PATH": str(tmp_path)}, text=True)
    assert output == f"{NOTE}\n"


def test_blank_bands_are_skipped_without_moving_the_words(reader):
    image = draw("North", canvas=(1000, 1000))
    ImageDraw.Draw(image).text((800, 900), "South", font=font(28))
    north, south = words_of(next(reader.read(encode(image))))
    assert (north.text, south.text) == ("North", "South")
    assert centre(south) == pytest.approx((840, 917), abs=8)


def test_dust_is_skipped_and_a_lone_page_number_is_not(reader):
    sheet = draw(NOTE, canvas=(1000, 1200))
    # On a corner of the grid of blocks, which cuts it in four.
    ImageDraw.Draw(sheet).text((832, 1120), "7", font=font(20), anchor="mm")
    pixels = np.array(sheet)
    pixels[310:1000:70, 40::90] = 90
    assert not marked_blocks(pixels[:1184, :992], 32)[9:32].any()
    assert text_of(reader, encode(Image.fromarray(pixels))).split() == [*NOTE.split(), "7"]


def test_other_languages():
    assert (
        text_of(Reader(lang="eng+deu"), encode(draw("Größe und Gewicht prüfen")))
        == "Größe und Gewicht prüfen"
    )
    image, words = Image.new("L", (640, 120), "white"), "كتاب جديد على المكتب"
    ImageDraw.Draw(image).text((40, 30), words, font=font(44))
    [page] = Reader(lang="ara").read(encode(image))
    assert page.text == words
    assert np.diff([centre(word)[0] for word in words_of(page)]).max() < 0


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"lang": "eng+chi_tra_vert"}, SetupError, "apt-get install .*tesseract-ocr-chi-tra-vert"),
        ({"recognizer": "magic"}, ValueError, "one of .*tesseract"),
        ({"weights": "missing.tflite"}, ValueError, "missing.tflite"),
        ({"weights": "east.keras", "runtime": "litert"}, ValueError, "a .tflite file"),
        ({"ocr": "never"}, ValueError, "auto"),
    ],
)
def test_bad_options_are_refused_before_any_work(options, error, message):
    with pytest.raises(error, match=message):
        Reader(**options)


def test_folders_globs_and_odd_names(reader, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    for name in ("a[1].pdf", "a1.pdf", "sub/no suffix", os.fsdecode(b"caf\xe9.pdf")):
        (tmp_path / name).write_bytes(pdf(typed("Hello")))
    for name in (".DS_Store", "notes.txt", "._a1.pdf"):
        (tmp_path / name).write_text("not a document")

    def names(source):
        return [os.path.relpath(page.source, tmp_path) for page in reader.read(source)]

    assert names(tmp_path) == ["a1.pdf", "a[1].pdf", "caf\\xe9.pdf", "sub/no suffix"]
    assert names(tmp_path / "a[1].pdf") == ["a[1].pdf"]
    assert names(tmp_path / "a*.pdf") == ["a1.pdf", "a[1].pdf"]
    for source in ("notes.txt", "missing.pdf", "*.tif"):
        with pytest.raises(DocumentError):
            names(tmp_path / source)


def test_twelve_threads_give_the_results_of_one(reader, note):
    documents = [
        note,
        pdf(typed(NOTE), typed("Second")),
        encode(draw("Third", canvas=(300, 100))),
    ] * 8
    with ThreadPoolExecutor(12) as threads:
        together = list(threads.map(lambda document: list(reader.read(document)), documents))
    assert together == [list(reader.read(document)) for document in documents[:3]] * 8


@pytest.mark.parametrize(
    ("engine", "options", "error"),
    [
        (engines.Raising(), {}, "RuntimeError"),
        (engines.Raising(), {"isolate": True}, "RuntimeError"),
        (engines.Crashing(), {"isolate": True}, "EngineCrashError"),
        (engines.Hanging(), {"isolate": True, "page_timeout": 5}, "PageTimeoutError"),
    ],
)
def test_a_misbehaving_engine_costs_one_page(engine, options, error):
    good, bad = draw("Fine"), draw("Trouble", canvas=(engines.WIDE + 1, 120))
    tiff, failures = encode(good, "TIFF", save_all=True, append_images=[bad, good]), []
    pages = list(Reader(recognizer=engine, **options).read(tiff, on_failure=failures.append))
    assert [(page.page, page.text) for page in pages] == [(1, "word"), (3, "word")]
    assert [(f.page, f.stage, f.error) for f in failures] == [(2, "recognize", error)]


def test_a_page_past_its_time_limit_is_a_failure_and_not_an_empty_page(note):
    with pytest.raises(DocumentError, match="time limit"):
        list(Reader(page_timeout=1e-6).read(note))


def test_the_engine_imports_neither_beam_nor_tensorflow(note):
    script = (
        "import sys, etv_beam; list(etv_beam.Reader().read(sys.argv[1]));"
        "print({'apache_beam', 'tensorflow', 'keras'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script, note], text=True) == "set()\n"
