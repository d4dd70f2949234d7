"""Gives each word that was read in a line a quad that covers its ink."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads
from etv_beam.recognition.alignment import align
from etv_beam.recognition.marks import MARGIN
from etv_beam.recognition.recognizer import UNREAD, Reading
from etv_beam.recognition.text_line import TextLine
from etv_beam.text.direction import UNSPACED, logical_order, printed_length

# In line heights.
HALF_LETTER = 0.12
LETTER_REACH = 0.6
"""From where the recogniser says that a letter is, to the far side of its ink."""
MAX_OVERHANG = 0.15
SPACE = 0.6
"""In letters."""
MIN_SHARE_IN_WORD = 0.6
MAX_SHARE_READ = 0.2
"""A box with less of it under words was found but not read."""
ENDS = np.array([-1, 1])
"""The way in which each end of a span grows."""
TRACK_PITCH = 4
"""In the longest line's lengths, so that nothing of one line reaches the next."""


class Placed(NamedTuple):
    reading: Reading
    quad: Quads
    score: float
    """The detector's, or 0 for a word that it did not find."""


def place(results: Sequence[Sequence[Reading]], lines: Sequence[TextLine]) -> list[list[Placed]]:
    """Line by line. Also the detector's boxes in which nothing was read."""
    track = _Track(lines)
    boxes, box_line = track.bounds([line.boxes.quads for line in lines])
    blots, _ = track.bounds([line.blots for line in lines])
    scores = np.concatenate([line.boxes.scores for line in lines])
    readings, cores, line_of = _cores(results, lines, track)
    frames, count = track.frames[line_of], len(readings)
    heights = frames[:, 3:] - frames[:, 1:2]

    # Each word has the stretch up to the blanks beside it, or as far as a letter reaches.
    limits = frames[:, ::2].copy()
    inner = np.flatnonzero(np.diff(line_of) == 0)
    limits[inner, 1] = limits[inner + 1, 0] = _cuts(cores[inner, 1], cores[inner + 1, 0], blots)
    rooms = _within(cores + (LETTER_REACH + MARGIN) * heights * ENDS, limits)

    word, blot = _overlapping(rooms - ENDS, blots)
    inked = geometry.joint_bounds(blots[blot], word, count)
    inked[:, ::2] += MARGIN * heights * ENDS
    word, box = _overlapping(rooms, boxes)
    shared, widths = np.diff(_within(boxes[box, ::2], rooms[word]))[:, 0], np.diff(boxes[:, ::2])
    widths = np.maximum(widths[:, 0], 1e-6)
    is_under = shared > MIN_SHARE_IN_WORD * np.minimum(widths[box], np.diff(rooms)[word, 0]) / 2
    is_own = np.where(
        np.isfinite(inked[word, 0]), shared > MIN_SHARE_IN_WORD * widths[box], is_under
    )
    own, under = (
        geometry.joint_bounds(boxes[box[at]], word[at], count) for at in (is_own, is_under)
    )
    for at in np.flatnonzero(np.isinf(under[:, 0])):
        under[at] = boxes[np.abs(boxes[:, 0] - cores[at, 0]).argmin()]

    edges = np.empty((count, 4))
    edges[:, ::2] = _within(
        _around(cores + HALF_LETTER * heights * ENDS, inked[:, ::2], own[:, ::2]), rooms
    )
    edges[:, 2] = np.maximum(edges[:, 2], edges[:, 0] + 1)
    edges[:, 1::2] = _within(
        _around(inked[:, 1::2], under[:, 1::2]), frames[:, 1::2] + MAX_OVERHANG * heights * ENDS
    )
    best = np.zeros(count)
    np.maximum.at(best, word[is_under], scores[box[is_under]])

    placed: list[list[Placed]] = [[] for _ in lines]
    found = map(Placed, readings, track.quads(edges, line_of), best.tolist())
    for line, one in zip(line_of.tolist(), found, strict=True):
        placed[line].append(one)
    quads = np.concatenate([line.boxes.quads for line in lines])
    is_read = np.bincount(box, shared, len(boxes)) >= MAX_SHARE_READ * widths
    for at in np.flatnonzero(~is_read & (scores > 0)):
        placed[box_line[at]].append(Placed(UNREAD, quads[at], float(scores[at])))
    return placed


class _Track:
    """A page's lines, each made level and laid end to end, so that all are worked on at once."""

    def __init__(self, lines: Sequence[TextLine]) -> None:
        quads = np.array([line.quad for line in lines])
        self._angles = geometry.angles(quads)
        frames = geometry.bounds(quads, self._angles)
        pitch = TRACK_PITCH * (frames[:, 2:] - frames[:, :2]).max()
        self._shifts = (pitch * np.arange(len(lines)) - frames[:, 0])[:, None] * (1, 0, 1, 0)
        self.frames = frames + self._shifts

    def bounds(self, parts: Sequence[Quads]) -> tuple[Array, Array]:
        """Of each line's quads, and the line of each."""
        line_of = np.repeat(np.arange(len(parts)), [*map(len, parts)])
        return self.level(np.concatenate(parts), line_of), line_of

    def level(self, quads: Quads, line: Array | int) -> Array:
        return np.asarray(geometry.bounds(quads, self._angles[line]) + self._shifts[line])

    def quads(self, edges: Array, line_of: Array) -> Quads:
        return geometry.from_bounds(edges - self._shifts[line_of], self._angles[line_of])


def _cores(
    results: Sequence[Sequence[Reading]], lines: Sequence[TextLine], track: _Track
) -> tuple[list[Reading], Array, Array]:
    """All the words from the left, where their first and last letters are, and their lines."""
    ordered: list[Reading] = []
    cores: list[Sequence[float]] = []
    for at, (left, top, right, bottom) in enumerate(track.frames.tolist()):
        words = results[at]
        if spans := [word.span for word in words if word.span]:
            cores += [[left + share * (right - left) for share in span] for span in spans]
        elif words:
            words = [words[index] for index in logical_order([word.text for word in words])]
            reaches = track.level(lines[at].reaches, at)
            cores += _estimated_cores([word.text for word in words], reaches, bottom - top).tolist()
        ordered += words
    return (
        ordered,
        np.reshape(cores, (-1, 2)),
        np.repeat(np.arange(len(lines)), [*map(len, results)]),
    )


def _cuts(last_letters: Array, next_letters: Array, blots: Array) -> Array:
    """The middle of the widest blank between each two words."""
    lefts, rights = blots[np.argsort(blots[:, 0]), ::2].T
    blanks = np.zeros((len(blots) + 1, 4))
    blanks[:, 0], blanks[:, 2] = np.r_[-np.inf, np.maximum.accumulate(rights)], np.r_[lefts, np.inf]
    blanks, between = blanks[blanks[:, 2] > blanks[:, 0]], np.c_[last_letters, next_letters]
    pair, blank = _overlapping(between, blanks)
    shared = _within(blanks[blank, ::2], between[pair])
    cuts, by_width = between.mean(axis=1), np.argsort(np.diff(shared)[:, 0])
    cuts[pair[by_width]] = shared[by_width].mean(axis=1)  # the last one written stays
    return np.asarray(cuts)


def _overlapping(spans: Array, edges: Array) -> tuple[Array, Array]:
    """Indices of the spans and the bounds that share some of the track."""
    order = np.argsort(edges[:, 0])
    firsts = np.searchsorted(np.maximum.accumulate(edges[order, 2]), spans[:, 0], "right")
    counts = np.maximum(np.searchsorted(edges[order, 0], spans[:, 1]) - firsts, 0)
    span = np.repeat(np.arange(len(spans)), counts)
    other = order[np.arange(len(span)) + (firsts + counts - np.cumsum(counts))[span]]
    meets = edges[other, 2] > spans[span, 0]
    return span[meets], other[meets]


def _within(spans: Array, limits: Array) -> Array:
    return np.asarray(np.minimum(spans * ENDS, limits * ENDS) * ENDS)


def _around(*spans: Array) -> Array:
    return np.asarray(np.max(np.multiply(spans, ENDS), axis=0) * ENDS)


def _estimated_cores(texts: Sequence[str], boxes: Array, height: float) -> Array:
    """For a recogniser that does not say where its words are: from their lengths and the boxes."""
    gaps = np.r_[boxes[0, 0] - height / 2, boxes[:, ::2].ravel(), boxes[-1, 2] + height / 2]
    cores = []
    # Chinese and Japanese have no words to box, but their characters are evenly set.
    is_even = any(map(UNSPACED.search, texts))
    whole = [(range(len(texts)), range(len(boxes)))]
    for words, own in whole if is_even else align(texts, (boxes[:, 2] - boxes[:, 0]).tolist()):
        at = 2 * own.start
        left, right = (gaps[at + 1], gaps[2 * own.stop]) if own else gaps[at : at + 2]
        lengths = [
            printed_length(texts[word]) + SPACE * (not is_even or texts[word].isascii())
            for word in words
        ]
        ends = np.cumsum([0, *lengths])
        ends = left + (right - left) * ends / max(ends[-1], 1)
        inset = np.minimum(np.diff(ends) / 2, LETTER_REACH * height / 2)
        cores += np.c_[ends[:-1] + inset, ends[1:] - inset].tolist()
    # Strictly rising, as a line's words are later put in order by their quads.
    steps = np.arange(2 * len(cores))
    return np.asarray(np.maximum.accumulate(np.ravel(cores) - steps) + steps).reshape(-1, 2)
