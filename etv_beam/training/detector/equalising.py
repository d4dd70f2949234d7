"""Rescales the backbone's channels to like ranges, which leaves its function as it is.

A tensor in int8 has one range for all of its channels, so a loud one would drown the rest.
"""

from collections.abc import Iterable

import keras
import numpy as np

from etv_beam.detection.network import widths_of
from etv_beam.imaging.arrays import Array
from etv_beam.training.detector.bundles import bundles_of

STRENGTH = 0.6
"""At 1 the ranges are equal, and all the unevenness is in the int8 kernels that read them."""
MAX_GAIN = 16


def equalise(model: keras.Model, batches: Iterable[Array]) -> None:
    bundles = list(bundles_of(widths_of(model)))
    peaks = {
        name: keras.ops.max(model.get_layer(name).output, axis=(0, 1, 2))
        for bundle in bundles
        for name in bundle.readers
    }
    probe = keras.Model(model.input, peaks)
    seen = [probe.predict_on_batch(images) for images in batches]
    for bundle in bundles:
        ranges = np.max([batch[name] for batch in seen for name in bundle.readers], axis=0)
        gains = np.maximum(ranges / (ranges.max() or 1), 1 / MAX_GAIN) ** -STRENGTH
        for writer in map(model.get_layer, bundle.writers):
            last = writer if writer.use_bias else model.get_layer(f"{writer.name}_bn")
            # A convolution's kernel and bias, or a batch norm's gain and offset.
            for variable in last.weights[:2]:
                variable.assign(variable * gains)
        for readers in bundle.readers.values():
            for reader in map(model.get_layer, readers):
                reader.kernel.assign(reader.kernel / gains[:, None])
