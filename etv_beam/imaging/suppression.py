"""Non-maximum suppression of rotated boxes."""

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads
from etv_beam.imaging.boxes import Boxes

MAX_OVERLAP = 0.5


def suppress(boxes: Boxes, max_overlap: float = MAX_OVERLAP) -> Boxes:
    return boxes.take(survivors(boxes.quads, boxes.scores, max_overlap))


def survivors(quads: Quads, scores: Array, max_overlap: float = MAX_OVERLAP) -> Array:
    """Which quads share at most `max_overlap` of the smaller one's area with every better one.

    Unlike IoU, that measure also catches a fragment inside a long word. For the same reason
    a quad's rank is its score times its area.
    """
    areas = geometry.areas(quads)
    rank = np.argsort(np.argsort(-scores * areas, kind="stable"))
    better, worse = geometry.touching(quads, quads)
    ordered = np.flatnonzero(rank[better] < rank[worse])
    ordered = ordered[np.argsort(rank[better[ordered]])]
    better, worse = better[ordered], worse[ordered]
    shared = geometry.shared_areas(quads[better], quads[worse])
    clash = shared > max_overlap * np.minimum(areas[better], areas[worse])
    kept = np.ones(len(areas), bool)
    for winner, loser in zip(better[clash], worse[clash], strict=True):
        kept[loser] &= not kept[winner]
    return kept
