"""A run's whole state in one file: weights, optimiser, step and time spent."""

from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np

from etv_beam.detection.network import build_east, widths_of
from etv_beam.imaging.arrays import Array
from etv_beam.training.recognizer import network as recognizer
from etv_beam.training.recognizer.growing import UNSEEN_LOGIT
from etv_beam.training.tables import network as tables

FILE_NAME = "checkpoint.npz"
FORMAT_VERSION = 2
FIRST_RECOGNIZER_WIDTHS = (48, 64, 96, 320, 192, 128)
"""Format 1 stored no widths for the recogniser, which had only these."""


class Position(NamedTuple):
    step: int = 0
    seconds: float = 0.0


def save(path: Path, model: keras.Model, position: Position) -> None:
    """Replace the file in one move, so that a killed run leaves the last one whole."""
    arrays = {name: variable.numpy() for name, variable in _variables(model).items()}
    if not all(np.isfinite(values).all() for values in arrays.values()):
        raise FloatingPointError(f"step {position.step} left weights that are not finite")
    measures = {recognizer.NAME: recognizer.widths_of, tables.NAME: tables.widths_of}
    widths = measures.get(model.name, widths_of)(model)
    partial = path.with_suffix(".partial.npz")
    np.savez(partial, version=FORMAT_VERSION, widths=widths, position=position, **arrays)
    partial.replace(path)


def load_model(path: Path) -> keras.Model:
    """The network alone: the number of its widths says which it is."""
    with np.load(path) as stored:
        if stored["version"] > FORMAT_VERSION:
            raise ValueError(
                f"{path} has checkpoint format {stored['version']}, newer than {FORMAT_VERSION}"
            )
        widths = stored["widths"].tolist() or FIRST_RECOGNIZER_WIDTHS
    builders = {
        len(recognizer.WIDTHS): recognizer.build_recognizer,
        len(tables.WIDTHS): tables.build_network,
    }
    model = builders.get(len(widths), build_east)(widths)
    restore(path, model)
    return model


def restore(path: Path, model: keras.Model) -> Position:
    """Fill a model's variables, and its optimiser's if it has one."""
    with np.load(path) as stored:
        for name, variable in _variables(model).items():
            variable.assign(_with_all_classes(stored[name], variable))
        step, seconds = stored["position"]
    return Position(int(step), float(seconds))


def _with_all_classes(values: Array, variable: keras.Variable) -> Array:
    """The alphabet grows at its end, so an older recogniser lacks the last classes."""
    if "classes" not in variable.path:
        return values
    padding = [(0, full - had) for full, had in zip(variable.shape, values.shape, strict=True)]
    fill = UNSEEN_LOGIT if variable.path.endswith("classes/bias") else 0
    return np.pad(values, padding, constant_values=fill)


def _variables(model: keras.Model) -> dict[str, keras.Variable]:
    seeds = [layer.seed.state for layer in model.layers if hasattr(layer, "seed")]
    optimizer = model.optimizer.variables if model.compiled else []
    groups = {"weights": model.weights, "seeds": seeds, "optimizer": optimizer}
    return {f"{name}/{i}": v for name, group in groups.items() for i, v in enumerate(group)}
