"""Headings, against the bookmarks of PDFs: `outlines typed|scanned|liteparse FOLDER...`.

Each FOLDER has a folder for each package. Half of the packages are held out, and one document
of each is sampled. An outline often omits the deepest headings, which then count as wrong:
the precision is a lower bound.

The published figures are of two folders, from Debian 12. One is `texlive-doc/latex` of
texlive-publishers-doc. The other has the PDFs, unzipped, of each of these packages:

    auto-multiple-choice-doc-pdf bash-doc bzip2-doc camlidl-doc debian-faq debian-policy
    debian-refcard debian-reference-en developers-reference docbook-xsl-doc-pdf erlang-doc
    fonts-sil-andika fonts-sil-charis freefem-doc gnuplot-doc gputils-doc gri-pdf-doc groff
    impressive jmodeltest libtasn1-doc live-manual-pdf maint-guide mrbayes-doc nut-doc
    packaging-tutorial python-reportlab-doc r-doc-pdf sdcc-doc shared-mime-info siscone-doc-pdf
    ubuntu-packaging-guide-pdf why3-doc-pdf zsh-doc
"""

import re
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium

from benchmarks.structure import WAYS
from etv_beam import Block, Role
from etv_beam.evaluation.roles import score_headings
from etv_beam.evaluation.scores import Tally, fold

PAGES_A_DOCUMENT = 2
MAX_LINES = 3
LAST_LATIN = "\u024f"
NUMBER = re.compile(r"^\s*((?i:chapter|appendix|part)\s+)?(\d+|[A-Z]|[IVX]+)(\.\d+)*[.:]?(\s+|$)")
"""An outline may or may not have it."""


class Outlined(NamedTuple):
    path: Path
    page: int
    headings: list[str]


def outlined_pages(roots: Iterable[Path], held_out: bool) -> Iterator[Outlined]:
    for package in (package for root in roots for package in sorted(root.iterdir())):
        if _hash(package.name) % 2 == held_out:
            paths = sorted(package.rglob("*.pdf"), key=lambda path: (_hash(path.name), path))
            yield from next(filter(None, map(_sample, paths)), [])


def score(page: Outlined, blocks: Iterable[Block]) -> Tally:
    found = [NUMBER.sub("", block.text) for block in blocks if block.role == Role.TITLE]
    return score_headings([*filter(None, found)], page.headings)


def _sample(path: Path) -> list[Outlined]:
    """Pages whose entries are Latin words, on lines of their own. Not the first, nor an index."""
    document, entries = pdfium.PdfDocument(path), defaultdict(list)
    for entry in document.get_toc():
        if (target := entry.get_dest()) and (index := target.get_index()):
            entries[index].append(NUMBER.sub("", entry.get_title()))
    pages = (
        Outlined(path, index + 1, entries[index])
        for index in sorted(entries, key=lambda index: _hash((path.name, index)))
        if all(len(text) > 1 and max(text) <= LAST_LATIN for text in map(fold, entries[index]))
        and {*map(fold, entries[index])} <= _whole_lines(document[index])
    )
    return [*islice(pages, PAGES_A_DOCUMENT)]


def _whole_lines(page: pdfium.PdfPage) -> set[str]:
    lines = page.get_textpage().get_text_range().splitlines()
    return {
        fold(NUMBER.sub("", " ".join(lines[at : at + count + 1])))
        for at in range(len(lines))
        for count in range(MAX_LINES)
    }


def _hash(name: object) -> int:
    return zlib.crc32(repr(name).encode())


if __name__ == "__main__":
    read = WAYS[sys.argv[1]]()
    tallies = [
        score(page, (block for own in read(page.path, page.page) for block in own.blocks))
        for page in outlined_pages(map(Path, sys.argv[2:]), held_out=True)
    ]
    total = sum(tallies, Tally())
    print(f"{len(tallies)} pages, {total.expected} headings: {total}")
