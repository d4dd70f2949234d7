"""Batches for the small detector: print alone, near level, at the sizes at which it is scanned."""

import numpy as np
from numpy.random import Generator

from etv_beam.imaging import geometry
from etv_beam.imaging.ink import grey, rgb
from etv_beam.training.augmentation import log_uniform, random_angle, recolour, wear
from etv_beam.training.detector.batches import ANYWHERE, WORN, Batches
from etv_beam.training.detector.collage import clip_words
from etv_beam.training.sample import Sample
from etv_beam.training.synthetic.lettering import pick
from etv_beam.training.synthetic.pages import synthetic_page

WORD_HEIGHTS = (9.5, 27)
"""The range of a page's usual word, in pixels."""
MAX_ZOOM = 1.5
TILT = 0.015
TURNED = 0.1
"""The share of crops that lie at any angle, so that such a page is seen to."""


class PageBatches(Batches):
    def _sample(self, rng: Generator, kind: float) -> Sample:
        size = self._recipe.crop_size
        if self._lettering and kind < self._recipe.synthetic:
            sample = synthetic_page(rng, self._lettering, size)
        else:
            sample = self._real(rng, (size, size))
        return sample._replace(pixels=rgb(grey(sample.pixels)))

    def _real(self, rng: Generator, size: tuple[int, int]) -> Sample:
        page = self._load(pick(rng, self._folders[self._folder(rng)]))
        words = page.quads[~page.ignored]
        scale, centre = 1.0, rng.uniform(0.05, 0.95, 2) * page.pixels.shape[1::-1]
        if len(words):
            usual = float(np.median(geometry.heights(words)))
            scale = min(log_uniform(rng, *WORD_HEIGHTS) / usual, MAX_ZOOM)
            if rng.random() > 2 * ANYWHERE:
                centre = (
                    words[rng.integers(len(words)), 0] + rng.uniform(-0.4, 0.4, 2) * size / scale
                )
        angle = random_angle(rng, 0.5, 0.5) if rng.random() < TURNED else rng.normal(0, TILT)
        scales = (scale * log_uniform(rng, 0.85, 1.15), scale)
        matrix = geometry.affine(angle, scales, centre, np.divide(size, 2))
        pixels = geometry.warp(page.pixels, matrix, size, fill=pick(rng, (0, 255, 255)))
        if rng.random() < 0.5:
            pixels = recolour(rng, pixels)
        if rng.random() < WORN:
            pixels = wear(rng, pixels, blur=1.0)
        return clip_words(Sample(pixels, geometry.transform(page.quads, matrix), page.ignored))
