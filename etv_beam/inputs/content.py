"""A document's content, alike whether it is a file or bytes."""

import io
from collections.abc import Hashable
from typing import BinaryIO

from etv_beam.inputs.sources import Content


def open_binary(content: Content) -> BinaryIO:
    return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")


def fingerprint(content: Content) -> Hashable:
    """Changes with the content, and keeps none of it alive."""
    if isinstance(content, bytes):
        return len(content), hash(content)
    status = content.stat()
    return content, status.st_ino, status.st_size, status.st_ctime_ns


def size_of(content: Content) -> int:
    return len(content) if isinstance(content, bytes) else content.stat().st_size
