"""An output folder across runs. Writers fill a staging folder, and only this moves files out."""

import os
import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from apache_beam.io.filesystems import FileSystems

from etv_beam.inputs.sources import place_of
from etv_beam.pipelines.jobs import migration
from etv_beam.pipelines.jobs.ledger import (
    PRIVATE_FOLDER,
    Contents,
    Entry,
    Kind,
    Ledger,
    entry_for,
    name_within,
    public_files,
)
from etv_beam.pipelines.jobs.locks import lock_for
from etv_beam.pipelines.jobs.manifest import FILE_NAME, VERSION, Manifest
from etv_beam.runtime.paths import is_uri
from etv_beam.transforms import files

Rerun: TypeAlias = Literal["resume", "overwrite"] | None


class OutputFolder:
    """As one run sees it. Making one touches nothing."""

    def __init__(self, path: str, *, ends_with_launcher: bool = False) -> None:
        self.path = path.rstrip("/") if is_uri(path) else place_of(path)
        self.run = uuid.uuid4().hex[:16]
        self.lock = lock_for(self.path, self.run, ends_with_launcher)
        self.versions_file = self.join(PRIVATE_FOLDER, "read")
        self._ledger = Ledger(self.path)
        self._staging = self.join(PRIVATE_FOLDER, "staging")

    def join(self, *names: str) -> str:
        return str(FileSystems.join(self.path, *names))

    def staging(self, name: str) -> str:
        return str(FileSystems.join(self._staging, self.run, name))

    def name_of(self, path: str) -> str | None:
        """A file's name within the folder, by whatever link it was reached."""
        folder = self.path
        if not is_uri(folder) and not is_uri(path):
            folder, path = os.path.realpath(folder), os.path.realpath(path)
        is_within = path.startswith(FileSystems.join(folder, "_")[:-1])
        return name_within(folder, path) if is_within else None

    def manifest(self) -> Manifest | None:
        if os.path.isfile(self.path):
            raise ValueError(f"{self.path} is a file, not a folder")
        path = self.join(FILE_NAME)
        try:
            return Manifest.decode(files.read(path)) if files.is_file(path) else None
        except ValueError as error:
            raise ValueError(f"cannot use {path}: {error}") from error

    def check_empty(self) -> None:
        if public_files(self.path):
            raise ValueError(f"{self.path} is not empty: pass --resume to go on, or --overwrite")

    def has_pages(self) -> bool:
        return any(name.endswith(".jsonl") for name in public_files(self.path, "pages-"))

    def check_resumable(self, manifest: Manifest) -> None:
        earlier = self.manifest()
        conflict = manifest.conflict_with(earlier) if earlier else None
        if conflict and self.has_pages():
            raise ValueError(f"--resume needs the first run's {conflict}")
        if not earlier and self.records("pages-"):
            raise ValueError(f"{self.path} has pages but no {FILE_NAME}, so it cannot be resumed")

    def contents(self) -> Contents:
        manifest = self.manifest()
        is_old = manifest is not None and manifest.version < VERSION
        return migration.contents(self.path) if is_old else self._ledger.contents()

    def start(self, manifest: Manifest, ours: Sequence[Entry], rerun: Rerun) -> None:
        """The first change that a run makes. A kill at any point leaves a folder that resumes."""
        self.lock.renew()
        self._ledger.rewrite(ours)
        # Pages go last: in a folder of version 1, they are what tells the other files.
        stale = (
            (Kind.SUMMARY, Kind.DOCUMENT, Kind.PAGES) if rerun == "overwrite" else [Kind.SUMMARY]
        )
        for kind in stale:
            files.delete(self.join(entry.name) for entry in ours if entry.kind == kind)
        self._ledger.rewrite(entry for entry in ours if entry.kind not in stale)
        staged = (name_within(self._staging, file.path) for file in files.under(self._staging))
        for run in {name.partition("/")[0] for name in staged} - {self.run}:
            files.delete_folder(FileSystems.join(self._staging, run))
        self._write_manifest(manifest)

    def commit_pages(self, data: bytes) -> None:
        self.lock.renew()
        name = f"pages-{uuid.uuid4().hex[:16]}.jsonl"
        files.write(staged := self.staging(name), data)
        self._ledger.enter([entry_for(name, Kind.PAGES, files.metadata(staged))])
        files.move([(staged, self.join(name))])

    def publish(self, *kinds: Kind) -> None:
        """Move these kinds of file out of staging. A retry goes on where a failure left off."""
        self.lock.renew()
        staged = {
            name: (kind, file)
            for kind in kinds
            for name, file in public_files(self.staging(kind)).items()
        }
        if not staged:
            return
        contents = self._ledger.contents(among=staged)
        if taken := [*contents.theirs, *contents.edited]:
            raise ValueError(self.in_the_way(min(taken)))
        self._ledger.enter(entry_for(name, *staged[name]) for name in staged)
        files.move([(file.path, self.join(name)) for name, (_, file) in staged.items()])

    def finish(self) -> None:
        self.publish(Kind.DOCUMENT, Kind.SUMMARY)
        self.lock.renew()
        files.delete_folder(self._staging)  # with the empty folders that killed runs have left
        self.lock.release_in_job()

    def note_filled(self, table: str) -> None:
        if (manifest := self.manifest()) and table not in manifest.filled_tables:
            self._write_manifest(replace(manifest, filled_tables=[*manifest.filled_tables, table]))

    def records(self, prefix: str) -> list[str]:
        """The paths of our own `prefix*.jsonl`."""
        names = {entry.name for entry in self._ledger.entries() if entry.name.endswith(".jsonl")}
        return [
            file.path for name, file in public_files(self.path, prefix).items() if name in names
        ]

    def clear_staging(self) -> None:
        files.delete_folder(self.staging(""))

    def in_the_way(self, name: str) -> str:
        return (
            f"{self.join(name)} is not a file that etv-beam wrote: move it, or use another folder"
        )

    def _write_manifest(self, manifest: Manifest) -> None:
        # By way of staging, where a kill's leftovers are known to be ours.
        if is_uri(self.path):
            files.write(self.join(FILE_NAME), manifest.encode())
        else:
            files.write(staged := self.staging(FILE_NAME), manifest.encode())
            files.move([(staged, self.join(FILE_NAME))])
