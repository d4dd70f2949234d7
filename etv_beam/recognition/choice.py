"""The recognisers that can be asked for by name."""

from importlib.util import find_spec

from etv_beam.recognition import languages
from etv_beam.recognition.own_model import OwnModel
from etv_beam.recognition.ppocr import PpOcr
from etv_beam.recognition.recognizer import Recognizer
from etv_beam.recognition.stock_models import StockModels
from etv_beam.recognition.tesseract import Pytesseract, Tesserocr
from etv_beam.weights import RECOGNIZER_INT8_FILE, TRAINEDDATA_FILE

NAMES = ("auto", "tesseract", "pytesseract", "stock", "ppocr", "none")


def choose_recognizer(recognizer: str | Recognizer, lang: str) -> Recognizer | None:
    if isinstance(recognizer, Recognizer):
        return recognizer
    if recognizer not in NAMES:
        raise ValueError(f"recognizer must be a Recognizer or one of {NAMES}: {recognizer!r}")
    if recognizer == "none":
        return None
    lang = languages.in_tesseracts_names(lang)
    if recognizer == "ppocr":
        return PpOcr.for_languages(lang)
    in_process = recognizer != "pytesseract" and find_spec("tesserocr")
    tesseract = Tesserocr() if in_process else Pytesseract()
    if recognizer == "stock":
        return StockModels(tesseract, "eng" if lang == languages.AUTO else lang)
    if lang in (languages.AUTO, "eng"):
        return OwnModel(tesseract, lang, RECOGNIZER_INT8_FILE if recognizer == "auto" else None)
    if not lang.startswith(TRAINEDDATA_FILE.stem):
        return StockModels(tesseract, lang)
    # A model from our trainer, among Tesseract's languages.
    languages.require(lang)
    return OwnModel(tesseract, lang, None, languages.file_of(lang))
