"""A document's pages, kept compressed: as objects, 4,000 full ones would take over a gigabyte."""

import pickle
import zlib
from collections.abc import Iterator, Mapping

from etv_beam.records.page import Page


def pack(page: Page) -> bytes:
    return zlib.compress(pickle.dumps(page, pickle.HIGHEST_PROTOCOL), zlib.Z_BEST_SPEED)


class PackedPages(Mapping[int, Page]):
    def __init__(self, packed: dict[int, bytes]) -> None:
        self._packed = packed

    def __getitem__(self, number: int) -> Page:
        page: Page = pickle.loads(zlib.decompress(self._packed[number]))
        return page

    def __contains__(self, number: object) -> bool:
        return number in self._packed

    def __iter__(self) -> Iterator[int]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)
