"""Phrases in many languages, from a folder that has a file of running text for each."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator

from etv_beam.text.scripts import (
    CYRILLIC,
    GREEK,
    HAN,
    HANGUL,
    KANA,
    LATIN,
    OWN_SCRIPTS,
    count_scripts,
    script_of,
)
from etv_beam.training.synthetic.lettering import pick, punctuate

SHARES = {LATIN: 60, CYRILLIC: 24, GREEK: 11, HAN: 3, KANA: 1.5, HANGUL: 1.2, "Arabic": 1.5}
SHARES |= {"Hebrew": 1.5, "Devanagari": 1, "Thai": 1}
OTHER_SHARE = 0.4
"""A script that is only to be named needs few samples."""
LONGEST_FOREIGN_WORD = 7
TRIES = 3
CASES: tuple[Callable[[str], str], ...] = (*[str] * 8, str.upper, str.capitalize)
QUOTES = ("«{}»", "„{}“", "„{}”", "“{}”", "« {}", "{} »", "{} —", "– {}", "¿{}", "¡{}", "{}!")


class Languages:
    def __init__(self, folder: Path) -> None:
        self._texts = [_Text(path) for path in sorted(folder.glob("*.txt"))]
        if not self._texts:
            raise ValueError(f"{folder} holds no .txt files of running text")
        totals: Counter[str] = Counter()
        for text in self._texts:
            totals[text.script] += text.novelty
        weights = [
            SHARES.get(text.script, OTHER_SHARE) * text.novelty / totals[text.script]
            for text in self._texts
        ]
        self._bounds = np.cumsum(weights) / sum(weights)

    def phrase(self, rng: Generator, count: int) -> list[str]:
        return self._texts[np.searchsorted(self._bounds[:-1], rng.random())].phrase(rng, count)


class _Text:
    def __init__(self, path: Path) -> None:
        text = unicodedata.normalize("NFC", path.read_text("utf-8-sig"))
        sample = text[:: max(len(text) // 20_000, 1)]
        scripts = count_scripts(sample)
        if not scripts:
            raise ValueError(f"{path} holds no text")
        # Untranslated passages are English, so any other script that is common is the file's own.
        others = [
            name for name, n in scripts.most_common() if name != LATIN and n > len(sample) / 20
        ]
        self.script = others[0] if others else LATIN
        self._words = text.split()
        if self.script not in OWN_SCRIPTS:
            bare = ("".join(c for c in w if script_of(c) not in (None, LATIN)) for w in self._words)
            self._words = list(filter(None, bare))
        self._letters = sorted({c.lower() for c in sample if script_of(c) == self.script})
        self.novelty = 1 + round((20 * _rare_share([sample])) ** 2)
        """Languages with more accents come up more often."""

    def phrase(self, rng: Generator, count: int) -> list[str]:
        # Of a few phrases, the one with the most that English lacks.
        starts = rng.integers(len(self._words), size=TRIES if self.script == LATIN else 1)
        words = max((self._words[at : at + count] for at in starts), key=_rare_share)
        if self.script not in OWN_SCRIPTS:
            return [word[: rng.integers(2, LONGEST_FOREIGN_WORD + 1)] for word in words]
        case = pick(rng, CASES)
        return [case(self._varied(rng, word)) for word in words]

    def _varied(self, rng: Generator, word: str) -> str:
        """Rare letters and marks, so that the model reads what it sees and not what is usual."""
        kind = rng.random()
        word = word.replace("'", pick(rng, "'’’"))
        if kind < 0.2 and word.isalpha():
            at = rng.integers(len(word))
            letter = max(pick(rng, self._letters), pick(rng, self._letters))
            return word[:at] + (letter.upper() if word[at].isupper() else letter) + word[at + 1 :]
        if kind > 0.95:
            return pick(rng, QUOTES).format(word)
        return punctuate(rng, word) if word.isalpha() else word


def _rare_share(words: list[str]) -> float:
    text = " ".join(words)
    return sum(not c.isascii() or c == "'" for c in text) / len(text)
