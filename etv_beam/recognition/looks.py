"""Reads lines with our network, and looks again at the words that it doubts."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

from etv_beam.imaging.arrays import Array
from etv_beam.imaging.crops import Crop
from etv_beam.recognition.decoding import Band, decode, page_prior
from etv_beam.recognition.lexicon import Lexicon
from etv_beam.recognition.lstm import Network
from etv_beam.recognition.recognizer import Reading, Span
from etv_beam.recognition.voting import WHOLE_LINE, vote
from etv_beam.text.alphabet import is_stand_in

DOUBTFUL = 0.8
OTHER_LOOKS = ((1.2, 0.2), (0.95, 0.34))
"""What is doubtful is also read at these widenings, with these margins above and below."""
SCENE_LOOKS = (*OTHER_LOOKS, (1.45, 0.27), (1.0, 0.12))
SLACK = 0.2
"""In text heights: how far two looks may differ on where a letter is."""


class Look(NamedTuple):
    """What the network made of a strip that was cut around part of a line."""

    chances: Array
    words: list[Reading]
    start: float
    length: float
    """Like `start` and the words' spans, in shares of the whole line's quad."""

    def over(self, span: Span) -> Array:
        shares = (min(max((at - self.start) / self.length, 0), 1) for at in span)
        return self.chances[slice(*(round(share * len(self.chances)) for share in shares))]


def read_lines(network: Network, crops: Sequence[Crop]) -> list[list[Reading]]:
    band = network([crop.with_context() for crop in crops])
    prior = page_prior(band)
    firsts = _looks(band, prior, [(crop, WHOLE_LINE) for crop in crops])
    results = [look.words for look in firsts]
    passages = [(at, span) for at, line in enumerate(results) for span in _doubtful_passages(line)]
    if not passages:
        return results
    parts = [(crops[at], span) for at, span in passages for _ in other_looks(crops[at])]
    strips = [
        crops[at].part(*span).with_context(*way)
        for at, span in passages
        for way in other_looks(crops[at])
    ]
    others, lexicon = iter(_looks(network(strips), prior, parts)), Lexicon(chain(*results))
    for at, span in passages:
        looks = [firsts[at], *islice(others, len(other_looks(crops[at])))]
        line = _settled(
            results[at], [look.words for look in looks[1:]], span, crops[at].share(SLACK)
        )
        results[at] = [
            lexicon.respelt(word, [look.over(room) for look in looks], crops[at].is_print)
            if is_doubtful(word) and span[0] < _span(word)[0] < span[1]
            else word
            for word, room in zip(line, _rooms(line), strict=False)
        ]
    return results


def other_looks(crop: Crop) -> Sequence[tuple[float, float]]:
    return OTHER_LOOKS if crop.is_print else SCENE_LOOKS


def _looks(band: Band, prior: Array, parts: Sequence[tuple[Crop, Span]]) -> list[Look]:
    looks = []
    for (crop, part), words, (before, after) in zip(
        parts, decode(band, prior), pairwise(band.breaks), strict=True
    ):
        margin = crop.share(crop.context_ends)
        start, length = part[0] - margin, part[1] - part[0] + 2 * margin
        moved = [
            Reading(text, confidence, (start + length * span[0], start + length * span[1]))
            for text, confidence, span in words
            if span
        ]
        looks.append(Look(band.chances[before + 1 : after], moved, start, length))
    return looks


def is_doubtful(word: Reading) -> bool:
    return word.confidence < DOUBTFUL and not is_stand_in(word.text)


def _rooms(line: Sequence[Reading]) -> list[Span]:
    """For each word, the shares of its line from the middle of one space to that of the next."""
    spaces = ((_span(a)[1] + _span(b)[0]) / 2 for a, b in pairwise(line))
    return list(pairwise([-math.inf, *spaces, math.inf]))


def _doubtful_passages(line: Sequence[Reading]) -> Iterator[Span]:
    """With a word on each side, as the space between them may be what is in doubt."""
    doubts = [False, *map(is_doubtful, line), False]
    if any(doubts):
        rooms = _rooms(line)
        for is_near, group in groupby(range(len(line)), lambda at: any(doubts[at : at + 3])):
            if is_near:
                words = list(group)
                yield max(rooms[words[0]][0], 0), min(rooms[words[-1]][1], 1)


def _settled(
    line: list[Reading], others: list[list[Reading]], passage: Span, slack: float
) -> list[Reading]:
    """A look counts only where there is doubt, since its ends show parts of further words."""
    before = [word for word in line if _span(word)[1] < passage[0]]
    after = [word for word in line if _span(word)[0] > passage[1]]
    first = line[len(before) : len(line) - len(after)]
    doubtful = list(filter(is_doubtful, first))

    def meets(word: Reading, words: list[Reading]) -> bool:
        start, end = _span(word)
        return any(start - slack < _span(w)[1] and _span(w)[0] < end + slack for w in words)

    def completed(look: list[Reading]) -> list[Reading]:
        new = [word for word in look if meets(word, doubtful)]
        return new + [word for word in first if not (is_doubtful(word) or meets(word, new))]

    return [*before, *vote([first, *map(completed, others)], slack), *after]


def _span(word: Reading) -> Span:
    return word.span or WHOLE_LINE
