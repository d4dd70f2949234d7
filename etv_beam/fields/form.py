"""A sheet as a form: its pieces, its rules, and what lies next to what.

Lengths are in the sheet's frame, mirrored where the page reads from right to left. So a value
always stands to the right of its label.
"""

import re
from bisect import bisect_left, bisect_right, insort
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count, groupby
from statistics import fmean

import numpy as np

from etv_beam.fields import wording
from etv_beam.fields.pieces import (
    BLANK,
    MAX_WORDS,
    MAY_HAVE_SEAM,
    Piece,
    Token,
    cut_at_labels,
    split_word,
)
from etv_beam.imaging import geometry
from etv_beam.records.roles import Role
from etv_beam.structure.boxes import Box, Rule, Rules
from etv_beam.structure.parts import Part
from etv_beam.structure.sheet import Sheet
from etv_beam.text import direction

BREAK = re.compile(rf"{BLANK}|[|_.·]")
MAY_BREAK = re.compile(rf"{BLANK}|[|_]| [.·]")
MIN_LEADER_DOTS = 2
# In word heights.
MAX_RISE = 0.6
"""Between the middles of two pieces on one line. What is typed into a form often sits high."""
MAX_OVERLAP = 0.6
"""Of the boxes of two pieces side by side."""


class Form:
    def __init__(
        self, sheet: Sheet, confidences: Sequence[float], rules: Rules, parts: Sequence[Part]
    ) -> None:
        self.sheet, self.confidences, self.height = sheet, confidences, sheet.height
        self._side = -1 if sheet.is_right_to_left else 1
        self._across = [
            Rule(r.at, *sorted((self._side * r.start, self._side * r.end))) for r in rules.across
        ]
        self._down = sorted(rule._replace(at=self._side * rule.at) for rule in rules.down)
        self._parts, self._owners = parts, np.full(len(sheet.texts), -1)
        for number, part in enumerate(parts):
            for row in part.rows:
                self._owners[row] = number
        self._tops, self._bottoms = sheet.top.tolist(), sheet.bottom.tolist()
        self._looks = (sheet.is_bold + 2 * sheet.is_distinct).tolist()
        self.pieces: list[Piece] = []
        """From the top down."""
        self._middles: list[float] = []
        self.before_leaders: set[Token] = set()
        """Those that dots lead away from."""
        self.taken: set[Piece] = set()
        """The pieces that are part of a field already."""

    def runs(self, left_out: Container[int] = ()) -> list[list[Token]]:
        """The words that read the sheet's way, as tokens."""
        sheet, side = self.sheet, self._side
        lefts, rights = ((side * edge).tolist() for edge in (sheet.left, sheet.right)[::side])
        words = list(map(Token, sheet.texts, lefts, rights, count()))
        runs = []
        for run in sheet.runs:
            if not sheet.is_turned[run[0]]:
                for is_left_out, places in groupby(run.tolist()[::side], left_out.__contains__):
                    tokens = [words[at] for at in places]
                    if MAY_HAVE_SEAM.search("".join([token.text for token in tokens])):
                        tokens = [part for token in tokens for part in split_word(token)]
                    if not is_left_out:
                        runs.append(tokens)
        return runs

    def cut(self, runs: Iterable[list[Token]]) -> None:
        """Make the pieces. They end at blanks, at upright rules and round labels."""
        for run in runs:
            for stretch in self._stretches(run):
                self.pieces += map(self._piece, cut_at_labels(stretch, self.height, self._looks))
        self.pieces.sort(key=lambda piece: piece.middle)
        self._middles = [piece.middle for piece in self.pieces]
        self._across.sort()

    def _stretches(self, run: list[Token]) -> Iterator[list[Token]]:
        middle = self._tops[run[0].word] + self.height / 2
        walls = [rule.at for rule in self.walls(run[0].left, run[-1].right, middle)]
        if not walls and not MAY_BREAK.search(" ".join([token.text for token in run])):
            yield run
            return

        def room(token: Token) -> int | None:
            is_break = BREAK.fullmatch(token.text)
            return None if is_break else bisect_left(walls, (token.left + token.right) / 2)

        last = None
        for place, group in groupby(run, room):
            tokens = list(group)
            if place is not None:
                last = tokens[-1]
                yield tokens
            elif "_" in tokens[0].text:
                self._across.append(
                    Rule(self._bottoms[tokens[0].word], tokens[0].left, tokens[-1].right)
                )
            elif tokens[0].text == "|":
                insort(
                    self._down,
                    Rule(tokens[0].left, middle - self.height / 2, middle + self.height / 2),
                )
            elif last and len("".join(token.text for token in tokens)) >= MIN_LEADER_DOTS:
                self.before_leaders.add(last)

    def _piece(self, tokens: list[Token]) -> Piece:
        texts = [token.text for token in tokens][:: self._side]
        text = " ".join(texts)
        if not text.isascii():
            text = direction.join(texts[at] for at in direction.logical_order(texts))
        has_colon = text.endswith(wording.COLONS)
        is_label = has_colon or (
            len(tokens) <= MAX_WORDS and wording.is_usual(wording.name_of(text))
        )
        return Piece(tokens, text.strip(), self.box_of(tokens), has_colon, is_label)

    def box_of(self, tokens: Sequence[Token]) -> Box:
        first, last = tokens[0].word, tokens[-1].word
        top = min(self._tops[first], self._tops[last])
        bottom = max(self._bottoms[first], self._bottoms[last])
        return Box(tokens[0].left, top, tokens[-1].right, bottom)

    def mirrored(self, box: Box) -> Box:
        """From the sheet's frame to the form's, or back."""
        return box if self._side > 0 else Box(-box.right, box.top, -box.left, box.bottom)

    def place(self, quad: Sequence[float]) -> Box:
        """Of a quad on the page."""
        edges = geometry.bounds(np.reshape(quad, (4, 2)), self.sheet.angle)
        return self.mirrored(Box(*edges.tolist()))

    def quad(self, box: Box) -> list[float]:
        """On the page."""
        edges = np.array(self.mirrored(box))
        return geometry.flatten(geometry.from_bounds(edges, self.sheet.angle))

    def is_free(self, piece: Piece) -> bool:
        """Whether it may yet be a value."""
        return not piece.is_label and piece not in self.taken

    def part_of(self, token: Token) -> Part:
        owner = self._owners[token.word]
        return self._parts[owner] if owner >= 0 else Part(Role.TEXT, [])

    def confidence(self, pieces: Iterable[Piece]) -> float:
        return fmean(self.confidences[token.word] for piece in pieces for token in piece.tokens)

    def look(self, piece: Piece) -> int:
        """The same for pieces in the same weight and font."""
        return int(self._looks[max(piece.tokens, key=lambda token: len(token.text)).word])

    def is_bold(self, piece: Piece) -> bool:
        return bool(self.look(piece) % 2)

    def size(self, piece: Piece) -> float:
        return float(self.sheet.sizes[piece.tokens[0].word])

    def level_with(self, box: Box) -> list[Piece]:
        middle, rise = (box.top + box.bottom) / 2, MAX_RISE * max(self.height, box.height)
        return self._between(middle - rise, middle + rise)

    def right_of(self, box: Box) -> Piece | None:
        least = max(box.right - MAX_OVERLAP * self.height, (box.left + box.right) / 2)
        others = (piece for piece in self.level_with(box) if piece.box.left > least)
        return min(others, key=lambda piece: piece.box.left, default=None)

    def left_of(self, box: Box) -> Piece | None:
        most = min(box.left + MAX_OVERLAP * self.height, (box.left + box.right) / 2)
        others = (piece for piece in self.level_with(box) if piece.box.right < most)
        return max(others, key=lambda piece: piece.box.right, default=None)

    def below(self, box: Box, reach: float) -> Piece | None:
        """The nearest that shares some of its width, within a gap of `reach` word heights."""
        near = self._between(box.bottom, box.bottom + (reach + 1 / 2) * self.height)
        return self._first_line(near, box)

    def above(self, box: Box, reach: float) -> Piece | None:
        near = self._between(box.top - (reach + 1 / 2) * self.height, box.top)
        return self._first_line(near[::-1], box)

    def _first_line(self, pieces: list[Piece], box: Box) -> Piece | None:
        pieces = [p for p in pieces if p.box.left < box.right and p.box.right > box.left]
        line = (p for p in pieces if abs(p.middle - pieces[0].middle) < self.height / 2)
        return min(line, key=lambda piece: piece.box.left, default=None)

    def _between(self, top: float, bottom: float) -> list[Piece]:
        return self.pieces[bisect_left(self._middles, top) : bisect_right(self._middles, bottom)]

    def walls(self, left: float, right: float, y: float) -> list[Rule]:
        """The upright rules that a level line crosses."""
        near = self._down[bisect_left(self._down, (left,)) : bisect_left(self._down, (right,))]
        return [rule for rule in near if rule.start < y < rule.end]

    def rules(self, area: Box) -> list[Rule]:
        """The level rules that reach into an area, from the top."""
        first, last = (bisect_left(self._across, (y,)) for y in (area.top, area.bottom))
        return [rule for rule in self._across[first:last] if rule.covers(area.left, area.right)]
