"""Running headers and footers."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.records.roles import Role
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box, Rule
from etv_beam.structure.phrases import PROSE_WORDS, text_lines
from etv_beam.structure.sheet import Group, Sheet, split

FURNITURE = (Role.HEADER, Role.FOOTER)
MIN_BANDS, MIN_BANDS_OF_TEXT = 4, 12
MAX_MARGIN_BANDS = 3
BANDS_IN_STEP = 4
# Shares of the page's height, at the top and at the bottom.
OUTER_MARGIN, MARGIN, MARGIN_OF_THREE_PARTS = 0.075, 0.11, 0.13
MARGIN_OF_SEVERAL_LINES = 0.09
MARGIN_WITH_PAGE_NUMBER = 0.2
SLIDE_SHAPE = 3 / 4
MAX_FILLED_SHARE = 2 / 3
"""Of a line in three parts. With more, they are lines of three columns."""
# In word heights.
MAX_BLANK_IN_TABLE, MAX_BLANK_IN_BODY, MAX_BLANK_TO_RULE = 2.6, 2.5, 1.5
MAX_OFF_CENTRE, MIN_GAP_BETWEEN_THIRDS = 2, 4
MIN_BLANK = 1.1
MIN_BLANK_BY_PAGE_NUMBER = 0.4
REMOTE_BLANK = 1.5
MAX_UNEVENNESS = 0.5
MIN_GAP_BY_PAGE_NUMBER = 2
MAX_SIZE, MAX_RUNNING_SIZE = 1.2, 1.5
"""Of the page's usual type."""
BODY_SIZE = 0.0145
"""Of the page's height: about 12 points. A page of tables or charts has a smaller usual type."""
PAGE_NUMBER = re.compile(
    r"(?i)[^\w{}]{0,2}(page )?(\d{1,4}|[ivx]{1,5}|[a-z\d]-\d+)( ?(of|/) ?\d+)?[^\w{}]{0,2}"
)
PAGE_AT_AN_END = re.compile(r"(?i)(page )?\d{1,4}( ?(of|/|\|) ?\d{1,4})?")


class Edge(NamedTuple):
    """The top or the bottom of a page, with distances from it."""

    bands: list[Group]
    """The nearest first."""
    near: Array
    far: Array
    rules: Array
    """Those that run across most of the page."""
    height: float


def find_margins(
    sheet: Sheet, group: Group, page: Box, rules: Sequence[Rule]
) -> tuple[Group, Group]:
    """The header's words and the footer's. `group` has the page's insets too."""
    is_read = np.array([bool(sheet.texts[at]) for at in group.tolist()]) | sheet.is_inset[group]
    bands = sheet.bands(group[is_read])
    if len(bands) < MIN_BANDS and not sheet.is_inset[group].any():
        return group[:0], group[:0]
    ys = np.array([rule.at for rule in rules if rule.end - rule.start > page.width / 2])
    top = Edge(bands, sheet.top - page.top, sheet.bottom - page.top, ys - page.top, page.height)
    # A wide slide's foot is as deep as a narrow one's.
    height = max(page.height, page.width * SLIDE_SHAPE)
    end = page.bottom
    bottom = Edge(bands[::-1], end - sheet.bottom, end - sheet.top, end - ys, height)
    header = _margin(sheet, top)
    if len(header) and _is_a_title(sheet, header) and not _is_remote(sheet, header, group, page):
        header = group[:0]
    if not len(header) and page.width < page.height and _is_a_running_title(sheet, top):
        header = bands[0]
    footer = _margin(sheet, bottom)
    if not len(footer) and _is_a_lone_number(sheet, bottom):
        footer = bands[-1]
    return header, footer[~np.isin(footer, header)] if len(header) else footer


def is_in_side_margin(box: Box, body: Box, page: Box) -> bool:
    """As the tab of a chapter is, or the stamp of an archive."""
    depth = MARGIN * page.width
    left, right = min(body.left, page.left + depth), max(body.right, page.right - depth)
    return box.right < left or box.left > right


def _margin(sheet: Sheet, edge: Edge) -> Group:
    bands, found = edge.bands, edge.bands[0][:0]
    for count, (band, following) in enumerate(pairwise(bands[: MAX_MARGIN_BANDS + 1]), start=1):
        words = np.concatenate(bands[:count])
        words = words[~sheet.is_inset[words]]  # a logo may stand among them
        depth, blank = _place(sheet, edge, band, following)
        if not len(words):
            continue
        if depth > MARGIN_WITH_PAGE_NUMBER:
            break
        rows = sheet.rows(band)
        is_numbered = _has_page_number(sheet, rows)
        is_in_thirds = depth < MARGIN_OF_THREE_PARTS and _is_in_thirds(sheet, rows)
        if count == 1 and (is_numbered or is_in_thirds):
            is_smaller = sheet.size(band) * sheet.size_step < sheet.size(following)
            is_plain = is_numbered and depth < MARGIN and (is_in_thirds or is_smaller)
            fits = is_plain or blank > MIN_BLANK_BY_PAGE_NUMBER
        elif _is_content(sheet, rows, edge.height):
            break
        else:
            limit = MARGIN if count == 1 or is_numbered else MARGIN_OF_SEVERAL_LINES
            fits = depth < limit and blank > MIN_BLANK
        if (
            (fits or depth < MARGIN)
            and blank < MAX_BLANK_IN_TABLE
            and _are_rows(sheet, band, following)
        ):
            break
        if not is_numbered and blank > MIN_BLANK:
            is_near_body = depth > OUTER_MARGIN and blank < MAX_BLANK_IN_BODY
            if _keeps_step(sheet, bands[count - 1 :]) or (
                is_near_body and _goes_with(sheet, band, following)
            ):
                break
        if len(found) and not is_numbered and _starts_the_body(sheet, rows[0], bands[0]):
            break
        if fits:
            found = words
    return found


def _place(sheet: Sheet, edge: Edge, band: Group, following: Group) -> tuple[float, float]:
    """How deep it reaches, as a share of the page, and the blank after it in word heights."""
    far = max(edge.far[band].tolist())
    return far / edge.height, (min(edge.near[following].tolist()) - far) / sheet.height


def _starts_the_body(sheet: Sheet, row: Group, outermost: Group) -> bool:
    """As a heading right under the header does."""
    is_bolder = sheet.is_bold[row].all() and not sheet.is_bold[outermost].all()
    is_larger = sheet.size(row) > sheet.size_step * sheet.size(outermost)
    is_as_large = sheet.size(row) * sheet.size_step > sheet.usual_size
    is_a_section = marks.SUBSECTION.match(sheet.text(row))
    return bool(is_a_section or (is_as_large and (is_bolder or is_larger)))


def _is_a_running_title(sheet: Sheet, top: Edge) -> bool:
    """Ruled off, or over a sentence that goes on from the last page. It may be large or bold."""
    if len(top.bands) < MIN_BANDS:
        return False
    band, following = top.bands[:2]
    depth, blank = _place(sheet, top, band, following)
    if depth > MARGIN_OF_THREE_PARTS or blank < MIN_BLANK or sheet.is_inset[band].any():
        return False
    if sheet.size(band) > MAX_RUNNING_SIZE * max(sheet.size(following), sheet.usual_size):
        return False
    if _are_rows(sheet, band, following) or marks.CAPTION.match(sheet.text(sheet.rows(band)[0])):
        return False
    reach = MAX_BLANK_TO_RULE * sheet.height
    is_ruled_over, is_ruled_under = (
        ((-reach / 4 < gaps) & (gaps < reach)).any()
        for gaps in (top.near[band].min() - top.rules, top.rules - top.far[band].max())
    )
    stands_out = sheet.is_bold[band].any() or sheet.size(band) > sheet.size_step * sheet.usual_size
    if is_ruled_under and (is_ruled_over or not stands_out):
        return depth < MARGIN or not (stands_out or sheet.is_inset[following].any())
    row = sheet.rows(following)[0]
    is_prose = len(row) >= PROSE_WORDS and not sheet.is_monospaced[row].any()
    return depth < MARGIN and is_prose and marks.runs_on(sheet.text(row))


def _is_a_lone_number(sheet: Sheet, bottom: Edge) -> bool:
    """Centred under a page of text, however high that ends."""
    if len(bottom.bands) < MIN_BANDS_OF_TEXT or sheet.is_inset[bottom.bands[0]].any():
        return False
    band, *rest = bottom.bands
    if not PAGE_NUMBER.fullmatch(sheet.text(band)) or not _has_page_number(sheet, [band]):
        return False
    box, body = sheet.box(band), sheet.box(np.concatenate(rest))
    offset = abs(box.left + box.right - body.left - body.right) / 2 / sheet.height
    return offset < MAX_OFF_CENTRE and box.top - body.bottom > MIN_BLANK * sheet.height


def _is_in_thirds(sheet: Sheet, rows: list[Group]) -> bool:
    """At the left, in the centre and at the right, as a word processor's tabs set them."""
    parts = split(rows[0], sheet.left, sheet.right, MIN_GAP_BETWEEN_THIRDS * sheet.height)
    if len(rows) > 1 or len(parts) != 3 or sheet.is_inset[rows[0]].any():
        return False
    left, centre, right = map(sheet.box, parts)
    if left.width + centre.width + right.width > MAX_FILLED_SHARE * (right.right - left.left):
        return False
    offset = abs(centre.left + centre.right - left.left - right.right) / 2
    return offset < MAX_OFF_CENTRE * sheet.height and not sheet.is_bold[rows[0]].all()


def _goes_with(sheet: Sheet, band: Group, neighbour: Group) -> bool:
    """Whether it is one phrase, and no smaller: a heading, or a last line."""
    return (
        _is_one_run(sheet, band)
        and not sheet.is_inset[neighbour].any()
        and sheet.size(band) * sheet.size_step**0.5 > sheet.size(neighbour)
        and not sheet.is_distinct[band].all()
    )


def _are_rows(sheet: Sheet, band: Group, neighbour: Group) -> bool:
    """A table may run right to the margin, and its last value is no page number."""
    if _is_one_run(sheet, band):
        return False
    lines = text_lines(sheet, neighbour[~sheet.is_inset[neighbour]])
    return any(phrase.is_value for line in lines for phrase in line.phrases[1:])


def _keeps_step(sheet: Sheet, bands: list[Group]) -> bool:
    """Whether the first goes on from the others, as widely spaced lines or questions do."""
    bands = bands[:BANDS_IN_STEP]
    if len(bands) < BANDS_IN_STEP or any(sheet.is_inset[band].any() for band in bands):
        return False
    firsts = [band[sheet.left[band].argmin()] for band in bands]
    steps, sizes = np.abs(np.diff(sheet.middle[firsts])), sheet.sizes[firsts]
    return bool(
        np.ptp(steps) < MAX_UNEVENNESS * sheet.height
        and np.ptp(sheet.left[firsts]) < MAX_UNEVENNESS * sheet.height
        and sizes[0] * sheet.size_step > np.median(sizes)
    )


def _has_page_number(sheet: Sheet, rows: list[Group]) -> bool:
    """Alone, or at one end of the line and well apart from the rest, which is no amount's label."""
    row = rows[0]
    if len(rows) > 1 or sheet.sizes[row].max() > 2 * sheet.usual_size:
        return False
    if PAGE_NUMBER.fullmatch(text := sheet.text(row)):
        return not marks.EQUATION_NUMBER.fullmatch(text) and text[0] not in marks.CURRENCIES
    gap = MIN_GAP_BY_PAGE_NUMBER * min(sheet.height, sheet.heights.item(row.item(0)))
    parts = split(row, sheet.left, sheet.right, gap)
    ends = (PAGE_AT_AN_END.fullmatch(sheet.text(parts[end])) for end in (0, -1))
    # With a number at each end, it is an entry of a list of contents.
    return len(row) > 2 and sum(map(bool, ends)) == 1


def _is_content(sheet: Sheet, rows: list[Group], page_height: float) -> bool:
    band, text = np.concatenate(rows), sheet.text(rows[0])
    is_footnote = marks.NOTE_MARK.match(text) and text.endswith(".")
    is_named = marks.CAPTION.match(text) or marks.NOTE.match(text)
    # The end of a paragraph, on its own.
    is_body = (
        sheet.size(band) * sheet.size_step**0.5 > sheet.usual_size
        and not sheet.is_distinct[band].all()
    )
    is_a_stray = is_body and text.endswith(".") and _is_one_run(sheet, band)
    is_large = sheet.size(band) > max(MAX_SIZE * sheet.usual_size, BODY_SIZE * page_height)
    return bool(is_footnote or is_named or is_a_stray or is_large)


def _is_one_run(sheet: Sheet, words: Group) -> bool:
    return len({*sheet.run[words].tolist()}) == 1


def _is_remote(sheet: Sheet, header: Group, group: Group, page: Box) -> bool:
    """Higher, and further from the text, than a heading would be."""
    bottom = sheet.bottom[header].max()
    blank = sheet.top[group[sheet.top[group] > bottom]].min(initial=page.bottom) - bottom
    return bool(
        bottom - page.top < MARGIN_OF_SEVERAL_LINES * page.height
        and blank > REMOTE_BLANK * sheet.height
    )


def _is_a_title(sheet: Sheet, words: Group) -> bool:
    """A section may begin at the top of the page."""
    is_as_large = sheet.size(words) * sheet.size_step > sheet.usual_size
    is_bold = sheet.is_bold[words].all() and not PAGE_NUMBER.fullmatch(sheet.text(words))
    return bool(_is_one_run(sheet, words) and is_as_large and is_bold)
