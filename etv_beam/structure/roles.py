"""The role of each paragraph of a page's body, and the level of each title."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from etv_beam.records.roles import Role
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.structure.figures import Figure
from etv_beam.structure.footnotes import is_a_note_on
from etv_beam.structure.paragraphs import Paragraph, joined
from etv_beam.structure.tables.grid import Table
from etv_beam.structure.titles import (
    LARGE,
    MAX_OFFSET,
    MAX_TITLE_LINES,
    MAX_TITLE_WORDS,
    Neighbours,
    is_a_sentence,
    is_title,
    leads_the_page,
)

Item: TypeAlias = Paragraph | Table | Figure

ANNOTATED = (Role.TABLE, Role.FIGURE, Role.FOOTNOTE)
MAX_LEVEL = 6
LEVEL_SIZES = (1.55, 1.15)
"""The least of the first level, and of the second, in sizes of the body's type."""
MAX_BLANK_IN_TITLE, MAX_BLANK_UNDER_DIVISION = 0.9, 3
"""In sizes of the title's type."""
MAX_TITLES_ALIKE = 2
"""One after another. More are a list, such as an agenda."""


class Cast(NamedTuple):
    item: Item
    role: Role
    level: int | None = None


def with_roles(items: Sequence[Item], body_size: float, page: Box) -> list[Cast]:
    casts: list[Cast] = []
    for before, item, after in zip([None, *items], items, [*items[1:], None], strict=False):
        if not isinstance(item, Paragraph):
            casts.append(Cast(item, Role.TABLE if isinstance(item, Table) else Role.FIGURE))
            continue
        inset = None if after is None or isinstance(after, Paragraph) else after.box
        role = _role_of(
            item, Neighbours(_if_paragraph(before), _if_paragraph(after), inset), body_size
        )
        last = casts[-1].role if casts else None
        if before and last in ANNOTATED and is_a_note_on(before.box, item, body_size):
            role = Role.FOOTNOTE
        elif role is Role.TITLE and _labels_a_figure(item, before, after, body_size):
            role = Role.CAPTION
        if isinstance(before, Paragraph) and (whole := _joint_role(before, last, item, role)):
            start = casts.pop().item
            assert isinstance(start, Paragraph)
            item, role = joined([start, item]), whole
            if role is Role.TITLE and (len(item.words) > MAX_TITLE_WORDS or is_a_sentence(item)):
                role = Role.TEXT
        casts.append(Cast(item, role))
    return [*_with_levels([*_without_lists_of_titles(casts)], body_size, page)]


def _if_paragraph(item: Item | None) -> Paragraph | None:
    return item if isinstance(item, Paragraph) else None


def _role_of(paragraph: Paragraph, neighbours: Neighbours, body_size: float) -> Role:
    if paragraph.is_formula:
        return Role.FORMULA
    if marks.CAPTION.match(paragraph.text):
        return Role.CAPTION
    is_large = paragraph.size > LARGE * body_size
    may_head = not paragraph.is_code or is_large or marks.PLAIN_TITLE.fullmatch(paragraph.text)
    if may_head and is_title(paragraph, neighbours, body_size):
        return Role.TITLE
    if paragraph.is_code:
        return Role.CODE
    if paragraph.is_an_item and marks.WORD.search(paragraph.text):
        return Role.LIST_ITEM
    return Role.TEXT


def _labels_a_figure(
    title: Paragraph, before: Item | None, after: Item | None, body_size: float
) -> bool:
    """Close to it and centred on it, with no text of its own to head."""
    box, reach = title.box, title.sheet.height
    if title.size > LEVEL_SIZES[0] * body_size or marks.SECTION_NUMBER.match(title.text):
        return False
    is_over_prose = (
        isinstance(after, Paragraph)
        and after.is_running_text
        and not marks.CAPTION.match(after.text)
    )
    return not is_over_prose and any(
        -reach < max(box.top - other.box.bottom, other.box.top - box.bottom) < reach
        and box.left - other.box.left > reach
        and abs(box.left + box.right - other.box.left - other.box.right) < 2 * MAX_OFFSET * reach
        for other in (before, after)
        if isinstance(other, Figure)
    )


def _joint_role(above: Paragraph, role: Role | None, below: Paragraph, own: Role) -> Role | None:
    """If two paragraphs are one: a listing, an airy title, or `Table 1` and its words."""
    if role is not Role.CAPTION and not (role is own is Role.CODE) and own is not Role.TITLE:
        return None
    blank, sheet = (below.box.top - above.box.bottom) / max(above.size, below.size), above.sheet
    if role is own is Role.CODE:
        return role if blank > -1 else None
    if blank < -1 or marks.SECTION_NUMBER.match(below.text):
        return None
    if role is Role.CAPTION:
        is_brief = own in (Role.TEXT, Role.TITLE) and len(below.lines) <= MAX_TITLE_LINES
        is_bare = len(above.words) == 2 and marks.CAPTION.match(above.text)
        return role if is_brief and is_bare and blank < MAX_BLANK_IN_TITLE else None
    is_large = above.size > LARGE * sheet.usual_size
    if (role is Role.TITLE or is_large) and marks.DIVISION.fullmatch(above.text):
        is_its_title = below.size * sheet.size_step > min(above.size, LARGE * sheet.usual_size)
        is_its_title &= role is not Role.TITLE or below.size * sheet.size_step > above.size
        return own if is_its_title and blank < MAX_BLANK_UNDER_DIVISION else None
    goes_on = (
        role is own
        and is_large
        and not (above.is_all(sheet.is_bold) and not sheet.is_bold[below.words].any())
        and blank < MAX_BLANK_IN_TITLE
        and max(above.size, below.size) < sheet.size_step**0.5 * min(above.size, below.size)
        and above.box.width > below.box.width / 2
    )
    return own if goes_on else None


def _without_lists_of_titles(casts: list[Cast]) -> Iterator[Cast]:
    starts = [at for at in range(len(casts)) if not (at and _are_alike(*casts[at - 1 : at + 1]))]
    for start, stop in pairwise([*starts, len(casts)]):
        for cast in casts[start:stop]:
            yield Cast(cast.item, Role.TEXT) if stop - start > MAX_TITLES_ALIKE else cast


def _are_alike(first: Cast, second: Cast) -> bool:
    """Titles without numbers, in one type, that stand in line."""
    a, b = first.item, second.item
    return (
        first.role is second.role is Role.TITLE
        and isinstance(a, Paragraph)
        and isinstance(b, Paragraph)
        and not marks.SECTION_NUMBER.match(b.text)
        and a.is_as_large_as(b)
        and a.is_all(a.sheet.is_bold) == b.is_all(b.sheet.is_bold)
        and a.is_in_capitals == b.is_in_capitals
        and 0 < b.box.top - a.box.top < a.box.height + MAX_BLANK_UNDER_DIVISION * a.size
    )


def _with_levels(casts: list[Cast], body_size: float, page: Box) -> Iterator[Cast]:
    """By a title's number, or else by its size: against the numbered ones, and against the body."""
    titles = [c.item for c in casts if c.role is Role.TITLE and isinstance(c.item, Paragraph)]
    depths = {
        title: number[1].count(".") + 1
        for title in titles
        if (number := marks.SECTION_NUMBER.match(title.text))
    }

    def level(title: Paragraph) -> int:
        by_size = 1 + sum(title.size < least * body_size for least in LEVEL_SIZES)
        if title in depths:
            # In the body's own size, `1.` is a step or a case, and starts no chapter.
            is_minor = title.size < title.sheet.size_step * body_size and not title.is_in_capitals
            return max(depths[title], 1 + is_minor)
        if page.width > page.height and title is titles[0] and leads_the_page(title):
            return 1
        alike = [depth for other, depth in depths.items() if other.is_as_large_as(title)]
        if alike and (by_size <= len(LEVEL_SIZES) or marks.USUAL_HEADING.fullmatch(title.text)):
            return min(alike)
        over = [depth + 1 for other, depth in depths.items() if other.size >= title.size]
        return max([by_size, *over])

    levels = (min(level(title), MAX_LEVEL) for title in titles)
    return (c._replace(level=next(levels)) if c.role is Role.TITLE else c for c in casts)
