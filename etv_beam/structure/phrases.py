"""Lines, cut into phrases where a gap is wider than a space or a rule runs between words."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from etv_beam.structure import marks
from etv_beam.structure.boxes import Rule
from etv_beam.structure.sheet import Group, Sheet

MIN_GAP = 0.6
"""In the type's size, between phrases."""
MIN_MONOSPACED_GAP = 0.95
MIN_SPACES = 1.8
NUMBERS_GAP_SHARE = 0.65
"""Of those gaps, that parts two numbers."""
MIN_LEADER_DOTS = 4

# What a line of prose has at least: words, and width in word heights.
PROSE_WORDS, PROSE_WIDTH = 6, 13


class Phrase(NamedTuple):
    words: list[int]
    left: float
    right: float
    text: str
    is_value: bool

    @staticmethod
    def of(sheet: Sheet, words: list[int]) -> "Phrase":
        text = " ".join([sheet.texts[at] for at in words])
        left, right = float(sheet.left[words[0]]), float(sheet.right[words[-1]])
        return Phrase(words, left, right, text, marks.is_value(text))

    @property
    def width(self) -> float:
        return self.right - self.left

    def is_prose(self, sheet: Sheet) -> bool:
        is_wordy = len(self.words) >= PROSE_WORDS or len(self.text) > PROSE_WIDTH * len(self.words)
        return is_wordy and self.width > PROSE_WIDTH * sheet.height and not self.is_value


class TextLine(NamedTuple):
    words: Group
    phrases: list[Phrase]
    """From the left. Dots that lead the eye are in none."""
    top: float
    bottom: float

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def has_leader(self) -> bool:
        kept = sum(len(phrase.words) for phrase in self.phrases)
        return kept < len(self.words) or any("...." in phrase.text for phrase in self.phrases)

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)


def text_lines(sheet: Sheet, group: Group, down: Sequence[Rule] = ()) -> list[TextLine]:
    lines = []
    for row in sheet.rows(group):
        top, bottom = (sum(edge[row].tolist()) / len(row) for edge in (sheet.top, sheet.bottom))
        walls = [rule.at for rule in down if rule.start < (top + bottom) / 2 < rule.end]
        lines.append(
            TextLine(row, _phrases(sheet, _without_leaders(sheet, row), walls), top, bottom)
        )
    return lines


def _without_leaders(sheet: Sheet, row: Group) -> list[int]:
    kept = []
    for is_dots, run in groupby(row.tolist(), lambda at: not sheet.texts[at].strip(marks.DOTS)):
        words = list(run)
        lengths = [len(sheet.texts[at]) for at in words] if is_dots else []
        # Two or three dots in each of several cells stand for missing values.
        if not is_dots or max(max(lengths), lengths.count(1)) < MIN_LEADER_DOTS:
            kept += words
    return kept or row.tolist()


def _phrases(sheet: Sheet, words: list[int], walls: list[float]) -> list[Phrase]:
    left, right = sheet.left[words], sheet.right[words]
    usual = max(MIN_GAP, MIN_SPACES * sheet.space)
    least = np.where(sheet.is_monospaced[words], MIN_MONOSPACED_GAP, usual) * sheet.sizes[words]
    # Between two words of unclear pitch, the gap may be a monospaced space.
    unclear = MIN_MONOSPACED_GAP * sheet.sizes[words] * sheet.is_of_unclear_pitch[words]
    least = np.max([least[1:], least[:-1], np.minimum(unclear[1:], unclear[:-1])], axis=0)
    gaps = ((left[1:] - right[:-1]) / least).tolist()
    rooms = [bisect_left(walls, centre) for centre in ((left + right) / 2).tolist()]
    groups = [[words[0]]]
    for at, word in enumerate(words[1:]):
        last = groups[-1]
        if gaps[at] <= NUMBERS_GAP_SHARE and rooms[at] == rooms[at + 1]:
            last.append(word)
            continue
        pair = sheet.texts[last[-1]], sheet.texts[word]
        is_wide = gaps[at] > 1 or _are_two_numbers(*pair)
        if rooms[at] == rooms[at + 1] and (not is_wide or _clings(*pair, len(last) == 1)):
            last.append(word)
        else:
            groups.append([word])
    return [Phrase.of(sheet, group) for group in groups]


def _are_two_numbers(before: str, after: str) -> bool:
    """As against one whose thousands are set apart, or two in a sentence."""
    is_grouped = re.fullmatch(r"\W?\d{1,3} \d{3}([.,]\d+)?\W?", f"{before} {after}")
    return (
        before[-1:].isdigit()
        and marks.is_value(before)
        and marks.is_value(after)
        and after[0] != "("
        and not is_grouped
    )


def _clings(before: str, after: str, is_alone: bool) -> bool:
    """A currency's sign, a bullet or a per cent sign may stand well away from what it marks."""
    if is_alone and len(before) == 1:
        if before in marks.CURRENCIES:
            return marks.is_value(after)
        if marks.BULLET.match(before) and not marks.is_value(before):
            return after[:1].isalpha()
    return after in (")", ":")
