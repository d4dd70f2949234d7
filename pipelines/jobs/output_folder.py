"""An output folder across runs: what may be replaced, and what a resumed run can keep."""

import glob
import json
import os
import re
import time
from typing import Any

from apache_beam.io.filesystem import FileMetadata
from apache_beam.io.filesystems import FileSystems

from etv_beam.formats import per_document, report
from etv_beam.formats.document import STEM_PATTERN
from etv_beam.inputs.sources import place_of
from etv_beam.records.codec import failure_from_json
from etv_beam.records.page import Failure
from etv_beam.runtime.paths import is_uri
from etv_beam.transforms import storage

MANIFEST = ".etv-beam-run"
FORMAT_VERSION = 1

# A file that matches none of these is the user's, and is never touched.
_SHARD = r"-([0-9a-f]{16}|(\w+-)?\d{5}-of-\d{5})"
PAGES = rf"pages{_SHARD}\.jsonl"
FAILURES = rf"failures{_SHARD}\.jsonl"
_LEFTOVERS = rf"(.*/)?{storage.PARTIAL_PREFIX}\w+|beam-temp-(pages|failures).*"
REDONE = rf"{FAILURES}|pages{_SHARD}\.parquet|report(-\d+)?\.html|{_LEFTOVERS}"
_DOCUMENTS = rf"{STEM_PATTERN}({'|'.join(per_document.SUFFIXES.values())})"
DERIVED = rf"{_DOCUMENTS}|{report.IMAGE_FOLDER}/{STEM_PATTERN}-\d+\.jpg"


class OutputFolder:
    def __init__(self, path: str) -> None:
        self.path = place_of(path).rstrip("/")
        self._manifest = FileSystems.join(self.path, MANIFEST)

    def start(
        self, inputs: list[str], settings: dict[str, Any], *, overwrite: bool, resume: bool
    ) -> list[str]:
        """Make the folder ready, and return the files of pages that are already done."""
        if os.path.isfile(self.path):
            raise ValueError(f"{self.path} is a file, not a folder")
        names = self._files()
        if names and not (overwrite or resume):
            raise ValueError(f"{self.path} is not empty: pass --resume to go on, or --overwrite")
        # A relative name is another file from another working directory.
        places = {name: place_of(name) for name in inputs}
        manifest = {"version": FORMAT_VERSION, "inputs": places, "settings": settings}
        done = self._matching(PAGES) if resume else []
        if done:
            self._check_same_run(manifest, MANIFEST in names)
            self._check_unchanged(done)
        stale = self._matching(REDONE if resume else f"{REDONE}|{PAGES}|{DERIVED}")
        for file in stale:
            storage.delete(file.path)
        storage.write(self._manifest, json.dumps(manifest).encode())
        return [file.path for file in done]

    def holds(self, name: str) -> bool:
        """Whether a file is one of our outputs, as when the folder lies inside an input."""
        path = place_of(name)
        ours = f"{REDONE}|{PAGES}|{DERIVED}|{MANIFEST}"
        return path.startswith(f"{self.path}/") and bool(re.fullmatch(ours, self._relative(path)))

    def finish(self) -> list[Failure]:
        """The run's failures. On a local disk, readers find both kinds of file even if empty."""
        for prefix, pattern in (("pages", PAGES), ("failures", FAILURES)):
            if not is_uri(self.path) and not self._matching(pattern):
                storage.write(os.path.join(self.path, f"{prefix}-00000-of-00001.jsonl"), b"")
        return [
            failure_from_json(line)
            for file in self._matching(FAILURES)
            for line in storage.read_lines(file.path)
        ]

    def _check_same_run(self, manifest: dict[str, Any], has_manifest: bool) -> None:
        if not has_manifest:
            raise ValueError(f"{self.path} has pages but no {MANIFEST}, so it cannot be resumed")
        with storage.read(self._manifest) as file:
            earlier = json.load(file)
        if not earlier["inputs"].items() <= manifest["inputs"].items():
            names = ", ".join(list(earlier["inputs"])[:5])
            raise ValueError(
                f"--resume needs the first run's inputs, from the same directory: {names}"
            )
        for name, value in earlier["settings"].items():
            if manifest["settings"].get(name) != value:
                raise ValueError(f"--resume needs the first run's settings: {name} was {value!r}")

    def _check_unchanged(self, done: list[FileMetadata]) -> None:
        for file in done:
            for source in {json.loads(line)["source"] for line in storage.read_lines(file.path)}:
                system = FileSystems.get_filesystem(source)
                changed = system.last_updated(source) if system.exists(source) else 0
                # A time in the future comes from a wrong clock, not from a change.
                if file.last_updated_in_seconds < changed <= time.time():
                    raise ValueError(f"{source} has changed since it was read: pass --overwrite")

    def _matching(self, pattern: str) -> list[FileMetadata]:
        return [file for name, file in self._files().items() if re.fullmatch(pattern, name)]

    def _files(self) -> dict[str, FileMetadata]:
        if is_uri(self.path):
            files = storage.list_files(f"{self.path}/**")
        else:
            # Beam would take brackets in the folder's name for a glob.
            paths = glob.glob(f"{glob.escape(self.path)}/**", recursive=True, include_hidden=True)
            files = [FileMetadata(p, 0, os.path.getmtime(p)) for p in paths if os.path.isfile(p)]
        return {self._relative(file.path): file for file in files if not file.path.endswith("/")}

    def _relative(self, path: str) -> str:
        return path[len(self.path) + 1 :]
