"""The state of one page, which passes from stage to stage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from etv_beam.imaging.arrays import Pixels
from etv_beam.imaging.boxes import Boxes
from etv_beam.inputs.loaded_page import LayerFont, Widget, Window
from etv_beam.inputs.sources import Content
from etv_beam.records.page import Block, Field, Page, Word
from etv_beam.runtime.errors import Origin
from etv_beam.text.style import Style


@dataclass(frozen=True, eq=False)
class PageImage:
    """Each stage adds to it. The fields stand in the order in which they are filled."""

    origin: Origin
    width: int = 0
    height: int = 0
    pixels: Pixels | None = field(default=None, repr=False)
    """What is left to read. None when a PDF's text layer holds all of the page's text."""
    dpi: float | None = None
    layer: tuple[Word, ...] = field(default=(), repr=False)
    """The words of a PDF's text layer."""
    fonts: tuple[LayerFont, ...] = field(default=(), repr=False)
    """Samples of the layer's fonts, until they have been checked."""
    styles: Mapping[tuple[float, ...], Style] | None = field(default=None, repr=False)
    """Of the layer's words, by their quads."""
    backdrop: Pixels | None = field(default=None, repr=False)
    """A typed page without its words, grey and reduced: its rules and its pictures."""
    windows: tuple[Window, ...] = ()
    """The only parts of a typed page's `pixels` that need reading. Without any, it all does."""
    widgets: tuple[Widget, ...] = field(default=(), repr=False)
    barcodes: tuple[Field, ...] = field(default=(), repr=False)
    on_paper: bool | None = None
    """Print on paper, as against a scene. None until it has been decided."""
    boxes: Boxes = field(default_factory=Boxes.empty, repr=False)
    """Where the detector found words."""
    words: Sequence[Word] = field(default=(), repr=False)
    """The layer's and the recogniser's together."""
    unread_scripts: Sequence[str] = ()
    """Of words that were left without text."""
    blocks: Sequence[Block] = field(default=(), repr=False)
    rotation: float = 0.0
    fields: Sequence[Field] = field(default=(), repr=False)
    record: Page | None = field(default=None, repr=False)

    content: Content | None = field(default=None, repr=False)
    """The page's document, for as long as a stage may need to open it."""
    seconds: float = 0.0
    """Of work on this page so far."""
