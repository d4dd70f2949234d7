"""Reads with the models that come with Tesseract."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from etv_beam.imaging.crops import Crop, dark_on_light
from etv_beam.recognition import languages
from etv_beam.recognition.recognizer import Reading, mean_confidence
from etv_beam.recognition.tesseract import ONE_LINE, RAW_LINE, BackEnd, Model

DOUBTFUL = 0.7
# A strip's height, and its margins at the ends and sides. A raw line must be cut close, or its
# margins are read as punctuation.
CUTS = {ONE_LINE: (48, 0.4, 0.12), RAW_LINE: (36, 0.08, 0.03)}


@dataclass(frozen=True)
class StockModels:
    tesseract: BackEnd
    lang: str = "eng"

    def __post_init__(self) -> None:
        languages.require(self.lang)

    @property
    def is_slow_to_call(self) -> bool:
        return self.tesseract.is_slow_to_call

    def read(self, crops: Sequence[Crop]) -> list[list[Reading]]:
        groups = groupby(crops, lambda crop: ONE_LINE if crop.is_print else RAW_LINE)
        return [words for mode, alike in groups for words in self._read([*alike], mode)]

    def _read(self, crops: list[Crop], mode: int) -> list[list[Reading]]:
        strips = [dark_on_light(crop.cut(*CUTS[mode]), crop.is_print) for crop in crops]
        results = self.tesseract.read(strips, Model(languages.tessdata(), self.lang, mode))
        # The search for a baseline can fail, and then gives nonsense or nothing.
        doubtful = [at for at, words in enumerate(results) if mean_confidence(words) < DOUBTFUL]
        if mode == ONE_LINE and doubtful and not self.is_slow_to_call:
            raw = self._read([crops[at] for at in doubtful], RAW_LINE)
            for at, words in zip(doubtful, raw, strict=True):
                results[at] = max(results[at], words, key=mean_confidence)
        return results
