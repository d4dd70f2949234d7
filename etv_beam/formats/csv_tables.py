"""A CSV file for each table, which is safe to open in a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from etv_beam.formats.document import Document
from etv_beam.formats.flow import Passage, passages
from etv_beam.structure.marks import CURRENCIES

_AMOUNT = (
    rf"[{CURRENCIES}]? ?(?:\d+(?:[.,]\d+|[ '\u00a0\u202f]\d{{3}})*\.?|[.,]\d+)"
    rf"(?:[eE][-+]?\d+)?(?: ?[%{CURRENCIES}])?"
)
_NEGATIVE = re.compile(rf"[-\u2010-\u2013\u2212] ?({_AMOUNT})")
_HARMLESS = re.compile(rf"[-+]{_AMOUNT}|-+|\+")
# In many countries a spreadsheet starts a new cell at a semicolon, and ignores our quotes.
_FORMULA = re.compile(r'(?:^\s*|(?<=[;\t\r\n]))"*[-+=@\uff0d\uff0b\uff1d\uff20][^;\t\r\n]*')


def parts(document: Document) -> Iterator[tuple[str, bytes]]:
    """Each table, named by the page on which it starts."""
    counts = Counter[int]()
    for passage in passages(document):
        if isinstance(passage, Passage) and passage.table is not None:
            page = passage.parts[0].page
            counts[page] += 1
            csv.writer(file := io.StringIO()).writerows(
                map(_inert, row) for row in passage.table.grid()
            )
            text = file.getvalue()
            # Without the byte order mark, Excel would misread all but ASCII.
            data = text.encode("ascii" if text.isascii() else "utf-8-sig")
            yield f"-page-{page}-table-{counts[page]}", data


def _inert(text: str) -> str:
    """A negative amount gets a plain minus, and what would run as a formula an apostrophe."""
    if amount := _NEGATIVE.fullmatch(text):
        return f"-{amount[1]}"
    return _FORMULA.sub(lambda cell: "'" * (not _HARMLESS.fullmatch(cell[0])) + cell[0], text)
