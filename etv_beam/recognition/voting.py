"""Settles doubtful words by vote among several readings of their line."""

from collections import defaultdict
from collections.abc import Sequence
from math import prod

from etv_beam.recognition.recognizer import Reading

NOTHING = 0.3
"""The confidence behind a reading that found no word where others did."""
WHOLE_LINE = (0.0, 1.0)


def vote(readings: Sequence[Sequence[Reading]], slack: float = 0.0) -> list[Reading]:
    """Between the spaces that all agree on, the words with the most confidence behind them.

    Spans may be off by `slack`. A word's confidence becomes its
    mean over the readings.
    """
    placed = sorted(
        (
            (word.span or WHOLE_LINE, at, word)
            for at, words in enumerate(readings)
            for word in words
        ),
        key=lambda entry: entry[0],
    )
    stretches: list[list[list[Reading]]] = []
    reach = -1.0
    for (start, end), at, word in placed:
        if not stretches or start > reach + slack:
            stretches.append([[] for _ in readings])
        stretches[-1][at].append(word)
        reach = max(reach, end)
    return [word for stretch in stretches for word in _winner(stretch)]


def _winner(candidates: list[list[Reading]]) -> list[Reading]:
    backers = defaultdict(list)
    for words in candidates:
        backers[tuple(word.text for word in words)].append(words)
    best = max(backers.values(), key=lambda group: sum(map(_chance, group)))
    return [
        same[0]._replace(confidence=sum(word.confidence for word in same) / len(candidates))
        for same in zip(*best, strict=True)
    ]


def _chance(words: list[Reading]) -> float:
    return prod(word.confidence for word in words) if words else NOTHING
