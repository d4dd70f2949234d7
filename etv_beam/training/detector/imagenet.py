"""The backbone's starting point: timm's ResNet-50, ported to our network."""

import keras
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from etv_beam.detection.network import BATCH_NORM_EPSILON, BLOCKS_PER_STAGE, build_east
from etv_beam.imaging.arrays import Array

MODEL_NAME = "timm/resnet50.a1_in1k"
IMAGENET_DEVIATION = np.array([58.395, 57.12, 57.375])


def east_from_imagenet() -> keras.Model:
    """An EAST whose backbone computes what timm's model does, under an untrained head."""
    weights = load_file(hf_hub_download(MODEL_NAME, "model.safetensors"))
    weights["conv1.weight"] = weights["conv1.weight"] / IMAGENET_DEVIATION[:, None, None]
    model = build_east()
    for ours, (conv, norm) in _timm_names().items():
        kernel = weights[f"{conv}.weight"].transpose(2, 3, 1, 0)
        parts = ("weight", "bias", "running_mean", "running_var")
        _port(model, ours, kernel, *(weights[f"{norm}.{part}"] for part in parts))
    return model


def _port(
    model: keras.Model, name: str, kernel: Array, gain: Array, bias: Array, mean: Array, var: Array
) -> None:
    conv = model.get_layer(name)
    if conv.use_bias:
        scale = gain / np.sqrt(var + BATCH_NORM_EPSILON)
        conv.set_weights([kernel * scale, bias - mean * scale])
    else:
        conv.set_weights([kernel])
        model.get_layer(f"{name}_bn").set_weights([gain, bias, mean, var])


def _timm_names() -> dict[str, tuple[str, str]]:
    names = {"stem": ("conv1", "bn1")}
    for stage, blocks in enumerate(BLOCKS_PER_STAGE, start=1):
        shortcut = f"layer{stage}.0.downsample"
        names[f"stage{stage}_0_shortcut"] = (f"{shortcut}.0", f"{shortcut}.1")
        for block in range(blocks):
            theirs = f"layer{stage}.{block}"
            for n, part in enumerate(("reduce", "spatial", "expand"), start=1):
                names[f"stage{stage}_{block}_{part}"] = (f"{theirs}.conv{n}", f"{theirs}.bn{n}")
    return names
