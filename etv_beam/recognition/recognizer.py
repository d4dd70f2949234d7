"""What reads the text in a crop."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from etv_beam.recognition.crops import Crop


class Reading(NamedTuple):
    """One word."""

    text: str
    confidence: float
    """From 0 to 1."""


@runtime_checkable
class Recognizer(Protocol):
    """Is pickled into the job and called from many threads, so it loads its engine on first use."""

    def read(self, crops: Sequence[Crop]) -> list[list[Reading]]:
        """The words in each crop, in reading order."""
        ...


def mean_confidence(readings: Sequence[Reading]) -> float:
    """With each letter weighing the same."""
    letters = sum(len(reading.text) for reading in readings)
    return sum(len(reading.text) * reading.confidence for reading in readings) / max(letters, 1)
