"""The role of each paragraph, and the level of a title."""

from itertools import pairwise

from etv_beam.records.roles import Role
from etv_beam.structure import marks
from etv_beam.structure.paragraphs import Paragraph

MAX_TITLE_LINES, MAX_TITLE_WORDS = 3, 25
MAX_PLAIN_TITLE_WORDS = 10
MAX_WORDS_BEFORE_A_STOP = 5
MIN_TITLE_LETTERS = 2
MIN_LETTER_SHARE = 0.5
MIN_BOLD_SHARE = 0.35
STOPS = (".", ",", ";")
MAX_LEVEL = 6
# In sizes of the body's type.
LARGE = 1.3
STYLED = 1.14
"""The least that makes a title of a line in a font or a colour of its own."""
SMALL_CAPITALS = 0.75
LEVEL_SIZES = (1.55, 1.15)
"""The least of the first level, and of the second."""
# In word heights.
MAX_OFFSET = 2
MAX_GAP_IN_TITLE = 3
MAX_BLANK_IN_TITLE = 0.9
MAX_BLANK_UNDER_TITLE = 2.5


def role_of(paragraph: Paragraph, following: Paragraph | None, body_size: float) -> Role:
    """`following` is the next one in reading order, unless that is a table or a figure."""
    if paragraph.is_formula:
        return Role.FORMULA
    if marks.CAPTION.match(paragraph.text):
        return Role.CAPTION
    size = paragraph.size / body_size
    may_head = not paragraph.is_code or size > LARGE or marks.PLAIN_TITLE.fullmatch(paragraph.text)
    if may_head and _is_title(paragraph, following, size):
        return Role.TITLE
    if paragraph.is_code:
        return Role.CODE
    if paragraph.is_an_item and marks.WORD.search(paragraph.text):
        return Role.LIST_ITEM
    return Role.TEXT


def continues(above: Paragraph, role: Role | None, below: Paragraph, own: Role) -> bool:
    """Whether two paragraphs are one: a listing, an airy title, or `Table 1` and its words."""
    blank, sheet = (below.box.top - above.box.bottom) / above.size, above.sheet
    if role is own is Role.CODE:
        return blank > -1
    if not -1 < blank < MAX_BLANK_IN_TITLE or marks.SECTION_NUMBER.match(below.text):
        return False
    if role is Role.CAPTION:
        is_brief = own in (Role.TEXT, Role.TITLE) and len(below.lines) <= MAX_TITLE_LINES
        return is_brief and len(above.words) == 2 and bool(marks.CAPTION.match(above.text))
    return (
        role is own is Role.TITLE
        and max(above.size, below.size) < sheet.size_step**0.5 * min(above.size, below.size)
        and above.size > LARGE * sheet.usual_size
        and above.box.width > below.box.width / 2
    )


def level_of(title: Paragraph, body_size: float) -> int:
    """By its number or else its size, neither of which depends on what else is on the page."""
    if number := marks.SECTION_NUMBER.match(title.text):
        return min(number[1].count(".") + 1, MAX_LEVEL)
    return 1 + sum(title.size < least * body_size for least in LEVEL_SIZES)


def _is_title(paragraph: Paragraph, following: Paragraph | None, size: float) -> bool:
    """The less its type stands out, the more else must speak for it."""
    sheet, text = paragraph.sheet, paragraph.text
    least = SMALL_CAPITALS if text.isupper() else 1 / sheet.size_step**2
    is_a_sentence = text.endswith(STOPS) and len(paragraph.words) > MAX_WORDS_BEFORE_A_STOP
    if size < least or is_a_sentence or not _could_be_title(paragraph):
        return False
    if size > LARGE or _leads_the_page(paragraph) or _is_a_usual_heading(text):
        return True
    if (
        marks.runs_on(text)
        or marks.OPEN_END.search(text)
        or text[-1] == ";"
        or marks.NOTE.match(text)
    ):
        return False
    is_numbered = bool(marks.SECTION_NUMBER.match(text))
    if paragraph.is_all(sheet.is_bold) and not sheet.is_mostly_bold:
        return is_numbered or following is None or not _is_its_like(paragraph, following)
    if _is_styled(paragraph, following, size):
        return True
    if following is None or following.is_bulleted:
        is_set_off = size > sheet.size_step and paragraph.is_all(sheet.is_distinct)
        if is_set_off or following is None:
            return (is_set_off and not text.endswith(STOPS)) or (is_numbered and text.isupper())
    return not text.endswith((".", ":")) and _heads(paragraph, following, size)


def _leads_the_page(paragraph: Paragraph) -> bool:
    """Above all else and larger, as on a slide, whose other type is large too."""
    sheet = paragraph.sheet
    is_below = sheet.top > paragraph.box.bottom
    return bool(
        is_below.any()
        and is_below.sum() + len(paragraph.words) == len(is_below)
        and paragraph.size
        > sheet.size_step * sheet.sizes[is_below & (sheet.lengths > 1)].max(initial=0)
    )


def _is_a_usual_heading(text: str) -> bool:
    return bool(marks.USUAL_HEADING.fullmatch(text)) and not marks.runs_on(text)


def _is_styled(paragraph: Paragraph, following: Paragraph | None, size: float) -> bool:
    """Somewhat larger, in a face of its own, and not centred as an author's name is."""
    sheet = paragraph.sheet
    offset = abs(following.box.left - paragraph.box.left) if following else 0
    return (
        size > STYLED
        and paragraph.is_all(sheet.is_distinct)
        and len(paragraph.words) <= MAX_PLAIN_TITLE_WORDS
        and offset < MAX_OFFSET * sheet.height
        and not paragraph.text.endswith(".")
    )


def _heads(paragraph: Paragraph, following: Paragraph, size: float) -> bool:
    """For a line that hardly stands out: by its number, or by the prose that begins under it."""
    sheet, text = paragraph.sheet, paragraph.text
    number = marks.SECTION_NUMBER.match(text)
    stands_out = size > sheet.size_step or text.isupper() or paragraph.is_all(sheet.is_distinct)
    heads_prose = following.is_prose and not marks.runs_on(following.text)
    # A scan may show only some of a heading's words as bold.
    if number and (stands_out or sheet.share(sheet.is_bold, paragraph.words) > MIN_BOLD_SHARE):
        return heads_prose or not marks.is_list_marker(following.first_word)
    return (
        (stands_out or bool(number and "." in number[1]))
        and heads_prose
        and len(paragraph.words) <= MAX_PLAIN_TITLE_WORDS
        and following.box.top - paragraph.box.bottom < MAX_BLANK_UNDER_TITLE * sheet.height
    )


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
    return bool(
        "=" not in worded
        and not marks.ADDRESS.search(worded)
        and not marks.AMOUNT_FIELD.fullmatch(paragraph.text)
        and not paragraph.is_an_entry
        and len(lines) <= MAX_TITLE_LINES + bool(marks.SUBSECTION.match(paragraph.text))
        and len(paragraph.words) <= MAX_TITLE_WORDS
        and letters >= max(MIN_TITLE_LETTERS + worded.isascii(), MIN_LETTER_SHARE * len(worded))
        and not marks.is_value(paragraph.text)
        and (marks.LONG_WORD.search(paragraph.text) or not marks.SYMBOLS.search(worded))
        and not paragraph.is_bulleted
        and sheet.share(sheet.is_mathematical, paragraph.words) < 1 / 2
        and not paragraph.is_all(sheet.is_doubtful)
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
