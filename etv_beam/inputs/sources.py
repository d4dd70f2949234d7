"""From what users name to single documents, and from those to their bytes."""

import glob
import hashlib
import io
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeAlias

from etv_beam.inputs import limits
from etv_beam.runtime.errors import Origin, as_document_error
from etv_beam.runtime.paths import is_uri

Input: TypeAlias = str | os.PathLike[str] | bytes
Content: TypeAlias = Path | bytes

MAX_PIPED_BYTES = 2**20
"""Bytes go to a decoder's process anew for each page, so more than this go by a file."""
ESCAPED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")


class Source(NamedTuple):
    """One document."""

    name: str
    key: str | None = None
    data: bytes | None = None
    is_listed: bool = False
    """Whether a folder or a glob brought it, so that the user never named it."""
    stamp: str = ""
    """From an object store's listing: it changes whenever the object does."""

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

    @staticmethod
    def named(source: str) -> "Source":
        """The document that a record's `source` stands for. It undoes `printable`."""
        if is_uri(source) or not ESCAPED_BYTE.search(name := os.fsencode(source)):
            return Source(source)
        raw = ESCAPED_BYTE.sub(lambda escape: bytes([int(escape[1], 16)]), name)
        return Source(source if os.path.lexists(source) else os.fsdecode(raw))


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
            found = self.in_folder(source.name) or [
                match for pattern in _spellings(source.name) for match in self.matching(pattern)
            ]
            if not found:
                raise FileNotFoundError("no such file, and no file in such a folder or matching it")
        return [match._replace(key=source.key) for match in sorted(set(found))]

    @contextmanager
    def fetch(self, source: Source) -> Iterator[Content]:
        """The document's bytes, or a file that holds them while the context lasts."""
        with as_document_error(source.origin, "read"):
            size = os.stat(source.name).st_size if source.data is None else len(source.data)
            limits.check(size, limits.MAX_BYTES, "bytes")
            if source.data is None and not os.path.isfile(source.name):
                raise FileNotFoundError("not a file that can be read")
        if source.data is None or size <= MAX_PIPED_BYTES:
            yield Path(source.name) if source.data is None else source.data
            return
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            (path := Path(folder, "document")).write_bytes(source.data)
            yield path

    def is_file(self, name: str) -> bool:
        if is_uri(name):
            raise ValueError("a URI needs Beam's file systems: use etv_beam.transforms")
        return os.path.lexists(name) and not os.path.isdir(name)

    def in_folder(self, name: str) -> list[Source]:
        return _listed([name]) if os.path.isdir(name) else []

    def matching(self, pattern: str) -> list[Source]:
        """The files that match a glob, and those under the folders that do."""
        folder = next((str(f) for f in Path(pattern).parents if f.is_dir()), "")
        if pattern.startswith(folder):  # an existing folder's name is no glob
            pattern = glob.escape(folder) + pattern[len(folder) :]
        return _listed(glob.glob(pattern, recursive=True))


def _spellings(pattern: str) -> list[str]:
    """In `**.pdf`, as Beam has it, the stars cross folders. In Python's globs they would not."""
    if not (stars := re.search(r"(?<=[^/*])\*\*|\*\*(?=[^/*])", pattern)):
        return [pattern]
    before, after = pattern[: stars.start()], pattern[stars.end() :].lstrip("*")
    return [f"{before}{joint}{rest}" for rest in _spellings(after) for joint in ("*", "*/**/*")]


def _listed(paths: list[str]) -> list[Source]:
    return [Source(file, is_listed=True) for path in paths for file in _files(path, frozenset())]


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
