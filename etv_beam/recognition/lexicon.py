"""Settles a doubtful spelling by how likely the network finds each known word that is like it."""

import re
import string
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from etv_beam.imaging.arrays import Array
from etv_beam.recognition.recognizer import Reading
from etv_beam.text.alphabet import CLASSES
from etv_beam.text.english import english_words

ODDS = 20.0
"""How many times as likely a known word is as any other spelling, before either is seen."""
SURE = 0.9
MIN_LETTERS, MAX_DIGITS_ON_SIGNS = 3, 2
NEIGHBOURS, EDITS_PER_LETTER = 20, 0.4
MIN_ENGLISH_SHARE, MIN_SAMPLE = 0.5, 8
WORD = re.compile(r"(\W*)([0-9A-Za-z]+)(\W*)", re.ASCII)

_SYMBOLS = {symbol: at for at, symbol in enumerate(string.digits + string.ascii_lowercase, start=1)}
_FOLDING = np.eye(len(_SYMBOLS) + 1, dtype=np.float32)[
    [_SYMBOLS.get(unicodedata.normalize("NFD", c)[:1].lower(), 0) for c in CLASSES]
]
"""From the network's classes to plain letters and digits. All else counts as CTC's blank."""


class Lexicon:
    """The words that are sure on a page, and English ones unless it is in another language."""

    def __init__(self, page: Iterable[Reading]) -> None:
        sure = (WORD.fullmatch(word.text) for word in page if word.confidence >= SURE)
        self._own = {
            m[2].lower() for m in sure if m and m[2].isalpha() and len(m[2]) >= MIN_LETTERS
        }
        english = len(self._own & english_words())
        self._is_english = (
            english >= MIN_ENGLISH_SHARE * len(self._own) or len(self._own) < MIN_SAMPLE
        )

    def __contains__(self, word: str) -> bool:
        return word in self._own or (self._is_english and word in english_words())

    def respelt(self, word: Reading, looks: Sequence[Array], on_paper: bool) -> Reading:
        """`looks` are the network's chances over the word. Numbers and codes stay as they are."""
        if not (match := WORD.fullmatch(word.text)):
            return word
        before, read, after = match.groups()
        if sum(map(str.isalpha, read)) < max(
            MIN_LETTERS, len(read) - MAX_DIGITS_ON_SIGNS * (not on_paper)
        ):
            return word
        looks = [chances @ _FOLDING for chances in looks]
        spellings = [read.lower()]
        seen = _likelihoods(looks, spellings)
        if seen[0] < SURE:
            spellings += self._neighbours(spellings[0])
            seen = _likelihoods(looks, spellings)
        weighed = seen * [ODDS if spelling in self else 1 for spelling in spellings]
        best = int(weighed.argmax())
        chance = weighed[best] / (weighed.sum() + max(1 - seen.sum(), 0))
        # What doubt there was about the word's marks and spaces stays.
        chance *= min(word.confidence / seen[0], 1)
        text = before + _cased_as(read, spellings[best]) + after if best else word.text
        return Reading(text, float(chance), word.span)

    def _neighbours(self, word: str) -> list[str]:
        edits = max(int(EDITS_PER_LETTER * len(word)), 1)
        shelves = [sorted(self._own), _english().near(word, edits) if self._is_english else []]
        near = {
            (distance, known)
            for shelf in shelves
            for known, distance, _ in process.extract(
                word, shelf, scorer=Levenshtein.distance, limit=NEIGHBOURS, score_cutoff=edits
            )
        }
        return [known for distance, known in sorted(near) if distance][:NEIGHBOURS]


def _likelihoods(looks: Sequence[Array], words: Sequence[str]) -> Array:
    """CTC's forward sum for each word, averaged over the looks."""
    paths = np.zeros((len(words), 2 * max(map(len, words)) + 1), int)
    for path, word in zip(paths, words, strict=True):
        path[1 : 2 * len(word) : 2] = [_SYMBOLS[letter] for letter in word]
    may_skip = paths != np.roll(paths, 2, axis=1)
    # Shorter looks end in sure blanks.
    steps = np.tile(np.eye(_FOLDING.shape[1])[0], (max(map(len, looks)) + 1, len(looks), 1))
    for at, chances in enumerate(looks):
        steps[: len(chances), at] = chances
    sums = np.zeros((len(looks), len(words), paths.shape[1] + 2))
    sums[..., 2] = 1
    for chances in steps[..., paths]:
        sums[..., 2:] = (sums[..., 2:] + sums[..., 1:-1] + sums[..., :-2] * may_skip) * chances
    ends = sums[:, np.arange(len(words)), [2 * len(word) + 2 for word in words]]
    return np.asarray(np.maximum(ends.mean(axis=0), np.finfo(float).tiny))


def _cased_as(model: str, word: str) -> str:
    if sum(map(str.isupper, model[1:])) > sum(map(str.islower, model[1:])):
        return word.upper()
    return word.capitalize() if model[0].isupper() else word


class _Index:
    """Plain words with the set of letters in each, which rules most out faster than a distance."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = np.array(sorted(words), "S")
        self._lengths, self._letters = np.strings.str_len(self._words), _letter_sets(self._words)

    def near(self, word: str, edits: int) -> list[str]:
        """All that are within so many edits, and some more."""
        own = _letter_sets(np.array([word], "S"))
        may_be = np.abs(self._lengths - len(word)) <= edits
        for unshared in (self._letters & ~own, own & ~self._letters):
            may_be &= np.bitwise_count(unshared) <= edits
        return [known.decode() for known in self._words[may_be].tolist()]


def _letter_sets(words: Array) -> Array:
    codes = words.view(np.uint8).reshape(len(words), -1)
    return np.asarray(np.bitwise_or.reduce(np.uint32(codes > 0) << codes % 32, axis=1))


@cache
def _english() -> _Index:
    return _Index(english_words())
