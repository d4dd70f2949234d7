"""Tesseract, in this process or as a command. Both back ends read the same TSV."""

import math
import os
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from etv_beam import time_limit
from etv_beam.arrays import Pixels
from etv_beam.errors import SetupError
from etv_beam.pooling import shared_pool
from etv_beam.recognition import languages
from etv_beam.recognition.crops import dark_on_light
from etv_beam.recognition.recognizer import Reading

RAW_LINE_MODE = 13
LSTM_ENGINE = 1
# Crops are dark on light already, so Tesseract's second, inverted try is wasted.
VARIABLES = {"invert_threshold": "0", "tessedit_do_invert": "0", "debug_file": os.devnull}

# Beam supplies the parallelism. OpenMP's threads would only spin against it.
os.environ.setdefault("OMP_THREAD_LIMIT", "1")


@dataclass(frozen=True)
class Tesseract:
    """In process, through tesserocr."""

    lang: str = "eng"

    def __post_init__(self) -> None:
        languages.require(self.lang)

    def read(self, crops: Sequence[Pixels]) -> list[list[Reading]]:
        results = []
        with shared_pool(_load_api, self.lang).borrow() as api:
            for crop in map(dark_on_light, crops):
                time_limit.check()
                api.SetImageBytes(crop.tobytes(), crop.shape[1], crop.shape[0], 1, crop.shape[1])
                # Unlike the call below, this one lets other threads run.
                api.Recognize()
                results += _parse(api.GetTSVText(0), 1)
        return results


@dataclass(frozen=True)
class Pytesseract:
    """The `tesseract` command, started once for all the crops, as the pages of one TIFF."""

    lang: str = "eng"

    def __post_init__(self) -> None:
        languages.require(self.lang)
        if not shutil.which("tesseract"):
            raise SetupError("no tesseract command: `sudo apt-get install tesseract-ocr`")

    def read(self, crops: Sequence[Pixels]) -> list[list[Reading]]:
        import pytesseract

        if not crops:
            return []
        options = ["--psm", str(RAW_LINE_MODE), "--oem", str(LSTM_ENGINE)]
        options += [part for name, value in VARIABLES.items() for part in ("-c", f"{name}={value}")]
        first, *others = (Image.fromarray(dark_on_light(crop)) for crop in crops)
        seconds = max(time_limit.remaining(), 0.01)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "crops.tif")
            first.save(file, save_all=True, append_images=others)
            try:
                table = pytesseract.image_to_data(
                    str(file),
                    self.lang,
                    shlex.join(options),
                    timeout=seconds if math.isfinite(seconds) else 0,
                )
            finally:
                time_limit.check()
        return _parse(table, len(crops))


def _load_api(lang: str) -> Any:
    import tesserocr

    languages.require(lang)
    folder = f"{languages.tessdata()}{os.sep}"
    try:
        return tesserocr.PyTessBaseAPI(
            folder, lang, RAW_LINE_MODE, oem=LSTM_ENGINE, variables=VARIABLES
        )
    except RuntimeError as error:
        raise SetupError(f"Tesseract cannot load {lang} from {folder}") from error


def _parse(table: str, pages: int) -> list[list[Reading]]:
    readings: list[list[Reading]] = [[] for _ in range(pages)]
    for row in table.split("\n"):
        match row.split("\t"):
            case ["5", page, *_, left, _, width, _, confidence, text] if text.strip():
                span = int(left), int(left) + int(width)
                share = min(max(float(confidence) / 100, 0.0), 1.0)
                readings[int(page) - 1].append(Reading(text.strip(), share, *span))
    return readings
