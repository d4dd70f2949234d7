"""Lines, cut into phrases where a gap is wider than a space or a rule runs between words."""

import re
from collections.abc import Sequence
from itertools import chain, groupby, islice, pairwise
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
        left, right = sheet.left.item(words[0]), sheet.right.item(words[-1])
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
        return " ".join([phrase.text for phrase in self.phrases])


def text_lines(sheet: Sheet, group: Group, down: Sequence[Rule] = ()) -> list[TextLine]:
    if not (rows := sheet.rows(group)):
        return []
    words, counts = np.concatenate(rows), np.array([*map(len, rows)])
    tops, bottoms = (
        (np.add.reduceat(edge[words], counts.cumsum() - counts) / counts).tolist()
        for edge in (sheet.top, sheet.bottom)
    )
    kept = [_without_leaders(sheet, row.tolist()) for row in rows]
    gaps = iter(_gaps(sheet, np.array([*chain(*kept)])))
    lines = []
    for row, own, top, bottom in zip(rows, kept, tops, bottoms, strict=True):
        walls = [rule.at for rule in down if rule.start < (top + bottom) / 2 < rule.end]
        phrases = _phrases(sheet, own, [*islice(gaps, len(own))], walls)
        lines.append(TextLine(row, phrases, top, bottom))
    return lines


def _without_leaders(sheet: Sheet, row: list[int]) -> list[int]:
    if sheet.dots.isdisjoint(row):
        return row
    kept = []
    for is_dots, run in groupby(row, sheet.dots.__contains__):
        words = list(run)
        lengths = [len(sheet.texts[at]) for at in words] if is_dots else []
        # Two or three dots in each of several cells stand for missing values.
        if not is_dots or max(max(lengths), lengths.count(1)) < MIN_LEADER_DOTS:
            kept += words
    return kept or row


def _gaps(sheet: Sheet, words: Group) -> list[float]:
    """Before each word, as a share of the least gap that parts phrases."""
    sizes, usual = sheet.sizes[words], max(MIN_GAP, MIN_SPACES * sheet.space)
    least = np.where(sheet.is_monospaced[words], MIN_MONOSPACED_GAP, usual) * sizes
    # Between two words of unclear pitch, the gap may be a monospaced space.
    unclear = MIN_MONOSPACED_GAP * sizes * sheet.is_of_unclear_pitch[words]
    least = np.maximum(np.maximum(least[1:], least[:-1]), np.minimum(unclear[1:], unclear[:-1]))
    return [0.0, *((sheet.left[words[1:]] - sheet.right[words[:-1]]) / least).tolist()]


def _phrases(sheet: Sheet, words: list[int], gaps: list[float], walls: list[float]) -> list[Phrase]:
    are_walled = [False] * len(words)
    if walls:
        rooms = np.searchsorted(walls, (sheet.left[words] + sheet.right[words]) / 2)
        are_walled[1:] = (rooms[1:] != rooms[:-1]).tolist()
    starts = [0]
    for at in range(1, len(words)):
        if are_walled[at]:
            starts.append(at)
        elif gaps[at] > NUMBERS_GAP_SHARE:
            pair = sheet.texts[words[at - 1]], sheet.texts[words[at]]
            is_wide = gaps[at] > 1 or _are_two_numbers(*pair)
            if is_wide and not _clings(*pair, is_alone=at - starts[-1] == 1):
                starts.append(at)
    return [Phrase.of(sheet, words[a:b]) for a, b in pairwise([*starts, len(words)])]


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
        if marks.is_bullet(before):
            return after[:1].isalpha()
    return after in (")", ":")
