"""What a field is to its form."""

from enum import StrEnum, auto

CHECKED, UNCHECKED = "checked", "unchecked"
"""The values of a check box."""


class FieldKind(StrEnum):
    """The values of `Field.kind`."""

    TEXT = auto()
    CHECKBOX = auto()
    BARCODE = auto()
