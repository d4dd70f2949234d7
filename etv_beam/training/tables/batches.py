"""Batches for the table network: pages' graphs side by side, to a fixed number of pieces."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure.tables.graph import NO_PIECE, routes
from etv_beam.training.recipe import Recipe
from etv_beam.training.synthetic.lettering import pick
from etv_beam.training.tables.examples import UNKNOWN, Example, StoredExample

Batch = tuple[list[Array], dict[str, Array]]

PIECES_A_PAGE = 128
"""What a batch has room for, for each of the recipe's `batch_size`."""
MAX_PIECES = 200
"""Of one page, so that no long table fills a batch. The rest of it is cut off."""
DROPPED_SHARE = 0.04
"""Of the features, that a page loses throughout: real pages are few, and soon known by heart."""


class GraphBatches:
    def __init__(self, recipe: Recipe, folders: Sequence[Sequence[StoredExample]]) -> None:
        self._recipe, self._folders, self._load = recipe, folders, cache(StoredExample.load)

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng([self._recipe.seed, step])
        room = size = self._recipe.batch_size * PIECES_A_PAGE
        pages = []
        while room > PIECES_A_PAGE / 4:
            folder = self._folders[rng.choice(len(self._folders), p=self._recipe.shares)]
            page = self._load(pick(rng, folder))
            count = min(len(page.links), MAX_PIECES, room)
            # The head and the foot of a table are the harder parts.
            start = rng.integers(-count // 2, len(page.links) - count // 2)
            page = _part(page, int(np.clip(start, 0, len(page.links) - count)), count)
            is_kept = rng.random(page.features.shape[1]) > DROPPED_SHARE * rng.integers(2)
            pages.append(page._replace(features=page.features * is_kept))
            room -= count
        return packed(pages, size)


def packed(pages: Sequence[Example], size: int) -> Batch:
    def joined(parts: Sequence[Array], fill: int) -> Array:
        rest = np.full((size - sum(map(len, parts)), *parts[0].shape[1:]), fill, np.int8)
        return np.concatenate([*parts, rest])

    features, links, pieces, pairs = zip(*pages, strict=True)
    starts = np.cumsum([0, *map(len, links)])[:-1]
    moved = [
        np.where(own == NO_PIECE, own, own + at) for own, at in zip(links, starts, strict=True)
    ]
    inputs = [joined(features, 0).astype(np.float32), routes(joined(moved, NO_PIECE))]
    targets = {"pieces": joined(pieces, UNKNOWN), "pairs": joined(pairs, UNKNOWN)}
    return inputs, {name: values.astype(np.float32) for name, values in targets.items()}


def _part(page: Example, start: int, count: int) -> Example:
    features, links, pieces, pairs = (values[start : start + count] for values in page)
    is_lost = (links < start) | (links >= start + count)
    pairs = np.where(is_lost[..., None], UNKNOWN, pairs)
    return Example(features, np.where(is_lost, NO_PIECE, links - start), pieces, pairs)
