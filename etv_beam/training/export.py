"""From a checkpoint to the two files that read pages."""

import contextlib
import io
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import keras
import tensorflow as tf

from etv_beam.arrays import Array
from etv_beam.detection.network import load_east, with_precision
from etv_beam.training import checkpoint
from etv_beam.training.batches import Batches
from etv_beam.training.reading.network import NAME as RECOGNIZER
from etv_beam.training.reading.traineddata import to_traineddata
from etv_beam.weights import INT8_FILE, KERAS_FILE, RECOGNIZER_KERAS_FILE, TRAINEDDATA_FILE

CALIBRATION_BATCHES = 8


def export(source: Path, output: Path, calibration: Callable[[], Batches]) -> list[Path]:
    """Write a checkpoint or a Keras file as a Keras file and as its int8 twin.

    That is LiteRT for the detector, which needs batches to measure its ranges on, and a
    Tesseract model for the recogniser.
    """
    is_keras = source.suffix == ".keras"
    trained = (
        keras.saving.load_model(source, compile=False)
        if is_keras
        else checkpoint.load_model(source)
    )
    output.mkdir(parents=True, exist_ok=True)
    if trained.name == RECOGNIZER:
        keras_file, int8_file = output / RECOGNIZER_KERAS_FILE.name, output / TRAINEDDATA_FILE.name
        trained.save(keras_file)
        int8_file.write_bytes(to_traineddata(trained))
    else:
        keras_file, int8_file = output / KERAS_FILE.name, output / INT8_FILE.name
        with_precision(trained, "float16").save(keras_file)
        int8_file.write_bytes(_quantise(load_east(keras_file), calibration()))
    return [keras_file, int8_file]


def _quantise(model: keras.Model, batches: Batches) -> bytes:
    def calibration() -> Iterator[dict[str, Array]]:
        for step in range(CALIBRATION_BATCHES):
            images, _ = batches[step]
            # The full range, so that the model's uint8 input is the pixels as they are.
            images[0, 0, :2] = [[0], [255]]
            yield from ({"image": image[None]} for image in images)

    signature = [tf.TensorSpec((1, None, None, 3), name="image")]
    with tempfile.TemporaryDirectory() as saved:
        with contextlib.redirect_stdout(io.StringIO()):
            archive = keras.export.ExportArchive()
            archive.track(model)
            archive.add_endpoint("serving_default", lambda image: model(image), signature)
            archive.write_out(saved)
        converter = tf.lite.TFLiteConverter.from_saved_model(saved)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = calibration
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = tf.uint8
        return bytes(converter.convert())
