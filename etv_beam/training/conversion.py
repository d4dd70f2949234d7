"""From functions of a Keras model to LiteRT's converter."""

import contextlib
import io
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence

import keras
import tensorflow as tf

Function = tuple[Callable[..., dict[str, tf.Tensor]], Sequence[tf.TensorSpec]]


@contextlib.contextmanager
def int8_converter(
    model: keras.Model, functions: Mapping[str, Function]
) -> Iterator[tf.lite.TFLiteConverter]:
    """Each function becomes the signature of its name."""
    with tempfile.TemporaryDirectory() as saved:
        with contextlib.redirect_stdout(io.StringIO()):
            archive = keras.export.ExportArchive()
            archive.track(model)
            for name, (function, inputs) in functions.items():
                archive.add_endpoint(name, function, inputs)
            archive.write_out(saved)
        converter = tf.lite.TFLiteConverter.from_saved_model(saved, signature_keys=list(functions))
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        yield converter
