"""Phrases in many languages, from a folder that has a file of running text for each."""

import unicodedata
from collections import Counter, defaultdict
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

SHARES = {LATIN: 14, CYRILLIC: 18, GREEK: 8, HAN: 3, KANA: 1.5, HANGUL: 1.2, "Arabic": 1.5}
SHARES |= {"Hebrew": 1.5, "Devanagari": 1, "Thai": 1}
OTHER_SHARE = 0.4
"""A script that is only to be named needs few samples."""
LONGEST_FOREIGN_WORD = 7
BY_LETTER_SHARE, MIN_USES = 0.55, 30
FIRST_COMMON_LETTER = "\u0370"
"""From here on are Greek, Cyrillic and Vietnamese, whose letters come up with each other."""
CASES: tuple[Callable[[str], str], ...] = (*[str] * 8, str.upper, str.capitalize)
QUOTES = ("«{}»", "„{}“", "„{}”", "“{}”", "« {}", "{} »", "{} —", "– {}", "¿{}", "¡{}", "{}!")


class Languages:
    def __init__(self, folder: Path) -> None:
        self._texts = [_Text(path) for path in sorted(folder.glob("*.txt"))]
        if not self._texts:
            raise ValueError(f"{folder} holds no .txt files of running text")
        texts = Counter(text.script for text in self._texts)
        weights = [SHARES.get(t.script, OTHER_SHARE) / texts[t.script] for t in self._texts]
        self._bounds = np.cumsum(weights) / sum(weights)
        users = defaultdict(list)
        for text in self._texts:
            for letter in text.places:
                users[letter].append(text)
        self._users = sorted(users.items())

    def phrase(self, rng: Generator, count: int) -> list[str]:
        """Half of them are chosen for a letter beyond ASCII, so that the rare ones are learned."""
        if self._users and rng.random() < BY_LETTER_SHARE:
            tries = (pick(rng, self._users) for _ in range(2))
            letter, texts = min(tries, key=lambda user: user[0] >= FIRST_COMMON_LETTER)
            text = pick(rng, texts)
            return text.phrase(rng, count, max(pick(rng, text.places[letter]) - (count > 2), 0))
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
        places = defaultdict(list)
        for at, word in enumerate(self._words if self.script in OWN_SCRIPTS else ()):
            for letter in () if word.isascii() else set(word.lower()):
                places[letter].append(at)
        self.places = {
            letter: found
            for letter, found in places.items()
            if not letter.isascii() and len(found) >= MIN_USES and script_of(letter) == self.script
        }
        """For each of its letters beyond ASCII, the words that have it."""

    def phrase(self, rng: Generator, count: int, start: int | None = None) -> list[str]:
        start = int(rng.integers(len(self._words))) if start is None else start
        words = self._words[start : start + count]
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
