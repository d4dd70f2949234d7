"""Files by their exact names, alike on a local disk and on each of Beam's file systems.

Beam takes some names for globs, and its file systems differ over folders and errors.
"""

import glob
import hashlib
import io
import mimetypes
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http import HTTPStatus
from itertools import islice
from pathlib import Path
from typing import IO, Any, TypeVar

from apache_beam.io.filesystem import CompressionTypes, FileMetadata
from apache_beam.io.filesystems import FileSystems

from etv_beam.runtime.errors import StorageError
from etv_beam.runtime.paths import is_uri

PARTIAL_PREFIX = ".partial-"
BUFFER_BYTES = 2**20
PARALLEL_REQUESTS = 16
FILES_A_CALL = 100
UNKNOWN_TYPE = "application/octet-stream"
PASSING_STATUSES = {
    HTTPStatus.UNAUTHORIZED,
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.TOO_MANY_REQUESTS,
}
LASTING_ERRORS: dict[Any, type[OSError]] = {
    HTTPStatus.FORBIDDEN: PermissionError,
    HTTPStatus.NOT_FOUND: FileNotFoundError,
}

T = TypeVar("T")
R = TypeVar("R")


def is_file(path: str) -> bool:
    if not is_uri(path):
        return os.path.isfile(path)
    try:
        with classified(path):
            if path.endswith("/") or not FileSystems.exists(path):
                return False
    except (FileNotFoundError, ValueError):  # Azure's no, and the answer for a bare bucket
        return False
    return not _has_folders(path) or _children(path) is None


def under(folder: str, prefix: str = "") -> list[FileMetadata]:
    """The files at any depth whose paths within the folder start with `prefix`."""
    start = FileSystems.join(folder, prefix) if prefix else f"{folder.rstrip('/')}/"
    if is_uri(folder) and not _has_folders(folder):
        return [file for file in _match(f"{glob.escape(start)}**") if not file.path.endswith("/")]
    found = _walk_remote(folder) if is_uri(folder) else _walk_local(folder)
    return [file for file in found if not prefix or file.path.startswith(start)]


def metadata(path: str) -> FileMetadata:
    if not is_uri(path):
        status = os.stat(path)
        return FileMetadata(path, status.st_size, status.st_mtime)
    with classified(path):
        return FileSystems.get_filesystem(path).metadata(path)


def checksum(path: str) -> str:
    if is_uri(path):
        with classified(path):
            return str(FileSystems.checksum(path))
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def reading(path: str) -> Iterator[IO[bytes]]:
    with (
        classified(path),
        FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED) as file,
    ):
        # Cloud Storage's reader would look for the end of a line byte by byte.
        yield file if hasattr(file, "peek") else io.BufferedReader(file, BUFFER_BYTES)


def read(path: str) -> bytes:
    with reading(path) as file:
        return file.read()


def read_lines(path: str) -> Iterator[bytes]:
    with reading(path) as file:
        yield from file


def download(uri: str, local: Path) -> None:
    with reading(uri) as source, open(local, "wb") as target:
        shutil.copyfileobj(source, target, BUFFER_BYTES)


@contextmanager
def scratch_for(folder: str) -> Iterator[Path]:
    """A local folder in which to make files that `put` will then bring into `folder`."""
    parent = None if is_uri(folder) else os.path.abspath(folder)
    if parent:
        os.makedirs(parent, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=parent) as scratch:
        yield Path(scratch)


def put(local: Path, path: str) -> None:
    """The file appears under its name whole, or not at all."""
    if is_uri(path):
        _upload(local, path)
    else:
        os.replace(local, path)


@contextmanager
def writing(path: str) -> Iterator[IO[bytes]]:
    """A file to fill, which is `put` unless there is an error."""
    with scratch_for(path if is_uri(path) else os.path.dirname(path)) as scratch:
        with (scratch / "file").open("wb") as file:
            yield file
        put(scratch / "file", path)


def write(path: str, data: bytes) -> None:
    with writing(path) as file:
        file.write(data)


def move(pairs: Iterable[tuple[str, str]]) -> None:
    """From each first path to its second, on one file system."""
    in_parallel(_move, _batches(pairs))


def delete(paths: Iterable[str]) -> None:
    """On one file system."""
    in_parallel(_delete, _batches(paths))


def delete_folder(folder: str) -> None:
    if is_uri(folder):
        delete(file.path for file in under(folder))
    else:
        shutil.rmtree(folder, ignore_errors=True)


def in_parallel(request: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """A request to an object store is nearly all waiting."""
    with ThreadPoolExecutor(PARALLEL_REQUESTS) as pool:
        return list(pool.map(request, items))


@contextmanager
def classified(path: str) -> Iterator[None]:
    """Raises `StorageError` where another try may succeed, and a plain error where none will."""
    if not is_uri(path):
        yield
        return
    FileSystems.get_filesystem(path)  # an unknown scheme will stay unknown
    try:
        yield
    except Exception as error:
        causes = list(_causes(error))
        for cause in causes:
            status = getattr(cause, "code", None) or getattr(cause, "status_code", None)
            if status in range(400, 500) and status not in PASSING_STATUSES:
                raise LASTING_ERRORS.get(status, OSError)(f"{path}: {cause}") from error
            if str(cause).startswith("File not found"):  # HDFS gives no status
                raise FileNotFoundError(path) from error
            if type(cause) is ValueError:  # a malformed URI
                raise ValueError(str(cause)) from error
        raise StorageError(f"{path}: {causes[-1]}") from error


def _causes(error: BaseException) -> Iterator[BaseException]:
    """Beam wraps an error once for each of its layers."""
    yield error
    for cause in (getattr(error, "exception_details", None) or {}).values():
        if isinstance(cause, BaseException):
            yield from _causes(cause)


def _has_folders(uri: str) -> bool:
    return bool(FileSystems.get_filesystem(uri).has_dirs())


def _match(pattern: str) -> list[FileMetadata]:
    with classified(pattern.removesuffix("**")):
        [result] = FileSystems.match([pattern])
    return list(result.metadata_list)


def _children(uri: str) -> list[FileMetadata] | None:
    """None for a file. HDFS lists one level, folders and files alike, and cannot list a file."""
    if metadata(uri).size_in_bytes:
        return None
    try:
        return _match(f"{glob.escape(uri.rstrip('/'))}/*")
    except StorageError as error:
        if "not a directory" not in str(error):
            raise
        return None


def _walk_remote(uri: str) -> Iterator[FileMetadata]:
    with classified(uri):
        exists = FileSystems.exists(uri)
    for child in (exists and _children(uri)) or ():
        if child.size_in_bytes or is_file(child.path):
            yield child
        else:
            yield from _walk_remote(child.path)


def _walk_local(folder: str) -> Iterator[FileMetadata]:
    for parent, _, names in os.walk(folder):
        for name in names:
            path = os.path.join(parent, name)
            with suppress(FileNotFoundError):
                status = os.lstat(path)
                yield FileMetadata(path, status.st_size, status.st_mtime)


def _upload(local: Path, uri: str) -> None:
    # Beam warns of any type on HDFS.
    kind = (not _has_folders(uri) and mimetypes.guess_type(uri)[0]) or UNKNOWN_TYPE
    kind += "; charset=utf-8" * kind.startswith("text/")
    with open(local, "rb") as source, classified(uri):
        target = FileSystems.create(uri, kind, CompressionTypes.UNCOMPRESSED)
        try:
            shutil.copyfileobj(source, target, BUFFER_BYTES)
            target.close()
        except BaseException:
            # Or Cloud Storage's writer would try again whenever it is collected as garbage.
            if hasattr(target, "terminate"):
                with suppress(Exception):
                    target.terminate()
            raise


def _move(pairs: Sequence[tuple[str, str]]) -> None:
    sources, targets = zip(*pairs, strict=True)
    with classified(targets[0]):
        if _has_folders(targets[0]):
            for folder in {FileSystems.split(target)[0] for target in targets}:
                with suppress(OSError):  # it exists, or else the move says what is wrong
                    FileSystems.mkdirs(folder)
        if is_uri(targets[0]):
            if _has_folders(targets[0]):  # HDFS moves nothing over a file
                delete(filter(is_file, targets))
            FileSystems.rename(sources, targets)
        else:
            for source, target in pairs:
                os.replace(source, target)


def _delete(paths: Sequence[str]) -> None:
    if not is_uri(paths[0]):
        for path in paths:
            Path(path).unlink(missing_ok=True)
        return
    with suppress(FileNotFoundError), classified(paths[0]):
        # Cloud Storage's alone takes a name for a glob.
        FileSystems.delete([glob.escape(p) if p.startswith("gs://") else p for p in paths])


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    """Beam builds a client for each call, which can cost more than the requests."""
    rest = iter(items)
    while batch := list(islice(rest, FILES_A_CALL)):
        yield batch
