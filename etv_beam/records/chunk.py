"""A piece of a document for a search index, as a flat record."""

# ruff: noqa: UP045 (see page.py)

from collections.abc import Sequence
from typing import NamedTuple, Optional


class Region(NamedTuple):
    page: int
    box: Sequence[float]
    """Left, top, right and bottom, in the page's pixels."""


class Chunk(NamedTuple):
    id: str
    """A UUID that follows from `source`, `key` and `index`."""
    index: int  # type: ignore[assignment]  # Beam's name for it hides the tuple's method
    """Its place in its document, from 0."""
    text: str
    source: str
    key: Optional[str]
    headings: Sequence[str]
    """The titles that it stands under, from the outermost."""
    pages: Sequence[int]
    boxes: Sequence[Region]
    embedding: Sequence[float] = []
    """Empty until a model has filled it."""
