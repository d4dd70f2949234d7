"""PP-OCR's recogniser, from the model file inside the rapidocr package."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.imaging.crops import Crop
from etv_beam.recognition.recognizer import Reading
from etv_beam.runtime import deadlines
from etv_beam.runtime.errors import SetupError
from etv_beam.runtime.pools import shared_pool
from etv_beam.text.scripts import HAN, KANA, STOCK_MODELS

MODEL_FILE = "models/PP-OCRv6_rec_small.onnx"
HEIGHT = 48
MIN_WIDTH = 160
"""The model was trained on padded strips, and misreads short ones."""
OTHER_SCRIPTS = {"rus", "ukr", "bel", "bul", "srp", "mkd", "kaz"} | {
    model
    for script, models in STOCK_MODELS.items()
    if script not in (HAN, KANA)
    for model in models
}


@dataclass(frozen=True)
class PpOcr:
    """One model reads Latin scripts, Chinese and Japanese."""

    @staticmethod
    def for_languages(lang: str) -> "PpOcr":
        if unread := set(lang.split("+")) & OTHER_SCRIPTS:
            raise ValueError(f"ppocr cannot read the script of {', '.join(sorted(unread))}")
        return PpOcr()

    def __post_init__(self) -> None:
        _model_file()

    def read(self, crops: Sequence[Crop]) -> list[list[Reading]]:
        results = []
        with shared_pool(_load_session).borrow() as (session, alphabet):
            for crop in crops:
                deadlines.check()
                strip = np.atleast_3d(
                    crop.cut(HEIGHT, ends=0.15 if crop.is_print else 0.06, sides=0.03, stretch=1.2)
                )
                bgr = np.broadcast_to(strip, (*strip.shape[:2], 3))[..., ::-1]
                batch = bgr.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1
                batch = np.pad(batch, [(0, 0)] * 3 + [(0, max(MIN_WIDTH - batch.shape[3], 0))])
                [[steps]] = session.run(None, {session.get_inputs()[0].name: batch})
                results.append(_decode(steps, alphabet))
        return results


def _decode(steps: Array, alphabet: list[str]) -> list[Reading]:
    """Greedy CTC. A word is as sure as its least sure letter."""
    best = steps.argmax(axis=1)
    is_letter = (best != 0) & (np.diff(best, prepend=0) != 0)
    text, chances = (
        "".join(alphabet[index] for index in best[is_letter]),
        steps.max(axis=1)[is_letter],
    )
    return [
        Reading(w[0], float(chances[w.start() : w.end()].min())) for w in re.finditer(r"\S+", text)
    ]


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
