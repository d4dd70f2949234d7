"""The recognisers that can be asked for by name."""

from importlib.util import find_spec

from etv_beam.recognition.ppocr import PpOcr
from etv_beam.recognition.recognizer import Recognizer
from etv_beam.recognition.tesseract import Pytesseract, Tesseract

NAMES = ("tesseract", "pytesseract", "ppocr", "none")


def choose_recognizer(recognizer: str | Recognizer, lang: str) -> Recognizer | None:
    match recognizer:
        case "tesseract" if find_spec("tesserocr"):
            return Tesseract(lang)
        case "tesseract" | "pytesseract":
            return Pytesseract(lang)
        case "ppocr":
            return PpOcr()
        case "none":
            return None
        case Recognizer():
            return recognizer
    raise ValueError(f"recognizer must be a Recognizer or one of {NAMES}: {recognizer!r}")
