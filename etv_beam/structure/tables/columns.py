"""A table's columns: where rules run down it, and where its lines agree on a gap."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from etv_beam.structure import marks
from etv_beam.structure.boxes import Rule
from etv_beam.structure.phrases import MIN_SPACES, Phrase, TextLine
from etv_beam.structure.sheet import Sheet

MIN_WALL_SHARE = 0.5
MIN_STAGGERED_SHARE = 0.25
"""Of a line's height, that it has in common with the next."""
MIN_LINES_IN_RULED = 3
MIN_SHARE_IN_RULED = 0.5
"""Of a ruled table's lines, that must agree on a gap which has no rule."""
# In word heights.
MIN_RULED_WIDTH = 0.7
MIN_OVERHANG = 0.3
MIN_TIGHT_GAP = 0.38
MIN_PLAIN_GAP = 2
"""So wide, and with no line across it, a gap needs only two lines to agree."""


class Piece(NamedTuple):
    """A phrase, with the first and the last column that it lies in."""

    phrase: Phrase
    first: int
    last: int


def separators(sheet: Sheet, lines: Sequence[TextLine], down: Sequence[Rule]) -> list[float]:
    """The x between each column and the next."""
    walls = _walls(sheet, lines, down)
    left, right = min(li.phrases[0].left for li in lines), max(li.phrases[-1].right for li in lines)
    is_ruled = (
        sum(left < x < right for x in walls) > 1
        and sum(rule.covers(lines[0].top, lines[-1].bottom) for rule in down)
        > lines[-1].bottom - lines[0].top
    )
    least = max(MIN_LINES_IN_RULED, MIN_SHARE_IN_RULED * len(lines)) if is_ruled else 1
    found = _agreed_gaps(lines, walls, least, MIN_PLAIN_GAP * sheet.height)
    return _without_idle(sheet, lines, found, walls)


def pieces(sheet: Sheet, line: TextLine, xs: Sequence[float]) -> list[Piece]:
    found = []
    for whole in line.phrases:
        for phrase in _parted(sheet, whole, xs):
            overhang = min(MIN_OVERHANG * sheet.height, phrase.width / 2)
            first = bisect_left(xs, phrase.left + overhang)
            found.append(Piece(phrase, first, max(bisect_left(xs, phrase.right - overhang), first)))
    # A long value may stick out into the next column, but does not share it with that one's.
    for at in range(1, len(found)):
        if found[at - 1].last >= found[at].first:
            columns = [bisect_left(xs, (p.left + p.right) / 2) for p, *_ in found[at - 1 : at + 1]]
            edge = min(max(found[at].first - 1, columns[0]), columns[1] - 1)
            if columns[0] < columns[1]:
                found[at - 1] = found[at - 1]._replace(last=edge)
                found[at] = found[at]._replace(first=edge + 1)
    return found


def _walls(sheet: Sheet, lines: Sequence[TextLine], down: Sequence[Rule]) -> list[float]:
    walls: list[float] = []
    for rule in down:
        is_apart = not walls or rule.at - walls[-1] > MIN_RULED_WIDTH * sheet.height
        passed = [line for line in lines if rule.start < line.middle < rule.end]
        parts = sum(line.phrases[0].left < rule.at < line.phrases[-1].right for line in passed)
        is_long = rule.end - rule.start > MIN_WALL_SHARE * (lines[-1].bottom - lines[0].top)
        # A letter's stem may pass for a rule, which the other lines then disregard.
        struck = (p for line in lines for p in line.phrases if p.left < rule.at < p.right)
        if is_apart and (is_long or (parts and len([*struck]) <= len(lines) / 2)):
            walls.append(rule.at)
    left = min(line.phrases[0].right for line in lines)
    right = max(line.phrases[-1].left for line in lines)
    return [x for x in walls if left - sheet.height < x < right + sheet.height]


def _agreed_gaps(
    lines: Sequence[TextLine], walls: list[float], least: float, plain: float
) -> list[float]:
    """Narrow gaps speak first, as a wide one may hold an empty cell."""
    pairs = [pair for line in lines for pair in pairwise(line.phrases)]
    in_lines = len(pairs)
    # A value may stand halfway down its label, and so on a line of its own.
    for above, below in pairwise(lines):
        if above.bottom - below.top > (above.bottom - above.top) * MIN_STAGGERED_SHARE:
            ends = (above.phrases[-1], below.phrases[0]), (below.phrases[-1], above.phrases[0])
            pairs += [(a, b) for a, b in ends if a.right < b.left]
    gaps = np.reshape([(a.right, b.left) for a, b in pairs], (-1, 2))
    parts_values = np.array(
        [a.is_value and b.is_value and b.text[0] != "(" for a, b in pairs], bool
    )
    lefts, rights = np.sort([(p.left, p.right) for line in lines for p in line.phrases], axis=0).T
    edges = np.unique(np.r_[lefts, rights])
    places, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    crossings = np.searchsorted(lefts, places) - np.searchsorted(rights, places)
    found = list(walls)
    is_open = np.searchsorted(walls, gaps[:, 0] - 1) == np.searchsorted(walls, gaps[:, 1] + 1)
    for at in np.argsort(gaps[:, 1] - gaps[:, 0]).tolist():
        start, stop = np.searchsorted(places, gaps[at])
        if is_open[at] and start < stop:
            best = start + np.lexsort((-widths[start:stop], crossings[start:stop]))[0]
            holds = (gaps[:, 0] < places[best]) & (places[best] < gaps[:, 1])
            votes = np.count_nonzero((holds & is_open)[: in_lines if crossings[best] else None])
            is_enough = votes >= least or np.count_nonzero(holds & is_open & parts_values) > 1
            is_enough |= holds.sum() > 1 and not crossings[best] and widths[best] > plain
            if is_enough and (votes > crossings[best] or votes == crossings[best] > 1):
                insort(found, float(places[best]))
                is_open &= ~holds
    return found


def _without_idle(
    sheet: Sheet, lines: Sequence[TextLine], xs: list[float], walls: list[float]
) -> list[float]:
    """Join a column to its neighbour where it is empty or only signs, or no line has both.

    One word is no column either, where several cells of the column before it reach as far.
    """
    filled: list[set[int]] = [set() for _ in range(len(xs) + 1)]
    texts: list[set[str]] = [set() for _ in filled]
    reaching = [0 for _ in filled]
    for number, line in enumerate(lines):
        for piece in pieces(sheet, line, xs):
            if piece.first < piece.last:
                reaching[piece.last] += 1
            else:
                filled[piece.first].add(number)
                texts[piece.first].add(piece.phrase.text)
    kept, before = [], filled[0]
    for x, own, after, over in zip(xs, texts[:-1], filled[1:], reaching[1:], strict=True):
        is_staggered = not before & after and min(len(before), len(after)) < 2
        is_stray = x not in walls and (is_staggered or len(after) == 1 < over)
        if before and after and not is_stray and not _are_currency_signs(own):
            kept.append(x)
            before = after
        else:
            before |= after
    return kept


def _are_currency_signs(texts: set[str]) -> bool:
    """Among dollar signs, OCR reads some as letters."""
    signs = texts & {*marks.CURRENCIES}
    return bool(signs) and texts - signs <= {"S", "s"}


def _parted(sheet: Sheet, phrase: Phrase, xs: Sequence[float]) -> Iterator[Phrase]:
    """Cells so close that they read as one phrase come apart at a column's edge."""
    start = 0
    if bisect_left(xs, phrase.left) < bisect_left(xs, phrase.right):
        least = MIN_TIGHT_GAP * sheet.height
        if phrase.is_prose(sheet):
            spaces = sheet.left[phrase.words[1:]] - sheet.right[phrase.words[:-1]]
            least = max(least, MIN_SPACES * median(spaces.tolist() or [0]))
        for at, pair in enumerate(pairwise(phrase.words), start=1):
            end, begin = sheet.right[pair[0]], sheet.left[pair[1]]
            are_values = all(marks.is_value(sheet.texts[word]) for word in pair)
            if are_values:
                end, begin = (end + sheet.left[pair[0]]) / 2, (begin + sheet.right[pair[1]]) / 2
            is_wide = begin - end > (MIN_TIGHT_GAP * sheet.height if are_values else least)
            if is_wide and bisect_left(xs, end) < bisect_left(xs, begin):
                yield Phrase.of(sheet, phrase.words[start:at])
                start = at
    yield Phrase.of(sheet, phrase.words[start:]) if start else phrase
