"""Writing systems: which one a letter is in, and which of Tesseract's models read it."""

import unicodedata
from collections import Counter
from functools import cache

LATIN, CYRILLIC, GREEK = OWN_SCRIPTS = ("Latin", "Cyrillic", "Greek")
"""Those that our own model reads."""
HAN, KANA, HANGUL = "Han", "Kana", "Hangul"

# The order is that of the network's classes, so a new script goes last.
STOCK_MODELS = {
    HAN: ("chi_sim", "chi_tra", "jpn"),
    KANA: ("jpn",),
    HANGUL: ("kor",),
    "Arabic": ("ara", "fas", "urd"),
    "Hebrew": ("heb",),
    "Devanagari": ("hin", "mar", "nep"),
    "Thai": ("tha",),
    "Bengali": ("ben",),
    "Tamil": ("tam",),
    "Telugu": ("tel",),
    "Kannada": ("kan",),
    "Malayalam": ("mal",),
    "Gujarati": ("guj",),
    "Gurmukhi": ("pan",),
    "Oriya": ("ori",),
    "Sinhala": ("sin",),
    "Khmer": ("khm",),
    "Tibetan": ("bod", "dzo"),
    "Georgian": ("kat",),
    "Armenian": ("hye",),
    "Ethiopic": ("amh",),
}
"""The scripts that our model can name but not read. The most used model for each stands first."""

MIN_BORROWER_SHARE = 0.15

_ALIASES = {"Cjk": HAN, "Ideographic": HAN, "Hiragana": KANA, "Katakana": KANA}
_OTHERS = ("Lao", "Myanmar", "Syriac", "Thaana", "Mongolian", "Cherokee")


@cache
def script_of(character: str) -> str | None:
    """None for digits, signs and accents, which scripts share."""
    if unicodedata.category(character)[0] not in "LM":
        return None
    name = unicodedata.name(character, "?").replace("-", " ").split()[0].title()
    name = _ALIASES.get(name, name)
    return name if name in (*OWN_SCRIPTS, *STOCK_MODELS, *_OTHERS) else None


def count_scripts(text: str) -> Counter[str]:
    """The letters of each script."""
    return Counter(filter(None, map(script_of, text)))


def without_borrowed(counts: Counter[str], page: Counter[str] | None = None) -> Counter[str]:
    """On a page of Japanese or Korean, Chinese characters count as that language's."""
    page, counts = page or counts, counts.copy()
    borrower = max((KANA, HANGUL), key=page.__getitem__)
    if page[borrower] > MIN_BORROWER_SHARE * page[HAN]:
        counts[borrower] += counts.pop(HAN, 0)
    elif page[HAN]:  # and a few others on a page of Chinese are misread
        counts[HAN] += counts.pop(KANA, 0) + counts.pop(HANGUL, 0)
    return +counts
