"""A document as its reader follows it, which Markdown, CSV and chunks all start from.

Running headers and footers are gone, and whatever the end of a line, a column or a page has cut
is whole again. Figures, tables and notes that stood in a paragraph's way come after it.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from etv_beam.formats import continuation
from etv_beam.formats.continuation import Placed, height, length, lines_of, offset
from etv_beam.formats.document import Document
from etv_beam.formats.furniture import Furniture
from etv_beam.formats.hyphens import Spelling
from etv_beam.formats.tables import Table
from etv_beam.records.page import Block, Line, Page
from etv_beam.records.roles import Role
from etv_beam.structure import marks

FLOATS = (Role.FIGURE, Role.TABLE, Role.CAPTION, Role.FOOTNOTE)
MAX_PAGES_APART = 2
"""Of a paragraph's parts, which a whole page of figures may part."""
MAX_CODE_COLUMNS = 200


class Span(NamedTuple):
    """A printed line."""

    text: str
    """With the space or the line break that follows it, and without a hyphen that divided it."""
    quad: Sequence[float]
    part: Placed


@dataclass(eq=False)
class Passage:
    """A title, a paragraph, a list item, a table or the like, from one block or several."""

    parts: list[Placed]
    spans: list[Span] = field(default_factory=list)
    table: Table | None = None

    @property
    def role(self) -> str:
        return self.parts[0].block.role

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def passages(document: Document) -> Iterator[Passage | str]:
    """In reading order, with a notice in the place of each page that is missing."""
    flow = _Flow(Spelling(page.text for page in document.pages.values()))
    previous = 0
    for number, page in document:
        is_cut = isinstance(page, str) or number > previous + 1
        yield from flow.release(before_page=number if is_cut else number - MAX_PAGES_APART)
        if isinstance(page, str):
            yield page
        else:
            yield from flow.read(page)
        previous = number
    yield from flow.release(before_page=previous + 1)


class _Flow:
    def __init__(self, spelling: Spelling) -> None:
        self._spelling = spelling
        self._furniture = Furniture()
        self._open = deque[Passage]()
        """The latest passage of the body, and the floats since. They may yet go on."""
        self._is_after_a_float = False
        self._table: Passage | None = None
        """The latest, if only notes and reminders have come since."""
        self._reminders: list[Passage] = []

    def release(self, before_page: int) -> Iterator[Passage]:
        while self._open and self._open[0].parts[-1].page < before_page:
            if (passage := self._open.popleft()) is self._table:
                self._table = None
            yield passage

    def read(self, page: Page) -> Iterator[Passage]:
        for block in self._furniture.body_of(page):
            passage = self._passage(Placed(block, page.page))
            is_a_note = self._is_after_a_float and continuation.is_a_note(block)
            is_a_reminder = continuation.is_a_reminder(block)
            is_a_float = block.role in FLOATS or is_a_note or is_a_reminder
            if not (self._extend_table(passage) if is_a_float else self._extend_body(passage)):
                if not is_a_float:
                    yield from self.release(before_page=page.page + 1)
                self._open.append(passage)
                if is_a_reminder:
                    self._reminders.append(passage)
                elif not is_a_note:
                    self._table, self._reminders = passage if block.cells else None, []
            elif not is_a_float:
                self._table = None
            self._is_after_a_float = is_a_float

    def _passage(self, part: Placed) -> Passage:
        block, lines = part.block, lines_of(part.block)
        if block.cells:
            cells = [cell._replace(text=self._cell_text(cell.text)) for cell in block.cells]
            return Passage([part], table=Table.of(cells, part.page))
        if block.role == Role.CODE:
            return Passage([part], _code([part]))
        texts = self._joined([line.text for line in lines], continuation.kept_breaks(block))
        spans = [Span(text, line.quad, part) for text, line in zip(texts, lines, strict=True)]
        return Passage([part], spans)

    def _joined(self, lines: list[str], breaks: list[bool]) -> list[str]:
        return [
            f"{line}\n" if is_kept else self._spelling.leading_to(line, following)
            for (line, following), is_kept in zip(pairwise(lines), breaks, strict=True)
        ] + lines[-1:]

    def _cell_text(self, text: str) -> str:
        """Numbers on lines of their own stay there, or they would read as one."""
        lines = [line for line in text.split("\n") if line]
        breaks = [all(map(marks.is_value, pair)) for pair in pairwise(lines)]
        return "".join(self._joined(lines, breaks))

    def _extend_body(self, more: Passage) -> bool:
        if not self._open or not more.spans:
            return False
        body, after = self._open[0], more.parts[0]
        before = body.parts[-1]
        is_parted = self._is_after_a_float or continuation.starts_a_column(before, after)
        if body.role == more.role == Role.CODE and not is_parted:
            body.parts.append(after)
            body.spans = _code(body.parts)
        elif (
            is_parted
            and body.role in (Role.TEXT, Role.LIST_ITEM)
            and more.role == Role.TEXT
            and continuation.continues_paragraph(before.block, after.block)
        ):
            last = body.spans.pop()
            end = self._spelling.leading_to(last.text, more.spans[0].text)
            body.spans += [last._replace(text=end), *more.spans]
            body.parts.append(after)
        else:
            return False
        return True

    def _extend_table(self, more: Passage) -> bool:
        earlier = self._table
        if earlier is None or earlier.table is None or more.table is None:
            return False
        before, after = earlier.parts[-1], more.parts[0]
        repeated = continuation.repeated_rows(earlier.table, before, more.table, after)
        if repeated is None:
            return False
        earlier.table.rows += more.table.rows[repeated:]
        earlier.parts.append(after)
        while self._reminders:
            self._open.remove(self._reminders.pop())
        return True


def _code(parts: list[Placed]) -> list[Span]:
    """Blocks of fixed-pitch lines, with the indents and the gaps that their places show."""
    frame: Block = parts[0].block
    lines = [(line, part) for part in parts for line in lines_of(part.block)]
    left = min(offset(line.quad, frame.quad)[0] for line, _ in lines)
    spans: list[Span] = []
    for line, part in lines:
        if spans:
            above = spans.pop()
            is_apart = offset(line.quad, above.quad)[1] > 2 * height(above.quad)
            spans.append(above._replace(text=above.text + "\n" * (1 + is_apart)))
        spans.append(Span(_spaced(line, frame, left), line.quad, part))
    return spans


def _spaced(line: Line, frame: Block, left: float) -> str:
    words = [word for word in line.words if word.text]
    pitch = sum(length(word.quad) for word in words) / sum(len(word.text) for word in words) or 1
    text, end = "", left
    for word in words:
        start = offset(word.quad, frame.quad)[0]
        gap = min(round((start - end) / pitch), MAX_CODE_COLUMNS)
        text += " " * max(gap, bool(text)) + word.text
        end = start + length(word.quad)
    return text
