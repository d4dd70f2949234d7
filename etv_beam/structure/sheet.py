"""A page's words as level boxes, in the frame in which most of them read from left to right."""

from collections.abc import Sequence
from functools import reduce
from itertools import compress, filterfalse, pairwise
from statistics import median
from typing import NamedTuple, TypeAlias

import numpy as np

from etv_beam.imaging import geometry, runs
from etv_beam.imaging.arrays import Array, Pixels, Quads
from etv_beam.imaging.ink import grey
from etv_beam.records.page import Word
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.text import direction
from etv_beam.text.style import Style

Group: TypeAlias = Array
"""Indices of a sheet's words."""

MAX_RUN_GAP = 1.5
"""In word heights, between words that run on."""
CORE_REACH = 0.25
"""A word's core reaches this share of its height from its middle. Other lines keep clear of it."""
MIN_ROW_OVERLAP = 0.5
OPEN_ROWS = 3
"""The latest rows, which a further run of words may still join."""
# Shares of the taller word's height: the least that an overlap of two words is measured against.
BESIDE_HEIGHT_SHARE = 0.4
STACKED_HEIGHT_SHARE = 1.4
EPSILON = 1e-6

# The least ratio of two sizes of type that counts, by what tells the sizes.
FONT_SIZE_STEP, INK_SIZE_STEP, BOX_SIZE_STEP = 1.07, 1.15, 1.35
MAX_BOX_RATIO = 4
MIN_TYPEWRITTEN_SHARE = 0.9
MIN_PROSE_WORDS, MIN_PLAIN_SHARE = 6, 0.7
FEW_WORDS = 40
BODY_QUANTILE, FEW_WORDS_QUANTILE = 0.7, 0.25
MIN_SPACES_SEEN = 5
MIN_CONFIDENCE = 0.5


class Sheet:
    """Insets, which are the tables and figures that text flows round, follow the words."""

    def __init__(self, quads: Quads, words: Sequence[Word], is_turned: Array) -> None:
        self.texts = texts = [word.text for word in words]
        self.is_turned = is_turned
        self.is_doubtful = np.array([word.confidence for word in words]) < MIN_CONFIDENCE
        """Probably misread, as most of a formula is."""
        letters = {*"".join(filterfalse(str.isascii, texts))}
        self.is_left_to_right = not any(map(direction.is_right_to_left, letters))
        """Whether all of it is. `is_right_to_left` is of most of it."""
        self.is_right_to_left = not self.is_left_to_right and direction.is_right_to_left(texts)
        self.runs = runs.chain(quads, max_gap=MAX_RUN_GAP)
        self._by_run, counts = np.concatenate(self.runs), np.array([*map(len, self.runs)])
        self.run = np.empty(len(quads), int)
        self.run[self._by_run] = np.arange(len(counts)).repeat(counts)
        self.run_lengths = counts[self.run]
        angles = geometry.angles(quads)
        self.angle = float(angles[~is_turned][0])
        if np.ptp(angles[~is_turned]):  # typed words are exactly alike
            own = [run for run in self.runs if not is_turned[run].all()]
            self.angle = runs.main_angle(quads, own)
        self.slants = np.where(is_turned, 0, np.tan(angles - self.angle))
        self.shifts = np.zeros((len(quads), 2))
        """How far each word has been moved, to make its row level."""
        self.bounds = geometry.bounds(quads, self.angle)
        """Of each word's quad, whatever is later done to its box."""
        heights = geometry.heights(quads)
        self.heights = np.where(is_turned, self.bounds[:, 3] - self.bounds[:, 1], heights)
        self.left, self.right = self.bounds[:, ::2].T.copy()
        corners = geometry.rotate(quads, -self.angle).swapaxes(0, 1)
        self.centre, self.middle = (reduce(np.add, corners) / 4).T.copy()
        self.top, self.bottom = self.middle - self.heights / 2, self.middle + self.heights / 2
        self.height: float = max(median(self.heights[~is_turned].tolist()), 1.0)
        """Of a usual word: the unit for gaps."""
        self.lengths = np.maximum([*map(len, texts)], 1)
        self._is_alphabetic = np.array([*map(str.isalpha, texts)])
        self.dots = {at for at, text in enumerate(texts) if not text.strip(marks.DOTS)}
        """The words that may be part of a leader."""
        self.is_inset = np.zeros(len(quads), bool)
        self.is_monospaced = self.is_mathematical = self.is_inset
        self.is_of_unclear_pitch = self.is_inset
        """Without digits, and perhaps monospaced: a scan hides that in capitals or few letters."""
        self.is_bulleted = self.is_inset
        """After a bullet that is drawn, or was not read."""
        self.is_distinct = self.is_inset
        """In another font or colour than the page's usual one. A scan shows only italics."""
        self.is_typewritten = False
        """Whether monospaced type is the page's usual one, and so no sign of code."""
        self._set_type(heights, self.is_inset, BOX_SIZE_STEP)

    def set_styles(self, styles: Sequence[Style | None]) -> None:
        """From a file's fonts. A word without one is measured by its box."""
        own = [
            style or Style(size) for style, size in zip(styles, self.sizes.tolist(), strict=True)
        ]
        numbers = {style: number for number, style in enumerate(set(own))}
        sizes, *flags, faces = np.array([*numbers], float).T[:, [*map(numbers.__getitem__, own)]]
        # Type 3 fonts have sizes in units of their own.
        is_sound = (sizes > self.sizes / MAX_BOX_RATIO) & (sizes < self.sizes * MAX_BOX_RATIO)
        is_bold, self.is_monospaced, self.is_mathematical = np.array(flags, bool)
        for at in np.flatnonzero(self.is_mathematical).tolist():
            # TeX takes a number's point and its sign from these fonts too.
            self.is_mathematical[at] = not marks.NUMERAL.fullmatch(self.texts[at])
        kinds = np.unique(faces, return_inverse=True)[1]
        is_usual = kinds == np.bincount(kinds, self.lengths).argmax()
        self.is_distinct = ~(is_usual | self.is_monospaced | self.is_mathematical)
        self._set_type(np.where(is_sound, sizes, self.sizes), is_bold, FONT_SIZE_STEP)
        self.is_typewritten = bool(self.is_monospaced.mean() > MIN_TYPEWRITTEN_SHARE)

    def set_measures(self, sizes: Array, is_bold: Array, is_italic: Array, pitches: Array) -> None:
        """From pixels. A pitch is 1 if it is fixed, -1 if it is not, and 0 if that is unclear."""
        self.is_monospaced = pitches > 0
        self.is_of_unclear_pitch = (pitches == 0) & [not marks.DIGIT.search(t) for t in self.texts]
        self.is_distinct = is_italic & ~self.is_monospaced
        # Worn type hides its pitch, so the prose alone may speak for a typewriter.
        plain = np.bincount(self.run, self._is_alphabetic)[self.run]
        in_prose = plain >= np.maximum(MIN_PROSE_WORDS, MIN_PLAIN_SHARE * self.run_lengths)
        self.is_typewritten = bool(
            self.is_monospaced.sum() > MIN_TYPEWRITTEN_SHARE * np.count_nonzero(pitches)
            or pitches[in_prose].sum() > MIN_PROSE_WORDS
        )
        self._set_type(sizes, is_bold, INK_SIZE_STEP)

    def trim(self, left: Array, right: Array) -> None:
        """Take a detector's margins off the words' ends."""
        self.left, self.right = self.left + left, self.right - right

    def level(self, group: Group, slope: float) -> None:
        """Turn words about their middle, by the small angle at which their rows slope."""
        x, y = self.centre[group], self.middle[group]
        across, down = slope * (y - y.mean()), -slope * (x - x.mean())
        self.shifts[group] = np.c_[across, down]
        for edge in self.left, self.centre, self.right:
            edge[group] += across
        for edge in self.top, self.middle, self.bottom:
            edge[group] += down

    def as_printed(self, points: Array, group: Group) -> Array:
        """Points among some words, where they were before those were levelled."""
        if not self.shifts[group].any():
            return points
        places = np.c_[self.centre[group], self.middle[group], np.ones(len(group))]
        back = np.linalg.lstsq(places, self.shifts[group])[0]
        return np.asarray(points - points @ back[:2] - back[2])

    def _set_type(self, sizes: Array, is_bold: Array, size_step: float) -> None:
        self.sizes, self.is_bold = np.maximum(sizes, 1), is_bold
        self.size_step = size_step
        """The least ratio of two sizes that is not an error of measurement."""
        self.usual_size = self.size(np.arange(len(sizes)))
        before, after = self._by_run[:-1], self._by_run[1:]
        is_a_space = self._is_alphabetic[before] & (self.run[before] == self.run[after])
        spaces = ((self.left[after] - self.right[before]) / self.sizes[before])[is_a_space]
        self.space = median(spaces.tolist()) if len(spaces) > MIN_SPACES_SEEN else 0.0
        """The usual one between words, in the type's size."""
        self.is_mostly_bold = bool(2 * is_bold.sum() > max(len(is_bold), FEW_WORDS))

    def add_inset(self, box: Box) -> int:
        values = box._asdict() | {
            "centre": (box.left + box.right) / 2,
            "middle": (box.top + box.bottom) / 2,
            "heights": box.height,
            "sizes": self.usual_size,
            "run": len(self.texts),
            "lengths": 1,
            "is_inset": True,
        }
        flags = (
            name for name, value in vars(self).items() if name.startswith("is_") and np.ndim(value)
        )
        for name, value in (dict.fromkeys(flags, False) | values).items():
            setattr(self, name, np.append(getattr(self, name), value))
        self.texts.append("")
        return len(self.texts) - 1

    def text(self, group: Group) -> str:
        return " ".join([self.texts[at] for at in group.tolist()])

    def box(self, group: Group) -> Box:
        left, top = min(self.left[group].tolist()), min(self.top[group].tolist())
        return Box(left, top, max(self.right[group].tolist()), max(self.bottom[group].tolist()))

    def size(self, group: Group, quantile: float = 0.5) -> float:
        """Of the type that most of the letters are in."""
        sizes = self.sizes[group].repeat(self.lengths[group])
        sizes.sort()
        return float(sizes[int(len(sizes) * quantile)])

    def body_size(self, group: Group) -> float:
        """Of running text. Notes may outweigh it or, where there is little, titles."""
        if not self.is_typewritten:
            group = group[~self.is_monospaced[group]]
        if not len(group):
            return self.usual_size
        return self.size(group, BODY_QUANTILE if len(group) > FEW_WORDS else FEW_WORDS_QUANTILE)

    def share(self, flags: Array, group: Group) -> float:
        """Of a group's letters, in words that have a flag."""
        if not any(own := flags[group].tolist()):
            return 0.0
        lengths: list[int] = self.lengths[group].tolist()
        return sum(compress(lengths, own)) / sum(lengths)

    def area(self, group: Group) -> float:
        """That its words cover."""
        return float((self.right[group] - self.left[group]) @ self.heights[group])

    def inside(self, group: Group, box: Box) -> Group:
        """The words whose centres are."""
        x, y = self.centre[group], self.middle[group]
        return group.compress((box.left < x) & (x < box.right) & (box.top < y) & (y < box.bottom))

    def touching(self, group: Group, box: Box) -> Group:
        is_level = (self.bottom[group] > box.top) & (self.top[group] < box.bottom)
        return group.compress(
            is_level & (self.right[group] > box.left) & (self.left[group] < box.right)
        )

    def reads_along(self, group: Group) -> bool:
        """Whether most of its words read the sheet's way."""
        return bool(2 * self.is_turned[group].sum() < len(group))

    def bands(self, group: Group) -> list[Group]:
        """Split wherever a level line passes between the words."""
        reach = np.where(self.is_inset, 1 / 2, CORE_REACH) * self.heights
        return split(group, self.middle - reach, self.middle + reach, 0)

    def rows(self, group: Group) -> list[Group]:
        """Lines from the top down, each from the left. Runs side by side share a line."""
        if not len(group):
            return []
        by_run = group[np.lexsort((self.left[group], self.run[group]))]
        numbers = self.run[by_run]
        if numbers[0] == numbers[-1]:
            return [by_run]
        ends = (numbers[1:] != numbers[:-1]).nonzero()[0] + 1
        pieces, starts, middle = (
            _cut(by_run, ends.tolist()),
            np.append(0, ends),
            self.middle[by_run],
        )
        middles = np.add.reduceat(middle, starts) / [*map(len, pieces)]
        # Words share a row only if the middles of their heights overlap. That is quick to rule out.
        tops = np.minimum.reduceat((self.top[by_run] + middle) / 2, starts).tolist()
        bottoms = np.maximum.reduceat((self.bottom[by_run] + middle) / 2, starts).tolist()
        rows: list[list[Group]] = []
        floors: list[float] = []
        for at in middles.argsort(kind="stable").tolist():
            fit, index = 0.0, 0
            for other in range(len(rows))[-OPEN_ROWS:]:
                if floors[other] >= tops[at]:
                    fit, index = max((fit, index), (self._fit(pieces[at], rows[other]), other))
            if fit > MIN_ROW_OVERLAP:
                rows[index].append(pieces[at])
                floors[index] = max(floors[index], bottoms[at])
            else:
                rows.append([pieces[at]])
                floors.append(bottoms[at])
        return [row[0] if len(row) == 1 else self._from_left(np.concatenate(row)) for row in rows]

    def _from_left(self, line: Group) -> Group:
        return np.asarray(line[(self.left[line] + self.right[line]).argsort()])

    def _fit(self, piece: Group, row: list[Group]) -> float:
        """The share of height that a piece has in common with the nearest word of a row."""
        others = np.concatenate(row)
        lefts, rights = self.left[others][:, None], self.right[others][:, None]
        gaps = np.maximum(lefts - self.right[piece], self.left[piece] - rights)
        nearest, own = divmod(int(gaps.argmin()), len(piece))
        a, b = others.item(nearest), piece.item(own)
        top, bottom = self.top.item, self.bottom.item
        overlap = min(bottom(a), bottom(b)) - max(top(a), top(b))
        shorter, taller = sorted((self.heights.item(a), self.heights.item(b)))
        # One word over another is in its line only if the two are alike.
        is_stacked = gaps.item(nearest, own) < -taller
        share = STACKED_HEIGHT_SHARE if is_stacked else BESIDE_HEIGHT_SHARE
        return float(overlap / max(shorter, taller * share, EPSILON))


def split(group: Group, starts: Array, ends: Array, min_gap: float) -> list[Group]:
    """Cut a group at each gap, along one axis, that none of its words crosses."""
    ordered = group[starts[group].argsort(kind="stable")]
    gaps = starts[ordered[1:]] - np.maximum.accumulate(ends[ordered])[:-1]
    return _cut(ordered, ((gaps > min_gap).nonzero()[0] + 1).tolist())


def _cut(group: Group, places: list[int]) -> list[Group]:
    """As `np.split`, which takes several times as long."""
    return [group[start:stop] for start, stop in pairwise([0, *places, len(group)])]


class View(NamedTuple):
    """A page's picture, grey, and turned so that a sheet is level on it."""

    shades: Pixels
    scale: float
    origin: Array
    """Of its corner, in the sheet's frame."""

    @staticmethod
    def of(sheet: Sheet, picture: Pixels, page_width: int, word_height: float) -> "View":
        """No larger than the picture, nor than makes a usual word `word_height` pixels high."""
        given = picture.shape[1] / page_width
        scale = min(word_height / sheet.height, given)
        corners = geometry.box_quads(0, 0, *picture.shape[1::-1]) / given
        corners = geometry.rotate(corners, -sheet.angle)
        origin, size = corners.min(axis=0), np.maximum(np.ptp(corners, axis=0) * scale, 1).round()
        matrix = geometry.affine(-sheet.angle, scale / given, target=-origin * scale)
        return View(
            geometry.warp(grey(picture), matrix, (int(size[0]), int(size[1]))), scale, origin
        )

    def bounds(self, sheet: Sheet) -> Array:
        """Of each word, in the view."""
        edges = np.c_[sheet.left, sheet.top, sheet.right, sheet.bottom]
        return np.asarray((edges - np.tile(self.origin, 2)) * self.scale)

    def box(self, bounds: Array) -> Box:
        """In the sheet's frame."""
        return Box(*(bounds.reshape(2, 2) / self.scale + self.origin).ravel().tolist())
