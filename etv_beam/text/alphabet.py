"""What our recogniser can say, and how text is spelt in that.

Letters that look the same in Latin, Cyrillic and Greek share one class; `lookalikes` tells them
apart afterwards. Most accents are classes of their own, so a rare letter learns from common ones.
"""

import string
import unicodedata
from collections import Counter
from functools import cache

from etv_beam.text.scripts import CYRILLIC, GREEK, HAN, HANGUL, KANA, STOCK_MODELS, script_of

ACCENTED = "ÀÁÂÄÅÇÈÉÊÍÑÓÖØÚÜßàáâãäåæçèéêëìíîïñòóôõöøùúûü"
SIGNS = "£¥€§©®°"
ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0309\u030a\u030b\u030c\u031b\u0323"
ACCENTS += "\u0326\u0327\u0328"
LETTERS = (
    "ÆŒœŁłĐđðÞþĦħıƏə"
    "БГДЖЗИЛПУФЦЧШЩЪЫЬЭЮЯЄҐЂЉЊЋЏбвгджзиклмнптфцчшщъыьэюяєґђљњћџ"
    "ΔΘΛΞΣΨΩαβγδεζηθικλμνξπρςστυφχψω"
)
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
SYMBOLS = "±×÷™•–—‘’“”„«»¿¡·†‡¶≤≥≈≠→←½¼¾ªº¢₹₽₺₴₩‰№"

TURNED = "\ue000"
"""Stands for a word that is upside down."""
STAND_INS = {script: chr(ord(TURNED) + at) for at, script in enumerate(STOCK_MODELS, start=1)}
"""Each stands for a word in a script that we do not read, or for one of its square characters."""

# Weights list their classes in this order, so a new class goes last.
ALPHABET = (
    string.digits + string.ascii_letters + string.punctuation + ACCENTED + SIGNS
    + ACCENTS + LETTERS + SUPERSCRIPTS + SYMBOLS + TURNED + "".join(STAND_INS.values())
)  # fmt: skip
# Tesseract reserves the first three classes: the space, one that stays unused, and CTC's blank.
CLASSES = (" ", "", "", *ALPHABET)
BLANK = 2

TWINS = {
    CYRILLIC: dict(zip("ABEKMHOPCTXIJSaeopcyxijs", "АВЕКМНОРСТХІЈЅаеорсухіјѕ", strict=True)),
    GREEK: dict(zip("ABEZHIKMNOPTYXoГПФ", "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοΓΠΦ", strict=True)),
}
"""For each script, the classes that stand for its letters."""

_SAME_SHAPES = {letter: twin for twins in TWINS.values() for twin, letter in twins.items()} | {
    "µ": "μ", "Ð": "Đ", "−": "-", "‐": "-", "‑": "-", "‚": ",", "…": "...", "ſ": "s",
    "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "ﬃ": "ffi", "●": "•", "▪": "•", "■": "•", "◦": "•",
}  # fmt: skip
_KNOWN = frozenset(f" {ALPHABET}")
_SCRIPT_NAMED = {mark: script for script, mark in STAND_INS.items()}
_WORD_STAND_INS = {mark for script, mark in STAND_INS.items() if script not in (HAN, KANA, HANGUL)}


def spell(text: str) -> str | None:
    """The classes for a text, a character each. None if the alphabet lacks one."""
    spelt = ""
    for classes in map(_classes_of, text):
        if not (classes in _WORD_STAND_INS and spelt.endswith(classes)):
            spelt += classes
    return spelt if _KNOWN.issuperset(spelt) else None


def is_stand_in(text: str) -> bool:
    """Whether any of a reading is no letter, but names a script or says that it is upside down."""
    return TURNED in text or not _SCRIPT_NAMED.keys().isdisjoint(text)


def count_stand_ins(text: str) -> Counter[str]:
    """By script."""
    return Counter(_SCRIPT_NAMED[c] for c in filter(_SCRIPT_NAMED.__contains__, text))


@cache
def _classes_of(character: str) -> str:
    if stand_in := STAND_INS.get(script_of(character) or ""):
        return stand_in
    base, *accents = list(unicodedata.normalize("NFD", character))
    if character in _KNOWN or not accents:
        return _SAME_SHAPES.get(character, character)
    base = _SAME_SHAPES.get(base, base)
    for accent in reversed(accents):
        if (composed := unicodedata.normalize("NFC", base + accent)) in _KNOWN:
            return composed + "".join(other for other in accents if other != accent)
    return base + "".join(accents)
