"""One run at a time in a folder, without a killed run's keeping the next one out."""

import json
import os
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from apache_beam.io.filesystems import FileSystems
from filelock import FileLock, Timeout

from etv_beam.pipelines.jobs.ledger import PRIVATE_FOLDER
from etv_beam.runtime.paths import is_uri
from etv_beam.transforms import files

RENEWAL_SECONDS = 60
LAPSE_SECONDS = 600

# Locks travel to the workers, and these cannot.
_held: dict[str, FileLock] = {}
_released: set[str] = set()
_renewed: dict[str, float] = {}


class FolderLock:
    """On a disk. The launcher holds it, and the system frees it when the launcher ends."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._path = os.path.join(folder, PRIVATE_FOLDER, "lock")
        self._token = uuid.uuid4().hex

    @contextmanager
    def held(self) -> Iterator[None]:
        self.take()
        try:
            yield
        finally:
            self.release()

    def take(self) -> None:
        """In the launcher."""
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        lock = FileLock(self._path, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise ValueError(f"another run is writing to {self._folder}") from None
        _held[self._path] = lock

    def take_in_job(self) -> None:
        """In the job's first step."""

    def renew(self) -> None:
        """In any worker, as often as it likes. It fails if the run has lost the folder."""
        if self._token in _released:  # a local runner's other threads work on after one has failed
            raise ValueError("the run has ended")

    def release_in_job(self) -> None:
        """In the job's last step."""

    def release(self) -> None:
        _released.add(self._token)
        if lock := _held.pop(self._path, None):
            lock.release()


class Lease(FolderLock):
    """On an object store. The job's workers keep it, as a template's launcher leaves at once.

    A run writes its lease and then looks for others, so of two at once at most one goes on.
    """

    def __init__(self, folder: str, run: str, ends_with_launcher: bool) -> None:
        self._folder = folder
        self._leases = FileSystems.join(folder, PRIVATE_FOLDER, "leases")
        self._lease = FileSystems.join(self._leases, run)
        # With this, the same machine knows at once that the run was killed.
        self._local = os.path.join(tempfile.gettempdir(), run) if ends_with_launcher else None

    def take(self) -> None:
        if self._local:
            FolderLock(self._local).take()
        try:
            self.take_in_job()
        except BaseException:
            self._release_local()
            raise

    def take_in_job(self) -> None:
        if not self._is_recent():
            self._write()
        others = [file.path for file in files.under(self._leases) if file.path != self._lease]
        if live := next(filter(_is_live, others), None):
            self.release_in_job()
            raise ValueError(
                f"another run is writing to {self._folder}: if it has ended, delete {live}, "
                f"or wait {LAPSE_SECONDS // 60} minutes"
            )
        files.delete(others)  # a run that was only asleep stops when it finds its lease gone

    def renew(self) -> None:
        if self._is_recent():
            return
        try:
            _renewed[self._lease] = json.loads(files.read(self._lease))["renewed"]
        except FileNotFoundError:
            raise ValueError(f"another run has taken over {self._folder}") from None
        if not self._is_recent():  # one worker's write serves them all
            self._write()

    def release_in_job(self) -> None:
        _renewed.pop(self._lease, None)
        files.delete([self._lease])

    def release(self) -> None:
        self.release_in_job()
        self._release_local()

    def _release_local(self) -> None:
        if self._local:
            FolderLock(self._local).release()
            files.delete_folder(self._local)

    def _is_recent(self) -> bool:
        return time.time() - _renewed.get(self._lease, 0) < RENEWAL_SECONDS

    def _write(self) -> None:
        now = time.time()
        files.write(self._lease, json.dumps({"renewed": now, "local": self._local}).encode())
        _renewed[self._lease] = now


def lock_for(folder: str, run: str, ends_with_launcher: bool) -> FolderLock:
    return Lease(folder, run, ends_with_launcher) if is_uri(folder) else FolderLock(folder)


def _is_live(path: str) -> bool:
    try:
        lease = json.loads(files.read(path))
    except FileNotFoundError:
        return False
    local = lease["local"]
    if local and os.path.isdir(os.path.join(local, PRIVATE_FOLDER)):
        with suppress(ValueError, PermissionError), FolderLock(local).held():
            return False
        return True
    return bool(time.time() - lease["renewed"] < LAPSE_SECONDS)
