"""Tesseract, in this process or as a command. Both back ends get the same strips and give TSV."""

import math
import os
import shlex
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from etv_beam.imaging.arrays import Pixels
from etv_beam.imaging.crops import Crop, dark_on_light
from etv_beam.recognition import languages
from etv_beam.recognition.recognizer import Reading, mean_confidence
from etv_beam.runtime import deadlines
from etv_beam.runtime.errors import SetupError
from etv_beam.runtime.pools import shared_pool
from etv_beam.weights import TRAINEDDATA_FILE

# Page segmentation modes. The first finds the baseline itself, which needs clean print.
ONE_LINE, RAW_LINE = 7, 13
LSTM_ENGINE = 1
DOUBTFUL = 0.7
OUR_MODEL = TRAINEDDATA_FILE.stem
"""A language whose name starts so is a model from our trainer, and gets the strips it knows."""
# Strips are dark on light already, so Tesseract's second, inverted try is wasted.
VARIABLES = {"invert_threshold": "0", "tessedit_do_invert": "0", "debug_file": os.devnull}


class Model(NamedTuple):
    folder: Path | None
    lang: str
    mode: int


@dataclass(frozen=True)
class _BackEnd(ABC):
    lang: str = "eng"
    is_slow_to_call = False

    def __post_init__(self) -> None:
        if self.lang != "eng":
            languages.require(self.lang)

    def read(self, crops: Sequence[Crop]) -> list[list[Reading]]:
        if self.lang == "eng":
            ours = Model(TRAINEDDATA_FILE.parent, OUR_MODEL, RAW_LINE)
        elif self.lang.startswith(OUR_MODEL):
            ours = Model(languages.tessdata(), self.lang, RAW_LINE)
        else:
            groups = groupby(crops, lambda crop: crop.is_print)
            return [
                words for key, alike in groups for words in self._read_with_stock([*alike], key)
            ]
        return self.read_strips([crop.with_context() for crop in crops], ours) if crops else []

    def _read_with_stock(self, crops: list[Crop], on_paper: bool) -> list[list[Reading]]:
        # A raw line must be cut close, or its margins are read as punctuation.
        mode, cut = (ONE_LINE, (48, 0.4, 0.12)) if on_paper else (RAW_LINE, (36, 0.08, 0.03))
        strips = [dark_on_light(crop.cut(*cut)) for crop in crops]
        results = self.read_strips(strips, Model(languages.tessdata(), self.lang, mode))
        # The search for a baseline can fail, and then gives nonsense or nothing.
        doubtful = [at for at, words in enumerate(results) if mean_confidence(words) < DOUBTFUL]
        if on_paper and doubtful and not self.is_slow_to_call:
            raw = self._read_with_stock([crops[at] for at in doubtful], on_paper=False)
            for at, words in zip(doubtful, raw, strict=True):
                results[at] = max(results[at], words, key=mean_confidence)
        return results

    @abstractmethod
    def read_strips(self, strips: Sequence[Pixels], model: Model) -> list[list[Reading]]: ...


class Tesseract(_BackEnd):
    """In process, through tesserocr."""

    def read_strips(self, strips: Sequence[Pixels], model: Model) -> list[list[Reading]]:
        results = []
        with shared_pool(_load_api, model.folder, model.lang).borrow() as api:
            api.SetPageSegMode(model.mode)
            for strip in strips:
                deadlines.check()
                api.SetImageBytes(
                    strip.tobytes(), strip.shape[1], strip.shape[0], 1, strip.shape[1]
                )
                # Unlike the call below, this one lets other threads run.
                api.Recognize()
                results += _parse(api.GetTSVText(0), 1)
        return results


class Pytesseract(_BackEnd):
    """The `tesseract` command, started once for all the strips, as the pages of one TIFF."""

    is_slow_to_call = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not shutil.which("tesseract"):
            raise SetupError("no tesseract command: `sudo apt-get install tesseract-ocr`")

    def read_strips(self, strips: Sequence[Pixels], model: Model) -> list[list[Reading]]:
        import pytesseract

        # Beam supplies the parallelism. The command's OpenMP threads would only spin against it.
        os.environ.setdefault("OMP_THREAD_LIMIT", "1")
        # On Windows, pytesseract would leave quotes in the arguments.
        join = " ".join if os.name == "nt" else shlex.join
        options = ["--tessdata-dir", model.folder, "--psm", model.mode, "--oem", LSTM_ENGINE]
        options += [part for name, value in VARIABLES.items() for part in ("-c", f"{name}={value}")]
        first, *others = map(Image.fromarray, strips)
        seconds = deadlines.remaining()
        with tempfile.TemporaryDirectory() as folder:
            file = os.path.join(folder, "strips.tif")
            first.save(file, save_all=True, append_images=others)
            try:
                timeout = max(seconds, 0.01) if math.isfinite(seconds) else 0
                table = pytesseract.image_to_data(
                    file, model.lang, join(map(str, options)), timeout=timeout
                )
            finally:
                deadlines.check()
        return _parse(table, len(strips))


def _load_api(folder: Path, lang: str) -> Any:
    import tesserocr

    try:
        return tesserocr.PyTessBaseAPI(
            f"{folder}{os.sep}", lang, oem=LSTM_ENGINE, variables=VARIABLES
        )
    except RuntimeError as error:
        if folder != TRAINEDDATA_FILE.parent:
            languages.require(lang)
        raise SetupError(f"Tesseract cannot load {lang} from {folder}") from error


def _parse(table: str, pages: int) -> list[list[Reading]]:
    readings: list[list[Reading]] = [[] for _ in range(pages)]
    for row in table.split("\n"):
        match row.split("\t"):
            case ["5", page, *_, confidence, text] if text.strip():
                share = min(max(float(confidence) / 100, 0.0), 1.0)
                readings[int(page) - 1].append(Reading(text.strip(), share))
    return readings
