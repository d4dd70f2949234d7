"""PP-OCR's recogniser, from the model file inside the rapidocr package."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from etv_beam import time_limit
from etv_beam.arrays import Array, Pixels
from etv_beam.errors import SetupError
from etv_beam.pooling import shared_pool
from etv_beam.recognition.recognizer import Reading

MODEL_FILE = "models/PP-OCRv6_rec_small.onnx"
HEIGHT = 48
MIN_WIDTH = 48


@dataclass(frozen=True)
class PpOcr:
    """One model reads Latin scripts, Chinese and Japanese, so it takes no language."""

    def __post_init__(self) -> None:
        _model_file()

    def read(self, crops: Sequence[Pixels]) -> list[list[Reading]]:
        results = []
        with shared_pool(_load_session).borrow() as (session, alphabet):
            for crop in crops:
                time_limit.check()
                width = max(round(crop.shape[1] * HEIGHT / crop.shape[0]), MIN_WIDTH)
                bgr = np.broadcast_to(
                    np.atleast_3d(cv2.resize(crop, (width, HEIGHT))), (HEIGHT, width, 3)
                )[..., ::-1]
                batch = bgr.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1
                [[steps]] = session.run(None, {session.get_inputs()[0].name: batch})
                results.append(_decode(steps, alphabet, crop.shape[1]))
        return results


def _decode(steps: Array, alphabet: list[str], width: int) -> list[Reading]:
    """Greedy CTC. A word spans the steps at which its letters appear."""
    best, chances = steps.argmax(axis=1), steps.max(axis=1)
    at = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    pitch = width / len(steps)
    readings = []
    for word in re.finditer(r"\S+", "".join(alphabet[index] for index in best[at])):
        own = at[word.start() : word.end()]
        left, right = max((own[0] - 0.5) * pitch, 0), min((own[-1] + 1.5) * pitch, width)
        readings.append(Reading(word[0], float(chances[own].mean()) ** 2, left, right))
    return readings


def _load_session() -> tuple[Any, list[str]]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(_model_file(), options, ["CPUExecutionProvider"])
    letters = session.get_modelmeta().custom_metadata_map["character"].splitlines()
    return session, ["", *(letter[:1] or " " for letter in letters), " "]


def _model_file() -> Path:
    package = find_spec("rapidocr")
    if package and package.origin and find_spec("onnxruntime"):
        file = Path(package.origin).parent / MODEL_FILE
        if file.is_file():
            return file
    raise SetupError("the ppocr recogniser needs its extra: `pip install '.[ppocr]'` in the source")
