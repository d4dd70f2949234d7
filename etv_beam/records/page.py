"""The records that come out. Each is a Beam schema, with the same shape in JSON and Parquet.

A `quad` is eight numbers: four corners, clockwise from the top left of the text as it is read,
in pixels of the page as a viewer shows it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Word(NamedTuple):
    text: str
    """Empty where a word was found but not read."""
    quad: Sequence[float]
    confidence: float
    """In the text, from 0 to 1."""
    score: float = 1.0
    """The detector's, from 0 to 1."""
    origin: str = "ocr"
    """`ocr` or `text_layer`."""


class Line(NamedTuple):
    text: str
    quad: Sequence[float]
    confidence: float
    words: Sequence[Word]


class Block(NamedTuple):
    text: str
    quad: Sequence[float]
    role: str
    """`title`, `text`, `header` or `footer`."""
    lines: Sequence[Line]


class Page(NamedTuple):
    source: str
    page: int
    """From 1."""
    width: int
    height: int
    text: str
    blocks: Sequence[Block]
    """In reading order."""
    page_count: int = 1
    rotation: float = 0.0
    """Degrees by which the text is turned clockwise."""
    dpi: float | None = None
    key: str | None = None
    """The caller's, for an input of (key, source)."""


class Failure(NamedTuple):
    source: str
    page: int | None
    """None when the whole document failed."""
    stage: str
    error: str
    message: str
    key: str | None = None


def words_of(page: Page) -> Iterator[Word]:
    """A page's words in reading order."""
    return (word for block in page.blocks for line in block.lines for word in line.words)
