"""An optimiser for kernels that gets more from each batch than Adam does."""

from typing import Any

import keras
from keras import KerasTensor as Tensor
from keras import ops

MOMENTUM = 0.95
# A polynomial that drives every singular value towards 1 (Jordan et al., 2024).
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
ITERATIONS = 4


@keras.saving.register_keras_serializable("etv_beam")
class RelativeMuon(keras.optimizers.Optimizer):
    """Turns each kernel by `learning_rate` radians along its orthogonalised momentum.

    A kernel keeps its norm, so one rate suits layers of any scale and none needs weight decay.
    Keras's own Muon leaves convolutions to Adam.
    """

    def __init__(self, learning_rate: float = 1e-3, precision: str = "float32", **settings: Any):
        super().__init__(learning_rate, **settings)
        self._dtype = keras.DTypePolicy(precision).compute_dtype

    def build(self, variables: list[keras.Variable]) -> None:
        super().build(variables)
        self._momenta = self.add_optimizer_variables(variables, "momentum")

    def update_step(self, gradient: Tensor, kernel: keras.Variable, learning_rate: Tensor) -> None:
        momentum = self._momenta[self._get_variable_index(kernel)]
        velocity = MOMENTUM * momentum + gradient
        self.assign(momentum, velocity)
        ahead = ops.reshape(gradient + MOMENTUM * velocity, (-1, kernel.shape[-1]))
        direction = _orthogonalised(ops.cast(ahead / _norm(ahead), self._dtype))
        direction = ops.reshape(ops.cast(direction, kernel.dtype), kernel.shape)
        size = _norm(kernel)
        moved = kernel - direction * (learning_rate * size / _norm(direction))
        self.assign(kernel, moved * (size / _norm(moved)))


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] < matrix.shape[1]:
        return ops.transpose(_orthogonalised(ops.transpose(matrix)))
    linear, cubic, quintic = NEWTON_SCHULZ
    for _ in range(ITERATIONS):
        gram = ops.transpose(matrix) @ matrix
        matrix = linear * matrix + matrix @ (cubic * gram + quintic * (gram @ gram))
    return matrix


def _norm(values: Tensor) -> Tensor:
    return ops.sqrt(ops.sum(ops.square(values))) + 1e-12
