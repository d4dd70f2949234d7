"""A narrower backbone that computes nearly the same features.

Each layer keeps the channels that best predict the others on sample images. The
least-squares prediction of the rest is folded into the layers that read them.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import keras
import numpy as np

from etv_beam.detection.network import build_east, widths_of
from etv_beam.imaging.arrays import Array
from etv_beam.training.detector.bundles import Bundle, bundles_of

Weights = dict[str, list[Array]]


class _Moments(NamedTuple):
    mean: Array
    covariance: Array


def prune(model: keras.Model, widths: Sequence[int], batches: Iterable[Array]) -> keras.Model:
    """A copy of `model` with the given widths."""
    before = widths_of(model)
    if len(widths) != len(before) or any(np.greater(widths, before)):
        raise ValueError(f"expected {len(before)} widths of at most {before}: {widths}")
    bundles = list(bundles_of(widths))
    moments = _moments(model, [name for bundle in bundles for name in bundle.readers], batches)
    weights = {layer.name: layer.get_weights() for layer in model.layers if layer.weights}
    # From the outputs back, so that a channel is not kept for the sake of one that goes.
    for bundle in reversed(bundles):
        _narrow(weights, bundle, moments)
    pruned = build_east(widths)
    for name, values in weights.items():
        pruned.get_layer(name).set_weights(values)
    return pruned


def _narrow(weights: Weights, bundle: Bundle, moments: dict[str, _Moments]) -> None:
    links = [(moments[name], reader) for name, names in bundle.readers.items() for reader in names]
    kept = _most_telling([_Fit(m.covariance, weights[r][0]) for m, r in links], bundle.width)
    for writer in bundle.writers:
        for name in {writer, f"{writer}_bn"} & weights.keys():
            weights[name] = [values[..., kept] for values in weights[name]]
    for (mean, covariance), reader in links:
        kernel = weights[reader][0]
        slope = np.linalg.solve(covariance[np.ix_(kept, kept)], covariance[kept])
        offset = (mean - mean[kept] @ slope) @ kernel.sum(axis=(0, 1))
        weights[reader][0] = slope @ kernel
        if f"{reader}_bn" in weights:
            weights[f"{reader}_bn"][2] -= offset  # the moving mean
        else:
            weights[reader][1] += offset


class _Fit:
    """How well the channels taken so far predict what one reader receives: a pivoted Cholesky."""

    def __init__(self, covariance: Array, kernel: Array) -> None:
        taps = np.moveaxis(kernel, 2, -1).reshape(-1, len(covariance))
        self._covariance, self._factors = covariance, np.empty((0, len(covariance)))
        self._variances = covariance.diagonal().copy()
        self._effects = taps @ covariance
        self._total = max(float((self._effects * taps).sum()), 1e-12)

    def gains(self) -> Array:
        """The share of the reader's variance that each channel would explain."""
        explained = np.einsum("ij,ij->j", self._effects, self._effects)
        return np.asarray(explained / np.maximum(self._variances, 1e-12) / self._total)

    def take(self, channel: int) -> None:
        deviation = np.sqrt(self._variances[channel])
        factor = (self._covariance[channel] - self._factors[:, channel] @ self._factors) / deviation
        self._effects -= np.outer(self._effects[:, channel] / deviation, factor)
        self._variances -= factor**2
        self._factors = np.vstack([self._factors, factor])


def _most_telling(fits: list[_Fit], count: int) -> list[int]:
    kept: list[int] = []
    for _ in range(count):
        gains = np.sum([fit.gains() for fit in fits], axis=0)
        gains[kept] = -np.inf
        kept.append(int(gains.argmax()))
        for fit in fits:
            fit.take(kept[-1])
    return sorted(kept)


def _moments(model: keras.Model, names: list[str], batches: Iterable[Array]) -> dict[str, _Moments]:
    probe = keras.Model(model.input, {name: model.get_layer(name).output for name in names})
    means: dict[str, Array] = dict.fromkeys(names, np.zeros(1))
    products, count = dict(means), 0
    for images in batches:
        count += 1
        for name, activations in probe.predict_on_batch(images).items():
            cells = activations.reshape(-1, activations.shape[-1]).astype(np.float32)
            means[name] = means[name] + cells.mean(axis=0, dtype=np.float64)
            products[name] = products[name] + cells.T @ cells / len(cells)
    moments = {}
    for name in names:
        mean = means[name] / count
        covariance = products[name] / count - np.outer(mean, mean)
        # A dead channel would make the fit singular.
        ridge = 1e-4 * covariance.diagonal().mean() + 1e-9
        moments[name] = _Moments(mean, covariance + ridge * np.eye(len(mean)))
    return moments
