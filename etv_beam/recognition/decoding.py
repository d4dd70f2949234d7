"""From the network's chances to words, each with its place and how likely it is to be right."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.imaging.crops import Span
from etv_beam.recognition.recognizer import Reading
from etv_beam.text.alphabet import BLANK, CLASSES, is_stand_in

SPACE = CLASSES.index(" ")
_LETTERS = np.array([letter or " " for letter in CLASSES])
_IS_RARE = np.array([not letter.isascii() for letter in CLASSES])
SURE = 0.7
UNSEEN_PRIOR = 0.1


def page_prior(lines: Sequence[Array]) -> Array:
    """A factor for each class: an accent that is plain nowhere on a page is likely a speck."""
    is_seen = np.max([chances.max(axis=0) for chances in lines], axis=0) > SURE
    return np.where(_IS_RARE & ~is_seen, UNSEEN_PRIOR, 1).astype(np.float32)


def decode(chances: Array, along: Callable[[Span], Span] = lambda span: span) -> list[Reading]:
    """Greedy CTC. `along` takes a word's first and last letters, in shares of the steps.

    Its confidence is the chance that each of its letters and the spaces beside it are there, and
    that nothing else is: so a sign that was nearly seen counts against it.
    """
    chances = chances / chances.sum(axis=1, keepdims=True)
    best = chances.argmax(axis=1)
    is_start = (best != BLANK) & (np.diff(best, prepend=BLANK) != 0)
    starts = np.flatnonzero(is_start)
    if not len(starts):
        return []
    # A space at either end of a line, or after another, changes nothing.
    classes = np.r_[SPACE, best[starts], SPACE]
    steps, before = np.arange(len(best)), np.cumsum(is_start)
    own, following = (chances[steps, classes[before + ahead]] for ahead in (0, 1))
    is_double = classes[before] == classes[before + 1]
    expected = chances[:, BLANK] + own + following * ~is_double
    # A letter may be spread over two steps, neither of which is sure.
    absent = np.bincount(before, _log(1 - own), len(classes))
    absent += np.bincount(before + 1, _log(1 - following * ~is_double), len(classes))
    present = _log(1 - np.exp(absent))
    present[[0, -1]] = 0
    nothing_else = np.bincount(before, _log(expected), len(classes))
    readings = []
    for word in re.finditer(r"\S+", "".join(_LETTERS[classes])):
        first, stop = word.span()
        spaces = [at for at in (first - 1, stop) if 1 < at < len(classes) - 2]
        chance = (
            present[[*range(first, stop), *spaces]].sum() + nothing_else[first - 1 : stop + 1].sum()
        )
        span = (starts[[first - 1, stop - 2]] + 0.5) / len(best)
        # How many characters of another script there are does not matter.
        chance /= len(word[0]) if is_stand_in(word[0]) else 1
        readings.append(Reading(word[0], float(np.exp(chance)), along((span[0], span[1]))))
    return readings


def _log(chances: Array) -> Array:
    return np.asarray(np.log(np.clip(chances, 1e-9, 1)))
