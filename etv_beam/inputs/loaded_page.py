"""What loading a page gives."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from etv_beam.imaging.arrays import Pixels
from etv_beam.records.page import Field, Word
from etv_beam.text.style import Style

ZOOM = 0.5
"""Of a typed page's previews, such as its backdrop."""


class Sample(NamedTuple):
    """A word as the layer spells it, and where the page draws it."""

    text: str
    corners: Sequence[Sequence[float]]
    glyphs: tuple[Hashable, ...] = ()
    """For each letter, if known: the same only where the same shape stands for the same letter."""


class Window(NamedTuple):
    """A part of a page, in pixels."""

    left: int
    top: int
    right: int
    bottom: int


class LayerFont(NamedTuple):
    words: tuple[int, ...]
    """Places in `LoadedPage.layer`."""
    samples: tuple[Sample, ...]


class Widget(NamedTuple):
    """Where a PDF's own form field shows on a page."""

    quad: Sequence[float]
    name: str
    """The internal one, with those of its parents. A group's radio buttons share it."""
    tooltip: str
    value: str = ""
    """A button's is what it stands for."""
    is_checked: bool | None = None
    """None for a text or a choice."""
    is_radio: bool = False


class LoadedPage(NamedTuple):
    width: int
    height: int
    pixels: Pixels | None
    """What is left to read. None when the layer holds all of the page's text."""
    dpi: float | None
    layer: tuple[Word, ...] = ()
    """The visible words of a PDF's text layer."""
    fonts: tuple[LayerFont, ...] = ()
    """For checking that the layer says what the page shows."""
    styles: Mapping[tuple[float, ...], Style] | None = None
    """Of the layer's words, by their quads."""
    backdrop: Pixels | None = None
    """The page without its layer, grey and reduced: its rules and pictures. None if it has none."""
    windows: tuple[Window, ...] = ()
    """The only parts of `pixels` that need reading. Without any, it all does."""
    widgets: tuple[Widget, ...] = ()
    barcodes: tuple[Field, ...] = ()
