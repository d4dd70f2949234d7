"""Tesseract, in this process or as a command. Both back ends get the same strips and give TSV."""

import math
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from PIL import Image

from etv_beam.imaging.arrays import Pixels
from etv_beam.recognition import languages
from etv_beam.recognition.recognizer import Reading
from etv_beam.runtime import deadlines
from etv_beam.runtime.errors import SetupError
from etv_beam.runtime.pools import shared_pool
from etv_beam.weights import TRAINEDDATA_FILE

# Page segmentation modes. The first finds the baseline itself, which needs clean print.
ONE_LINE, RAW_LINE = 7, 13
LSTM_ENGINE = 1
SYLLABLES = re.compile("[\u0e00-\u0e7f\uac00-\ud7a3]")
"""Thai and Korean."""
# Strips are dark on light already, so Tesseract's second, inverted try is wasted.
VARIABLES = {"invert_threshold": "0", "tessedit_do_invert": "0", "debug_file": os.devnull}
VARIABLES["preserve_interword_spaces"] = "1"


class Model(NamedTuple):
    folder: Path | None
    lang: str
    mode: int


class BackEnd(Protocol):
    is_slow_to_call: bool

    def read(self, strips: Sequence[Pixels], model: Model) -> list[list[Reading]]: ...


@dataclass(frozen=True)
class Tesserocr:
    """In process."""

    is_slow_to_call = False

    def read(self, strips: Sequence[Pixels], model: Model) -> list[list[Reading]]:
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
                results += _parse(api.GetTSVText(0), [api.GetUTF8Text()])
        return results


class Pytesseract:
    """The `tesseract` command, started once for all the strips, as the pages of one TIFF."""

    is_slow_to_call = True

    def __init__(self) -> None:
        if not shutil.which("tesseract"):
            raise SetupError("no tesseract command: `sudo apt-get install tesseract-ocr`")

    def read(self, strips: Sequence[Pixels], model: Model) -> list[list[Reading]]:
        from pytesseract.pytesseract import run_tesseract

        # Beam supplies the parallelism. The command's OpenMP threads would only spin against it.
        os.environ.setdefault("OMP_THREAD_LIMIT", "1")
        # On Windows, pytesseract would leave quotes in the arguments.
        join = " ".join if os.name == "nt" else shlex.join
        options = ["--tessdata-dir", model.folder, "--psm", model.mode, "--oem", LSTM_ENGINE]
        options += [part for name, value in VARIABLES.items() for part in ("-c", f"{name}={value}")]
        options += ["-c", "tessedit_create_tsv=1", "-c", "tessedit_create_txt=1"]
        first, *others = map(Image.fromarray, strips)
        seconds = deadlines.remaining()
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "strips.tif")
            first.save(file, save_all=True, append_images=others)
            timeout = max(seconds, 0.01) if math.isfinite(seconds) else 0
            try:
                run_tesseract(
                    str(file), str(file), "txt", model.lang, join(map(str, options)), 0, timeout
                )
            finally:
                deadlines.check()
            table, text = (Path(f"{file}.{kind}").read_text("utf-8") for kind in ("tsv", "txt"))
        return _parse(table, (text.split("\f") + [""] * len(strips))[: len(strips)])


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


def _parse(table: str, texts: Sequence[str]) -> list[list[Reading]]:
    readings: list[list[Reading]] = [[] for _ in texts]
    for row in table.split("\n"):
        match row.split("\t"):
            case ["5", page, *_, confidence, text] if text.strip():
                share = min(max(float(confidence) / 100, 0.0), 1.0)
                readings[int(page) - 1].append(Reading(text.strip(), share))
    return [_spaced_as(*page) for page in zip(texts, readings, strict=True)]


def _spaced_as(text: str, readings: list[Reading]) -> list[Reading]:
    """The table parts Korean and Thai at each syllable. The text has the page's own spaces."""
    words: list[Reading] = []
    for reading in readings:
        before, _, text = text.partition(reading.text)
        if words and not before and SYLLABLES.search(words[-1].text[-1] + reading.text[0]):
            last = words.pop()
            reading = Reading(last.text + reading.text, min(last.confidence, reading.confidence))
        words.append(reading)
    return words
