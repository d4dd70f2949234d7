"""The element that passes from stage to stage."""

from dataclasses import dataclass, field

from etv_beam.imaging.arrays import Pixels
from etv_beam.imaging.boxes import Boxes
from etv_beam.records.page import Word
from etv_beam.runtime.errors import Origin


@dataclass(frozen=True, eq=False)
class PageImage:
    origin: Origin
    width: int
    height: int
    pixels: Pixels | None = field(repr=False)
    """What is left to read. None when a PDF's text layer holds all of the page's text."""
    dpi: float | None = None
    layer: tuple[Word, ...] = field(default=(), repr=False)
    """The words of a PDF's text layer."""
    boxes: Boxes = field(default_factory=Boxes.empty, repr=False)
    """The words that the detector found."""
    seconds: float = 0.0
    """Spent on this page so far."""
