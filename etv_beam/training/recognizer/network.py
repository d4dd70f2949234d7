"""The recogniser, built only from what Tesseract's own networks can compute.

Tesseract pads each convolution with noise. At the line's ends this network does the same. Above
and below, it leaves the padded rows out, and the export gives them zero weights.
"""

import string
from typing import Any

import keras
from keras import KerasTensor, layers, ops

from etv_beam.imaging.crops import CONTEXT_HEIGHT
from etv_beam.training.synthetic.lettering import ACCENTED, SIGNS

NAME = "recognizer"
ALPHABET = string.digits + string.ascii_letters + string.punctuation + ACCENTED + SIGNS
# Tesseract reserves the first three classes: the space, one that stays unused, and CTC's blank.
CLASSES = (" ", "", "", *ALPHABET)
BLANK = 2
STRIDE = 4
CEILING = 3.0
"""Tesseract's int8 activations end at 1. The export scales this to that."""
LSTM_UNITS = 128
LSTM_SPREAD = 0.16
"""A trained LSTM's weights have about this deviation, and Muon keeps the one they start with."""


@keras.saving.register_keras_serializable("etv_beam")
class NoisePadding(layers.Layer):
    def __init__(self, rows: int, columns: int, amplitude: float, **settings: Any) -> None:
        super().__init__(**settings)
        self.rows, self.columns, self.amplitude = rows, columns, amplitude
        self.seed = keras.random.SeedGenerator(name="seed")

    def call(self, x: KerasTensor) -> KerasTensor:
        for axis, size in ((1, self.rows), (2, self.columns)):
            if size:
                shape = [size if index == axis else n for index, n in enumerate(ops.shape(x))]
                before, after = (
                    keras.random.uniform(shape, -self.amplitude, self.amplitude, x.dtype, self.seed)
                    for _ in range(2)
                )
                x = ops.concatenate([before, x, after], axis)
        return x

    def compute_output_shape(self, shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return shape[0], shape[1] + 2 * self.rows, None, shape[3]


@keras.saving.register_keras_serializable("etv_beam")
class Recurrence(layers.Layer):
    """An LSTM's cell without its input weights, which are faster applied to a line at once."""

    state_size = (LSTM_UNITS, LSTM_UNITS)

    def build(self, _: object) -> None:
        self.kernel = self.add_weight((LSTM_UNITS, 4 * LSTM_UNITS), _spread(), name="kernel")

    def call(self, gates: KerasTensor, states: list[KerasTensor]) -> tuple[Any, list[Any]]:
        shown, memory = states
        entry, forget, news, output = ops.split(gates + shown @ self.kernel, 4, axis=-1)
        memory = ops.sigmoid(forget) * memory + ops.sigmoid(entry) * ops.tanh(news)
        shown = ops.sigmoid(output) * ops.tanh(memory)
        return shown, [shown, memory]


def _spread() -> keras.Initializer:
    return keras.initializers.RandomNormal(stddev=LSTM_SPREAD)


def build_recognizer(precision: str = "float32") -> keras.Model:
    """Map a line with values from -1 to 1 to the logits of `CLASSES` at every fourth column."""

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
            4 * LSTM_UNITS, kernel_initializer=_spread(), dtype=precision, name=f"{name}_gates"
        )(x)
        return layers.RNN(Recurrence(name=f"{name}_cell"), return_sequences=True, name=name)(gates)

    line = keras.Input((CONTEXT_HEIGHT, None, 1), name="line")
    x = conv(line, "stem", 48, (6, 6), pool=(2, 2))
    x = conv(x, "strokes", 64, (3, 3))
    x = conv(x, "shapes", 96, (3, 3), pool=(2, 1))
    x = conv(x, "letters", 320, (4, 3))
    x = conv(x, "pairs", 192, (1, 3))
    x = ops.squeeze(x, 1)
    x = layers.Concatenate()([lstm(x, "forward"), ops.flip(lstm(ops.flip(x, 1), "backward"), 1)])
    return keras.Model(line, {"letters": layers.Dense(len(CLASSES), name="classes")(x)}, name=NAME)
