"""The two ways to run the network."""

import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from etv_beam.detection.maps import TextMaps
from etv_beam.imaging.arrays import Pixels
from etv_beam.runtime.errors import SetupError
from etv_beam.runtime.litert import load_runner
from etv_beam.runtime.paths import is_uri
from etv_beam.runtime.pools import shared_pool
from etv_beam.weights import INT8_FILE, KERAS_FILE

Runtime: TypeAlias = Literal["auto", "litert", "tensorflow"]
Network: TypeAlias = Callable[[Pixels], TextMaps]
"""Takes RGB pixels whose sides are multiples of 32."""

SUFFIXES = {"litert": ".tflite", "tensorflow": ".keras"}
LARGE_PIXELS = 500_000


def borrow_network(weights: str | None, runtime: Runtime) -> AbstractContextManager[Network]:
    """One of this process's networks. Named weights choose their runtime by their suffix."""
    if weights is None:
        weights = str(KERAS_FILE if on_tensorflow(runtime) else INT8_FILE)
    if is_uri(weights):
        raise SetupError(f"{weights} needs Beam's file systems: use etv_beam.transforms")
    if weights.endswith(SUFFIXES["tensorflow"]):
        return shared_pool(_tensorflow, weights, size=1).borrow()
    return shared_pool(_litert, weights).borrow()


def on_tensorflow(runtime: Runtime) -> bool:
    return runtime == "tensorflow" or (runtime == "auto" and _has_gpu())


def _litert(weights: str) -> Network:
    small, large = load_runner(weights), load_runner(weights)

    def network(pixels: Pixels) -> TextMaps:
        # A new shape is reallocated under Python's lock. A job's photos mostly share one, which
        # the small looks between them would displace.
        run = large if pixels[..., 0].size > LARGE_PIXELS else small
        return TextMaps(**{name: batch[0] for name, batch in run(image=pixels[None]).items()})

    return network


def _tensorflow(weights: str) -> Network:
    import keras
    import tensorflow as tf

    from etv_beam.detection.network import load_east

    if keras.backend.backend() != "tensorflow":
        raise SetupError(f"Keras is set to its {keras.backend.backend()} back end, not TensorFlow")
    try:
        model = load_east(Path(weights))
    except ValueError as error:
        raise SetupError(f"{weights} is not a Keras model: {error}") from error
    run = tf.function(model, input_signature=[tf.TensorSpec((1, None, None, 3))])

    def network(pixels: Pixels) -> TextMaps:
        outputs = run(pixels[None].astype(np.float32))
        return TextMaps(**{name: batch.numpy()[0] for name, batch in outputs.items()})

    return network


@cache
def _has_gpu() -> bool:
    # Importing TensorFlow takes seconds, so it is asked only where a driver is present.
    if not shutil.which("nvidia-smi") and not Path("/dev/nvidiactl").exists():
        return False
    import tensorflow as tf

    return bool(tf.config.list_physical_devices("GPU"))
