"""What a block is to its page."""

from enum import StrEnum, auto


class Role(StrEnum):
    """The values of `Block.role`. A format with no name of its own for one writes it as text."""

    TITLE = auto()
    TEXT = auto()
    HEADER = auto()
    FOOTER = auto()
    LIST_ITEM = auto()
    CAPTION = auto()
    FOOTNOTE = auto()
    TABLE = auto()
    FIGURE = auto()
    FORMULA = auto()
    CODE = auto()
