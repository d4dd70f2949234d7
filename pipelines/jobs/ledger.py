"""The record of the files that runs wrote in a folder. Any other file there is the user's.

A file is entered before it takes its name, so a kill at any moment leaves none unaccounted for.
"""

import json
import uuid
from collections import defaultdict
from collections.abc import Container, Iterable
from enum import StrEnum
from typing import NamedTuple

from apache_beam.io.filesystem import FileMetadata
from apache_beam.io.filesystems import FileSystems

from etv_beam.pipelines.jobs import manifest
from etv_beam.runtime.paths import is_uri
from etv_beam.transforms import files

PRIVATE_FOLDER = ".etv-beam"


class Kind(StrEnum):
    """What a resumed run does with a file."""

    PAGES = "pages"
    """Keeps it, and leaves its pages out of the work."""
    DOCUMENT = "document"
    """Keeps it, unless it writes one of the same name."""
    SUMMARY = "summary"
    """Drops it, as it will write all of these anew."""


class Entry(NamedTuple):
    name: str
    """Within the folder, with slashes."""
    kind: str
    size: int
    checksum: str
    """Empty on an object store, where a move may change it."""


class Contents(NamedTuple):
    ours: list[Entry]
    edited: list[str]
    """Names that we wrote, whose files are no longer what we wrote."""
    theirs: list[str]


class Ledger:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._path = FileSystems.join(folder, PRIVATE_FOLDER, "wrote")

    def enter(self, entries: Iterable[Entry]) -> None:
        """Each call writes a file of its own, so workers never share one."""
        if rows := list(entries):
            path = FileSystems.join(self._path, uuid.uuid4().hex)
            files.write(path, json.dumps(rows).encode())

    def rewrite(self, entries: Iterable[Entry]) -> None:
        earlier = files.under(self._path)
        self.enter(entries)
        files.delete(file.path for file in earlier)

    def entries(self) -> list[Entry]:
        names = (name_within(self._path, file.path) for file in files.under(self._path))
        paths = [
            FileSystems.join(self._path, n) for n in names if not n.startswith(files.PARTIAL_PREFIX)
        ]
        return [entry for part in files.in_parallel(_read_entries, paths) for entry in part]

    def contents(self, among: Container[str] | None = None) -> Contents:
        """The files that are in the folder now, or those `among` some names, by whose they are."""
        entered = defaultdict(list)
        for entry in self.entries():
            entered[entry.name].append(entry)
        contents = Contents([], [], [])
        for name, file in public_files(self._folder).items():
            if among is not None and name not in among:
                continue
            if name not in entered:
                contents.theirs.append(name)
            elif (entry := entry_for(name, entered[name][0].kind, file)) in entered[name]:
                contents.ours.append(entry)
            else:
                contents.edited.append(name)
        return contents


def entry_for(name: str, kind: str, file: FileMetadata) -> Entry:
    checksum = "" if is_uri(file.path) else files.checksum(file.path)
    return Entry(name, str(kind), file.size_in_bytes, checksum)


def public_files(folder: str, prefix: str = "") -> dict[str, FileMetadata]:
    """By their names within the folder, and without our bookkeeping."""
    named = {name_within(folder, file.path): file for file in files.under(folder, prefix)}
    return {name: file for name, file in named.items() if not is_private(name)}


def name_within(folder: str, path: str) -> str:
    return path[len(folder) :].removeprefix("/")


def is_private(name: str) -> bool:
    return name == manifest.FILE_NAME or name.startswith(f"{PRIVATE_FOLDER}/")


def _read_entries(path: str) -> list[Entry]:
    try:
        return [Entry(*row) for row in json.loads(files.read(path))]
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path} is damaged, so use another output folder") from error
