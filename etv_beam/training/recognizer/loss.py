"""CTC, which can leave case to the network where the labels are all capitals."""

import numpy as np
from keras import KerasTensor as Tensor
from keras import ops

from etv_beam.imaging.arrays import Array
from etv_beam.text.alphabet import BLANK, CLASSES
from etv_beam.training.fused import ON_TENSORFLOW

MAX_LETTERS = 32
_CLASS_OF = {letter: index for index, letter in enumerate(CLASSES) if letter}
_CAPITALS = np.eye(len(CLASSES), dtype=np.float32)[
    [_CLASS_OF.get(letter.upper(), index) for index, letter in enumerate(CLASSES)]
]


def encode(text: str, is_caseless: bool) -> Array:
    """Whether case is unknown, the length, and then the classes of a spelt text."""
    classes = [_CLASS_OF[letter] for letter in text]
    return np.array([is_caseless, len(text), *classes, *[0] * (MAX_LETTERS - len(text))], np.int32)


def ctc_loss(target: Tensor, logits: Tensor) -> Tensor:
    target = ops.cast(target, "int32")
    merged = ops.log(ops.matmul(ops.softmax(logits), _CAPITALS) + 1e-12)
    logits = ops.where(target[:, :1, None] > 0, merged, logits)
    steps = ops.sum(ops.ones_like(logits[..., 0], dtype="int32"), axis=1)
    letters, lengths = target[:, 2:], target[:, 1]
    if ON_TENSORFLOW:
        import tensorflow as tf

        # Only sparse labels reach TensorFlow's compiled CTC, which saves a fifth of a CPU's step.
        letters = tf.RaggedTensor.from_tensor(letters, lengths).to_sparse()
        return ops.mean(tf.nn.ctc_loss(letters, logits, None, steps, False, blank_index=BLANK))
    return ops.mean(ops.ctc_loss(letters, logits, lengths, steps, mask_index=BLANK))


def decode(logits: Array) -> str:
    best = logits.argmax(axis=-1)
    return "".join(CLASSES[index] for index in best[np.diff(best, prepend=BLANK) != 0]).strip()
