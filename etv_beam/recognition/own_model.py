"""Reads with our own model, and with Tesseract's stock models the scripts that it only names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from etv_beam.imaging.crops import Crop
from etv_beam.recognition import languages
from etv_beam.recognition.calibration import calibrated
from etv_beam.recognition.decoding import decode
from etv_beam.recognition.lstm import Network
from etv_beam.recognition.recognizer import Reading, mean_confidence
from etv_beam.recognition.stock_models import StockModels
from etv_beam.recognition.tesseract import RAW_LINE, BackEnd, Model
from etv_beam.runtime.pools import shared_pool
from etv_beam.text.alphabet import TURNED, count_stand_ins, is_stand_in
from etv_beam.text.lookalikes import settle
from etv_beam.text.scripts import STOCK_MODELS, without_borrowed
from etv_beam.weights import RECOGNIZER_INT8_FILE, TRAINEDDATA_FILE

LINES_AT_ONCE = 400
"""Bounds the memory of a page with very many."""
DOUBTFUL = 0.7
MIN_SCRIPT_EVIDENCE = 0.6
MIN_STOCK_CONFIDENCE = 0.5
SAMPLES = 3
"""Of lines, to choose among the models of one script."""


@dataclass(frozen=True)
class OwnModel:
    """In LiteRT, with doubtful words settled by Tesseract's dictionary; or all in Tesseract."""

    tesseract: BackEnd
    lang: str = languages.AUTO
    litert: Path | None = RECOGNIZER_INT8_FILE
    traineddata: Path = TRAINEDDATA_FILE

    @property
    def is_slow_to_call(self) -> bool:
        return self.litert is None and self.tesseract.is_slow_to_call

    def read(self, crops: Sequence[Crop]) -> list[list[Reading]]:
        results = []
        for start in range(0, len(crops), LINES_AT_ONCE):
            some = crops[start : start + LINES_AT_ONCE]
            results += self._in_litert(some) if self.litert else self._in_tesseract(some)
        texts = settle([[reading.text for reading in line] for line in results])
        results = [
            [_finished(reading, text) for reading, text in zip(*line, strict=True) if text]
            for line in zip(results, texts, strict=True)
        ]
        return self._with_other_scripts(crops, results) if self.lang == languages.AUTO else results

    def _in_tesseract(self, crops: Sequence[Crop]) -> list[list[Reading]]:
        model = Model(self.traineddata.parent, self.traineddata.stem, RAW_LINE)
        return self.tesseract.read([crop.with_context() for crop in crops], model) if crops else []

    def _in_litert(self, crops: Sequence[Crop]) -> list[list[Reading]]:
        with shared_pool(Network, str(self.litert)).borrow() as network:
            chances = network([crop.with_context() for crop in crops])
        results = [
            decode(line, partial(crop.along, ends=crop.context_ends))
            for crop, line in zip(crops, chances, strict=True)
        ]
        doubtful = [
            (line, at, crops[line].part(word.span) if len(words) > 1 else crops[line])
            for line, words in enumerate(results)
            for at, word in enumerate(words)
            if word.confidence < DOUBTFUL and _may_be_english(word.text) and word.span
        ]
        opinions = self._in_tesseract([crop for *_, crop in doubtful])
        for (line, at, crop), opinion in zip(doubtful, opinions, strict=True):
            results[line][at] = _with_opinion(results[line][at], opinion, crop.is_print)
        return [
            [word._replace(confidence=calibrated(word.confidence, crop.is_print)) for word in words]
            for crop, words in zip(crops, results, strict=True)
        ]

    def _with_other_scripts(
        self, crops: Sequence[Crop], results: list[list[Reading]]
    ) -> list[list[Reading]]:
        evidence = [_other_scripts(line) for line in results]
        page = sum(evidence, Counter[str]())
        lines_of: dict[str, list[int]] = {}
        for at, own in enumerate(evidence):
            if own.total() >= MIN_SCRIPT_EVIDENCE:
                [(script, _)] = without_borrowed(own, page).most_common(1)
                lines_of.setdefault(script, []).append(at)
        for script, lines in lines_of.items():
            if models := languages.installed(STOCK_MODELS[script]):
                longest = sorted(lines, key=lambda at: -evidence[at].total())[:SAMPLES]
                lang = self._best_of(models, [crops[at] for at in longest])
                for at in lines:
                    results[at] = self._with_stock(crops[at], results[at], lang)
        return results

    def _best_of(self, models: list[str], samples: list[Crop]) -> str:
        def confidence(lang: str) -> float:
            return sum(map(mean_confidence, StockModels(self.tesseract, lang).read(samples)))

        return max(models, key=confidence) if len(models) > 1 else models[0]

    def _with_stock(self, crop: Crop, ours: list[Reading], lang: str) -> list[Reading]:
        has_latin = any(c.isascii() and c.isalpha() for word in ours for c in word.text)
        names = [lang, *languages.installed(["eng"] * has_latin)]
        [theirs] = StockModels(self.tesseract, "+".join(names)).read([crop])
        return theirs if mean_confidence(theirs) >= MIN_STOCK_CONFIDENCE else ours


def _may_be_english(text: str) -> bool:
    return text.isascii() and sum(map(str.isalpha, text)) > max(len(text) / 2, 2)


def _with_opinion(word: Reading, opinion: list[Reading], on_paper: bool) -> Reading:
    if len(opinion) == 1 and opinion[0].confidence > word.confidence:
        return word._replace(text=opinion[0].text)
    return word


def _finished(reading: Reading, text: str) -> Reading:
    is_garbled = TURNED in text or "\ufffd" in text
    return reading._replace(text=text, confidence=0.0 if is_garbled else reading.confidence)


def _other_scripts(line: list[Reading]) -> Counter[str]:
    evidence: Counter[str] = Counter()
    for word in line:
        if is_stand_in(word.text):
            evidence += count_stand_ins(word.text)
    return evidence
