"""Synthetic signs, laid in perspective over a photo or a texture."""

import cv2
import numpy as np
from numpy.random import Generator

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.training.augmentation import log_uniform, random_angle, wear
from etv_beam.training.sample import Sample
from etv_beam.training.synthetic.canvas import Canvas, blend
from etv_beam.training.synthetic.lettering import Lettering, pick

MIN_CONTRAST = 55


def texture(rng: Generator, size: int) -> Sample:
    """Blotches of colour with no text."""
    blotches = rng.normal(rng.uniform(40, 215, 3), rng.uniform(3, 45), (*rng.integers(2, 24, 2), 3))
    pixels = cv2.resize(np.clip(blotches, 0, 255).astype(np.uint8), (size, size))
    return Sample(pixels, np.empty((0, 4, 2)), np.empty(0, bool))


def add_signs(rng: Generator, lettering: Lettering, scene: Sample) -> Sample:
    """Add signs where they cover none of the scene's own words, which keep their labels."""
    pixels, quads, ignored = scene
    size = len(pixels)
    taken = list(quads)
    for _ in range(rng.integers(3, 8)):
        canvas = _lay_out(rng, lettering, size)
        if not len(canvas.quads):
            continue
        plate = geometry.enclose(canvas.quads, 0) + geometry.box_quads(-1, -1, 1, 1) * rng.uniform(
            2, 14
        )
        matrix = _place(rng, plate, size)
        outline = geometry.transform(plate, matrix)
        if any(_overlap(outline, other) for other in taken):
            continue
        taken.append(outline)
        pixels = _paint(
            rng, pixels, cv2.warpPerspective(canvas.coverage, matrix, (size, size)), outline
        )
        quads = np.concatenate([quads, geometry.transform(canvas.quads, matrix)])
        ignored = np.concatenate([ignored, canvas.is_mark])
    return Sample(wear(rng, pixels, blur=1.3), quads, ignored)


def _lay_out(rng: Generator, lettering: Lettering, size: int) -> Canvas:
    em = log_uniform(rng, 12, 48) if rng.random() < 0.85 else log_uniform(rng, 48, 150)
    script = lettering.script(rng)
    canvas = Canvas(3 * size, size)
    baseline = 0.0
    for _ in range(rng.choice([1, 1, 2, 3])):
        font = lettering.font(rng, script, max(em * rng.uniform(0.7, 1.1), 11))
        case = pick(rng, (str.upper, str.upper, str.capitalize, str.lower))
        tracking = font.size * rng.uniform(0.05, 0.35) * (script == "latin" and rng.random() < 0.2)
        baseline += font.size * rng.uniform(1.1, 1.4)
        x = font.size * rng.uniform(0.3, 1.5)
        for _ in range(rng.choice([1, 1, 2, 3])):
            word = case(lettering.word(rng, script, numbers=0.15))
            fits = x + font.getlength(word) + tracking * len(word) < 3 * size
            if fits and baseline + 0.3 * font.size < size:
                x = canvas.write(word, x, baseline, font, tracking=tracking)
                x += font.size * rng.uniform(0.35, 0.7) + 2 * tracking
    return canvas


def _place(rng: Generator, plate: Quads, size: int) -> Array:
    """A view of the sign from some side, somewhere in the image."""
    view = np.eye(3)
    view[0, 0] = rng.uniform(0.6, 1.15)
    view[0, 1], view[1, 0] = rng.normal(0, (0.08, 0.12))
    view[2, 0] = rng.uniform(-0.35, 0.35) / geometry.widths(plate)
    placed = geometry.affine(
        random_angle(rng, slanted=0.35, sideways=0.1), target=rng.uniform(0.1, 0.9, 2) * size
    )
    return np.asarray(placed @ view @ geometry.affine(source=plate.mean(axis=0)))


def _paint(rng: Generator, pixels: Pixels, coverage: Pixels, outline: Quads) -> Pixels:
    plate = cv2.fillConvexPoly(np.zeros_like(coverage), outline.astype(np.int32), 255, cv2.LINE_AA)
    if rng.random() < 0.55:
        pixels = blend(pixels, rng.uniform(0, 255, 3), plate * rng.uniform(0.75, 1))
    behind = float(np.mean(cv2.mean(pixels, plate)[:3]))
    shades = np.flatnonzero(np.abs(np.arange(256) - behind) > MIN_CONTRAST)
    colour = np.clip(rng.choice(shades) + rng.normal(0, 25, 3), 0, 255)
    if rng.random() < 0.2:
        shadow = np.roll(cv2.dilate(coverage, np.ones((3, 3))), rng.integers(0, 3), axis=(0, 1))
        pixels = blend(pixels, 255 - colour, shadow)
    return blend(pixels, colour, coverage)


def _overlap(first: Quads, second: Quads) -> bool:
    return cv2.intersectConvexConvex(first.astype(np.float32), second.astype(np.float32))[0] > 0
