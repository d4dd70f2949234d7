"""The table network: in each round, every piece of text hears from its neighbours.

Rounds that reach 2, 4 and 8 pieces along a row or a column widen its view, as dilated convolutions
do on pixels. There is no batch axis, so a batch is several pages' graphs side by side.
"""

from collections.abc import Sequence

import keras
from keras import KerasTensor as Tensor
from keras import layers, ops

from etv_beam.structure.tables.features import FEATURES
from etv_beam.structure.tables.graph import DOUBLINGS, IN_LINE, LINKS
from etv_beam.structure.tables.verdicts import OF_PAIRS, OF_PIECES
from etv_beam.training.tables.examples import UNKNOWN

NAME = "tables"
WIDTHS = (96, 24, 128)
"""Of a piece's state, of its message, and of what it makes of those that it gets."""
ROUNDS = (0, 1, 2, 3, 0, 1, 2, 0, 0)
"""How often each doubles its reach."""


def build_network(widths: Sequence[int] = WIDTHS, precision: str = "float32") -> keras.Model:
    depth, message, hidden = widths
    features = keras.Input((FEATURES,), name="features")
    routes = keras.Input((len(LINKS) + DOUBLINGS * IN_LINE.stop,), dtype="int32", name="routes")
    starts = range(len(LINKS), routes.shape[1] + 1, IN_LINE.stop)
    reaches = [routes[:, start:stop] for start, stop in zip([0, *starts], starts, strict=False)]

    def dense(x: Tensor, units: int, name: str, activation: str | None = None) -> Tensor:
        return layers.Dense(units, activation, name=name, dtype=precision)(x)

    def normed(x: Tensor, name: str) -> Tensor:
        return layers.LayerNormalization(name=f"{name}_norm", dtype=precision)(x)

    state = dense(dense(features, hidden, "embed_in", "relu"), depth, "embed_out")
    for number, reach in enumerate(ROUNDS):
        own = normed(state, name := f"round{number}")
        heard = ops.take(dense(own, message, f"{name}_say"), reaches[reach], axis=0)
        both = ops.concatenate([own, ops.reshape(heard, (-1, heard.shape[1] * message))], axis=1)
        state += dense(dense(both, hidden, f"{name}_in", "relu"), depth, f"{name}_out")
    state = normed(state, "last")
    # The features come in again, as they hold each link's own geometry.
    seen = ops.concatenate([state, ops.cast(features, state.dtype)], axis=1)
    near = ops.reshape(dense(seen, len(LINKS) * message, "near"), (-1, len(LINKS), message))
    far = ops.take(dense(state, message, "far"), reaches[0], axis=0)
    outputs = {
        "pieces": layers.Dense(len(OF_PIECES), name="pieces")(state),
        "pairs": layers.Dense(len(OF_PAIRS), name="pairs")(ops.relu(near + far)),
    }
    return keras.Model([features, routes], outputs, name=NAME)


def widths_of(model: keras.Model) -> tuple[int, ...]:
    return tuple(model.get_layer(name).units for name in ("embed_out", "far", "embed_in"))


def with_precision(model: keras.Model, precision: str) -> keras.Model:
    copy = build_network(widths_of(model), precision)
    copy.set_weights(model.get_weights())
    return copy


def _loss(truth: Tensor, logits: Tensor) -> Tensor:
    losses = ops.binary_crossentropy(truth, logits, from_logits=True)
    return ops.sum(ops.where(truth == UNKNOWN, 0, losses), axis=-1)


LOSSES = {"pieces": _loss, "pairs": _loss}
