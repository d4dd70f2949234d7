"""A table's lanes along one axis: its columns, or its rows."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from etv_beam.imaging.arrays import Array
from etv_beam.structure.boxes import Rule

MIN_RULED_SHARE = 0.8
"""Of the table's side, for the rules round an empty lane."""
# In word heights.
MIN_EMPTY = 1.0
MAX_OVERHANG = 0.3
RULE_REACH = 0.5


class Lanes:
    """`rules` run along the lanes, and `crossing` across them."""

    def __init__(
        self,
        extents: Sequence[Array],
        outer: tuple[float, float],
        side: tuple[float, float],
        rules: Sequence[Rule],
        crossing: Sequence[Rule],
        height: float,
    ) -> None:
        """`extents` has the start and the end of each piece, lane by lane."""
        self._rules, self._crossing, self._side, self.height = rules, crossing, side, height
        self.edges = [outer[0], *self._round_empty(outer[0] - height, extents[0].min())[1:]]
        self.numbers = [len(self.edges) - 1]
        """Of the lanes that were given, as empty ones may lie between."""
        for before, after in pairwise(extents):
            self.edges += self._between(before, after)
            self.numbers.append(len(self.edges) - 1)
        self.edges += [*self._round_empty(extents[-1].max(), outer[1] + height)[:-1], outer[1]]
        self.inks = [*pairwise(self.edges)]
        """What each lane's pieces cover."""
        for number, own in zip(self.numbers, extents, strict=True):
            start, end = self.inks[number]
            self.inks[number] = max(own.min(), start), min(own.max(), end)
        reach = RULE_REACH * height
        self.rules = [[rule for rule in rules if abs(rule.at - at) < reach] for at in self.edges]
        """On each edge."""

    def __len__(self) -> int:
        return len(self.edges) - 1

    def at(self, place: float) -> int:
        return bisect_left(self.edges, place, 1, len(self)) - 1

    def under(self, start: float, end: float) -> range:
        overhang = min(MAX_OVERHANG * self.height, (end - start) / 2)
        return range(self.at(start + overhang), self.at(end - overhang) + 1)

    def middle(self, lanes: range) -> float:
        return (self.inks[lanes.start][0] + self.inks[lanes[-1]][1]) / 2

    def is_ruled(self, edge: int, place: float) -> bool:
        return any(rule.start < place < rule.end for rule in self.rules[edge])

    def _between(self, before: Array, after: Array) -> list[float]:
        """A long piece may stick out into the next lane."""
        low, high = before.mean(axis=1).max(), after.mean(axis=1).min()
        end = min(after[after[:, 0] > low, 0], default=high)
        start = max(before[before[:, 1] < end, 1], default=low)
        if len(places := self._round_empty(start, end)) > 1:
            return places
        reach = MAX_OVERHANG * self.height
        ruled = [r for r in self._rules if max(start - reach, low) < r.at < min(end + reach, high)]
        longest = max(ruled, key=lambda rule: rule.covers(*self._side), default=None)
        return [longest.at if longest else fmean([start, end])]

    def _round_empty(self, start: float, end: float) -> list[float]:
        """The places of the rules in a blank, which an inner rule of the other kind meets."""
        first, last = self._side
        reach = RULE_REACH * self.height
        inner = [rule for rule in self._crossing if first + 2 * reach < rule.at < last - 2 * reach]
        places: list[float] = []
        for rule in self._rules:
            if (
                start - reach < rule.at < end + reach
                and rule.covers(first, last) > MIN_RULED_SHARE * (last - first)
                and any(other.start - reach < rule.at < other.end + reach for other in inner)
                and (not places or rule.at - places[-1] > MIN_EMPTY * self.height)
            ):
                places.append(rule.at)
        return places
