"""Whether a paragraph is a title. The less its type stands out, the more else must speak for it."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.structure.paragraphs import Paragraph

MAX_TITLE_LINES, MAX_TITLE_WORDS = 3, 25
SUBSECTION_LEEWAY = 1.5
MAX_PLAIN_TITLE_WORDS = 10
MAX_WORDS_BEFORE_A_STOP, MAX_WORDS_BY_LEAD = 5, 6
MIN_TITLE_LETTERS = 2
MIN_LETTER_SHARE = 0.5
MIN_BOLD_SHARE = 0.35
STOPS = (".", ",", ";")
QUOTATION = re.compile(r'["\u201c\u201e\u00ab].*["\u201d\u201c\u00bb]')
NO_PLAIN_TITLE = re.compile(r";$|^\([^()]*\)$|[\\⟨]|\[\[")
"""Unless it is large: a clause, an aside such as `(in thousands)`, or some syntax."""
PLAIN_WORDING = re.compile(r"[^\W\d_a-z][^\W\d_]+( ?[-'\u2019&] ?[^\W\d_]+| [^\W\d_]+){0,6}\??")
# In sizes of the body's type.
LARGE = 1.3
STYLED = 1.14
"""The least that makes a title of a line in a font or a colour of its own."""
SMALL_CAPITALS = 0.75
# In word heights.
MAX_OFFSET = 2
MAX_GAP_IN_TITLE = 3
MAX_BLANK_UNDER_TITLE = 2.5
MIN_BLANK_OVER_PLAIN_TITLE, MIN_EXCESS = 0.7, 0.25
"""And by how much that exceeds the blank under it."""


class Neighbours(NamedTuple):
    """In reading order."""

    before: Paragraph | None
    following: Paragraph | None
    inset: Box | None
    """A table or a figure that follows instead."""


def is_title(paragraph: Paragraph, neighbours: Neighbours, body_size: float) -> bool:
    sheet, text, following = paragraph.sheet, paragraph.text, neighbours.following
    size = paragraph.size / body_size
    if not _could_be_title(paragraph) or (following and _runs_into(paragraph, following)):
        return False
    if marks.SUBSECTION.match(text) and _is_bold(paragraph) and len(paragraph.lines) == 1:
        return size > SMALL_CAPITALS
    if _is_too_small(paragraph, following, body_size):
        return False
    if is_a_sentence(paragraph):  # as a slide's may be
        return size > LARGE and leads_the_page(paragraph)
    if size > LARGE or leads_the_page(paragraph) or _is_a_usual_heading(text):
        return True
    if marks.runs_on(text) or marks.OPEN_END.search(text):
        return False
    if NO_PLAIN_TITLE.search(text) or marks.NOTE.match(text):
        return False
    is_numbered = bool(marks.SECTION_NUMBER.match(text))
    if text.endswith(".") and not (is_numbered or (following and following.is_running_text)):
        return False
    if _is_bold(paragraph):
        return is_numbered or following is None or not _is_its_like(paragraph, following)
    if _is_styled(paragraph, following, size):
        return True
    if text.endswith((".", ":")):
        return following is None and is_numbered and text.isupper()
    leans_down = _leans_down(paragraph, neighbours)
    if following is None or following.is_bulleted:
        is_distinct = paragraph.is_all(sheet.is_distinct)
        if sum((size > sheet.size_step, is_distinct, text.isupper(), leans_down)) > 1:
            return True
    if following is None:
        return is_numbered and text.isupper()
    return _heads(paragraph, following, size, leans_down) or _is_set_apart(paragraph, neighbours)


def is_a_sentence(paragraph: Paragraph) -> bool:
    is_long = len(paragraph.words) > MAX_WORDS_BEFORE_A_STOP
    return is_long and bool(paragraph.text.endswith(STOPS) or QUOTATION.fullmatch(paragraph.text))


def _is_bold(paragraph: Paragraph) -> bool:
    return paragraph.is_all(paragraph.sheet.is_bold) and not paragraph.sheet.is_mostly_bold


def _runs_into(paragraph: Paragraph, following: Paragraph) -> bool:
    """As prose does, which a scan may show in uneven sizes."""
    return (
        paragraph.is_prose
        and marks.runs_on(following.text)
        and -1 < (following.box.top - paragraph.box.bottom) / paragraph.sheet.height < 1 / 2
        and not (following.is_code or paragraph.is_all(paragraph.sheet.is_bold))
    )


def _is_too_small(paragraph: Paragraph, following: Paragraph | None, body_size: float) -> bool:
    """Small print, as in a sidebar, has bold headings of its own size."""
    sheet = paragraph.sheet
    if following and following.is_running_text and paragraph.is_all(sheet.is_bold):
        body_size = min(body_size, following.size)
    least = SMALL_CAPITALS if paragraph.text.isupper() else 1 / sheet.size_step**2
    return paragraph.size < least * body_size


def _leans_down(paragraph: Paragraph, neighbours: Neighbours) -> bool:
    """Whether it stands nearer to what follows than to what went before."""
    before, following, inset = neighbours
    if not before or not (below := following.box if following else inset):
        return False
    height, box = paragraph.sheet.height, paragraph.box
    over, under = (box.top - before.box.bottom) / height, (below.top - box.bottom) / height
    return over > max(MIN_BLANK_OVER_PLAIN_TITLE, under + MIN_EXCESS) and under > -1


def _is_set_apart(paragraph: Paragraph, neighbours: Neighbours) -> bool:
    """In the body's own type: a few words between two paragraphs, centred or nearer the second."""
    before, following, _ = neighbours
    if not (following and following.is_prose and len(following.lines) > 1):
        return False
    box, under, height = paragraph.box, following.box, paragraph.sheet.height
    reach = MAX_OFFSET * height
    shift = box.left - under.left
    is_centred = abs(shift + box.right - under.right) < reach < shift
    return bool(
        len(paragraph.lines) == 1
        and PLAIN_WORDING.fullmatch(paragraph.text)
        and following.text[:1].isupper()
        and 0 < under.top - box.bottom < MAX_BLANK_UNDER_TITLE * height
        and (before is None or before.text.endswith(".") or before.is_an_item)
        and (is_centred or (abs(shift) < reach and _leans_down(paragraph, neighbours)))
    )


def leads_the_page(paragraph: Paragraph) -> bool:
    """Above all but a logo's words, and larger: as on a slide, whose other type is large too."""
    sheet = paragraph.sheet
    if paragraph.size < sheet.usual_size:
        return False
    below = int((sheet.top > paragraph.box.bottom).sum())
    if len(sheet.texts) - below - len(paragraph.words) > min(MAX_WORDS_BY_LEAD, below - 1):
        return False
    others = np.delete(sheet.sizes * (sheet.lengths > 1), paragraph.words)
    return bool(paragraph.size > sheet.size_step * others.max(initial=0))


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


def _heads(paragraph: Paragraph, following: Paragraph, size: float, leans_down: bool) -> bool:
    """For a line that hardly stands out: by its number, or by what begins under it."""
    sheet, text = paragraph.sheet, paragraph.text
    number = marks.SECTION_NUMBER.match(text)
    stands_out = size > sheet.size_step or text.isupper() or paragraph.is_all(sheet.is_distinct)
    heads_prose = following.is_running_text and not marks.runs_on(following.text)
    # A scan may show only some of a heading's words as bold.
    if number and (stands_out or sheet.share(sheet.is_bold, paragraph.words) > MIN_BOLD_SHARE):
        return heads_prose or not marks.is_list_marker(following.first_word)
    return (
        (stands_out or bool(number and "." in number[1]))
        and (heads_prose or (leans_down and not following.is_formula))
        and len(paragraph.words) <= MAX_PLAIN_TITLE_WORDS
        and following.box.top - paragraph.box.bottom < MAX_BLANK_UNDER_TITLE * sheet.height
    )


def _could_be_title(paragraph: Paragraph) -> bool:
    """Brief, worded, and not an entry of a list of contents or a row of labels."""
    sheet, lines = paragraph.sheet, paragraph.lines
    leeway = SUBSECTION_LEEWAY if marks.SUBSECTION.match(paragraph.text) else 1
    if len(lines) > leeway * MAX_TITLE_LINES or len(paragraph.words) > leeway * MAX_TITLE_WORDS:
        return False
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
    return (
        following.is_all(sheet.is_bold)
        and paragraph.is_as_large_as(following)
        and not _could_be_title(following)
        and not marks.CAPTION.match(following.text)
    )
