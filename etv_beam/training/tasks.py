"""What differs between training the detectors, the recogniser and the table network."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import keras

from etv_beam.datasets.folders import load_folder
from etv_beam.detection.network import (
    SMALL_WIDTHS,
    build_east,
    load_east,
    widths_of,
    with_precision,
)
from etv_beam.evaluation.scores import Tally
from etv_beam.imaging.arrays import Array
from etv_beam.training import optimizers
from etv_beam.training.detector.batches import Batches
from etv_beam.training.detector.losses import LOSSES
from etv_beam.training.detector.page_batches import PageBatches
from etv_beam.training.detector.pruning import prune
from etv_beam.training.recipe import Recipe
from etv_beam.training.recognizer import network
from etv_beam.training.recognizer.batches import BATCHES_PER_DRAW, LineBatches
from etv_beam.training.recognizer.growing import grow
from etv_beam.training.recognizer.loss import ctc_loss
from etv_beam.training.tables import network as tables
from etv_beam.training.tables.batches import GraphBatches
from etv_beam.training.tables.examples import load_examples
from etv_beam.training.validation import validate_detector, validate_recognizer, validate_tables
from etv_beam.weights import KERAS_FILE, RECOGNIZER_KERAS_FILE, SMALL_KERAS_FILE, TABLES_KERAS_FILE

PRUNING_BATCHES = 20


class BatchSource(Protocol):
    def __getitem__(self, step: int) -> tuple[Any, dict[str, Array]]: ...


class Task(NamedTuple):
    batches: Callable[[Recipe, Sequence[Sequence[Any]]], BatchSource]
    first_model: Callable[[Recipe, BatchSource], keras.Model]
    with_precision: Callable[[keras.Model, str], keras.Model]
    losses: Mapping[str, Callable[..., object]]
    optimizer: Callable[[str], optimizers.Setup]
    validate: Callable[[keras.Model, Sequence[Any]], Tally]
    lookahead: int = 1
    """Batches that are made while the network trains."""
    load: Callable[[Path], Sequence[Any]] = load_folder
    """A folder's samples, each of which says if it `is_held_out`."""


def _first_detector(recipe: Recipe, batches: BatchSource) -> keras.Model:
    if recipe.start == "imagenet":
        from etv_beam.training.detector.imagenet import east_from_imagenet  # needs the train extra

        model = east_from_imagenet()
    else:
        model = load_east(KERAS_FILE if recipe.start == "shipped" else Path(recipe.start))
    if recipe.widths and recipe.widths != widths_of(model):
        model = prune(model, recipe.widths, (batches[step][0] for step in range(PRUNING_BATCHES)))
    return model


def _first_small_detector(recipe: Recipe, _: BatchSource) -> keras.Model:
    if recipe.start == "random":
        return build_east(recipe.widths or SMALL_WIDTHS)
    return load_east(SMALL_KERAS_FILE if recipe.start == "shipped" else Path(recipe.start))


def _first_recognizer(recipe: Recipe, _: BatchSource) -> keras.Model:
    if recipe.start == "random":
        return network.build_recognizer(recipe.widths or network.WIDTHS)
    file = RECOGNIZER_KERAS_FILE if recipe.start == "shipped" else recipe.start
    return grow(keras.saving.load_model(file, compile=False), recipe.widths)


def _recognizer_with_precision(model: keras.Model, precision: str) -> keras.Model:
    copy = network.build_recognizer(network.widths_of(model), precision)
    copy.set_weights(model.get_weights())
    return copy


def _first_table_network(recipe: Recipe, _: BatchSource) -> keras.Model:
    if recipe.start == "random":
        return tables.build_network(recipe.widths or tables.WIDTHS)
    file = TABLES_KERAS_FILE if recipe.start == "shipped" else recipe.start
    return keras.saving.load_model(file, compile=False)


TASKS = {
    "detector": Task(
        Batches,
        _first_detector,
        with_precision,
        LOSSES,
        optimizers.for_detector,
        validate_detector,
    ),
    "small-detector": Task(
        PageBatches,
        _first_small_detector,
        with_precision,
        LOSSES,
        optimizers.for_small_detector,
        validate_detector,
    ),
    "recognizer": Task(
        LineBatches,
        _first_recognizer,
        _recognizer_with_precision,
        {"letters": ctc_loss},
        optimizers.for_recognizer,
        validate_recognizer,
        lookahead=BATCHES_PER_DRAW,
    ),
    "tables": Task(
        GraphBatches,
        _first_table_network,
        tables.with_precision,
        tables.LOSSES,
        optimizers.for_tables,
        validate_tables,
        load=load_examples,
    ),
}
