"""The records that come out. Each is a Beam schema, with the same shape in JSON and Parquet.

A `quad` is eight numbers: four corners, clockwise from the top left of the text as it is read,
in pixels of the page as a viewer shows it.

A new field comes last, and is either a list or optional. Stored records then still load, and
BigQuery can add its column to a table that has rows.
"""

# Beam takes `float | None` for a pickled object, which other languages and SQL cannot read.
# ruff: noqa: UP045

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Optional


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


class Cell(NamedTuple):
    text: str
    """Its lines, joined by line breaks. Empty for an empty cell."""
    quad: Sequence[float]
    row: int
    """From 0, like `column`. Of a cell that spans, the first."""
    column: int
    row_span: int = 1
    column_span: int = 1
    is_header: bool = False


class Block(NamedTuple):
    text: str
    quad: Sequence[float]
    role: str
    """A value of `Role`."""
    lines: Sequence[Line]
    """A table has them too, as they run across it. A figure may have none."""
    level: Optional[int] = None
    """Of a title, from 1."""
    cells: Sequence[Cell] = []
    """Of a table, row by row. They cover each place in its grid once."""


class Field(NamedTuple):
    name: str
    """Its label, without the colon. A barcode's is its symbology. Names may repeat."""
    value: str
    """Its lines, joined by line breaks. A check box's is `checked` or `unchecked`."""
    kind: str
    """A value of `FieldKind`."""
    quad: Sequence[float]
    """Around the value, the check box or the barcode."""
    confidence: float
    """In the name, the value and that they belong together, from 0 to 1."""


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
    dpi: Optional[float] = None
    key: Optional[str] = None
    """The caller's, for an input of (key, source)."""
    confidence: Optional[float] = None
    """In the page's text as a whole, from 0 to 1."""
    scripts: Sequence[str] = []
    """The writing systems of its text, by name. A list, as every codec gives one back."""
    fields: Sequence[Field] = []
    """Labelled values, check boxes and barcodes, from the top of the page."""


class Failure(NamedTuple):
    source: str
    page: Optional[int]
    """None when the whole document failed."""
    stage: str
    error: str
    message: str
    key: Optional[str] = None


def words_of(page: Page) -> Iterator[Word]:
    """A page's words in reading order."""
    return (word for block in page.blocks for line in block.lines for word in line.words)
