"""Scores for text fields, against links from questions to answers."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from etv_beam.datasets.folders import LabelledImage
from etv_beam.datasets.links import Link
from etv_beam.evaluation.scores import Tally, fold
from etv_beam.imaging import geometry
from etv_beam.records.field_kinds import FieldKind
from etv_beam.records.page import Field, Page

MIN_LIKENESS = 0.8
"""One letter or digit in five may be wrong, missing or extra."""


def score_forms(pages: Sequence[Page | None], images: Sequence[LabelledImage]) -> dict[str, Tally]:
    """Empty unless the images have links. A page that is None has none of them."""
    if not any(image.links for image in images):
        return {}
    forms = [(page.fields if page else [], i.links) for page, i in zip(pages, images, strict=True)]
    return {
        name: sum((score_links(fields, links, likeness) for fields, links in forms), Tally())
        for name, likeness in (("links", MIN_LIKENESS), ("links, exact", 1))
    }


def score_links(
    fields: Sequence[Field], links: Sequence[Link], min_likeness: float = MIN_LIKENESS
) -> Tally:
    """Match one to one: the name as the question, and the value as the answer and on it.

    Every text field counts, and every link, even one whose answer is a tick or a signature.
    """
    found = [field for field in fields if field.kind == FieldKind.TEXT]
    quads = geometry.unflatten(field.quad for field in found)
    meeting = geometry.touching(quads, np.reshape([link.quad for link in links], (-1, 4, 2)))
    matches: dict[int, int] = {}
    for at, other in zip(*(side.tolist() for side in meeting), strict=True):
        field, link = found[at], links[other]
        likeness = min(_likeness(field.name, link.question), _likeness(field.value, link.answer))
        if likeness >= min_likeness and at not in matches.values():
            matches.setdefault(other, at)
    return Tally(len(matches), len(found), len(links))


def _likeness(found: str, expected: str) -> float:
    return Levenshtein.normalized_similarity(fold(found), fold(expected))
