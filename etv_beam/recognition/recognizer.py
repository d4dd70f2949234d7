"""What reads the text in a crop."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from etv_beam.imaging.crops import Crop

Span: TypeAlias = tuple[float, float]


class Reading(NamedTuple):
    """One word."""

    text: str
    confidence: float
    """From 0 to 1."""
    span: Span | None = None
    """Where its first and last letters are, in shares of the crop's quad from its left end."""


UNREAD = Reading("", 0.0)


@runtime_checkable
class Recognizer(Protocol):
    """Is pickled into the job and called from many threads, so it loads its engine on first use.

    One whose every call starts a process or a request can set `is_slow_to_call = True`, and is
    then given a page's crops together with the samples that check for an upside-down page.
    One that has no use for colour can set `reads_grey = True`, and its crops are cut faster.
    """

    def read(self, crops: Sequence[Crop]) -> list[list[Reading]]:
        """The words in each crop, in reading order."""
        ...


def mean_confidence(readings: Sequence[Reading]) -> float:
    """With each letter weighing the same."""
    letters = sum(len(reading.text) for reading in readings)
    return sum(len(reading.text) * reading.confidence for reading in readings) / max(letters, 1)
