"""Reads lines with our network, and looks again at the words that it doubts."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from etv_beam.imaging.crops import Crop
from etv_beam.recognition.decoding import decode, page_prior
from etv_beam.recognition.lstm import Network
from etv_beam.recognition.recognizer import Reading, Span
from etv_beam.recognition.voting import WHOLE_LINE, vote
from etv_beam.text.alphabet import is_stand_in

DOUBTFUL = 0.8
OTHER_LOOKS = ((1.2, 0.2), (0.95, 0.34))
"""What is doubtful is also read at these widenings, with these margins above and below."""
SLACK = 0.2
"""In text heights: how far two looks may differ on where a letter is."""


def read_lines(network: Network, crops: Sequence[Crop]) -> list[list[Reading]]:
    band = network([crop.with_context() for crop in crops])
    prior = page_prior(band)
    results = [*map(_on_quad, decode(band, prior), crops)]
    passages = [(at, span) for at, line in enumerate(results) for span in _doubtful_passages(line)]
    if not passages:
        return results
    strips = [
        crops[at].part(*span).with_context(*look) for at, span in passages for look in OTHER_LOOKS
    ]
    looks = iter(decode(network(strips), prior))
    for at, span in passages:
        others = [_on_quad(next(looks), crops[at], span) for _ in OTHER_LOOKS]
        results[at] = _settled(results[at], others, span, crops[at].share(SLACK))
    return results


def is_doubtful(word: Reading) -> bool:
    return word.confidence < DOUBTFUL and not is_stand_in(word.text)


def word_rooms(line: Sequence[Reading]) -> list[Span]:
    """For each word, the shares of its line from the middle of one space to that of the next."""
    spaces = ((_span(a)[1] + _span(b)[0]) / 2 for a, b in pairwise(line))
    return list(pairwise([WHOLE_LINE[0], *spaces, WHOLE_LINE[1]]))


def _doubtful_passages(line: Sequence[Reading]) -> Iterator[Span]:
    """With a word on each side, as the space between them may be what is in doubt."""
    doubts = [False, *map(is_doubtful, line), False]
    if any(doubts):
        rooms = word_rooms(line)
        for is_near, group in groupby(range(len(line)), lambda at: any(doubts[at : at + 3])):
            if is_near:
                words = list(group)
                yield rooms[words[0]][0], rooms[words[-1]][1]


def _on_quad(words: list[Reading], crop: Crop, part: Span = WHOLE_LINE) -> list[Reading]:
    """From shares of the strip that was cut around a part, to shares of the whole quad."""
    margin = crop.share(crop.context_ends)
    start, length = part[0] - margin, part[1] - part[0] + 2 * margin
    return [
        Reading(text, confidence, (start + length * span[0], start + length * span[1]))
        for text, confidence, span in words
        if span
    ]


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
