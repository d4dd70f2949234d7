"""Footnotes: of a column, and of a table or a figure."""

from collections.abc import Sequence

from etv_beam.structure import marks
from etv_beam.structure.boxes import Box, Rule
from etv_beam.structure.paragraphs import Paragraph

FINE_PRINT = 0.88
"""Of the body's size."""
# Shares of the page: its lower part, its very foot, and the length of a footnotes' rule.
LOWER_PART, FOOT, MAX_RULE_LENGTH = 0.45, 0.17, 1 / 3
# In word heights.
MAX_BLANK_ABOVE, MAX_BLANK_OVER_SOURCE = 1.5, 2.5
MAX_INDENT = 3


def count_footnotes(
    column: Sequence[Paragraph], body_size: float, rules: Sequence[Rule], page: Box
) -> int:
    """How many paragraphs at the foot of a column are: small type, from a marked one on."""
    count = 0
    for number, paragraph in enumerate(reversed(column), start=1):
        is_large = paragraph.size > paragraph.sheet.size_step * body_size
        is_a_listing = paragraph.is_code and "://" not in paragraph.text
        if is_large or is_a_listing or paragraph.is_formula:
            break
        is_small, is_marked = _is_small(paragraph, body_size), _is_marked(paragraph)
        if is_marked and number < len(column):  # notes and tables may outweigh the body
            above = column[-number - 1]
            is_small |= above.is_running_text and paragraph.size < FINE_PRINT * above.size
        is_low = column[-1].box.bottom > page.bottom - LOWER_PART * page.height
        if is_small + is_marked + is_low > 1 and _is_under_a_short_rule(paragraph, rules, page):
            return number
        if not is_small:
            break
        has_body = is_low and number < len(column)
        if has_body and (is_marked or _is_fine_print(column, number, body_size, page)):
            count = number
    # References are small and numbered too, but have a heading.
    return 0 if count and marks.USUAL_HEADING.fullmatch(column[-count - 1].text) else count


def is_a_note_on(box: Box, paragraph: Paragraph, body_size: float) -> bool:
    """Whether it stands right under a table, a figure or another of their notes, and is marked."""
    blank = (paragraph.box.top - box.bottom) / paragraph.sheet.height
    is_marked = _is_marked(paragraph) or marks.is_list_marker(paragraph.first_word)
    if marks.NOTE.match(paragraph.text):
        return -1 < blank < MAX_BLANK_OVER_SOURCE
    is_small = _is_small(paragraph, max(body_size, paragraph.sheet.usual_size))
    return is_marked and is_small and -1 < blank < MAX_BLANK_ABOVE


def _is_small(paragraph: Paragraph, body_size: float) -> bool:
    return bool(paragraph.size * paragraph.sheet.size_step**0.5 < body_size)


def _is_marked(paragraph: Paragraph) -> bool:
    return bool(marks.NOTE_MARK.match(paragraph.text) and marks.WORD.search(paragraph.text))


def _is_fine_print(column: Sequence[Paragraph], number: int, body_size: float, page: Box) -> bool:
    """Small prose right under the body's, at the very foot. Its mark may have been misread."""
    above, own = column[-number - 1], column[-number]
    return (
        own.is_prose
        and above.is_prose
        and own.size < FINE_PRINT * min(above.size, body_size)
        and own.box.top > page.bottom - LOWER_PART * page.height
        and column[-1].box.bottom > page.bottom - FOOT * page.height
        and not marks.CAPTION.match(own.text)
    )


def _is_under_a_short_rule(paragraph: Paragraph, rules: Sequence[Rule], page: Box) -> bool:
    box, height = paragraph.box, paragraph.sheet.height
    return any(
        -height / 2 < box.top - rule.at < MAX_BLANK_ABOVE * height
        and abs(rule.start - box.left) < MAX_INDENT * height
        and rule.end - rule.start < MAX_RULE_LENGTH * page.width
        for rule in rules
    )
