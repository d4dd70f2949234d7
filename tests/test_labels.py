import json
import random
import re

import numpy as np
import pytest
from PIL import Image

from etv_beam.datasets.folders import load_folder
from etv_beam.datasets.labels import Label
from etv_beam.datasets.line_splitting import split_line
from etv_beam.imaging import geometry
from tests.drawing import draw

BOX = [[10, 20], [110, 20], [110, 40], [10, 40]]
QUAD = "10,20,110,20,110,40,10,40"


def labels_in(folder, name, content):
    Image.new("L", (8, 8)).save(folder / "a.jpg")
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    [image] = load_folder(folder)
    return image.labels


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("gt_a.txt", f"\ufeff{QUAD},1,000\r\n\r\n", "1,000"),
        ("a.csv", f"{QUAD},TOTAL DUE\n", "TOTAL DUE"),
        ("a.csv", f'{QUAD},"DUE, NET"\n,,,,,,,,\n', "DUE, NET"),
        ("a.jpg.txt", "10,20,60,20,110,20,110,40,60,40,10,40,2027\n", "2027"),
        ("a.gt", "0 0 10 20 100 20 0.0\n", ""),
        (
            "a.json",
            json.dumps({"form": [{"words": [{"box": [10, 20, 110, 40], "text": "To:"}]}]}),
            "To:",
        ),
    ],
)
def test_each_format_gives_the_same_quad(tmp_path, name, content, text):
    [label] = labels_in(tmp_path, name, content)
    assert label.quad == pytest.approx(np.array(BOX), abs=1e-3)
    assert (label.text, label.ignored) == (text, False)


@pytest.mark.parametrize(
    ("name", "outline"), [("cocotext.v2.json", "mask"), ("COCO_Text.json", "polygon")]
)
def test_coco_text_keeps_its_own_splits_and_skips_images_it_does_not_label(tmp_path, name, outline):
    word = {"image_id": 7, outline: np.ravel(BOX).tolist(), "language": "english"}
    words = [word | {"legibility": "legible", "utf8_string": "Taxi"}]
    words += [word | {"legibility": "illegible"}, words[0] | {"language": "not english"}]
    splits = {7: "train", 8: "val", 9: "test"}
    images = {number: {"id": number, "set": split} for number, split in splits.items()}
    (tmp_path / name).write_text(json.dumps({"imgs": images, "anns": dict(enumerate(words))}))
    for number in range(7, 11):
        Image.new("L", (8, 8)).save(tmp_path / f"COCO_train2014_{number:012}.jpg")
    fitted, held_out = load_folder(tmp_path)
    assert (fitted.is_held_out, held_out.is_held_out, held_out.labels) == (False, True, [])
    assert [(w.text, w.ignored) for w in fitted.labels] == [("Taxi", False), *[("###", True)] * 2]
    assert fitted.labels[0].quad == pytest.approx(np.array(BOX), abs=1e-3)


def test_unreadable_words_are_ignored(tmp_path):
    assert labels_in(tmp_path, "gt_a.txt", f"{QUAD},###")[0].ignored


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gt_a.txt", f"{QUAD},ok\n1;2;3", r"gt_a.txt, line 2: expected the fields .x1,y1"),
        ("gt_a.txt", f"nan{QUAD[2:]},ok", "line 1"),
        ("gt_a.txt", f"{QUAD},ok".encode("utf-16"), "not UTF-8"),
        ("cocotext.v2.json", "[]", "expected COCO-Text's JSON"),
        ("cocotext.v2.json", '{"imgs": {}, "anns": {}}', "labels none of these images"),
        ("COCO_Text.json", '{"imgs": {"1": {"id": "1", "set": ""}}, "anns": {}}', "train, val"),
        ("other.txt", "", "a.jpg has no label file"),
    ],
)
def test_bad_labels_are_refused_by_name(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        labels_in(tmp_path, name, content)


def test_a_printed_line_is_split_at_its_spaces():
    pixels = np.asarray(draw("CASH  TOTAL", at=(10, 10)).convert("RGB"))
    first, second = split_line(pixels, Label(geometry.box_quads(8, 10, 200, 42), "CASH TOTAL"))
    assert (first.text, second.text) == ("CASH", "TOTAL")
    assert 85 < first.quad[1, 0] < second.quad[0, 0] < 108


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gt_a.txt", f'{QUAD},"Due, net"\n{QUAD},###\n'),
        ("a.jpg.txt", "10,20,60,20,110,20,110,40,60,40,10,40,2027\n"),
        ("a.gt", "0 0 10 20 100 20 0.0\n"),
        ("a.json", json.dumps({"form": [{"words": [{"box": [10, 20, 110, 40], "text": "To"}]}]})),
    ],
)
def test_a_changed_label_file_gives_sound_labels_or_names_itself(tmp_path, name, content):
    rng, refusals = random.Random(0), []
    pieces = ["", ",", '"', "\0", "\r", "-", "nan", "1e999", "9" * 50, "null", "[]", "7", " "]
    for _ in range(400):
        parts = re.split(r'("\w+"|\d+|\W)', content)
        for at in rng.choices(range(len(parts)), k=rng.randint(1, 2)):
            parts[at] = rng.choice(pieces)
        try:
            labels = labels_in(tmp_path, name, "".join(parts))
        except ValueError as error:
            refusals.append(str(error))
        else:
            assert all(label.quad.shape == (4, 2) for label in labels)
            assert all(np.isfinite(label.quad).all() for label in labels)
            assert all(isinstance(label.text, str) for label in labels)
    assert 50 < len(refusals) < 400
    assert all(name in message for message in refusals)
