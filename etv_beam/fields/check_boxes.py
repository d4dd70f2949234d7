"""Check boxes, which are told from bullets, letters and icons by the company that they keep."""

from collections.abc import Sequence
from typing import NamedTuple

from etv_beam.structure.boxes import Box

PLAIN_GLYPHS = "☐☑☒"
EMPTY_GLYPHS, CHECKED_GLYPHS = "☐□▢❏❐❑❒◻○◯❍", "☑☒⊠■▣◉●⦿"
MAX_SIZE_RATIO = 1.25


class CheckBox(NamedTuple):
    box: Box
    is_checked: bool
    is_plain: bool
    """Whether it could hardly be anything else."""
    confidence: float = 1.0

    @property
    def middle(self) -> float:
        return (self.box.top + self.box.bottom) / 2


def lines_of(boxes: Sequence[CheckBox]) -> list[list[CheckBox]]:
    """From the top, each from the left."""
    lines: list[list[CheckBox]] = []
    for box in sorted(boxes, key=lambda box: box.middle):
        if not lines or box.middle > lines[-1][0].box.bottom:
            lines.append([])
        lines[-1].append(box)
    return [sorted(line) for line in lines]


def in_company(boxes: Sequence[CheckBox]) -> list[CheckBox]:
    """A doubtful one counts if it makes a choice with others of its size, in a line or a column."""
    kept = {box for box in boxes if box.is_plain}
    for family in _families(boxes):
        if any(box.is_plain for box in family):
            kept.update(box for box in family if not box.is_checked)
        for line in lines_of(family):
            if len(line) > 1 and not all(box.is_checked for box in line):
                kept.update(line)
        # Bullets are alike all down a list.
        for column in _columns(family):
            if len({box.is_checked for box in column}) > 1 or any(b.is_plain for b in column):
                kept.update(column)
    return sorted(kept)


def _families(boxes: Sequence[CheckBox]) -> list[list[CheckBox]]:
    families: list[list[CheckBox]] = []
    for box in sorted(boxes, key=lambda box: box.box.height):
        if not families or box.box.height > MAX_SIZE_RATIO * families[-1][-1].box.height:
            families.append([])
        families[-1].append(box)
    return families


def _columns(boxes: Sequence[CheckBox]) -> list[list[CheckBox]]:
    columns: list[list[CheckBox]] = []
    for box in sorted(boxes):
        if not columns or box.box.left > columns[-1][0].box.left + box.box.width / 2:
            columns.append([])
        columns[-1].append(box)
    return columns
