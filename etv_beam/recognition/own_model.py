"""Reads with our own model, and with Tesseract's stock models the scripts that it only names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from etv_beam.imaging.arrays import Array
from etv_beam.imaging.crops import Crop
from etv_beam.recognition import languages
from etv_beam.recognition.calibration import calibrated
from etv_beam.recognition.decoding import decode, page_prior
from etv_beam.recognition.lstm import Network
from etv_beam.recognition.recognizer import Reading, mean_confidence
from etv_beam.recognition.second_opinions import vote
from etv_beam.recognition.stock_models import StockModels
from etv_beam.recognition.tesseract import RAW_LINE, BackEnd, Model
from etv_beam.runtime.pools import shared_pool
from etv_beam.text.alphabet import TURNED, count_stand_ins, is_stand_in
from etv_beam.text.lookalikes import settle
from etv_beam.text.scripts import STOCK_MODELS, without_borrowed
from etv_beam.weights import RECOGNIZER_INT8_FILE, TRAINEDDATA_FILE

LINES_AT_ONCE = 400
"""Bounds the memory of a page with very many."""
DOUBTFUL = 0.8
OTHER_LOOKS = [(1.2, 0.2), (0.95, 0.34)]
"""A doubtful line is also read at these widenings, with these margins above and below."""
SLACK = 0.2
FOR_DICTIONARY = {True: 0.5, False: 0.7}
MIN_ANSWER = {True: 0.7, False: 0.5}
ANSWER_WEIGHT = 0.5
MIN_SCRIPT_CONFIDENCE, MIN_SCRIPT_WORDS, MIN_SCRIPT_SHARE = 0.7, 2, 0.2
"""What shows that a page has a script, and not a signature or a smudge."""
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
            prior = page_prior(chances)

            def words(crop: Crop, line: Array) -> list[Reading]:
                return decode(line * prior, partial(crop.along, ends=crop.context_ends))

            results = [*map(words, crops, chances)]
            doubtful = [at for at, line in enumerate(results) if _is_doubtful(line)]
            strips = [crops[at].with_context(*look) for at in doubtful for look in OTHER_LOOKS]
            looks = iter(network(strips) if strips else ())
        for at in doubtful:
            results[at] = vote(
                [results[at], *(words(crops[at], next(looks)) for _ in OTHER_LOOKS)],
                -crops[at].along((0, 1), SLACK)[0],
            )
        self._ask_the_dictionary(crops, results)
        return [
            [word._replace(confidence=calibrated(word.confidence, crop.is_print)) for word in line]
            for crop, line in zip(crops, results, strict=True)
        ]

    def _ask_the_dictionary(self, crops: Sequence[Crop], results: list[list[Reading]]) -> None:
        """Tesseract's, about the doubtful words that may be English."""
        asked = [
            (line, at, crops[line].part(word.span) if len(words) > 1 else crops[line])
            for line, words in enumerate(results)
            for at, word in enumerate(words)
            if word.confidence < FOR_DICTIONARY[crops[line].is_print]
            and word.span
            and _may_be_english(word.text)
        ]
        answers = self._in_tesseract([crop for *_, crop in asked])
        for (line, at, crop), answer in zip(asked, answers, strict=True):
            word = results[line][at]
            if len(answer) == 1 and answer[0].confidence > MIN_ANSWER[crop.is_print]:
                confidence = max(word.confidence, answer[0].confidence * ANSWER_WEIGHT)
                results[line][at] = word._replace(text=answer[0].text, confidence=confidence)

    def _with_other_scripts(
        self, crops: Sequence[Crop], results: list[list[Reading]]
    ) -> list[list[Reading]]:
        evidence = [_other_scripts(line) for line in results]
        page = sum(evidence, Counter[str]())
        sure = without_borrowed(
            _other_scripts(
                [w for line in results for w in line if w.confidence > MIN_SCRIPT_CONFIDENCE]
            ),
            page,
        )
        lines_of: dict[str, list[int]] = {}
        for at, own in enumerate(evidence):
            if own:
                [(script, _)] = without_borrowed(own, page).most_common(1)
                lines_of.setdefault(script, []).append(at)
        for script, lines in lines_of.items():
            is_plain = sure[script] >= min(
                MIN_SCRIPT_WORDS, MIN_SCRIPT_SHARE * sum(map(len, results))
            )
            if is_plain and (models := languages.installed(STOCK_MODELS[script])):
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


def _is_doubtful(line: list[Reading]) -> bool:
    return any(word.confidence < DOUBTFUL and not is_stand_in(word.text) for word in line)


def _finished(reading: Reading, text: str) -> Reading:
    is_garbled = TURNED in text or "\ufffd" in text
    return reading._replace(text=text, confidence=0.0 if is_garbled else reading.confidence)


def _other_scripts(line: list[Reading]) -> Counter[str]:
    evidence: Counter[str] = Counter()
    for word in line:
        if is_stand_in(word.text):
            evidence += count_stand_ins(word.text)
    return evidence
