"""OCR for Apache Beam. This is the engine; `etv_beam.transforms` has the Beam side."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from etv_beam.records.field_kinds import FieldKind
from etv_beam.records.page import Block, Cell, Failure, Field, Line, Page, Word, words_of
from etv_beam.records.roles import Role
from etv_beam.runtime.errors import DocumentError, SetupError

if TYPE_CHECKING:
    from etv_beam.engine.reader import Reader
    from etv_beam.recognition.recognizer import Reading, Recognizer

__version__ = "0.2.0.dev0"
__all__ = [
    "Block",
    "Cell",
    "DocumentError",
    "Failure",
    "Field",
    "FieldKind",
    "Line",
    "Page",
    "Reader",
    "Reading",
    "Recognizer",
    "Role",
    "SetupError",
    "Word",
    "words_of",
]

# Loaded on first use, so that a training machine needs none of the reading libraries.
_LAZY = {
    "Reader": "engine.reader",
    "Reading": "recognition.recognizer",
    "Recognizer": "recognition.recognizer",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
