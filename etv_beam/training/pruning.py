"""Narrower bottlenecks that compute nearly the same features.

Each inner layer keeps the channels that best predict the others on sample images. The
least-squares prediction of the rest is folded into the layer that reads them.
"""

from collections.abc import Iterable, Sequence

import keras
import numpy as np

from etv_beam.arrays import Array
from etv_beam.detection.network import BLOCKS_PER_STAGE, build_east, widths_of


def prune(model: keras.Model, widths: Sequence[int], batches: Iterable[Array]) -> keras.Model:
    """A copy of `model` with the given bottleneck widths. The first stage stays as it is."""
    before = widths_of(model)
    if widths[0] != before[0] or any(new > old for new, old in zip(widths, before, strict=True)):
        raise ValueError(f"widths must start with {before[0]} and not exceed {before}: {widths}")
    links = [
        (f"stage{stage}_{block}_{source}", f"stage{stage}_{block}_{reader}", widths[stage - 1])
        for stage in (2, 3, 4)
        for block in range(BLOCKS_PER_STAGE[stage - 1])
        for source, reader in (("reduce", "spatial"), ("spatial", "expand"))
    ]
    moments = _moments(model, [source for source, _, _ in links], batches)
    weights = {layer.name: layer.get_weights() for layer in model.layers if layer.weights}
    for source, reader, width in links:
        _narrow(weights, source, reader, width, *moments[source])
    pruned = build_east(widths)
    for name, values in weights.items():
        pruned.get_layer(name).set_weights(values)
    return pruned


def _narrow(
    weights: dict[str, list[Array]], source: str, reader: str, width: int, mean: Array, cov: Array
) -> None:
    kernel = weights[reader][0]
    cov = cov + np.eye(len(cov)) * (1e-4 * cov.diagonal().mean() + 1e-9)
    kept = _most_telling(cov, np.einsum("hwio,hwjo->ij", kernel, kernel, optimize=True), width)
    slope = np.linalg.solve(cov[np.ix_(kept, kept)], cov[kept])
    offset = (mean - mean[kept] @ slope) @ kernel.sum(axis=(0, 1))

    weights[source] = [weights[source][0][..., kept]]
    weights[f"{source}_bn"] = [values[kept] for values in weights[f"{source}_bn"]]
    weights[reader][0] = slope @ kernel
    if f"{reader}_bn" in weights:
        weights[f"{reader}_bn"][2] -= offset  # the moving mean
    else:
        weights[reader][1] += offset


def _most_telling(cov: Array, influence: Array, count: int) -> list[int]:
    """Greedily, the channels that explain most of what the reading layer receives."""
    residual, weighted = cov.copy(), influence @ cov
    kept: list[int] = []
    for _ in range(count):
        gain = (residual * weighted).sum(axis=0) / np.maximum(residual.diagonal(), 1e-12)
        gain[kept] = -np.inf
        best = int(gain.argmax())
        kept.append(best)
        explained = residual[best] / residual[best, best]
        weighted -= np.outer(weighted[:, best], explained)
        residual -= np.outer(residual[:, best], explained)
    return sorted(kept)


def _moments(
    model: keras.Model, names: list[str], batches: Iterable[Array]
) -> dict[str, tuple[Array, Array]]:
    """The mean and covariance of each named layer's channels."""
    probe = keras.Model(model.input, {n: model.get_layer(f"{n}_relu").output for n in names})
    means: dict[str, list[Array]] = {name: [] for name in names}
    products: dict[str, list[Array]] = {name: [] for name in names}
    for images in batches:
        for name, activations in probe.predict_on_batch(images).items():
            cells = activations.reshape(-1, activations.shape[-1]).astype(np.float32)
            means[name].append(cells.mean(axis=0, dtype=np.float64))
            products[name].append(cells.T @ cells / len(cells))
    centres = {name: np.mean(means[name], axis=0) for name in names}
    return {n: (c, np.mean(products[n], axis=0) - np.outer(c, c)) for n, c in centres.items()}
