"""Goes straight to a TIFF's pages. Walking their chain for each would take quadratic time."""

from collections.abc import Hashable
from functools import lru_cache
from itertools import count

from PIL import ExifTags
from PIL.TiffImagePlugin import TiffImageFile

from etv_beam.inputs import limits
from etv_beam.inputs.sources import Content

THUMBNAIL_FLAG = 1


def page_offsets(image: TiffImageFile, content: Content) -> list[int | None]:
    """Where each page of a newly opened file starts. `None` is where the chain breaks."""
    known = _remembered(_fingerprint(content))
    if not known:
        known[:] = _walk(image)
    return known


def go_to(image: TiffImageFile, offset: int) -> None:
    # Pillow has no public call for this. It reaches its own child images in the same way.
    image._frame_pos[0] = offset
    image._seek(0)
    image._im = None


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


def _fingerprint(content: Content) -> Hashable:
    """Changes with the content, and keeps none of it alive."""
    if isinstance(content, bytes):
        return len(content), hash(content)
    status = content.stat()
    return content, status.st_ino, status.st_size, status.st_ctime_ns
