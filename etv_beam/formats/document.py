"""A document's pages, gathered for the formats that write one file a document."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from etv_beam.inputs.page_ranges import chosen_pages
from etv_beam.records.page import Block, Failure, Page
from etv_beam.records.roles import Role

MAX_NAME_BYTES = 120
STEM_PATTERN = r"[^/]*-[0-9a-f]{16}"
"""Matches every result of `file_stem`."""


@dataclass(frozen=True)
class Document:
    source: str
    page_count: int
    pages: Mapping[int, Page]
    """It may unpack a page at each look, so that a writer holds one at a time."""
    reasons: dict[int | None, str]
    ranges: str | None = None
    """The pages that were asked for, if not all."""

    @staticmethod
    def gather(pages: Iterable[Page], failures: Iterable[Failure] = ()) -> "Document":
        """From one source's records, in any order. There must be a page among them."""
        by_number = {page.page: page for page in pages}
        first = next(iter(by_number.values()))
        return Document(
            first.source, first.page_count, by_number, {f.page: f.message for f in failures}
        )

    @property
    def numbers(self) -> list[int]:
        return sorted({*chosen_pages(self.ranges, self.page_count), *self.pages})

    def __iter__(self) -> Iterator[tuple[int, Page | str]]:
        """Each page's number, with the page or else a notice that it is missing."""
        for number in self.numbers:
            reason = f": {self.reasons[number]}" if number in self.reasons else ""
            yield number, self.pages.get(number) or f"Page {number} could not be read{reason}"


def shown_blocks(page: Page) -> list[Block]:
    """Those with text, and the figures, which need none."""
    return [block for block in page.blocks if block.text or block.role == Role.FIGURE]


def file_stem(source: str, key: str | None = None) -> str:
    """The source's own name, made safe for a folder and unique by a hash of its whole path."""
    name = re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", source)[-1]).lstrip(".-")
    short = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    return f"{short}-{hashlib.sha256(repr((source, key)).encode()).hexdigest()[:16]}"
