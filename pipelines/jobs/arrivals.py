"""Which arrivals a streaming job has already written out, kept in its folder for a restart."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from apache_beam.io.filesystems import FileSystems

from etv_beam.inputs.sources import Source, place_of
from etv_beam.pipelines.jobs.ledger import PRIVATE_FOLDER
from etv_beam.transforms import files

MARK_LENGTH = 32


def mark_of(source: Source) -> str:
    """The same whenever this version of this file arrives."""
    identity = os.fsencode(f"{place_of(source.name)}\n{source.stamp}")
    return hashlib.sha256(identity).hexdigest()[:MARK_LENGTH]


class Arrivals:
    """An arrival's mark names the file that will have its records, and counts once that is written.

    So a job that dies between the two neither loses the arrival nor doubles it.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def is_new(self, source: Source) -> bool:
        if not files.is_file(mark := self._private("arrived", mark_of(source))):
            return True
        name = files.read(mark).decode()
        return not any(map(files.is_file, (self._private("written", name), self.path(name))))

    @contextmanager
    def recording(self, marks: Iterable[str], name: str) -> Iterator[None]:
        """Around the writing of these arrivals' records, of which the file `name` comes last."""
        files.in_parallel(
            lambda mark: files.write(self._private("arrived", mark), name.encode()), marks
        )
        yield
        # Whoever takes the file may move it away.
        files.write(self._private("written", name), name.encode())

    def check_writable(self) -> None:
        files.write(probe := self._private(f"probe-{os.urandom(8).hex()}"), b"probe")
        files.delete([probe])

    def path(self, name: str) -> str:
        return str(FileSystems.join(self._folder, name))

    def _private(self, *names: str) -> str:
        return str(FileSystems.join(self._folder, PRIVATE_FOLDER, *names))
