"""The one definition of the EAST network, for any Keras back end: on ResNet-50, or small."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import keras
from keras import KerasTensor, layers, ops

from etv_beam.detection.maps import STRIDE

SMALL_NAME = "small_east"
BLOCKS_PER_STAGE = (3, 4, 6, 3)
IMAGENET_WIDTHS = (64, 64, 256, 128, 512, 256, 1024, 512, 2048)
"""Channels of the stem, then inside and between the bottlenecks of each stage."""
IMAGENET_MEAN = (123.675, 116.28, 103.53)
BATCH_NORM_EPSILON = 1e-5
MERGE_WIDTHS = (128, 64, 48)
SMALL_WIDTHS = (32, 48, 64, 64)
"""Of the plain backbone that serves for print, at strides 4 to 32."""


def build_east(widths: Sequence[int] = IMAGENET_WIDTHS, precision: str = "float32") -> keras.Model:
    """Map RGB values from 0 to 255 to the maps that `maps.TextMaps` describes.

    Both sides of the input are multiples of 32. `widths` are fewer than ImageNet's in a pruned
    network, and only four in the small one. `precision` names a Keras dtype policy.
    """
    previous = keras.config.dtype_policy()
    keras.config.set_dtype_policy(precision)
    try:
        return _east(widths)
    finally:
        keras.config.set_dtype_policy(previous)


def load_east(path: Path) -> keras.Model:
    """A saved network in float32, whatever precision its file holds."""
    return with_precision(keras.saving.load_model(path, compile=False), "float32")


def with_precision(model: keras.Model, precision: str) -> keras.Model:
    copy = build_east(widths_of(model), precision)
    copy.set_weights(model.get_weights())
    return copy


def widths_of(model: keras.Model) -> tuple[int, ...]:
    """The `widths` that built `model`."""
    if is_small(model):
        return tuple(model.get_layer(f"plain{stage}").filters for stage in (1, 2, 3, 4))
    names = [f"stage{stage}_0_{part}" for stage in (1, 2, 3, 4) for part in ("reduce", "expand")]
    return tuple(model.get_layer(name).filters for name in ("stem", *names))


def is_small(model: keras.Model) -> bool:
    return bool(model.name == SMALL_NAME)


def _east(widths: Sequence[int]) -> keras.Model:
    image = keras.Input((None, None, 3), name="image")
    merged: Sequence[int]
    if len(widths) == len(SMALL_WIDTHS):
        *finer, x = _plain(image, widths)
        name, merged = SMALL_NAME, widths[-2::-1]
    else:
        *finer, coarsest = _resnet50(image, widths)
        name, merged, x = "east", MERGE_WIDTHS, _context_head(coarsest)
    for index, (skip, width) in enumerate(zip(reversed(finer), merged, strict=True)):
        x = _merge(x, skip, width, f"merge{index + 1}")

    def output(name: str, channels: int, bias: float = 0.0) -> KerasTensor:
        return layers.Conv2D(
            channels,
            1,
            kernel_initializer=keras.initializers.RandomNormal(stddev=0.01),
            bias_initializer=keras.initializers.Constant(bias),
            dtype="float32",
            name=name,
        )(x)

    # Separate, unsquashed outputs: each gets an int8 range of its own.
    outputs = {
        "score": output("score", 1, bias=-3.0),
        "distances": output("distances", 4),
        "angle": output("angle", 1),
        "direction": output("direction", 2),
    }
    return keras.Model(image, outputs, name=name)


def _plain(image: KerasTensor, widths: Sequence[int]) -> list[KerasTensor]:
    """Features at strides 4 to 32, from two layers each."""
    # LiteRT is slow over three channels, so a cell's pixels are made its channels.
    x, features = layers.Rescaling(1 / 128, offset=-1)(ops.space_to_depth(image, STRIDE)), []
    for stage, width in enumerate(widths, start=1):
        size, stride = (1, 1) if stage == 1 else (3, 2)
        x = _conv(x, width, size, f"plain{stage}_entry", stride=stride)
        features.append(x := _conv(x, width, 3, f"plain{stage}"))
    return features


def _resnet50(image: KerasTensor, widths: Sequence[int]) -> list[KerasTensor]:
    """Features at strides 4 to 32. As in timm, the 3x3 layers stride and pad symmetrically."""
    x = layers.Rescaling(1.0, offset=[-mean for mean in IMAGENET_MEAN], name="centre")(image)
    x = _conv(x, widths[0], 7, "stem", stride=2, norm=False, trainable=False)
    x = layers.MaxPooling2D(3, strides=2, name="stem_out")(layers.ZeroPadding2D(1)(x))
    features = []
    for stage, blocks in enumerate(BLOCKS_PER_STAGE, start=1):
        for block in range(blocks):
            x = _bottleneck(x, widths[2 * stage - 1], widths[2 * stage], stage, block)
        features.append(x)
    return features


def _bottleneck(x: KerasTensor, inner: int, outer: int, stage: int, block: int) -> KerasTensor:
    name = f"stage{stage}_{block}"
    stride = 2 if block == 0 and stage > 1 else 1
    # Batch norm on the wide layers would take a third of a CPU's training time, so theirs
    # is folded into the weights, as it is throughout the first stage.
    narrow = partial(_conv, filters=inner, norm=stage > 1)
    wide = partial(_conv, filters=outer, size=1, relu=False, norm=False)
    y = narrow(x, size=1, name=f"{name}_reduce")
    y = narrow(y, size=3, name=f"{name}_spatial", stride=stride)
    y = wide(y, name=f"{name}_expand")
    if block == 0:
        x = wide(x, name=f"{name}_shortcut", stride=stride)
    return layers.ReLU(name=f"{name}_out")(x + y)


def _context_head(features: KerasTensor) -> KerasTensor:
    x = _conv(features, 128, 1, "head_reduce")
    x = _conv(x, 512, 3, "head_512")
    x = _conv(x, 256, 3, "head_256")
    x = _conv(x, 128, 1, "head_narrow")
    dilated = [_conv(x, 64, 3, f"head_dilated{rate}", dilation=rate) for rate in (2, 4)]
    # A sliding window, not a global mean: a word scores the same in a crop, a tile or a page.
    pooled = layers.AveragePooling2D(5, strides=1, padding="same")(_conv(x, 32, 1, "head_pooled"))
    return layers.Concatenate()([x, *dilated, pooled])


def _merge(coarse: KerasTensor, skip: KerasTensor, width: int, name: str) -> KerasTensor:
    """EAST's concatenation and 1x1 layer, as a sum, so that half runs before upsampling."""
    # Each coarse cell writes its four finer ones. LiteRT has no fast kernel to interpolate them.
    coarse = ops.depth_to_space(_conv(coarse, 4 * width, 1, f"{name}_coarse", relu=False), 2)
    skip = _conv(skip, width, 1, f"{name}_skip", relu=False)
    return _conv(layers.ReLU()(coarse + skip), width, 3, name)


def _conv(
    x: KerasTensor,
    filters: int,
    size: int,
    name: str,
    *,
    stride: int = 1,
    dilation: int = 1,
    relu: bool = True,
    norm: bool = True,
    trainable: bool = True,
) -> KerasTensor:
    if stride > 1 and size > 1:
        x = layers.ZeroPadding2D(size // 2)(x)
    x = layers.Conv2D(
        filters,
        size,
        strides=stride,
        dilation_rate=dilation,
        padding="valid" if stride > 1 else "same",
        use_bias=not norm,
        trainable=trainable,
        name=name,
    )(x)
    if norm:
        settings = {"momentum": 0.97, "epsilon": BATCH_NORM_EPSILON}
        x = layers.BatchNormalization(**settings, name=f"{name}_bn")(x)
    return layers.ReLU(name=f"{name}_relu")(x) if relu else x
