"""What writing systems ask of a line: its order, and its spaces."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

UNSPACED = re.compile("([\u3000-\u30ff\u3400-\u9fff\uff00-\uffef])")
"""Chinese and Japanese characters, and their punctuation."""


def is_right_to_left(texts: Iterable[str]) -> bool:
    return sum(_strength(text) for text in texts) < 0


def logical_order(texts: Sequence[str]) -> list[int]:
    """The order in which to read words that are given from left to right."""
    base = -1 if is_right_to_left(texts) else 1
    order = list(range(len(texts)))[::base]
    strengths = [_strength(texts[index]) for index in order]
    against = [at for at, strength in enumerate(strengths) if strength == -base]
    # A number or a mark between two words of the other script belongs with them.
    for first, second in pairwise(against):
        if not any(strengths[first + 1 : second]):
            strengths[first:second] = [-base] * (second - first)
    groups = groupby(zip(order, strengths, strict=True), lambda pair: pair[1] == -base)
    return [index for turn, group in groups for index, _ in list(group)[:: -1 if turn else 1]]


def join(texts: Iterable[str]) -> str:
    """With spaces, except between Chinese or Japanese characters."""
    words = [*filter(None, texts)]
    if (spaced := " ".join(words)).isascii():
        return spaced
    line = ""
    for text in words:
        line += (
            text if not line or (_is_unspaced(line[-1]) and _is_unspaced(text[0])) else f" {text}"
        )
    return line


def split_words(text: str) -> list[str]:
    """At spaces, and around each Chinese or Japanese character."""
    return UNSPACED.sub(r" \1 ", text).split()


def printed_length(text: str) -> int:
    """In the widths of Latin letters."""
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else unicodedata.category(c) != "Mn"
        for c in text
    )


def _strength(text: str) -> int:
    """1 for a left-to-right word, -1 for a right-to-left one, 0 for numbers and marks."""
    for character in text:
        if strength := {"L": 1, "R": -1, "AL": -1}.get(unicodedata.bidirectional(character)):
            return strength
    return 0


def _is_unspaced(character: str) -> bool:
    return bool(UNSPACED.match(character))
