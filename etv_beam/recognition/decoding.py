"""From the network's chances to words, each with its place and how likely it is to be right."""

import math
import re
from typing import NamedTuple

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.recognition.recognizer import Reading
from etv_beam.text.alphabet import BLANK, CLASSES, is_stand_in

SPACE = CLASSES.index(" ")
_LETTERS = np.array([letter or " " for letter in CLASSES])
_IS_RARE = np.array([not letter.isascii() for letter in CLASSES])
_ALIKE = [
    [*map(CLASSES.index, marks)] for marks in ("-\u2013\u2014", "'\u2018\u2019", '"\u201c\u201d')
]
SURE = 0.7
UNSEEN_PRIOR = 0.1
BLANK_PRIOR = 0.6
"""A faint letter or space shares its chance between steps, and would lose each to the blank."""


class Band(NamedTuple):
    """Lines end to end, with one step before, between and after them."""

    chances: Array
    """Of each class at each step."""
    breaks: Array
    """The steps that part the lines. Each is a sure space."""


def page_prior(band: Band) -> Array:
    """A factor for each class: an accent that is plain nowhere on a page is likely a speck."""
    is_seen = band.chances.max(axis=0) > SURE
    prior = np.where(_IS_RARE & ~is_seen, UNSEEN_PRIOR, 1).astype(np.float32)
    prior[BLANK] = BLANK_PRIOR
    return prior


def decode(band: Band, prior: Array) -> list[list[Reading]]:
    """Greedy CTC, line by line. Spans are in shares of the line's steps.

    A word's confidence is the chance that each of its letters and the spaces beside it are there,
    and that nothing else is: so a sign that was nearly seen counts against it.
    """
    chances = band.chances * prior
    for alike in _ALIKE:
        # Doubt between a hyphen and a dash is no doubt that one is there.
        shares = chances[:, alike]
        is_best = shares.argmax(axis=1)[:, None] == np.arange(len(alike))
        chances[:, alike] = shares.sum(axis=1, keepdims=True) * is_best
    best, totals = chances.argmax(axis=1), band.chances @ prior
    is_start = (best != BLANK) & (np.diff(best, prepend=BLANK) != 0)
    starts = np.flatnonzero(is_start)
    classes = np.r_[best[starts], SPACE]
    steps, before = np.arange(len(best)), np.cumsum(is_start) - 1
    own, following = (chances[steps, classes[before + ahead]] / totals for ahead in (0, 1))
    following *= classes[before] != classes[before + 1]
    nothing_else = np.bincount(before, _log(chances[:, BLANK] / totals + own + following))
    # A letter may be spread over two steps, neither of which is sure.
    absent = np.bincount(before, _log(1 - own), len(classes))
    absent += np.bincount(before + 1, _log(1 - following), len(classes))
    present = _log(1 - np.exp(absent))
    # A space beside another changes nothing.
    is_space = classes == SPACE
    present[is_space & (np.roll(is_space, 1) | np.roll(is_space, -1))] = 0

    words = list(re.finditer(r"\S+", "".join(_LETTERS[classes].tolist())))
    first, stop = np.array([word.span() for word in words], int).reshape(-1, 2).T
    sums = np.r_[0, np.cumsum(present[:-1] + nothing_else)]
    logs = sums[stop + 1] - sums[first - 1]
    line_of = np.searchsorted(band.breaks, starts[first]) - 1
    # What follows a line's break is the next line's.
    logs -= nothing_else[stop] * (before[band.breaks[line_of + 1]] == stop)
    spans = starts[np.c_[first, stop - 1]] - band.breaks[line_of, None] - 0.5
    spans /= np.diff(band.breaks)[line_of, None] - 1
    lines: list[list[Reading]] = [[] for _ in band.breaks[1:]]
    for word, log, span, line in zip(
        words, logs.tolist(), spans.tolist(), line_of.tolist(), strict=True
    ):
        # How many characters of another script there are does not matter.
        chance = math.exp(log / len(word[0]) if is_stand_in(word[0]) else log)
        lines[line].append(Reading(word[0], chance, tuple(span)))
    return lines


def _log(chances: Array) -> Array:
    return np.asarray(np.log(np.clip(chances, 1e-9, 1), dtype=float))
