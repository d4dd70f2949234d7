"""Whether a document is still the one that was read. A file's time alone cannot tell."""

import os
import stat
from typing import NamedTuple

from etv_beam.inputs import limits
from etv_beam.inputs.sources import Source
from etv_beam.runtime.errors import DocumentError, as_document_error
from etv_beam.transforms import files, storage


class Version(NamedTuple):
    size: int
    checksum: str
    stamp: str
    """Cheap to get. While it stays the same, so does the checksum."""

    def has_content_of(self, other: "Version") -> bool:
        return (self.size, self.checksum) == (other.size, other.checksum)


UNREADABLE = Version(0, "", "")


def version_of(source: Source, earlier: Version = UNREADABLE) -> Version:
    """An object from a listing costs no request if it is still `earlier`."""
    try:
        with as_document_error(source.origin, "read"):
            stamp = source.stamp or _stamp(source)
            if stamp == earlier.stamp:
                return earlier
            size = int(stamp.split()[0])
            limits.check(size, limits.MAX_BYTES, "bytes")
            return Version(size, files.checksum(source.name), stamp)
    except DocumentError:  # whoever reads it reports why
        return UNREADABLE


def _stamp(source: Source) -> str:
    if not source.is_local:
        return storage.stamp_of(files.metadata(source.name))
    status = os.stat(source.name)
    if not stat.S_ISREG(status.st_mode):
        raise FileNotFoundError(source.name)
    # Unlike the time of modification, that of change cannot be set back.
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
