"""Goes straight to a TIFF's pages. Walking their chain for each would take quadratic time."""

from collections.abc import Hashable
from functools import lru_cache
from itertools import count
from typing import IO, Any, cast

from PIL import ExifTags
from PIL.TiffImagePlugin import TiffImageFile

from etv_beam.inputs import limits
from etv_beam.inputs.content import fingerprint, open_binary
from etv_beam.inputs.sources import Content

THUMBNAIL_FLAG = 1
BIG_TIFF = 43
"""The header's version where offsets take eight bytes."""


def page_offsets(image: TiffImageFile, content: Content) -> list[int | None]:
    """Where each page of a newly opened file starts. `None` is where the chain breaks."""
    known = _remembered(fingerprint(content))
    if not known:
        known[:] = _walk(image)
    return known


def open_page(content: Content, offset: int) -> TiffImageFile:
    return TiffImageFile(cast(IO[bytes], _StartingAt(open_binary(content), offset)))


class _StartingAt:
    """A TIFF file whose header seems to point at another page, as Pillow cannot jump to one."""

    def __init__(self, file: IO[bytes], offset: int) -> None:
        start = file.read(8)
        width = 8 if BIG_TIFF in start[2:4] else 4
        pointer = offset.to_bytes(width, "little" if start.startswith(b"II") else "big")
        self._file, self._header = file, start[:width] + pointer
        file.seek(0)

    def read(self, size: int = -1) -> bytes:
        header, data = self._header[self._file.tell() :], self._file.read(size)
        return header[: len(data)] + data[len(header) :]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def _walk(image: TiffImageFile) -> list[int | None]:
    first = image.tag_v2.offset
    offsets: list[int | None] = []
    for frame in count():
        limits.check(frame, limits.MAX_PAGES, "pages")
        try:
            image.seek(frame)
        except EOFError:
            break
        except Exception:
            # Keep the pages before this one, and let it fail.
            return [*offsets, None]
        if not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & THUMBNAIL_FLAG:
            offsets.append(image.tag_v2.offset)
    return offsets or [first]


@lru_cache(maxsize=256)
def _remembered(fingerprint: Hashable) -> list[int | None]:
    return []
