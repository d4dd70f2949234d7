"""Which optimiser trains which variables. Each function takes the name of a dtype policy."""

from typing import NamedTuple

import keras

from etv_beam.training.fused import AdamW
from etv_beam.training.muon import RelativeMuon

WEIGHT_DECAY = 0.02


class Setup(NamedTuple):
    optimizer: keras.Optimizer
    rate_factors: dict[keras.Optimizer, float]
    """The optimiser's parts, each with the factor on its learning rate."""


def plain_adam(_: str) -> Setup:
    adam = keras.optimizers.Adam()
    return Setup(adam, {adam: 1.0})


def for_detector(_: str) -> Setup:
    # Adam's steps ignore a weight's scale, and layers without batch norm have the smallest.
    return _grouped(
        {
            "stage[2-4].*_(reduce|spatial).*": (_adamw(), 0.55),
            "stage1.*|stage.*_(expand|shortcut).*": (_adamw(), 0.15),
        }
    )


def for_small_detector(precision: str) -> Setup:
    return _grouped({"(plain|merge).*kernel": (RelativeMuon(precision=precision), 3.0)})


def for_recognizer(precision: str) -> Setup:
    return _grouped({"(?!classes).*kernel": (RelativeMuon(precision=precision), 3.0)})


def for_tables(precision: str) -> Setup:
    return _grouped({"(embed|round).*kernel": (RelativeMuon(precision=precision), 3.0)})


def _grouped(groups: dict[str, tuple[keras.Optimizer, float]]) -> Setup:
    """The keys are patterns for variables' paths. AdamW has the rest, at the full rate."""
    default = _adamw()
    parts = keras.optimizers.OptimizerMap(default, {key: part for key, (part, _) in groups.items()})
    return Setup(keras.optimizers.MultiOptimizer(parts), {default: 1.0} | dict(groups.values()))


def _adamw() -> keras.Optimizer:
    optimizer = AdamW(weight_decay=WEIGHT_DECAY)
    optimizer.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    return optimizer
