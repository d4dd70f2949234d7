"""Scores for pages of results against their labels."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress

import numpy as np

from etv_beam.datasets.folders import LabelledImage
from etv_beam.evaluation.scores import (
    MAX_SHARE_IN_IGNORED,
    Tally,
    agreement,
    score_boxes,
    score_figures,
    score_words,
)
from etv_beam.imaging import geometry
from etv_beam.imaging.runs import chain, outlines
from etv_beam.records.page import Page, words_of

MAX_GAP_IN_LINE = 1.5
SURE = 0.95


def score_pages(pages: Iterable[Page | None], truths: Iterable[LabelledImage]) -> dict[str, Tally]:
    """A page is None for an image that failed, whose words all count as missed."""
    totals: dict[str, Tally] = defaultdict(Tally)
    for page, truth in zip(pages, truths, strict=True):
        for name, tally in _score_page(page, truth).items():
            totals[name] += tally
    return {name: tally for name, tally in totals.items() if tally.expected}


def _score_page(page: Page | None, truth: LabelledImage) -> dict[str, Tally]:
    words = list(words_of(page)) if page else []
    quads, texts = geometry.unflatten(word.quad for word in words), [word.text for word in words]
    expected = np.reshape([label.quad for label in truth.labels], (-1, 4, 2))
    ignored = np.array([label.ignored for label in truth.labels], bool)
    if truth.by_line:
        lines = outlines(quads, chain(quads, MAX_GAP_IN_LINE))
        scores = {"boxes, by line": score_boxes(lines, expected, ignored)}
    else:
        # A box without text claims no word.
        is_read = np.array([bool(text) for text in texts], bool)
        agrees = agreement(list(filter(None, texts)), [label.text for label in truth.labels])
        scores = {
            "boxes": score_boxes(quads, expected, ignored),
            "end to end": score_boxes(quads[is_read], expected, ignored, agrees),
        }
    is_counted = geometry.covered_share(quads, expected[ignored]) <= MAX_SHARE_IN_IGNORED
    counted = list(compress(texts, is_counted))
    sure = [word.text for word in compress(words, is_counted) if word.confidence >= SURE]
    wanted = [label.text for label in truth.labels if not label.ignored]
    scores["words"] = score_words(counted, wanted)
    scores["words, exact"] = score_words(counted, wanted, exact=True)
    scores["figures"] = score_figures(counted, wanted)
    scores["figures, sure"] = score_figures(sure, wanted)
    return scores
