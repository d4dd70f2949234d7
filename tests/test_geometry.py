import math

import numpy as np
import pytest

from etv_beam.detection.decoding import decode
from etv_beam.detection.maps import TextMaps
from etv_beam.detection.orientation import orient
from etv_beam.imaging import geometry
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.suppression import suppress
from etv_beam.recognition.alignment import align
from etv_beam.training.detector.targets import make_targets
from etv_beam.training.sample import Sample

seeds = pytest.mark.parametrize("seed", range(20))


def rectangle(centre, width, height, angle):
    return geometry.rotate(geometry.box_quads(-width, -height, width, height) / 2, angle) + centre


def boxes_of(quads, scores):
    return Boxes(np.array(quads), np.array(scores), np.zeros((len(scores), 2)))


def perfect_maps(quads, shape):
    sample = Sample(np.zeros(shape), np.array(quads), np.zeros(len(quads), bool))
    maps = TextMaps(**{name: target[..., :-1] for name, target in make_targets(sample).items()})
    return maps._replace(score=20 * maps.score - 10)


@seeds
def test_a_rectangle_gives_back_its_size_and_angle(seed):
    rng = np.random.default_rng(seed)
    width, height, angle = *rng.uniform(5, 300, 2), rng.uniform(-3.1, 3.1)
    quad = rectangle(rng.uniform(0, 500, 2), width, height, angle)
    measured = geometry.widths(quad), geometry.heights(quad), geometry.angles(quad)
    assert measured == pytest.approx((width, height, angle))
    assert geometry.enclose(quad, angle) == pytest.approx(quad)
    assert math.cos(geometry.angles(geometry.turn(quad, 1)) - angle - math.pi / 2) == pytest.approx(
        1
    )


@seeds
def test_pixels_and_points_move_together(seed):
    rng = np.random.default_rng(seed)
    pixels = np.zeros((400, 400), np.uint8)
    pixels[190:214, 100:124] = 255
    matrix = geometry.affine(rng.uniform(-3, 3), rng.uniform(0.15, 2), (120, 190), (64, 64))
    warped = geometry.warp(pixels, matrix, (128, 128), fill=0)
    centre = (np.indices(warped.shape)[::-1] * warped).sum(axis=(1, 2)) / warped.sum() + 0.5
    assert centre == pytest.approx(geometry.transform(np.array([112, 202]), matrix), abs=0.25)


@seeds
def test_decoding_undoes_the_targets_in_any_direction(seed):
    rng = np.random.default_rng(seed)
    height = rng.uniform(10, 50)
    quad = rectangle((256, 256), height * rng.uniform(2, 8), height, rng.uniform(-3.1, 3.1))
    [found] = orient(decode(perfect_maps([quad], (512, 512)))).quads
    assert found == pytest.approx(quad, abs=3)


def test_a_long_word_is_whole_though_no_cell_sees_both_ends():
    quad = geometry.box_quads(20, 20, 1220, 44)
    maps = perfect_maps([quad], (64, 1280))
    [found] = decode(maps._replace(distances=np.minimum(maps.distances, math.log(100 / 16)))).quads
    assert found == pytest.approx(quad, abs=3)


def test_tightly_set_words_stay_apart():
    quads = [geometry.box_quads(x, y, x + 38, y + 10) for x in (10, 50, 90) for y in (9, 20, 31)]
    assert len(decode(perfect_maps(quads, (64, 160))).scores) == 9


def test_suppression_drops_a_fragment_inside_a_long_word():
    word, fragment = geometry.box_quads(0, 0, 300, 20), geometry.box_quads(40, 1, 80, 19)
    assert suppress(boxes_of([fragment, word], [0.99, 0.9])).scores.tolist() == [0.9]


@seeds
def test_suppression_leaves_no_clash_and_drops_nothing_else(seed):
    rng = np.random.default_rng(seed)
    quads = [
        rectangle(rng.uniform(0, 150, 2), *rng.uniform(10, 70, 2), rng.random()) for _ in range(40)
    ]
    boxes = boxes_of(quads, rng.random(40))
    kept = suppress(boxes)
    every, survivor, shared = geometry.overlaps(boxes.quads, kept.quads)
    smaller = np.minimum(geometry.areas(boxes.quads)[every], geometry.areas(kept.quads)[survivor])
    clashes = np.bincount(every[shared > 0.5 * smaller], minlength=40)
    assert (clashes >= 1).all()
    assert (clashes[np.isin(boxes.scores, kept.scores)] == 1).all()


@pytest.mark.parametrize(
    ("texts", "widths", "expected"),
    [
        (["pay", "-", "today"], [30, 50], [(1, 1), (1, 0), (1, 1)]),
        (["on", "the", "mountainside"], [55, 120], [(2, 1), (1, 1)]),
        (["see", "www.example.org"], [30, 35, 115], [(1, 1), (1, 2)]),
        ([], [30], [(0, 1)]),
    ],
)
def test_words_are_aligned_with_boxes_by_their_lengths(texts, widths, expected):
    assert [(len(words), len(boxes)) for words, boxes in align(texts, widths)] == expected
