"""Batches of real and synthetic lines, cut as they will be when pages are read."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from etv_beam.datasets.folders import LabelledImage
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.imaging.crops import (
    CONTEXT_HEIGHT,
    CONTEXT_STRIDE,
    Crop,
    network_input,
    with_fixed_levels,
)
from etv_beam.text.alphabet import spell
from etv_beam.training.augmentation import log_uniform, photocopied, wear
from etv_beam.training.recipe import Recipe
from etv_beam.training.recognizer.loss import MAX_LETTERS, encode
from etv_beam.training.recognizer.snippets import snippets
from etv_beam.training.recognizer.teacher import with_teacher_labels
from etv_beam.training.synthetic.languages import Languages
from etv_beam.training.synthetic.lettering import lettering_for, pick
from etv_beam.training.synthetic.lines import Snippet, synthetic_line

BATCHES_PER_DRAW = 16
"""Lines are drawn for several batches at once, so that those of like width can go together."""
MAX_WIDTH = 336
WIDTH_STEP = 8
LOOSE_SHARE = 0.1
"""Of words whose box does not follow their slant."""
COARSE_SHARE, COPIED_SHARE = 0.35, 0.15
"""Of real print, shown as a scan at about 100 DPI would show it, and as a photocopy."""


class LineBatches:
    def __init__(self, recipe: Recipe, folders: Sequence[Sequence[LabelledImage]]) -> None:
        self._recipe = recipe
        if recipe.teacher:
            folders = [[*map(with_teacher_labels, images)] for images in folders]
        self._folders = [list(snippets(images)) for images in folders]
        self._lettering = lettering_for(recipe)
        self._languages = Languages(recipe.languages) if recipe.languages else None
        self._draw = lru_cache(maxsize=1)(self._draw_batches)

    def __getitem__(self, step: int) -> tuple[Array, dict[str, Array]]:
        return self._draw(step // BATCHES_PER_DRAW)[step % BATCHES_PER_DRAW]

    def _draw_batches(self, draw: int) -> list[tuple[Array, dict[str, Array]]]:
        rng, size = np.random.default_rng([self._recipe.seed, draw]), self._recipe.batch_size
        lines: list[tuple[Pixels, Array]] = []
        while len(lines) < size * BATCHES_PER_DRAW:
            snippet = self._snippet(rng)
            text = spell(snippet.text or " ")  # TensorFlow's CTC takes no empty label
            if text is None or len(text) > MAX_LETTERS:
                continue
            line = _jittered(rng, snippet)
            # CTC needs a step for each letter, and a blank between two of a kind.
            steps = len(text) + sum(a == b for a, b in pairwise(text))
            if steps * CONTEXT_STRIDE < line.shape[1] <= MAX_WIDTH:
                lines.append((line, encode(text, snippet.is_caseless)))
        lines.sort(key=lambda line: line[0].shape[1])
        return [
            _stack(lines[size * at : size * (at + 1)]) for at in rng.permutation(BATCHES_PER_DRAW)
        ]

    def _snippet(self, rng: Generator) -> Snippet:
        kind = rng.random()
        if self._lettering and kind < self._recipe.synthetic:
            is_print = kind < self._recipe.synthetic_pages
            return synthetic_line(rng, self._lettering, is_print, self._languages)
        folder = self._folders[rng.choice(len(self._folders), p=self._recipe.shares)]
        return _worn(rng, pick(rng, folder))


def _worn(rng: Generator, snippet: Snippet) -> Snippet:
    pixels = snippet.pixels
    if snippet.is_print and rng.random() < COPIED_SHARE:
        inked = cv2.normalize(255 - pixels, pixels.copy(), 0, 255, cv2.NORM_MINMAX)
        # Only black on white has strokes that a threshold keeps.
        pixels = 255 - photocopied(rng, inked) if np.median(inked) < 30 else pixels
    if snippet.is_print and rng.random() < COARSE_SHARE:
        scale = rng.uniform(0.36, 0.7)
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return snippet._replace(pixels=wear(rng, small, 0.5), quad=snippet.quad * scale)
    return snippet._replace(pixels=wear(rng, pixels, 1.4) if rng.random() < 0.6 else pixels)


def _jittered(rng: Generator, snippet: Snippet) -> Pixels:
    """The line as an imperfect box would cut it, slanted and stretched a little."""
    (left, top), _, (right, bottom), _ = snippet.quad
    height = bottom - top
    slips = rng.normal((-0.03, -0.01, 0.03, 0.01), 0.07) * height
    if snippet.is_print:  # a line's ends are set by its ink, and cut no letter
        slips[::2] = np.abs(slips[::2]) * (-1, 1) / 2
    # The box of a long line is as high as its words' boxes together.
    if snippet.is_print and rng.random() < (0.5 if " " in snippet.text else 0.3):
        slips += rng.uniform(0, 0.14, 4) * (0, -height, 0, height)
    left, top, right, bottom = np.add((left, top, right, bottom), slips)
    tilt = rng.normal(0, min(0.04, 0.12 * height / max(right - left, 1)))
    centre = np.array([left + right, top + bottom]) / 2
    quad = geometry.rotate(geometry.box_quads(left, top, right, bottom) - centre, tilt) + centre
    if not snippet.is_print and rng.random() < LOOSE_SHARE and right - left < 6 * height:
        quad = geometry.enclose(quad, rng.normal(0, 0.13))
    crop = Crop(snippet.pixels, quad, snippet.is_print).with_context()
    shear, width = rng.normal(0, 0.04 if snippet.is_print else 0.1), crop.shape[1]
    stretch = log_uniform(rng, 0.85, 1.12)
    matrix = np.array([[stretch, shear, -shear * CONTEXT_HEIGHT / 2], [0, 1, 0]])
    return cv2.warpAffine(
        crop,
        matrix,
        (max(round(width * stretch), 8), CONTEXT_HEIGHT),
        borderMode=cv2.BORDER_REPLICATE,
    )


def _stack(lines: list[tuple[Pixels, Array]]) -> tuple[Array, dict[str, Array]]:
    width = WIDTH_STEP * math.ceil(max(line.shape[1] for line, _ in lines) / WIDTH_STEP)
    images = []
    for at, (line, _) in enumerate(lines):
        # Stretching keeps the end of the line where Tesseract will have it; the rest is padded.
        stretched = cv2.resize(line, (min(round(1.08 * line.shape[1]), width), CONTEXT_HEIGHT))
        padding = width - stretched.shape[1]
        padded = cv2.copyMakeBorder(stretched, 0, 0, 0, padding, cv2.BORDER_REPLICATE)
        # Every other line is as Tesseract gets it, here as in the network's padding.
        images.append(network_input(with_fixed_levels(padded) if at % 2 else padded))
    return np.stack(images), {"letters": np.stack([target for _, target in lines])}
