"""What a block is to its page."""

from enum import StrEnum, auto


class Role(StrEnum):
    """The values of `Block.role`. A format with no name of its own for one writes it as text."""

    TITLE = auto()
    TEXT = auto()
    HEADER = auto()
    FOOTER = auto()
