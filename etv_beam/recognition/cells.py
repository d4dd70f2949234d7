"""Parts lines at a table's rules. Read as one, `3.33|16.00` gives a sure and wrong `3.3316.00`."""

from collections.abc import Sequence
from itertools import chain, islice, pairwise

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Pixels
from etv_beam.imaging.blots import Ink
from etv_beam.imaging.crops import Crop
from etv_beam.recognition.marks import MARGIN
from etv_beam.recognition.recognizer import Reading, Recognizer, mean_confidence
from etv_beam.recognition.text_line import TextLine
from etv_beam.recognition.voting import WHOLE_LINE
from etv_beam.recognition.walls import walls_across

MIN_OVERLAP = 0.45
"""In word heights: of a detector's box with a cell that it counts for."""
# In letter heights.
MAX_WIDTH, MAX_HEIGHT_GAP, MIN_COMB_GAP = 1.45, 0.25, 0.45
MIN_CONFIDENCE = 0.7


def with_cells(ink: Ink, lines: list[TextLine]) -> list[TextLine]:
    return [
        line._replace(cells=_cells(ink, line, own)) if own else line
        for line, own in zip(lines, walls_across(ink, lines), strict=True)
    ]


def read_cells(
    pixels: Pixels, lines: list[TextLine], results: list[list[Reading]], recognizer: Recognizer
) -> tuple[list[TextLine], list[list[Reading]]]:
    """Cells take their line's place where they read as well, in more words."""
    pairs = zip(lines, results, strict=True)
    lines = [line._replace(cells=()) if _is_parted(line, words) else line for line, words in pairs]
    crops = [Crop(pixels, c.quad, True, has_blank_ends=True) for line in lines for c in line.cells]
    readings = iter(recognizer.read(crops) if crops else [])
    new_lines: list[TextLine] = []
    new_results: list[list[Reading]] = []
    for line, whole in zip(lines, results, strict=True):
        parts = [*islice(readings, len(line.cells))]
        is_better = _is_better(whole, parts)
        new_lines += line.cells if is_better else [line]
        new_results += parts if is_better else [whole]
    return new_lines, new_results


def _is_parted(line: TextLine, words: Sequence[Reading]) -> bool:
    """Whether no word reaches from one cell into the next."""
    starts = (np.linalg.norm(cell.quad[0] - line.quad[0]) for cell in line.cells[1:])
    shares = (start / geometry.widths(line.quad) for start in starts)
    spans = [word.span or WHOLE_LINE for word in words]
    return not any(first < share < last for share in shares for first, last in spans)


def _is_better(whole: Sequence[Reading], parts: Sequence[Sequence[Reading]]) -> bool:
    """People type across a form's rules. A cut there would part a word, or lose a letter."""
    words, texts = [*chain(*parts)], ["".join(word.text for word in part) for part in parts]
    if len(words) <= len(whole) or not all(any(map(str.isalnum, text)) for text in texts):
        return False
    if any(a[-1].isalpha() and b[0].islower() for a, b in pairwise(texts)):
        return False
    new, old = "".join(texts), "".join(word.text for word in whole)
    is_complete = sum(map(str.isalnum, new)) >= sum(map(str.isalnum, old))
    least = min(word.confidence for word in words)
    return new == old or (is_complete and least > max(mean_confidence(whole), MIN_CONFIDENCE))


def _cells(ink: Ink, line: TextLine, walls: list[int]) -> tuple[TextLine, ...]:
    blots = ink.bounds(line.blots)
    blots = blots[np.argsort(blots[:, 0] + blots[:, 2])]
    cells = np.split(blots, np.unique(np.searchsorted(blots[:, ::2].mean(axis=1), walls)))
    size = float(np.quantile(blots[:, 3] - blots[:, 1], 0.75))
    is_comb = np.array([_is_comb(cell, size) for cell in cells])
    firsts = np.flatnonzero(np.r_[True, ~(is_comb[:-1] & is_comb[1:]), True]).tolist()
    parts = [np.concatenate(cells[first:stop]) for first, stop in pairwise(firsts)]
    margin = MARGIN * ink.height
    spans = [(own[:, 0].min() - margin, own[:, 2].max() + margin) for own in parts]
    return tuple(_cut(ink, line, *span) for span in spans if len(spans) > 1)


def _is_comb(blots: Array, size: float) -> bool:
    """Whether each letter stands alone, as in a form's row of boxes, which is read as one word."""
    lefts, tops, rights, bottoms = blots.T / size
    is_letter = np.abs(bottoms - tops - 1) < MAX_HEIGHT_GAP
    lefts, rights = lefts[is_letter], rights[is_letter]
    return bool(all(rights - lefts < MAX_WIDTH) and all(lefts[1:] - rights[:-1] > MIN_COMB_GAP))


def _cut(ink: Ink, line: TextLine, left: float, right: float) -> TextLine:
    """What lies between two places along a line."""

    def clipped(quads: Array) -> Array:
        level = geometry.transform(quads, ink.matrix)
        level[..., 0] = level[..., 0].clip(left, right)
        return geometry.transform(level, np.linalg.inv(ink.matrix))

    starts, _, ends, _ = ink.bounds(line.reaches).T
    shared = np.minimum(ends, right) - np.maximum(starts, left)
    own = shared >= min(shared.max(), MIN_OVERLAP * ink.height)
    middles = ink.bounds(line.blots)[:, ::2].mean(axis=1)
    return TextLine(
        clipped(line.quad),
        line.boxes.take(own)._replace(quads=clipped(line.reaches[own])),
        clipped(line.reaches[own]),
        line.blots[(left < middles) & (middles < right)],
    )
