"""From a checkpoint to the files that read pages."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from etv_beam.datasets.folders import fitted, load_folder
from etv_beam.detection.network import IMAGENET_MEAN, is_small, load_east, with_precision
from etv_beam.imaging.arrays import Array
from etv_beam.training import checkpoint
from etv_beam.training.conversion import int8_converter
from etv_beam.training.detector.batches import Batches
from etv_beam.training.detector.equalising import equalise
from etv_beam.training.detector.page_batches import PageBatches
from etv_beam.training.recipe import Recipe
from etv_beam.training.recognizer.dictionary import to_lexicon, vocabulary
from etv_beam.training.recognizer.growing import grow
from etv_beam.training.recognizer.litert import to_litert
from etv_beam.training.recognizer.network import NAME as RECOGNIZER
from etv_beam.training.recognizer.traineddata import to_traineddata
from etv_beam.training.tables import network as tables
from etv_beam.weights import (
    INT8_FILE,
    KERAS_FILE,
    RECOGNIZER_INT8_FILE,
    RECOGNIZER_KERAS_FILE,
    SMALL_INT8_FILE,
    SMALL_KERAS_FILE,
    TABLES_INT8_FILE,
    TABLES_KERAS_FILE,
    TRAINEDDATA_FILE,
    WORDS_FILE,
)

CALIBRATION_BATCHES = 3
"""More would widen the ranges for the sake of rare peaks."""


def export(source: Path, output: Path, recipe: Recipe) -> list[Path]:
    """Write a checkpoint or a Keras file as a Keras file and in int8, for LiteRT.

    The detector's ranges are measured on the recipe's data. The recogniser is also written as a
    Tesseract model, whose dictionary has the recipe's words.
    """
    is_keras = source.suffix == ".keras"
    trained = (
        keras.saving.load_model(source, compile=False)
        if is_keras
        else checkpoint.load_model(source)
    )
    output.mkdir(parents=True, exist_ok=True)
    if trained.name == tables.NAME:
        return _export_tables(trained, output)
    folders = [fitted(load_folder(data.folder)) for data in recipe.data]
    if trained.name == RECOGNIZER:
        shipped = (RECOGNIZER_KERAS_FILE, RECOGNIZER_INT8_FILE, TRAINEDDATA_FILE, WORDS_FILE)
        keras_file, int8_file, traineddata, lexicon = files = [output / f.name for f in shipped]
        trained = grow(trained)  # to today's alphabet
        trained.save(keras_file)
        int8_file.write_bytes(to_litert(trained))
        words = vocabulary(recipe.words, recipe.prose, chain(*folders))
        traineddata.write_bytes(to_traineddata(trained, words))
        lexicon.write_text(to_lexicon(words), "ascii")
    else:
        names, batches = (KERAS_FILE, INT8_FILE), Batches
        if is_small(trained):
            names, batches = (SMALL_KERAS_FILE, SMALL_INT8_FILE), PageBatches
        keras_file, int8_file = files = [output / file.name for file in names]
        with_precision(trained, "float16").save(keras_file)
        int8_file.write_bytes(_quantise(load_east(keras_file), batches(recipe, folders)))
    return files


def _export_tables(model: keras.Model, output: Path) -> list[Path]:
    """Weights are int8. Activations are rounded as they come, which needs no calibration."""
    keras_file, int8_file = files = [output / f.name for f in (TABLES_KERAS_FILE, TABLES_INT8_FILE)]
    model.save(keras_file)
    signature = [tf.TensorSpec(given.shape, given.dtype, given.name) for given in model.inputs]
    functions = {"serving_default": (lambda *inputs: dict(model([*inputs])), signature)}
    with int8_converter(model, functions) as converter:
        int8_file.write_bytes(converter.convert())
    return files


def _with_blocked_stem(model: keras.Model) -> Callable[[tf.Tensor], dict[str, tf.Tensor]]:
    """The same function, with its 7x7 stem as a 3x3 layer over blocks of 4x4 pixels.

    LiteRT is slow over three channels, and builds a table of 49 pointers an output for each new
    size of image. Each block gives the stem's 2x2 outputs.
    """
    kernel, bias = model.get_layer("stem").get_weights()
    window = np.zeros((12, 12, 3, 2, 2, len(bias)), np.float32)
    for down, across in np.ndindex(2, 2):
        window[2 * down + 1 :, 2 * across + 1 :][:7, :7, :, down, across] = kernel
    blocked = window.reshape(3, 4, 3, 4, 3, -1).swapaxes(1, 2).reshape(3, 3, 48, -1)
    rest = keras.Model(model.get_layer("stem_relu").output, model.output)

    def run(image: tf.Tensor) -> dict[str, tf.Tensor]:
        blocks = tf.nn.space_to_depth(image, 4) - np.tile(np.array(IMAGENET_MEAN, np.float32), 16)
        features = tf.nn.bias_add(tf.nn.conv2d(blocks, blocked, 1, "SAME"), np.tile(bias, 4))
        return dict(rest(tf.nn.depth_to_space(tf.nn.relu(features), 2)))

    return run


def _quantise(model: keras.Model, batches: Batches) -> bytes:
    samples = [batches[step][0] for step in range(CALIBRATION_BATCHES)]
    run = model
    if not is_small(model):
        equalise(model, samples)
        run = _with_blocked_stem(model)

    def calibration() -> Iterator[dict[str, Array]]:
        for images in samples:
            # The full range, so that the model's uint8 input is the pixels as they are.
            images[0, 0, :2] = [[0], [255]]
            yield from ({"image": image[None]} for image in images)

    signature = [tf.TensorSpec((1, None, None, 3), name="image")]
    functions = {"serving_default": (lambda image: dict(run(image)), signature)}
    with int8_converter(model, functions) as converter:
        converter.representative_dataset = calibration
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = tf.uint8
        return bytes(converter.convert())
