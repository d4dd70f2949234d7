"""Writes the Keras recogniser for LiteRT, as the three functions that `recognition.lstm` calls."""

import keras
import numpy as np
import tensorflow as tf

from etv_beam.imaging.arrays import Array
from etv_beam.imaging.crops import CONTEXT_HEIGHT, CONTEXT_STRIDE
from etv_beam.training.conversion import Function, int8_converter
from etv_beam.training.recognizer.network import CEILING, CONVOLUTIONS, folded, widths_of

RELU_END = 6
"""LiteRT fuses a ReLU that ends here with its convolution, so activations are scaled to it."""


def to_litert(model: keras.Model) -> bytes:
    """Weights are int8. Activations are rounded as they come, which needs no calibration."""
    *_, depth, units = widths_of(model)
    convolutions = {name: folded(model, name) for name in CONVOLUTIONS}

    def features(band: tf.Tensor, in_line: tf.Tensor) -> dict[str, tf.Tensor]:
        """The band brings its own margins. `in_line` is 0 at the steps that part its lines."""
        kernel, bias = convolutions["stem"]
        x = tf.nn.conv2d(
            tf.nn.space_to_depth(band, CONTEXT_STRIDE),
            _over_blocks(kernel) * (RELU_END / CEILING),
            1,
            "VALID",
        )
        x = tf.nn.relu6(tf.nn.bias_add(x, np.tile(bias * RELU_END, 4)))
        x = tf.nn.max_pool2d(tf.nn.depth_to_space(x, 2), 2, 2, "VALID")
        for name in CONVOLUTIONS[1:]:
            kernel, bias = convolutions[name]
            x = tf.nn.conv2d(x * in_line, kernel, 1, "VALID")
            x, in_line = tf.nn.relu6(tf.nn.bias_add(x, bias * RELU_END)), in_line[:, :, 1:-1]
            x = tf.nn.max_pool2d(x, (2, 1), (2, 1), "VALID") if name == "shapes" else x
        return {"features": tf.reshape(x, (-1, depth)) * (CEILING / RELU_END)}

    def step(features: tf.Tensor, state: tf.Tensor) -> dict[str, tf.Tensor]:
        """Both directions, side by side. A state is their outputs and then their memories."""
        parts = tf.split(state, 4, axis=1)
        for at, (name, seen) in enumerate(
            zip(("forward", "backward"), tf.split(features, 2, axis=1), strict=True)
        ):
            gates = model.get_layer(f"{name}_gates")(seen)
            _, parts[at::2] = model.get_layer(name).cell(gates, parts[at::2])
        return {"state": tf.concat(parts, axis=1)}

    def classify(outputs: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"chances": tf.nn.softmax(model.get_layer("classes")(outputs))}

    def rows(**widths: int) -> list[tf.TensorSpec]:
        return [tf.TensorSpec((None, width), name=name) for name, width in widths.items()]

    band = tf.TensorSpec((1, CONTEXT_HEIGHT + 4, None, 1), name="band")
    functions: dict[str, Function] = {
        "features": (features, [band, tf.TensorSpec((1, 1, None, 1), name="in_line")]),
        "step": (step, rows(features=2 * depth, state=4 * units)),
        "classify": (classify, rows(outputs=2 * units)),
    }
    with int8_converter(model, functions) as converter:
        return bytes(converter.convert())


def _over_blocks(kernel: Array) -> Array:
    """The 6x6 stem of stride 2 as a 2x2 layer over blocks of 4x4 pixels, with 2x2 outputs each.

    LiteRT is slow over one channel.
    """
    window = np.zeros((8, 8, 2, 2, kernel.shape[-1]), np.float32)
    for down, across in np.ndindex(2, 2):
        window[2 * down :, 2 * across :][:6, :6, down, across] = kernel[:, :, 0]
    return window.reshape(2, 4, 2, 4, -1).swapaxes(1, 2).reshape(2, 2, 16, -1)
