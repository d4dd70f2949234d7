"""From what users name to single documents, and from those to their bytes."""

import glob
import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeAlias

from etv_beam.inputs import limits
from etv_beam.runtime.errors import Origin, as_document_error
from etv_beam.runtime.paths import is_uri

Input: TypeAlias = str | os.PathLike[str] | bytes
Content: TypeAlias = Path | bytes


class Source(NamedTuple):
    """One document."""

    name: str
    key: str | None = None
    data: bytes | None = None
    is_listed: bool = False
    """Whether a folder or a glob brought it, so that the user never named it."""

    @property
    def origin(self) -> Origin:
        return Origin(printable(self.name), self.key)

    @property
    def is_local(self) -> bool:
        return self.data is None and not is_uri(self.name)

    @staticmethod
    def of(item: object, key: str | None = None) -> "Source":
        """The source that a path, a URI or bytes stand for. Bytes are named by their hash."""
        if isinstance(item, bytes | bytearray | memoryview):
            return Source(f"sha256:{hashlib.sha256(item).hexdigest()[:32]}", key, bytes(item))
        if isinstance(item, str | os.PathLike):
            return Source(os.fsdecode(item), key)
        raise TypeError(f"expected a path, a URI or bytes, not {type(item).__name__}")


def place_of(name: str) -> str:
    """The same for every spelling of a path."""
    return name if is_uri(name) else os.path.abspath(name)


def read_bytes(content: Content) -> bytes:
    return content if isinstance(content, bytes) else content.read_bytes()


def as_file(content: Content) -> Path | io.BytesIO:
    return io.BytesIO(content) if isinstance(content, bytes) else content


def printable(name: str) -> str:
    """A file name that is not UTF-8 keeps its odd bytes as escapes."""
    return os.fsencode(name).decode(errors="backslashreplace")


class Storage:
    """The local disk. `transforms.storage` adds Beam's file systems."""

    def expand(self, source: Source) -> list[Source]:
        """The source itself, the files under a folder, or a glob's matches."""
        with as_document_error(source.origin, "read"):
            if source.data is not None or self.is_file(source.name):
                return [source]
            if not (names := self.match(source.name)):
                raise FileNotFoundError("no such file, and no file in such a folder or matching it")
        return [Source(name, source.key, is_listed=True) for name in names]

    @contextmanager
    def fetch(self, source: Source) -> Iterator[Content]:
        """The document's bytes, or a file that holds them while the context lasts."""
        with as_document_error(source.origin, "read"):
            size = os.stat(source.name).st_size if source.data is None else len(source.data)
            limits.check(size, limits.MAX_BYTES, "bytes")
            if source.data is None and not os.path.isfile(source.name):
                raise FileNotFoundError("not a file that can be read")
        yield Path(source.name) if source.data is None else source.data

    def is_file(self, name: str) -> bool:
        if is_uri(name):
            raise ValueError("a URI needs Beam's file systems: use etv_beam.transforms")
        return os.path.lexists(name) and not os.path.isdir(name)

    def match(self, name: str) -> list[str]:
        matches = [name] if os.path.isdir(name) else glob.glob(name, recursive=True)
        return sorted({file for match in matches for file in _files(match, frozenset())})


def _files(path: str, ancestors: frozenset[str]) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    elif (real := os.path.realpath(path)) not in ancestors:  # a link may lead back up
        try:
            names = os.listdir(path)
        except PermissionError:
            yield path  # fails alone, under its own name, when it is fetched
            return
        for name in names:
            yield from _files(os.path.join(path, name), ancestors | {real})
