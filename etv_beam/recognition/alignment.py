"""Pairs the words that were read in a line with the boxes that were detected in it."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate

from etv_beam.text.direction import printed_length

MAX_GROUP = 4
# In letter widths.
GROUPING_COST = 1.0
UNREAD_BOX_COST = 1.5
UNBOXED_WORD_COST, UNBOXED_MARK_COST = 1.5, 0.3
LENIENCY = 0.3
"""The power of its length by which a long word may misfit more."""


def align(texts: Sequence[str], widths: Sequence[float]) -> list[tuple[range, range]]:
    """Ranges of words and of boxes that go together, both from the left. Either may be empty.

    Tesseract's own word positions are unreliable on a lone line, so lengths decide.
    """
    if len(texts) == len(widths):
        return [(range(at, at + 1),) * 2 for at in range(len(texts))]
    letters, pixels = [0, *accumulate(map(printed_length, texts))], [0, *accumulate(widths)]
    pitch = max(pixels[-1], 1) / max(letters[-1], 1)
    # Scripts without spaces may put many words in one box.
    most_words = max(MAX_GROUP, 2 * math.ceil(len(texts) / max(len(widths), 1)))

    def moves(word: int, box: int) -> Iterator[tuple[float, int, int]]:
        if word < len(texts):
            yield (
                len(texts[word])
                * (UNBOXED_WORD_COST if texts[word].isalnum() else UNBOXED_MARK_COST),
                word + 1,
                box,
            )
        if box < len(widths):
            yield UNREAD_BOX_COST + widths[box] / pitch, word, box + 1
        groups = [(n, 1) for n in range(1, most_words + 1)] + [
            (1, n) for n in range(2, MAX_GROUP + 1)
        ]
        for words, boxes in groups:
            if word + words <= len(texts) and box + boxes <= len(widths):
                length = letters[word + words] - letters[word] + (words - 1) / 2
                misfit = abs((pixels[box + boxes] - pixels[box]) / pitch - length)
                misfit /= max(length, 1) ** LENIENCY
                yield misfit + GROUPING_COST * (words + boxes - 2), word + words, box + boxes

    best = {(len(texts), len(widths)): (0.0, 0, 0)}
    for word in reversed(range(len(texts) + 1)):
        for box in reversed(range(len(widths) + 1)):
            if options := [(cost + best[w, b][0], w, b) for cost, w, b in moves(word, box)]:
                best[word, box] = min(options)
    pairs, word, box = [], 0, 0
    while (word, box) != (len(texts), len(widths)):
        _, next_word, next_box = best[word, box]
        pairs.append((range(word, next_word), range(box, next_box)))
        word, box = next_word, next_box
    return pairs
