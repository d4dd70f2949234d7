"""Non-maximum suppression of rotated boxes."""

import numpy as np

from etv_beam import geometry
from etv_beam.detection.boxes import Boxes

MAX_OVERLAP = 0.5


def suppress(boxes: Boxes, max_overlap: float = MAX_OVERLAP) -> Boxes:
    """Drop each box that shares over `max_overlap` of the smaller one's area with a better box.

    Unlike IoU, that measure also catches a fragment inside a long word. For the same reason
    a box's rank is its score times its area.
    """
    areas = geometry.areas(boxes.quads)
    rank = np.argsort(np.argsort(-boxes.scores * areas, kind="stable"))
    better, worse = geometry.touching(boxes.quads, boxes.quads)
    ordered = np.flatnonzero(rank[better] < rank[worse])
    ordered = ordered[np.argsort(rank[better[ordered]])]
    better, worse = better[ordered], worse[ordered]
    shared = geometry.shared_areas(boxes.quads[better], boxes.quads[worse])
    clash = shared > max_overlap * np.minimum(areas[better], areas[worse])
    kept = np.ones(len(areas), bool)
    for winner, loser in zip(better[clash], worse[clash], strict=True):
        kept[loser] &= not kept[winner]
    return boxes.take(kept)
