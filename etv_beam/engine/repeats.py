"""Drops what OCR finds where the text layer or a barcode already tells what is there."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Quads
from etv_beam.imaging.boxes import Boxes
from etv_beam.records.page import Field, Word

MAX_LAYER_HEIGHT_RATIO = 2.5
"""A layer's word that is so much taller than a box, such as a stamp, does not account for it."""
MIN_COVERED_SHARE = 0.5


def boxes_not_in_layer(boxes: Boxes, layer: Sequence[Word]) -> Boxes:
    quads = _quads(layer)
    box, word, shared = geometry.overlaps(boxes.quads, quads)
    tallest = MAX_LAYER_HEIGHT_RATIO * geometry.heights(boxes.quads)[box]
    covered = np.bincount(box, shared * (geometry.heights(quads)[word] < tallest), len(boxes.quads))
    return boxes.take(covered < MIN_COVERED_SHARE * geometry.areas(boxes.quads))


def words_not_in_layer(words: Sequence[Word], layer: Sequence[Word]) -> Sequence[Word]:
    """A lone digit fills too little of its box to account for it, so only its reading tells."""
    texts = {word.text for word in words}
    if not (typed := [word for word in layer if word.text in texts]):
        return words
    quads = _quads(typed)
    read, known, shared = geometry.overlaps(_quads(words), quads)
    holds_it = shared > MIN_COVERED_SHARE * geometry.areas(quads)[known]
    pairs = zip(read[holds_it].tolist(), known[holds_it].tolist(), strict=True)
    repeats = {own for own, other in pairs if words[own].text == typed[other].text}
    return [word for at, word in enumerate(words) if at not in repeats]


def words_not_in_barcodes(words: Sequence[Word], barcodes: Sequence[Field]) -> Sequence[Word]:
    if not barcodes:
        return words
    shares = geometry.covered_share(_quads(words), _quads(barcodes))
    return list(compress(words, shares < MIN_COVERED_SHARE))


def _quads(records: Sequence[Word | Field]) -> Quads:
    return geometry.unflatten(record.quad for record in records)
