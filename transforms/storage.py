"""Documents, weights and outputs on any of Beam's file systems."""

import os
import shutil
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path, PurePath
from typing import IO

from apache_beam.io.filesystem import BeamIOError, CompressionTypes, FileMetadata
from apache_beam.io.filesystems import FileSystems

from etv_beam.detection.detector import Detector
from etv_beam.inputs import limits
from etv_beam.inputs.sources import Content, Source, Storage
from etv_beam.runtime.errors import LimitError, SetupError, StorageError, as_document_error
from etv_beam.runtime.paths import is_uri

CACHED_DOWNLOADS = 8
PARTIAL_PREFIX = ".partial-"
LASTING_ERRORS = {403: PermissionError, 404: FileNotFoundError}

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
            file = _download(source.name)
        # This reference keeps the file on disk, even if the cache lets go of it.
        yield Path(file.name)

    def is_file(self, name: str) -> bool:
        if not is_uri(name):
            return super().is_file(name)
        with _classified(name):
            return not name.endswith("/") and bool(FileSystems.exists(name))

    def match(self, name: str) -> list[str]:
        if not is_uri(name):
            return super().match(name)
        with _classified(name):
            files = list_files(f"{name.rstrip('/')}/**") or list_files(name)
        return sorted(file.path for file in files if not file.path.endswith("/"))


def with_local_weights(detector: Detector) -> Detector:
    """The detector, with weights that a URI names brought to this machine."""
    if detector.weights is None or not is_uri(detector.weights):
        return detector
    return replace(detector, weights=_weights_file(detector.weights).name)


def list_files(pattern: str) -> list[FileMetadata]:
    [result] = FileSystems.match([pattern])
    return list(result.metadata_list)


def read(path: str) -> IO[bytes]:
    file: IO[bytes] = FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)
    return file


def read_lines(path: str) -> Iterator[bytes]:
    with read(path) as file:
        yield from file


def write(path: str, data: bytes) -> None:
    """A file appears under its name whole, or not at all. Object stores promise that themselves."""
    partial = (
        path
        if is_uri(path)
        else os.path.join(os.path.dirname(path), f"{PARTIAL_PREFIX}{uuid.uuid4().hex}")
    )
    with FileSystems.create(partial, compression_type=CompressionTypes.UNCOMPRESSED) as file:
        file.write(data)
    if partial != path:
        os.replace(partial, path)


def delete(path: str) -> None:
    if is_uri(path):
        FileSystems.delete([path])
    else:
        os.remove(path)  # Beam would take brackets in the name for a glob


def _download(uri: str) -> IO[bytes]:
    with _download_locks[hash(uri) % len(_download_locks)], _classified(uri):
        metadata = FileSystems.get_filesystem(uri).metadata(uri)
        limits.check(metadata.size_in_bytes, limits.MAX_BYTES, "bytes")
        return _copy(uri, metadata.size_in_bytes, metadata.last_updated_in_seconds)


@cache
def _weights_file(uri: str) -> IO[bytes]:
    """Kept for the life of the process, as its name identifies the loaded model."""
    try:
        return _download(uri)
    except (FileNotFoundError, PermissionError) as error:
        raise SetupError(f"cannot read the weights at {uri}: {error}") from error


@lru_cache(maxsize=CACHED_DOWNLOADS)
def _copy(uri: str, *version: float) -> IO[bytes]:
    """A temporary file, which goes when nothing refers to it."""
    local = tempfile.NamedTemporaryFile(suffix=PurePath(uri).suffix[:16])  # noqa: SIM115
    with read(uri) as remote:
        shutil.copyfileobj(remote, local)
    local.flush()
    return local


@contextmanager
def _classified(uri: str) -> Iterator[None]:
    """A missing or forbidden object is the document's fault. Anything else may pass."""
    FileSystems.get_filesystem(uri)  # an unknown scheme is the document's fault too
    try:
        yield
    except LimitError:
        raise
    except Exception as error:
        details = error.exception_details if isinstance(error, BeamIOError) else None
        for cause in (error, error.__context__, *(details or {}).values()):
            if lasting := LASTING_ERRORS.get(getattr(cause, "code", 0)):
                raise lasting(str(cause)) from error
        raise StorageError(f"{uri}: {error}") from error
