"""Precision, recall and F: on ICDAR2015's protocol for located words, and for bags of words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads
from etv_beam.text.alphabet import SUPERSCRIPTS
from etv_beam.text.direction import split_words

MIN_IOU = 0.5
MAX_SHARE_IN_IGNORED = 0.5
FIGURE = re.compile(r"(?<![\w.,])[-+]?\.?\d++(?:[.,:/']\d++)*+(?![A-Za-z])")
RAISED = re.compile(f"[{SUPERSCRIPTS}]+")
PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----")


@dataclass(frozen=True)
class Tally:
    """Counts that add up over images, so that each word weighs the same."""

    right: int = 0
    found: int = 0
    expected: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.right + other.right, self.found + other.found, self.expected + other.expected
        )

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.expected, 1)

    @property
    def f(self) -> float:
        return 2 * self.right / max(self.found + self.expected, 1)

    def __str__(self) -> str:
        return f"P {self.precision:.3f}  R {self.recall:.3f}  F {self.f:.3f}"


def score_boxes(
    found: Quads, expected: Quads, ignored: Array, agrees: Array | None = None
) -> Tally:
    """Match one to one at an IoU above 0.5, first come first served.

    Ignored labels do not count, nor does a box that lies mostly inside one. For the end-to-end
    score, `agrees[label, box]` says whose texts agree, and only such a match is right.
    """
    overlaps, counted = compare_boxes(found, expected, ignored)
    free, right = np.array(counted), 0
    for label in np.flatnonzero(~ignored):
        if (candidates := np.flatnonzero(overlaps[label] & free)).size:
            free[candidates[0]] = False
            right += 1 if agrees is None else int(agrees[label, candidates[0]])
    return Tally(right, int(counted.sum()), int((~ignored).sum()))


def compare_boxes(found: Quads, expected: Quads, ignored: Array) -> tuple[Array, Array]:
    """Whether each `[label, box]` overlap enough to match, and whether each box counts."""
    shared = np.zeros((len(expected), len(found)))
    rows, columns, areas = geometry.overlaps(expected, found)
    shared[rows, columns] = areas
    box_areas, label_areas = geometry.areas(found), geometry.areas(expected)[:, None]
    counted = ~(shared[ignored] > MAX_SHARE_IN_IGNORED * box_areas).any(axis=0)
    return shared > MIN_IOU * (box_areas + label_areas - shared), np.asarray(counted)


def agreement(found: Sequence[str], expected: Sequence[str]) -> Array:
    """For each expected text, which of the found ones have the same letters and digits."""
    rows, columns = (np.array([fold(text) for text in texts], str) for texts in (expected, found))
    return np.asarray(rows[:, None] == columns[None, :])


def score_words(found: Iterable[str], expected: Iterable[str], exact: bool = False) -> Tally:
    """Compare two texts as bags of words. `exact` also counts case and punctuation.

    In Chinese and Japanese, which have no spaces, each character counts as a word.
    """

    def bag(texts: Iterable[str]) -> Counter[str]:
        words = (word for text in texts for word in split_words(text))
        return Counter(filter(None, map(_plain if exact else fold, words)))

    return _compare(bag(found), bag(expected))


def score_figures(found: Iterable[str], expected: Iterable[str]) -> Tally:
    """Compare the numbers in two texts, each exact with its sign and separators."""
    return _compare(*(Counter(f for t in texts for f in figures(t)) for texts in (found, expected)))


def figures(text: str) -> list[str]:
    """A raised number is one of its own: 10² is not 102."""
    return FIGURE.findall(_plain(RAISED.sub(r" \g<0> ", text)))


def fold(text: str) -> str:
    """Letters with their accents and vowel signs, and digits, without case."""
    return "".join(c for c in _plain(text).casefold() if unicodedata.category(c)[0] in "LMN")


def _plain(text: str) -> str:
    """Labels are typed, and seldom tell a printer's quotes and dashes from the plain ones."""
    return unicodedata.normalize("NFKC", text).translate(PLAIN_MARKS)


def _compare(found: Counter[str], expected: Counter[str]) -> Tally:
    return Tally((found & expected).total(), found.total(), expected.total())
