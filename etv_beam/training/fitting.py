"""The training loop."""

import json
import logging
import math
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import keras
from tqdm import tqdm

from etv_beam.detection.network import load_east, widths_of, with_precision
from etv_beam.training import checkpoint
from etv_beam.training.batches import Batches
from etv_beam.training.checkpoint import Position
from etv_beam.training.datasets import LabelledImage, load_folder
from etv_beam.training.imagenet import east_from_imagenet
from etv_beam.training.losses import LOSSES
from etv_beam.training.pruning import prune
from etv_beam.training.recipe import Recipe
from etv_beam.training.validation import validate
from etv_beam.weights import KERAS_FILE

LOG_NAME = "log.jsonl"
LOG_EVERY = 50
PRUNING_BATCHES = 12
# Adam's steps ignore a weight's scale, and the wide layers' weights are the smallest.
RATE_FACTORS = {"head": 1.0, "narrow": 0.55, "wide": 0.15}

logger = logging.getLogger(__name__)


def train(recipe: Recipe, run: Path) -> Position:
    """Train until the budget is spent, in the folder `run`, going on from its checkpoint if any."""
    folders = {str(source.folder): load_folder(source.folder) for source in recipe.data}
    fitted = [[image for image in images if not image.is_held_out] for images in folders.values()]
    if not all(fitted):
        raise ValueError("a folder has no image left to fit on once validation's are held out")
    held_out = {name: [i for i in images if i.is_held_out] for name, images in folders.items()}
    batches = Batches(recipe, fitted)
    run.mkdir(parents=True, exist_ok=True)
    saved = run / checkpoint.FILE_NAME

    keras.utils.set_random_seed(recipe.seed)
    start = checkpoint.load_model(saved) if saved.exists() else _first_model(recipe, batches)
    model, optimizers = _compile(start, recipe.precision)
    position = checkpoint.restore(saved, model) if saved.exists() else Position()
    _log(run, position, recipe=asdict(recipe))

    recent: deque[dict[str, float]] = deque(maxlen=LOG_EVERY)
    with ThreadPoolExecutor(1) as loader, tqdm(total=100, unit="%", bar_format=_BAR) as bar:
        upcoming = loader.submit(batches.__getitem__, position.step)
        started = time.monotonic() - position.seconds
        while recipe.progress(*position) < 1:
            batch = upcoming.result()
            upcoming = loader.submit(batches.__getitem__, position.step + 1)
            for group, optimizer in optimizers.items():
                optimizer.learning_rate = recipe.rate(*position) * RATE_FACTORS[group]
            losses = model.train_on_batch(*batch, return_dict=True)
            recent.append(losses)
            if not math.isfinite(losses["loss"]):
                raise FloatingPointError(f"step {position.step} diverged: lower the learning rate")
            position = Position(position.step + 1, time.monotonic() - started)
            is_last = recipe.progress(*position) >= 1
            bar.set_postfix(step=position.step, loss=losses["loss"], refresh=False)
            bar.update(100 * min(recipe.progress(*position), 1) - bar.n)
            if is_last or position.step % LOG_EVERY == 0:
                _log(run, position, **{n: round(fmean(r[n] for r in recent), 4) for n in losses})
            if is_last or position.step % recipe.checkpoint_every == 0:
                checkpoint.save(saved, model, position)
            if is_last or position.step % recipe.validate_every == 0:
                _log(run, position, validation=_validate(model, held_out))
    return position


_BAR = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"


def _first_model(recipe: Recipe, batches: Batches) -> keras.Model:
    if recipe.start == "imagenet":
        model = east_from_imagenet()
    else:
        model = load_east(KERAS_FILE if recipe.start == "shipped" else Path(recipe.start))
    if recipe.widths and recipe.widths != widths_of(model):
        model = prune(model, recipe.widths, (batches[step][0] for step in range(PRUNING_BATCHES)))
    return model


def _compile(start: keras.Model, precision: str) -> tuple[keras.Model, dict[str, keras.Optimizer]]:
    model = with_precision(start, precision)
    optimizers = {group: keras.optimizers.AdamW(weight_decay=0.02) for group in RATE_FACTORS}
    for optimizer in optimizers.values():
        optimizer.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    groups = keras.optimizers.OptimizerMap(
        optimizers["head"],
        {
            "stage.*_(reduce|spatial).*": optimizers["narrow"],
            "stage.*_(expand|shortcut).*": optimizers["wide"],
        },
    )
    model.compile(keras.optimizers.MultiOptimizer(groups), loss=LOSSES)
    model.optimizer.build(model.trainable_variables)
    return model, optimizers


def _validate(model: keras.Model, folders: dict[str, list[LabelledImage]]) -> dict[str, str]:
    scores = {name: str(validate(model, images)) for name, images in folders.items() if images}
    for name, score in scores.items():
        logger.info("%s  %s", score, name)
    return scores


def _log(run: Path, position: Position, **facts: Any) -> None:
    entry = {"step": position.step, "seconds": round(position.seconds), **facts}
    with (run / LOG_NAME).open("a") as log:
        print(json.dumps(entry, default=str), file=log)
