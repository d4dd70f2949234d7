"""Training batches. Each depends on the seed and its step alone, which makes resuming exact."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import chain

import numpy as np
from numpy.random import Generator

from etv_beam.datasets.folders import LabelledImage
from etv_beam.datasets.line_splitting import split_line
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads
from etv_beam.training.augmentation import mirror, random_crop, recolour, wear
from etv_beam.training.detector.collage import collage
from etv_beam.training.detector.targets import make_targets
from etv_beam.training.recipe import Recipe
from etv_beam.training.sample import Sample
from etv_beam.training.synthetic.lettering import lettering_for, pick
from etv_beam.training.synthetic.pages import synthetic_page
from etv_beam.training.synthetic.signs import add_signs, texture

MAX_SIDE = 1600
"""Larger images are shrunk to this on loading, which bounds the cache."""
IN_COLLAGES = 0.7
"""Of the real samples. The others are whole crops, which show long words and wide context."""
ANYWHERE, AT_MISTAKES = 0.12, 0.35
"""Shares of the real crops. The others show a word."""
WORN = 0.3
CROWD = 12
"""Words beyond these do not get an image chosen more often."""
NOWHERE = np.empty((0, 4, 2))


class Batches:
    """Crops of real images, in proportion to their folders' weights, mixed with synthetic ones."""

    def __init__(self, recipe: Recipe, folders: Sequence[Sequence[LabelledImage]]) -> None:
        self._recipe = recipe
        self._folders = folders
        self._load = lru_cache(maxsize=recipe.cached_images)(load_sample)
        self._lettering = lettering_for(recipe)
        self._mistakes = {image: self._mine(image) for image in chain(*folders)}
        self._by_words = [_once_a_spot(images, _count_words) for images in folders]
        self._by_mistakes = [
            _once_a_spot(images, lambda image: len(self._mistakes[image])) for images in folders
        ]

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
            scene = self._background(rng) if on_photo else texture(rng, size)
            return add_signs(rng, self._lettering, scene)
        if kind < recipe.synthetic + (1 - recipe.synthetic) * IN_COLLAGES:
            return collage(rng, size, partial(self._real, rng))
        return self._real(rng, (size, size))

    def _background(self, rng: Generator) -> Sample:
        image, size = pick(rng, self._folders[self._folder(rng)]), self._recipe.crop_size
        return random_crop(rng, self._load(image), (size, size), NOWHERE)

    def _real(self, rng: Generator, size: tuple[int, int]) -> Sample:
        folder, aim = self._folder(rng), rng.random()
        if aim < ANYWHERE or not self._by_words[folder]:
            sample, spots = self._load(pick(rng, self._folders[folder])), NOWHERE
        elif aim < ANYWHERE + AT_MISTAKES and self._by_mistakes[folder]:
            image = pick(rng, self._by_mistakes[folder])
            sample, spots = self._load(image), self._mistakes[image]
        else:
            sample = self._load(pick(rng, self._by_words[folder]))
            spots = sample.quads[~sample.ignored]
        crop = random_crop(rng, sample, size, spots)
        if rng.random() < self._recipe.flips:
            crop = mirror(crop)
        pixels = recolour(rng, crop.pixels)
        return crop._replace(pixels=wear(rng, pixels, blur=1.4) if rng.random() < WORN else pixels)

    def _folder(self, rng: Generator) -> int:
        return int(rng.choice(len(self._folders), p=self._recipe.shares))

    def _mine(self, image: LabelledImage) -> Quads:
        weights = self._recipe.mine
        # Where words were cut from lines by program, a disagreement is as often the label's fault.
        if weights is None or image.by_line:
            return NOWHERE
        from etv_beam.training.detector.mining import find_mistakes  # needs the reading libraries

        return find_mistakes(None if weights == "shipped" else weights, self._load(image))


def _count_words(image: LabelledImage) -> int:
    return sum(not label.ignored for label in image.labels)


def _once_a_spot(
    images: Sequence[LabelledImage], count: Callable[[LabelledImage], int]
) -> list[LabelledImage]:
    return [image for image in images for _ in range(min(count(image), CROWD))]


def load_sample(image: LabelledImage) -> Sample:
    pixels, labels = image.load(), image.labels
    if image.by_line:
        labels = [word for line in labels for word in split_line(pixels, line)]
    quads = np.reshape([label.quad for label in labels], (-1, 4, 2))
    if (scale := MAX_SIDE / max(pixels.shape)) < 1:
        size = (round(pixels.shape[1] * scale), round(pixels.shape[0] * scale))
        pixels, quads = geometry.warp(pixels, geometry.affine(scale=scale), size), quads * scale
    return Sample(pixels, quads, np.array([label.ignored for label in labels], bool))
