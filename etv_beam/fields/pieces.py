"""Runs of words, cut into pieces: labels, and what stands between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from etv_beam.fields import vocabulary, wording
from etv_beam.fields.check_boxes import CHECKED_GLYPHS, EMPTY_GLYPHS
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box

BLANK = r"_{2,}|[.·]{4,}|…{2,}|-{3,}"
"""A line to write on, or dots that lead to a value."""
SEAM = re.compile(
    rf"({BLANK}|\|$|[{EMPTY_GLYPHS}{CHECKED_GLYPHS}])|(?<=[^\W\d][:\uff1a])(?=[^/\\:])"
    r"|(?<=\.:)(?=\w)|(?<=^:)(?=\w)"
)
"""Within a word. A colon after a digit is a time's or a ratio's."""
MAY_HAVE_SEAM = re.compile(rf"[|_:\uff1a·…{EMPTY_GLYPHS}{CHECKED_GLYPHS}]|\.\.|--")
WIDE_GAP, WIDE_RATIO = 0.6, 1.7
"""In word heights, and in the run's narrower gaps."""
MAX_WORDS = 10
"""Of a label without a colon and its value."""


class Token(NamedTuple):
    """A word, or a part of one."""

    text: str
    left: float
    right: float
    word: int


@dataclass(eq=False, slots=True)
class Piece:
    tokens: Sequence[Token]
    text: str
    box: Box
    has_colon: bool
    is_label: bool
    """By its colon or its wording."""

    @property
    def name(self) -> str:
        return wording.name_of(self.text)

    @property
    def middle(self) -> float:
        return (self.box.top + self.box.bottom) / 2


def split_word(word: Token) -> Iterator[Token]:
    """`Date:1/2/24` and `Name____` are two tokens each, which share the word's width."""
    step, at = (word.right - word.left) / max(len(word.text), 1), word.left
    if not word.text:
        yield word
    for text in filter(None, SEAM.split(word.text)):
        yield Token(text, at, at := at + step * len(text), word.word)


def cut_at_labels(tokens: list[Token], height: float, looks: Sequence[int]) -> list[list[Token]]:
    """`Name: Ann Lee Date: today` gives four parts. `looks` is the same for words in one type."""
    parts: list[list[Token]] = []
    start = 0
    for end, token in enumerate(tokens, start=1):
        if token.text.endswith(wording.COLONS):
            own = tokens[start:end]
            if (at := _label_start(own, start > 0, height, looks)) is not None:
                parts += [*_cut_without_colon(own[:at], start > 0, height), own[at:]]
                start = end
    return [*parts, *_cut_without_colon(tokens[start:], start > 0, height)]


def _label_start(
    tokens: list[Token], follows_label: bool, height: float, looks: Sequence[int]
) -> int | None:
    """Among the tokens up to a colon. None if that is part of a value, as in `Re: Offer: May`."""
    if tokens[-1].text in wording.COLONS:
        tokens = tokens[:-1]
    places = range(len(tokens) - 1, 0, -1)
    if wide := _wide_gaps(tokens, height):
        return wide[-1]
    if not follows_label:
        # What ends in a number, before a usual label, is another's value.
        return next((at for at in places if _ends_a_value(tokens, at)), 0)
    texts = [token.text for token in tokens]
    for at in places[: vocabulary.MAX_WORDS]:
        before, is_capital = texts[at - 1], not marks.runs_on(texts[at])
        if looks[tokens[at - 1].word] != looks[tokens[at].word] or (
            is_capital and (wording.is_numeric(before) or "@" in before)
        ):
            return at
    for at in [*places, 0]:
        is_whole = not at or not (
            texts[at - 1].lower() in vocabulary.QUALIFIERS or marks.runs_on(texts[at])
        )
        if is_whole and wording.is_usual(wording.name_of(" ".join(texts[at:]))):
            return at
    return None


def _ends_a_value(tokens: list[Token], at: int) -> bool:
    before = tokens[at - 1].text
    return (
        wording.is_numeric(before)
        and not marks.is_list_marker(before)
        and not marks.YEAR.fullmatch(before)
        and wording.is_usual(wording.name_of(_joined(tokens[at:])))
    )


def _wide_gaps(tokens: list[Token], height: float) -> list[int]:
    """The places of the tokens that follow one."""
    gaps = [after.left - before.right for before, after in pairwise(tokens)]
    usual = median_low(gaps) if len(gaps) > 1 else height / 2
    least = max(WIDE_GAP * height, WIDE_RATIO * usual)
    return [at for at, gap in enumerate(gaps, start=1) if gap > least]


def _cut_without_colon(tokens: list[Token], is_value: bool, height: float) -> Iterator[list[Token]]:
    """`Total 12.50`, `Tel 555 1234 Fax 555 1235`, and `Name   Ann` where the gap is wide."""
    if 1 < len(tokens) <= MAX_WORDS:
        start = 0 if is_value else _value_start(tokens, height)
        if start or is_value:
            ends = range(start + 1, len(tokens) - 1)
            end = next((at for at in ends if _starts_a_pair(tokens, at, height)), len(tokens))
            yield from filter(None, (tokens[:start], tokens[start:end]))
            yield from _cut_without_colon(tokens[end:], False, height)
            return
    if tokens:
        yield tokens


def _starts_a_pair(tokens: list[Token], at: int, height: float) -> bool:
    follows_figure = wording.is_numeric(tokens[at - 1].text) and tokens[at].text[:1].isupper()
    return follows_figure and _value_start(tokens[at:], height) > 0


def _value_start(tokens: list[Token], height: float) -> int:
    """After a usual label, or 0 if the tokens start with none."""
    texts, wide = [token.text for token in tokens], _wide_gaps(tokens, height)
    for at in range(1, min(len(texts), vocabulary.MAX_WORDS + 1)):
        is_figure = wording.starts_a_figure(texts[at])
        if (is_figure or at in wide) and wording.is_usual(
            name := wording.name_of(_joined(tokens[:at]))
        ):
            end = next((end for end in wide if end > at), len(texts))
            if is_figure and wording.suits(name, _joined(tokens[at:end])):
                return at
            if at in wide and not vocabulary.is_noun(texts[at].lower()):
                return at
    return 0


def _joined(tokens: list[Token]) -> str:
    return " ".join(token.text for token in tokens)
