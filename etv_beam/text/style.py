"""How a word is set."""

from typing import NamedTuple


class Style(NamedTuple):
    size: float
    """Of the type's body, in pixels."""
    is_bold: bool = False
    is_monospaced: bool = False
    is_mathematical: bool = False
    face: int = 0
    """The same for words in the same font and colour."""
