"""Widens a trained recogniser, or its alphabet, and leaves what it computes as it is."""

from collections.abc import Sequence

import keras
import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.training.recognizer.network import build_recognizer, widths_of

UNSEEN_LOGIT = -8.0
"""The bias of a class that was never trained."""
GATES, DIRECTIONS = 4, 2


def grow(model: keras.Model, widths: Sequence[int] | None = None) -> keras.Model:
    """New channels start at random, and nothing old listens to them until it has learned to."""
    old_widths = widths_of(model)
    if widths and any(new < old for new, old in zip(widths, old_widths, strict=False)):
        raise ValueError(f"a recogniser can only grow from its widths, {old_widths}: {widths}")
    grown = build_recognizer(widths or old_widths)
    for layer in filter(lambda layer: layer.weights, grown.layers):
        inputs = DIRECTIONS if layer.name == "classes" else 1
        outputs = GATES if layer.name.startswith(("forward", "backward")) else 1
        values = []
        for old, new in zip(
            model.get_layer(layer.name).get_weights(), layer.get_weights(), strict=True
        ):
            columns = _places(old.shape[-1], new.shape[-1], outputs)
            if old.ndim == 1:
                new[:] = UNSEEN_LOGIT if layer.name == "classes" else new
                new[columns] = old
            else:
                new *= 0 if layer.name == "classes" else old.std() / new.std()
                new[..., columns] = 0
                new[..., _places(old.shape[-2], new.shape[-2], inputs)[:, None], columns] = old
            values.append(new)
        layer.set_weights(values)
    return grown


def _places(old: int, new: int, blocks: int) -> Array:
    """Where the old channels lie, along an axis that is made of equal blocks."""
    return np.arange(new).reshape(blocks, -1)[:, : old // blocks].ravel()
