"""A run's whole state in one file: weights, optimiser, step and time spent."""

from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np

from etv_beam.detection.network import build_east, widths_of
from etv_beam.training.recognizer.network import NAME as RECOGNIZER
from etv_beam.training.recognizer.network import build_recognizer

FILE_NAME = "checkpoint.npz"
FORMAT_VERSION = 1


class Position(NamedTuple):
    step: int = 0
    seconds: float = 0.0


def save(path: Path, model: keras.Model, position: Position) -> None:
    """Replace the file in one move, so that a killed run leaves the last one whole."""
    arrays = {name: variable.numpy() for name, variable in _variables(model).items()}
    if not all(np.isfinite(values).all() for values in arrays.values()):
        raise FloatingPointError(f"step {position.step} left weights that are not finite")
    widths = () if model.name == RECOGNIZER else widths_of(model)
    partial = path.with_suffix(".partial.npz")
    np.savez(partial, version=FORMAT_VERSION, widths=widths, position=position, **arrays)
    partial.replace(path)


def load_model(path: Path) -> keras.Model:
    """The network alone: the detector if the file has its widths, and otherwise the recogniser."""
    with np.load(path) as stored:
        if stored["version"] != FORMAT_VERSION:
            raise ValueError(
                f"{path} has checkpoint format {stored['version']}, not {FORMAT_VERSION}"
            )
        widths = stored["widths"].tolist()
    model = build_east(widths) if widths else build_recognizer()
    restore(path, model)
    return model


def restore(path: Path, model: keras.Model) -> Position:
    """Fill a model's variables, and its optimiser's if it has one."""
    with np.load(path) as stored:
        for name, variable in _variables(model).items():
            variable.assign(stored[name])
        step, seconds = stored["position"]
    return Position(int(step), float(seconds))


def _variables(model: keras.Model) -> dict[str, keras.Variable]:
    seeds = [layer.seed.state for layer in model.layers if hasattr(layer, "seed")]
    optimizer = model.optimizer.variables if model.compiled else []
    groups = {"weights": model.weights, "seeds": seeds, "optimizer": optimizer}
    return {f"{name}/{i}": v for name, group in groups.items() for i, v in enumerate(group)}
