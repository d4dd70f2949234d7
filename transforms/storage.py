"""Documents and weights on any of Beam's file systems."""

import gzip
import os
import re
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path, PurePath

from apache_beam.io.filesystem import FileMetadata

from etv_beam.detection.detector import Detector
from etv_beam.inputs import limits
from etv_beam.inputs.sources import Content, Source, Storage
from etv_beam.runtime.errors import SetupError, StorageError, as_document_error
from etv_beam.runtime.paths import is_uri
from etv_beam.transforms import files

CACHED_DOWNLOADS = 8
MAX_SUFFIX_LENGTH = 16
GZIP_MAGIC = b"\x1f\x8b"
WILDCARD = re.compile(r"[*?[]")

# Threads that want the same file wait for one download. Others rarely share a lock.
_download_locks = [threading.Lock() for _ in range(64)]


class BeamStorage(Storage):
    @contextmanager
    def fetch(self, source: Source) -> Iterator[Content]:
        if source.data is not None or source.is_local:
            with super().fetch(source) as content:
                yield content
            return
        with as_document_error(source.origin, "read"):
            copy = _download(source.name)
        # This reference keeps the file on disk, even if the cache lets go of it.
        yield copy.path

    def is_file(self, name: str) -> bool:
        return files.is_file(name) if is_uri(name) else super().is_file(name)

    def in_folder(self, name: str) -> list[Source]:
        if not is_uri(name):
            return super().in_folder(name)
        return [listed(file) for file in files.under(name)]

    def matching(self, pattern: str) -> list[Source]:
        if not is_uri(pattern):
            return super().matching(pattern)
        if not (wildcard := WILDCARD.search(pattern)):
            return []
        folder, _, prefix = pattern[: wildcard.start()].rpartition("/")
        parts = pattern[len(folder) + 1 :].split("/")
        return [
            listed(file)
            for file in files.under(folder, prefix)
            if _leads_to(parts, file.path[len(folder) + 1 :].split("/"))
        ]


def listed(file: FileMetadata) -> Source:
    return Source(file.path, is_listed=True, stamp=stamp_of(file))


def stamp_of(file: FileMetadata) -> str:
    return f"{file.size_in_bytes} {file.last_updated_in_seconds:.6f}"


def with_local_weights(detector: Detector) -> Detector:
    """The detector, with weights that a URI names brought to this machine."""
    if detector.weights is None or not is_uri(detector.weights):
        return detector
    return replace(detector, weights=str(_weights_file(detector.weights).path))


def _leads_to(pattern: Sequence[str], path: Sequence[str]) -> bool:
    """Whether a glob's parts match a path, or a folder above it, as they would on a disk."""
    if not pattern or not path:
        return not pattern
    part, name = pattern[0], path[0]
    is_hidden = name.startswith(".") and not part.startswith(".")
    if part == "**":
        return _leads_to(pattern[1:], path) or (not is_hidden and _leads_to(pattern, path[1:]))
    if not part:  # after a final slash
        return True
    is_match = name == part or (not is_hidden and fnmatchcase(name, part))
    return is_match and _leads_to(pattern[1:], path[1:])


class _Copy:
    """A temporary file, which goes when nothing refers to it."""

    def __init__(self, suffix: str) -> None:
        descriptor, name = tempfile.mkstemp(suffix[:MAX_SUFFIX_LENGTH])
        os.close(descriptor)
        self.path = Path(name)
        weakref.finalize(self, self.path.unlink, missing_ok=True)


def _download(uri: str) -> _Copy:
    with _download_locks[hash(uri) % len(_download_locks)]:
        metadata = files.metadata(uri)
        limits.check(metadata.size_in_bytes, limits.MAX_BYTES, "bytes")
        return _copy(uri, stamp_of(metadata))


@cache
def _weights_file(uri: str) -> _Copy:
    """Kept for the life of the process, as its name identifies the loaded model."""
    try:
        return _download(uri)
    except StorageError:
        raise
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot read the weights: {error}") from error


@lru_cache(maxsize=CACHED_DOWNLOADS)
def _copy(uri: str, stamp: str) -> _Copy:
    suffix = PurePath(uri).suffix
    copy = _Copy(suffix)
    files.download(uri, copy.path)
    with copy.path.open("rb") as file:
        # Beam neither undoes `Content-Encoding: gzip` nor shows it. An archive keeps its name.
        if file.read(len(GZIP_MAGIC)) != GZIP_MAGIC or suffix.lower().endswith("gz"):
            return copy
    plain = _Copy(suffix)
    with gzip.open(copy.path) as packed, plain.path.open("wb") as file:
        while chunk := packed.read(files.BUFFER_BYTES):
            file.write(chunk)
            limits.check(file.tell(), limits.MAX_BYTES, "bytes")
    return plain
