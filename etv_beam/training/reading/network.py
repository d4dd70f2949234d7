"""The recogniser, built only from what Tesseract's own networks can compute.

Tesseract pads each convolution with noise. At the line's ends this network does the same. Above
and below, it leaves the padded rows out, and the export gives them zero weights.
"""

import string
from typing import Any

import keras
from keras import KerasTensor, layers, ops

from etv_beam.recognition.crops import CONTEXT_HEIGHT
from etv_beam.training.synthetic.lettering import ACCENTED, SIGNS

NAME = "recognizer"
ALPHABET = string.digits + string.ascii_letters + string.punctuation + ACCENTED + SIGNS
# Tesseract reserves the first three classes: the space, one that stays unused, and CTC's blank.
CLASSES = (" ", "", "", *ALPHABET)
BLANK = 2
STRIDE = 4
CEILING = 3.0
"""Tesseract's int8 activations end at 1. The export scales this to that."""
LSTM_UNITS = 96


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

    line = keras.Input((CONTEXT_HEIGHT, None, 1), name="line")
    x = conv(line, "stem", 48, (6, 6), pool=(2, 2))
    x = conv(x, "strokes", 64, (3, 3))
    x = conv(x, "shapes", 96, (3, 3), pool=(2, 1))
    x = conv(x, "letters", 192, (4, 3))
    x = layers.Bidirectional(layers.LSTM(LSTM_UNITS, return_sequences=True), name="context")(
        x[:, 0]
    )
    return keras.Model(line, {"letters": layers.Dense(len(CLASSES), name="classes")(x)}, name=NAME)
