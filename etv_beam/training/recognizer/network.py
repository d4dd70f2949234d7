"""The recogniser, built only from what Tesseract's own networks can compute.

Tesseract pads each convolution with noise, and LiteRT with zeros. At the line's ends this network
is trained with both. Above and below, it leaves the padded rows out, and Tesseract's
export gives them zero weights.
"""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import KerasTensor, layers, ops

from etv_beam.imaging.arrays import Array
from etv_beam.imaging.crops import CONTEXT_HEIGHT
from etv_beam.text.alphabet import CLASSES

NAME = "recognizer"
WIDTHS = (48, 64, 128, 448, 256, 160)
"""The channels of the five convolutions, and the units of the LSTM in each direction."""
CONVOLUTIONS = ("stem", "strokes", "shapes", "letters", "pairs")
CEILING = 3.0
"""Tesseract's int8 activations end at 1. The export scales this to that."""
LSTM_SPREAD = 0.16
"""A trained LSTM's weights have about this deviation, and Muon keeps the one they start with."""


@keras.saving.register_keras_serializable("etv_beam")
class NoisePadding(layers.Layer):
    def __init__(self, rows: int, columns: int, amplitude: float, **settings: Any) -> None:
        super().__init__(**settings)
        self.rows, self.columns, self.amplitude = rows, columns, amplitude
        self.seed = keras.random.SeedGenerator(name="seed")

    def call(self, x: KerasTensor, training: bool = False) -> KerasTensor:
        # Every other line of a training batch has LiteRT's zeros, and so has inference.
        is_noisy = ops.arange(ops.shape(x)[0]) % 2 * int(training)
        is_noisy = ops.reshape(ops.cast(is_noisy, x.dtype), (-1, 1, 1, 1))
        for axis, size in ((1, self.rows), (2, self.columns)):
            if size:
                shape = [size if index == axis else n for index, n in enumerate(ops.shape(x))]
                before, after = (
                    keras.random.uniform(shape, -self.amplitude, self.amplitude, x.dtype, self.seed)
                    for _ in range(2)
                )
                x = ops.concatenate([before * is_noisy, x, after * is_noisy], axis)
        return x

    def compute_output_shape(self, shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return shape[0], shape[1] + 2 * self.rows, None, shape[3]


@keras.saving.register_keras_serializable("etv_beam")
class Recurrence(layers.Layer):
    """An LSTM's cell without its input weights, which are faster applied to a line at once."""

    def __init__(self, units: int = 128, **settings: Any) -> None:
        """Files of format 1 do not give their units."""
        super().__init__(**settings)
        self.units, self.state_size = units, (units, units)

    def build(self, _: object) -> None:
        self.kernel = self.add_weight((self.units, 4 * self.units), _spread(), name="kernel")

    def call(self, gates: KerasTensor, states: list[KerasTensor]) -> tuple[Any, list[Any]]:
        shown, memory = states
        entry, forget, news, output = ops.split(gates + shown @ self.kernel, 4, axis=-1)
        memory = ops.sigmoid(forget) * memory + ops.sigmoid(entry) * ops.tanh(news)
        shown = ops.sigmoid(output) * ops.tanh(memory)
        return shown, [shown, memory]


def _spread() -> keras.Initializer:
    return keras.initializers.RandomNormal(stddev=LSTM_SPREAD)


def widths_of(model: keras.Model) -> tuple[int, ...]:
    filters = (model.get_layer(name).filters for name in CONVOLUTIONS)
    return (*filters, model.get_layer("forward").cell.units)


def build_recognizer(widths: Sequence[int] = WIDTHS, precision: str = "float32") -> keras.Model:
    """Map a line with values from -1 to 1 to the logits of `CLASSES` at every fourth column."""
    if len(widths) != len(WIDTHS):
        raise ValueError(f"the recogniser has {len(WIDTHS)} widths: {widths}")
    stem, strokes, shapes, letters, pairs, units = widths

    def conv(
        x: KerasTensor,
        name: str,
        filters: int,
        size: tuple[int, int],
        pool: tuple[int, int] | None = None,
    ) -> KerasTensor:
        is_stem = name == "stem"
        padding = (2, 2, 1.0) if is_stem else (0, size[1] // 2, CEILING)
        x = NoisePadding(*padding, dtype=precision, name=f"{name}_padding")(x)
        x = layers.Conv2D(
            filters, size, 2 if is_stem else 1, use_bias=False, dtype=precision, name=name
        )(x)
        if pool:
            # Batch norm without a gain keeps order, so it may follow the pooling and do less work.
            x = layers.MaxPooling2D(pool, dtype=precision)(x)
        x = layers.BatchNormalization(
            momentum=0.97, scale=False, dtype=precision, name=f"{name}_bn"
        )(x)
        return layers.ReLU(CEILING, dtype=precision)(x)

    def lstm(x: KerasTensor, name: str) -> KerasTensor:
        gates = layers.Dense(
            4 * units, kernel_initializer=_spread(), dtype=precision, name=f"{name}_gates"
        )(x)
        return layers.RNN(Recurrence(units, name=f"{name}_cell"), return_sequences=True, name=name)(
            gates
        )

    line = keras.Input((CONTEXT_HEIGHT, None, 1), name="line")
    x = conv(line, "stem", stem, (6, 6), pool=(2, 2))
    x = conv(x, "strokes", strokes, (3, 3))
    x = conv(x, "shapes", shapes, (3, 3), pool=(2, 1))
    x = conv(x, "letters", letters, (4, 3))
    x = conv(x, "pairs", pairs, (1, 3))
    x = ops.squeeze(x, 1)
    x = layers.Concatenate()([lstm(x, "forward"), ops.flip(lstm(ops.flip(x, 1), "backward"), 1)])
    return keras.Model(line, {"letters": layers.Dense(len(CLASSES), name="classes")(x)}, name=NAME)


def folded(model: keras.Model, name: str) -> tuple[Array, Array]:
    """A convolution with its batch norm, for activations that end at 1 and not at the ceiling."""
    [kernel], norm = model.get_layer(name).get_weights(), model.get_layer(f"{name}_bn")
    bias, mean, variance = norm.get_weights()
    scale = 1 / np.sqrt(variance + norm.epsilon)
    return kernel * scale, (bias - mean * scale) / CEILING
