"""Training batches. Each depends on the seed and its step alone, which makes resuming exact."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from etv_beam import geometry
from etv_beam.arrays import Array
from etv_beam.training.augmentation import mirror, random_crop, recolour
from etv_beam.training.datasets import LabelledImage
from etv_beam.training.line_splitting import split_line
from etv_beam.training.recipe import Recipe
from etv_beam.training.sample import Sample
from etv_beam.training.synthetic.lettering import lettering_for, pick
from etv_beam.training.synthetic.pages import synthetic_page
from etv_beam.training.synthetic.signs import add_signs, texture
from etv_beam.training.targets import make_targets

MAX_SIDE = 1600
"""Larger images are shrunk to this on loading, which bounds the cache."""


class Batches:
    """Crops of real images, in proportion to their folders' weights, mixed with synthetic ones."""

    def __init__(self, recipe: Recipe, folders: Sequence[Sequence[LabelledImage]]) -> None:
        self._recipe = recipe
        self._folders = folders
        self._load = lru_cache(maxsize=recipe.cached_images)(load_sample)
        self._lettering = lettering_for(recipe)

    def __getitem__(self, step: int) -> tuple[Array, dict[str, Array]]:
        rng = np.random.default_rng([self._recipe.seed, step])
        # Evenly spread draws give every batch the same mix, which steadies batch norm.
        count = self._recipe.batch_size
        samples = [self._sample(rng, kind) for kind in (np.arange(count) + rng.random()) / count]
        targets = [make_targets(sample) for sample in samples]
        images = np.stack([sample.pixels for sample in samples]).astype(np.float32)
        return images, {name: np.stack([t[name] for t in targets]) for name in targets[0]}

    def _sample(self, rng: Generator, kind: float) -> Sample:
        recipe, size = self._recipe, self._recipe.crop_size
        if self._lettering and kind < recipe.synthetic_pages:
            return synthetic_page(rng, self._lettering, size)
        if self._lettering and kind < recipe.synthetic:
            on_photo = self._folders and rng.random() < 0.85
            scene = random_crop(rng, self._real(rng), size, 0) if on_photo else texture(rng, size)
            return add_signs(rng, self._lettering, scene)
        crop = random_crop(rng, self._real(rng), size)
        if rng.random() < recipe.flips:
            crop = mirror(crop)
        return crop._replace(pixels=recolour(rng, crop.pixels))

    def _real(self, rng: Generator) -> Sample:
        return self._load(
            pick(rng, self._folders[rng.choice(len(self._folders), p=self._recipe.shares)])
        )


def load_sample(image: LabelledImage) -> Sample:
    pixels, labels = image.load(), image.labels
    if image.by_line:
        labels = [word for line in labels for word in split_line(pixels, line)]
    quads = np.reshape([label.quad for label in labels], (-1, 4, 2))
    if (scale := MAX_SIDE / max(pixels.shape)) < 1:
        size = (round(pixels.shape[1] * scale), round(pixels.shape[0] * scale))
        pixels, quads = geometry.warp(pixels, geometry.affine(scale=scale), size), quads * scale
    return Sample(pixels, quads, np.array([label.ignored for label in labels], bool))
