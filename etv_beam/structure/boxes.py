"""Level rectangles and rules, in a sheet's frame."""

from collections.abc import Iterable
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return Box(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def shared(self, other: "Box") -> float:
        """The area that lies in both."""
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(across, 0) * max(down, 0)


class Rule(NamedTuple):
    """A drawn line, or the edge of a shaded area."""

    at: float
    """The y of one that runs across, the x of one that runs down."""
    start: float
    end: float

    def covers(self, start: float, end: float) -> float:
        """The length that it has in common with a stretch."""
        return max(min(self.end, end) - max(self.start, start), 0)


class Rules(NamedTuple):
    """Each kind in the order of `at`."""

    across: list[Rule]
    down: list[Rule]

    def within(self, box: Box, reach: float) -> "Rules":
        left, top, right, bottom = box
        return Rules(
            _within(self.across, top - reach, bottom + reach, left + reach, right - reach),
            _within(self.down, left - reach, right + reach, top + reach, bottom - reach),
        )


def _within(rules: list[Rule], first: float, last: float, start: float, end: float) -> list[Rule]:
    return [rule for rule in rules if first <= rule.at <= last and rule.covers(start, end)]
