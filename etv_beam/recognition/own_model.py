"""Reads with our own model, in LiteRT or in Tesseract."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from etv_beam.imaging.crops import Crop, with_fixed_levels
from etv_beam.recognition import languages
from etv_beam.recognition.calibration import calibrated
from etv_beam.recognition.looks import OTHER_LOOKS, is_doubtful, read_lines
from etv_beam.recognition.lstm import Network
from etv_beam.recognition.other_scripts import read_other_scripts
from etv_beam.recognition.recognizer import Reading
from etv_beam.recognition.tesseract import RAW_LINE, BackEnd, Model
from etv_beam.recognition.voting import vote
from etv_beam.runtime.pools import shared_pool
from etv_beam.text.alphabet import TURNED
from etv_beam.text.lookalikes import ALIEN, settle
from etv_beam.weights import RECOGNIZER_INT8_FILE, TRAINEDDATA_FILE

LINES_AT_ONCE = 400
"""Bounds the memory of a page with very many."""


@dataclass(frozen=True)
class OwnModel:
    """Without a LiteRT file, Tesseract does all of the reading."""

    tesseract: BackEnd
    lang: str = languages.AUTO
    litert: Path | None = RECOGNIZER_INT8_FILE
    traineddata: Path = TRAINEDDATA_FILE
    reads_grey = True

    @property
    def is_slow_to_call(self) -> bool:
        return self.litert is None and self.tesseract.is_slow_to_call

    def read(self, crops: Sequence[Crop]) -> list[list[Reading]]:
        read = self._read_in_litert if self.litert else self._read_in_tesseract
        starts = range(0, len(crops), LINES_AT_ONCE)
        results = [line for at in starts for line in read(crops[at : at + LINES_AT_ONCE])]
        texts = settle([[word.text for word in line] for line in results])
        results = [
            [_spelt(word, text) for word, text in zip(*line, strict=True) if text]
            for line in zip(results, texts, strict=True)
        ]
        if self.lang != languages.AUTO:
            return results
        return read_other_scripts(crops, results, self.tesseract)

    def _read_in_litert(self, crops: Sequence[Crop]) -> list[list[Reading]]:
        with shared_pool(Network, str(self.litert)).borrow() as network:
            results = read_lines(network, crops)
        return [calibrated(line, crop.is_print) for crop, line in zip(crops, results, strict=True)]

    def _read_in_tesseract(self, crops: Sequence[Crop]) -> list[list[Reading]]:
        """Other looks cost Tesseract too much on paper."""
        results = self._tesseract(crops)
        if not self.is_slow_to_call:
            for at, crop in enumerate(crops):
                if not crop.is_print and any(map(is_doubtful, results[at])):
                    others = [self._tesseract([crop], *look)[0] for look in OTHER_LOOKS]
                    results[at] = vote([results[at], *others])
        return results

    def _tesseract(self, crops: Sequence[Crop], *look: float) -> list[list[Reading]]:
        model = Model(self.traineddata.parent, self.traineddata.stem, RAW_LINE)
        strips = [with_fixed_levels(crop.with_context(*look)) for crop in crops]
        return self.tesseract.read(strips, model) if strips else []


def _spelt(word: Reading, text: str) -> Reading:
    is_garbled = TURNED in text or ALIEN in text
    return Reading(text, 0.0 if is_garbled else word.confidence, word.span)
