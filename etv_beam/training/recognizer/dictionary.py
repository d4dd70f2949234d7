"""The words, numbers and punctuation that reading prefers where letters are unclear."""

import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from etv_beam.datasets.folders import LabelledImage
from etv_beam.runtime.errors import SetupError
from etv_beam.text.alphabet import spell

MIN_IMAGES = 3
"""That a word of the labels must be in. Rarer ones are mostly slips of the pen."""

# In Tesseract's patterns a space stands for a word, or in a number for a digit.
_OPENINGS = ("", *"(\"'[*#$£€")
_CLOSINGS = ("", *".,:;!?)\"']-%*", "),", ").", "):", '",', '."', ',"', ".:", ".,", ".)")
PUNCTUATION = [f"{before} {after}" for before, after in product(_OPENINGS, _CLOSINGS)]
_GROUPS = ["", *(mark + " " * digits for mark, digits in product(".,:/-", range(1, 9)))]
NUMBERS = [" " * count + a + b for count, a, b in product(range(1, 21), _GROUPS, _GROUPS)]


def vocabulary(word_list: Path, prose: Path | None, images: Iterable[LabelledImage]) -> set[str]:
    """A file's words and the labels' common ones, each also capitalised and in capitals."""
    counts = Counter(word for image in images for word in _words_in(image))
    words = word_list.read_text("utf-8-sig").split()
    if prose:
        # A rare word is mostly a false friend, as "comer" is to "corner".
        used = set(re.findall(r"[\w']+", prose.read_text("utf-8").lower()))
        words = [word for word in words if word.lower() in used]
    words += [word for word, count in counts.items() if count >= MIN_IMAGES]
    forms = {case(word) for word in words for case in (str, str.capitalize, str.upper)}
    return {form for form in forms if spell(form) == form}


def to_lexicon(words: Iterable[str]) -> str:
    """The plain words, a line each, for reading without Tesseract."""
    plain = {word.lower() for word in words if word.isascii() and word.isalpha()}
    return "".join(f"{word}\n" for word in sorted(plain))


def to_dawg(entries: Iterable[str], unicharset: bytes) -> bytes:
    """Tesseract's graph of the entries."""
    if not shutil.which("wordlist2dawg"):
        raise SetupError("no wordlist2dawg command: `sudo apt-get install tesseract-ocr`")
    with tempfile.TemporaryDirectory() as folder:
        listing, graph, alphabet = (Path(folder, name) for name in ("list", "dawg", "unicharset"))
        listing.write_text("".join(f"{entry}\n" for entry in sorted(set(entries))), "utf-8")
        alphabet.write_bytes(unicharset)
        subprocess.run(["wordlist2dawg", listing, graph, alphabet], check=True, capture_output=True)
        return graph.read_bytes()


def _words_in(image: LabelledImage) -> set[str]:
    words = (word.strip(".,:;!?()") for label in image.labels for word in label.text.split())
    return {word.lower() for word in words if word.isalpha()}
