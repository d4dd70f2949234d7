"""CommonMark, with GitHub's tables."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import IO, NamedTuple

from etv_beam.formats.continuation import height, length, lines_of, offset, starts_a_column
from etv_beam.formats.document import Document
from etv_beam.formats.flow import Passage, passages
from etv_beam.formats.tables import Table
from etv_beam.records.roles import Role
from etv_beam.structure import marks
from etv_beam.structure.bullets import MIN_RING_GAP

MAX_HEADING_LEVEL = 6
MIN_FENCE = 3
MIN_NESTING_INDENT = 0.7
"""In line heights."""
HARD_BREAK = "  \n"

# No more than could be taken for markup, as people and language models read the source too.
_INLINE = re.compile(
    r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\$(?! ?\d)|:(?=//)|(?<=\bwww)\."
)
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[#>]|[-+](?:\s|$)|[-=:][-=:\s]*$))")
_NUMBERED = re.compile(r"([1-9]\d{0,8})[.)]")
_TELLING_BULLET = re.compile(r"[§✓✔□]|[-\u2013\u2212] \W?\d")
"""It says something itself, or may be a minus."""
_SIGN = re.compile(r"[-*\u2013\u2014\u2212\u2217]")
"""Before a single item, it is no bullet but what the item explains."""


def write(document: Document, file: IO[bytes]) -> None:
    for index, block in enumerate(_blocks(passages(document))):
        file.write((("\n" if index else "") + f"{block}\n").encode())


def _blocks(flow: Iterable[Passage | str]) -> Iterator[str]:
    for is_a_list, group in groupby(flow, _is_an_item):
        if is_a_list:
            yield _list([item for item in group if isinstance(item, Passage)])
        else:
            yield from map(_block, group)


def _is_an_item(passage: Passage | str) -> bool:
    return isinstance(passage, Passage) and passage.role == Role.LIST_ITEM


def _block(passage: Passage | str) -> str:
    if isinstance(passage, str):
        return _paragraph(f"[{passage}]")
    if passage.table is not None:
        return passage.table.html("\n") if passage.table.has_spans else _pipes(passage.table)
    block, page = passage.parts[0]
    match passage.role:
        case Role.TITLE:
            level = min(block.level or 1, MAX_HEADING_LEVEL)
            return "#" * level + " " + re.sub("#$", r"\\#", _inline(passage.text))
        case Role.CODE:
            ticks = (len(run) + 1 for run in re.findall("`+", passage.text))
            fence = "`" * max([MIN_FENCE, *ticks])
            return f"{fence}\n{passage.text}\n{fence}"
        case Role.FIGURE:
            words = _paragraph(passage.text).replace("\n", "\n> ")
            return f"<!-- figure on page {page} -->" + (words and f"\n> {words}")
    return _paragraph(passage.text)


def _inline(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", " ".join(text.splitlines()).strip())


def _paragraph(text: str) -> str:
    lines = filter(None, map(_inline, text.splitlines()))
    return HARD_BREAK.join(_BLOCK_START.sub(r"\g<0>\\", line) for line in lines)


def _pipes(table: Table) -> str:
    rows = table.grid()
    # The syntax demands a header, and a row of amounts would be lost as one.
    if not table.head and any(map(marks.is_value, rows[0])):
        rows.insert(0, [""] * table.width)
    cells = [["<br>".join(map(_inline, text.split("\n"))) for text in row] for row in rows]
    cells.insert(1, ["---"] * table.width)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


class _Item(NamedTuple):
    passage: Passage
    indent: str
    number: int | None
    marker: str


def _list(items: list[Passage]) -> str:
    looks = Counter(map(_look, items))
    lines: list[str] = []
    path: list[_Item] = []  # the latest item at each depth
    for passage in items:
        depth = _depth(passage, path)
        sibling = path[depth] if depth < len(path) else None
        del path[depth:]
        indent = path[-1].indent + " " * len(path[-1].marker) if path else ""
        number, text = _split_marker(passage, is_alone=looks[_look(passage)] == 1)
        marker = "- "
        if number is not None:
            delimiter = "."
            if sibling and sibling.number is not None:
                # A reader counts on from a list's first number. Another delimiter starts anew.
                is_next = number == sibling.number + 1
                delimiter = "." if is_next == ("." in sibling.marker) else ")"
            elif lines and number != 1:
                lines.append("")  # or it would be more of the item above
            marker = f"{number}{delimiter} "
        body = _paragraph(text).replace("\n", "\n" + indent + " " * len(marker))
        lines.append(indent + marker + body)
        path.append(_Item(passage, indent, number, marker))
    return "\n".join(lines)


def _split_marker(item: Passage, is_alone: bool) -> tuple[int | None, str]:
    """The item's number if it has one, and its text. A marker such as (a) stays in the text."""
    text = item.text
    marker, _, rest = text.partition(" ")
    if rest and (number := _NUMBERED.fullmatch(marker)):
        return int(number[1]), rest
    is_telling = _TELLING_BULLET.match(text) or (is_alone and _SIGN.fullmatch(marker))
    is_plain = rest and (marks.BULLET.fullmatch(marker) or _has_a_ring(item)) and not is_telling
    return None, rest if is_plain else text


def _has_a_ring(item: Passage) -> bool:
    """As its bullet. The word `o` stands closer to the next."""
    first, *rest = lines_of(item.parts[0].block)[0].words
    if not rest or first.text not in marks.ROUND_BULLETS:
        return False
    gap = offset(rest[0].quad, first.quad)[0] - length(first.quad)
    return gap > MIN_RING_GAP * height(rest[0].quad)


def _indent(item: Passage, earlier: Passage) -> float:
    """In line heights. Markers differ in width, and some were not read, so the words must agree."""

    def starts(passage: Passage) -> list[Sequence[float]]:
        first, *rest = lines_of(passage.parts[0].block)[0].words
        is_marked = rest and (marks.is_list_marker(first.text) or _has_a_ring(passage))
        return [first.quad, (rest[0] if is_marked else first).quad]

    shifts = (offset(*pair)[0] for pair in zip(starts(item), starts(earlier), strict=True))
    return min(shifts, key=abs) / (height(item.spans[0].quad) or math.inf)


def _depth(item: Passage, path: list[_Item]) -> int:
    """By its indent, or in a new column by the look of its marker."""
    for depth, (earlier, *_) in reversed(list(enumerate(path))):
        if starts_a_column(earlier.parts[0], item.parts[0]):
            if _look(earlier) == _look(item):
                return depth
            continue
        indent = _indent(item, earlier)
        if indent > -MIN_NESTING_INDENT:
            return depth + (indent > MIN_NESTING_INDENT)
    return 0


def _look(item: Passage) -> str:
    return re.sub(r"[a-z]+", "a", re.sub(r"\d+", "1", item.text.partition(" ")[0]))
