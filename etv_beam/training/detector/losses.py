"""One loss for each output. A target's last channel holds its cells' weights."""

from collections.abc import Callable

import numpy as np
from keras import KerasTensor as Tensor
from keras import ops

NEGATIVES_PER_POSITIVE = 3
MIN_NEGATIVES = 256
_OPPOSITE_EDGES = np.array([[1, 0, 1, 0], [0, 1, 0, 1]], np.float32)


def score_loss(target: Tensor, logits: Tensor) -> Tensor:
    """Dice, plus cross-entropy over the text cells and the hardest background cells."""
    truth, weight, logits = (ops.ravel(x) for x in (target[..., 0], target[..., 1], logits))
    score = ops.sigmoid(logits)
    dice = 1 - (2 * ops.sum(weight * truth * score) + 1) / (ops.sum(weight * (truth + score)) + 1)

    entropy = weight * ops.binary_crossentropy(truth, logits, from_logits=True)
    negatives = ops.maximum(NEGATIVES_PER_POSITIVE * ops.sum(truth), MIN_NEGATIVES)
    background = ops.stop_gradient(entropy * (1 - truth))
    rank = ops.cast(ops.minimum(negatives, ops.cast(ops.size(truth) - 1, "float32")), "int32")
    hard = ops.cast(background > ops.take(-ops.sort(-background), rank), "float32")
    # Doubled, as far more words are lost to their scores than to their boxes.
    return 2 * (dice + ops.sum(entropy * (truth + hard)) / (ops.sum(truth) + negatives))


def distance_loss(target: Tensor, logs: Tensor) -> Tensor:
    """-log IoU, plus the relative error, which keeps the near end of a long word exact."""
    true_logs, logs = target[..., :4], ops.clip(logs, -8.0, 8.0)
    shared = _area(ops.minimum(true_logs, logs))
    iou = shared / (_area(true_logs) + _area(logs) - shared)
    return _weighted_mean(0.5 * ops.mean(ops.abs(true_logs - logs), axis=-1) - ops.log(iou), target)


def angle_loss(target: Tensor, angle: Tensor) -> Tensor:
    """EAST's cosine loss, plus the plain error, as the cosine is flat near zero."""
    error = target[..., 0] - angle[..., 0]
    return _weighted_mean(5 * (1 - ops.cos(error)) + 2.5 * ops.abs(error), target)


def direction_loss(target: Tensor, direction: Tensor) -> Tensor:
    return 0.4 * _weighted_mean(ops.sum(ops.square(target[..., :2] - direction), axis=-1), target)


LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "score": score_loss,
    "distances": distance_loss,
    "angle": angle_loss,
    "direction": direction_loss,
}


def _area(logs: Tensor) -> Tensor:
    # By masks, as slicing the four apart gave NaN gradients in JAX's compiled step.
    width, height = (ops.sum(ops.exp(logs) * pair, axis=-1) for pair in _OPPOSITE_EDGES)
    return width * height


def _weighted_mean(losses: Tensor, target: Tensor) -> Tensor:
    return ops.sum(losses * target[..., -1]) / (ops.sum(target[..., -1]) + 1e-3)
