"""What the detector is shown in training, and what it is asked to say about it."""

import numpy as np
import pytest

from etv_beam.datasets.folders import load_folder
from etv_beam.imaging import geometry
from etv_beam.training.augmentation import random_crop
from etv_beam.training.detector.batches import Batches
from etv_beam.training.detector.collage import clip_words, collage
from etv_beam.training.detector.mining import find_mistakes
from etv_beam.training.detector.targets import make_targets
from etv_beam.training.recipe import Recipe, Source
from etv_beam.training.sample import Sample
from tests.drawing import draw


def sample_of(boxes, pixels):
    return Sample(pixels, geometry.box_quads(*np.transpose(boxes)), np.zeros(len(boxes), bool))


def test_words_end_with_the_picture_and_stumps_are_ignored():
    boxes = [
        (10, 10, 50, 20),
        (60, 30, 160, 40),
        (95, 45, 160, 55),
        (10, 56, 50, 66),
        (120, 10, 160, 20),
    ]
    clipped = clip_words(sample_of(boxes, np.zeros((60, 100, 3), np.uint8)))
    assert clipped.ignored.tolist() == [False, False, True, True]
    assert clipped.quads[0] == pytest.approx(geometry.box_quads(*boxes[0]))
    assert clipped.quads[1] == pytest.approx(geometry.box_quads(60, 30, 100, 40))


@pytest.mark.parametrize("seed", range(5))
def test_a_collages_boxes_lie_on_its_words(seed):
    rng, pixels = np.random.default_rng(seed), np.zeros((900, 900, 3), np.uint8)
    pixels[440:460, 420:480] = (255, 0, 0)
    photo = sample_of([(420, 440, 480, 460)], pixels)
    made = collage(rng, 320, lambda size: random_crop(rng, photo, size, photo.quads))
    columns, rows = made.quads.mean(axis=1).astype(int).T
    assert len(made.quads) == 6
    assert (made.pixels[rows, columns] == (255, 0, 0)).all()


def test_the_gap_between_close_words_weighs_more_than_other_background():
    pair = sample_of([(8, 20, 56, 44), (62, 20, 120, 44)], np.zeros((64, 128, 3), np.uint8))
    row = make_targets(pair)["score"][8]
    assert row[[0, 31]].tolist() == [[0, 1], [0, 1]]
    assert row[14, 0] == 0
    assert row[14, 1] >= 2
    assert row[[8, 22], 0].tolist() == [1, 1]


def test_mining_finds_the_label_that_the_detector_misses_and_not_the_one_it_finds():
    pixels = np.asarray(draw("Lemons", canvas=(256, 128)))
    found, missed = (40, 42, 150, 70), (170, 90, 250, 120)
    mistakes = find_mistakes(None, sample_of([found, missed], pixels))
    assert mistakes == pytest.approx(geometry.box_quads(*missed)[None])


def test_a_mined_run_shows_the_missed_word_more_often(tmp_path):
    page = draw("Lemons", canvas=(900, 700)).convert("RGB")
    page.paste("red", (700, 600, 780, 630))
    page.save(tmp_path / "a.png")
    found = "40,42,150,42,150,70,40,70,Lemons\n"
    (tmp_path / "a.txt").write_text(f"{found}700,600,780,600,780,630,700,630,Missed\n")

    def coloured_pixels(mine):
        real = {"synthetic_pages": 0, "synthetic_signs": 0, "batch_size": 200, "crop_size": 96}
        recipe = Recipe(data=(Source(tmp_path),), steps=1, mine=mine, **real)
        images, _ = Batches(recipe, [load_folder(tmp_path)])[0]
        return np.sum(np.ptp(images, axis=-1) > 80)

    assert coloured_pixels("shipped") > 1.15 * coloured_pixels(None)
