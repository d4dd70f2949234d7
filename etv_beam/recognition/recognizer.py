"""What reads the text in a crop."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from etv_beam.arrays import Pixels


class Reading(NamedTuple):
    """One word in a crop."""

    text: str
    confidence: float
    """From 0 to 1."""
    left: float
    right: float
    """In the crop's pixels."""


@runtime_checkable
class Recognizer(Protocol):
    """Is pickled into the job and called from many threads, so it loads its engine on first use."""

    def read(self, crops: Sequence[Pixels]) -> list[list[Reading]]:
        """The words in each crop, which is one level line of text, in grey or RGB."""
        ...
