"""The role of each paragraph, and the level of a title."""

from collections.abc import Sequence
from itertools import pairwise

from etv_beam.records.roles import Role
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box, Rule
from etv_beam.structure.paragraphs import Paragraph

MAX_TITLE_LINES, MAX_TITLE_WORDS = 3, 25
MAX_PLAIN_TITLE_WORDS = 10
MAX_WORDS_BEFORE_A_STOP = 5
MIN_TITLE_LETTERS = 2
MIN_LETTER_SHARE = 0.5
MAX_LEVEL = 6
# In sizes of the body's type.
LARGE = 1.3
FINE_PRINT = 0.88
STYLED = 1.14
"""The least that makes a title of a line in a font or a colour of its own."""
SMALL_CAPITALS = 0.75
LEVEL_SIZES = (1.55, 1.15)
"""The least of the first level, and of the second."""
# In word heights.
MAX_GAP_IN_TITLE = 3
MAX_BLANK_IN_TITLE = 0.9
MAX_BLANK_UNDER_TITLE = 2.5
MAX_BLANK_UNDER_RULE = 1.5
FOOTNOTE_ZONE = 0.45
"""The share of the page's height, at its foot, in which a footnote ends."""
FOOT = 0.17


def role_of(paragraph: Paragraph, following: Paragraph | None, body_size: float) -> Role:
    """`following` is the next one in reading order, unless that is a table or a figure."""
    if paragraph.is_formula:
        return Role.FORMULA
    if marks.CAPTION.match(paragraph.text):
        return Role.CAPTION
    if _is_title(paragraph, following, paragraph.size / body_size):
        return Role.TITLE
    if paragraph.is_code:
        return Role.CODE
    if marks.is_list_marker(paragraph.first_word) and marks.WORD.search(paragraph.text):
        return Role.LIST_ITEM
    return Role.TEXT


def continues(role: Role, above: Paragraph, below: Paragraph) -> bool:
    """Whether two paragraphs of one role are one: a listing with a blank line, or an airy title."""
    blank = (below.box.top - above.box.bottom) / above.size
    if role is Role.CODE:
        return blank > -1
    sheet = above.sheet
    return (
        role is Role.TITLE
        and -1 < blank < MAX_BLANK_IN_TITLE
        and max(above.size, below.size) < sheet.size_step**0.5 * min(above.size, below.size)
        and above.size > LARGE * sheet.usual_size
        and above.box.width > below.box.width / 2
        and not marks.SECTION_NUMBER.match(below.text)
    )


def level_of(title: Paragraph, body_size: float) -> int:
    """By its number or else its size, neither of which depends on what else is on the page."""
    if number := marks.SECTION_NUMBER.match(title.text):
        return min(number[1].count(".") + 1, MAX_LEVEL)
    return 1 + sum(title.size < least * body_size for least in LEVEL_SIZES)


def count_footnotes(
    column: Sequence[Paragraph], body_size: float, rules: Sequence[Rule], page: Box
) -> int:
    """How many paragraphs at the foot of a column are: small type, from a marked one on."""
    if not column or column[-1].box.bottom < page.bottom - FOOTNOTE_ZONE * page.height:
        return 0
    count = 0
    for number, paragraph in enumerate(reversed(column), start=1):
        sheet, size = paragraph.sheet, paragraph.size / body_size
        is_small = size * sheet.size_step**0.5 < 1
        is_marked = marks.NOTE_MARK.match(paragraph.text) and marks.WORD.search(paragraph.text)
        if size > sheet.size_step or paragraph.is_formula:
            break
        if _is_under_a_short_rule(paragraph, rules, page) and (is_small or is_marked):
            return number
        if not is_small:
            break
        if number < len(column) and (is_marked or _is_fine_print(column, number, body_size, page)):
            count = number
    return count


def _is_fine_print(column: Sequence[Paragraph], number: int, body_size: float, page: Box) -> bool:
    """Small prose right under the body's, at the very foot. Its mark may have been misread."""
    above, own = column[-number - 1], column[-number]
    return (
        own.is_prose
        and above.is_prose
        and own.size < FINE_PRINT * min(above.size, body_size)
        and own.box.top > page.bottom - FOOTNOTE_ZONE * page.height
        and column[-1].box.bottom > page.bottom - FOOT * page.height
        and not marks.CAPTION.match(own.text)
    )


def _is_under_a_short_rule(paragraph: Paragraph, rules: Sequence[Rule], page: Box) -> bool:
    box, height = paragraph.box, paragraph.sheet.height
    return any(
        -height / 2 < box.top - rule.at < MAX_BLANK_UNDER_RULE * height
        and abs(rule.start - box.left) < 2 * height
        and rule.end - rule.start < page.width / 3
        for rule in rules
    )


def _is_title(paragraph: Paragraph, following: Paragraph | None, size: float) -> bool:
    sheet, text = paragraph.sheet, paragraph.text
    least = SMALL_CAPITALS if text.isupper() else 1 / sheet.size_step**2
    if size < least or not _could_be_title(paragraph):
        return False
    is_a_sentence = (
        text.endswith((".", ",", ";")) and len(paragraph.words) > MAX_WORDS_BEFORE_A_STOP
    )
    if size > LARGE or (marks.USUAL_HEADING.fullmatch(text) and text[0].isupper()):
        return not is_a_sentence
    is_numbered = bool(marks.SECTION_NUMBER.match(text))
    if is_a_sentence or marks.runs_on(text) or text.endswith((",", ";")) or marks.NOTE.match(text):
        return False
    if paragraph.is_all(sheet.is_bold) and not sheet.is_mostly_bold:
        return is_numbered or following is None or not _is_its_like(paragraph, following)
    is_brief = len(paragraph.words) <= MAX_PLAIN_TITLE_WORDS
    is_flush = following is None or abs(following.box.left - paragraph.box.left) < 2 * sheet.height
    is_styled = size > STYLED and paragraph.is_all(sheet.is_distinct) and is_brief and is_flush
    if (is_styled and not text.endswith(".")) or (
        following is None and is_numbered and text.isupper()
    ):
        return True
    if following is None or text.endswith((".", ":")):
        return False
    stands_out = size > sheet.size_step or text.isupper() or paragraph.is_all(sheet.is_distinct)
    is_a_subsection = is_numbered and "." in text.split()[0].rstrip(".")
    heads_prose = following.is_prose and not marks.runs_on(following.text)
    is_near = following.box.top - paragraph.box.bottom < MAX_BLANK_UNDER_TITLE * sheet.height
    if is_numbered and stands_out:
        return not marks.is_list_marker(following.first_word) or heads_prose
    return (stands_out or is_a_subsection) and is_brief and heads_prose and is_near


def _could_be_title(paragraph: Paragraph) -> bool:
    """Brief, worded, and not an entry of a list of contents or a row of labels."""
    sheet, lines = paragraph.sheet, paragraph.lines
    phrases = lines[-1].phrases
    gaps = [
        b.left - a.right
        for a, b in pairwise(phrases)
        if not marks.SECTION_NUMBER.fullmatch(a.text + " ")
    ]
    worded = marks.SECTION_NUMBER.sub("", paragraph.text, count=1).replace(" ", "")
    letters = sum(map(str.isalpha, worded))
    return (
        "=" not in worded
        and not marks.ADDRESS.search(worded)
        and len(lines) <= MAX_TITLE_LINES
        and len(paragraph.words) <= MAX_TITLE_WORDS
        and letters >= max(MIN_TITLE_LETTERS + worded.isascii(), MIN_LETTER_SHARE * len(worded))
        and not marks.is_value(paragraph.text)
        and not marks.BULLET.fullmatch(paragraph.first_word)
        and sheet.share(sheet.is_mathematical, paragraph.words) < 1 / 2
        and max(gaps, default=0) < MAX_GAP_IN_TITLE * paragraph.size
    )


def _is_its_like(paragraph: Paragraph, following: Paragraph) -> bool:
    """Bold lines one after another are emphasis, or names, rather than headings of anything."""
    sheet = paragraph.sheet
    ratio = max(paragraph.size, following.size) / min(paragraph.size, following.size)
    return (
        following.is_all(sheet.is_bold)
        and ratio < sheet.size_step
        and not _could_be_title(following)
        and not marks.CAPTION.match(following.text)
    )
