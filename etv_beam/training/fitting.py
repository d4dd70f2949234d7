"""The training loop."""

import json
import logging
import math
import sys
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from itertools import count, islice
from pathlib import Path
from statistics import fmean
from typing import Any

import keras
from tqdm import tqdm

from etv_beam.datasets.folders import fitted
from etv_beam.training import checkpoint
from etv_beam.training.checkpoint import Position
from etv_beam.training.fused import with_fused_norms
from etv_beam.training.optimizers import plain_adam
from etv_beam.training.recipe import Recipe
from etv_beam.training.tasks import TASKS, Task

LOG_NAME = "log.jsonl"
LOG_EVERY = 50
BAR = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"

logger = logging.getLogger(__name__)


def train(recipe: Recipe, run: Path) -> Position:
    """Train until the budget is spent, in the folder `run`, going on from its checkpoint if any."""
    task = TASKS[recipe.model]
    folders = {str(source.folder): task.load(source.folder) for source in recipe.data}
    to_fit = [fitted(images) for images in folders.values()]
    if not all(to_fit):
        raise ValueError("a folder has no image left to fit on once validation's are held out")
    held_out = {name: [i for i in images if i.is_held_out] for name, images in folders.items()}
    batches = task.batches(recipe, to_fit)
    run.mkdir(parents=True, exist_ok=True)
    saved = run / checkpoint.FILE_NAME

    keras.utils.set_random_seed(recipe.seed)
    start = checkpoint.load_model(saved) if saved.exists() else task.first_model(recipe, batches)
    model = with_fused_norms(task.with_precision(start, recipe.precision))
    optimizer, rate_factors = (plain_adam if recipe.drop_every else task.optimizer)(
        recipe.precision
    )
    model.compile(optimizer, loss=dict(task.losses))
    optimizer.build(model.trainable_variables)
    position = checkpoint.restore(saved, model) if saved.exists() else Position()
    _log(run, position, recipe=asdict(recipe))

    recent: deque[dict[str, float]] = deque(maxlen=LOG_EVERY)
    with ThreadPoolExecutor(1) as loader, _bar() as bar:
        loads = (loader.submit(batches.__getitem__, step) for step in count(position.step))
        upcoming = deque(islice(loads, task.lookahead))
        started = time.monotonic() - position.seconds
        while recipe.progress(*position) < 1:
            batch = upcoming.popleft().result()
            upcoming.append(next(loads))
            for part, factor in rate_factors.items():
                part.learning_rate = recipe.rate(*position) * factor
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
                _log(run, position, validation=_validate(model, task, held_out))
    return position


def _bar() -> tqdm:
    # In a log, a line now and then is enough.
    return tqdm(total=100, bar_format=BAR, mininterval=1 if sys.stderr.isatty() else 30, miniters=0)


def _validate(model: keras.Model, task: Task, folders: dict[str, list[Any]]) -> dict[str, str]:
    scores = {name: str(task.validate(model, images)) for name, images in folders.items() if images}
    for name, score in scores.items():
        logger.info("%s  %s", score, name)
    return scores


def _log(run: Path, position: Position, **facts: Any) -> None:
    entry = {"step": position.step, "seconds": round(position.seconds), **facts}
    with (run / LOG_NAME).open("a") as log:
        print(json.dumps(entry, default=str), file=log)
