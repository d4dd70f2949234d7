"""Running headers and footers."""

import re

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.structure.phrases import text_lines
from etv_beam.structure.sheet import Group, Sheet
from etv_beam.structure.tables.aligned import MAX_BLANK

MIN_BANDS = 4
MAX_MARGIN_BANDS = 3
BANDS_IN_STEP = 4
# Shares of the page's height, at the top and at the bottom.
MARGIN = 0.11
MARGIN_OF_SEVERAL_LINES = 0.09
MARGIN_WITH_PAGE_NUMBER = 0.2
# In word heights.
MIN_BLANK = 1.1
MIN_BLANK_BY_PAGE_NUMBER = 0.4
REMOTE_BLANK = 1.5
MAX_UNEVENNESS = 0.5
MIN_GAP_BY_PAGE_NUMBER = 2
MAX_SIZE = 1.2
"""Of the page's usual type."""
BODY_SIZE = 0.0145
"""Of the page's height: about 12 points. A page of tables or charts has a smaller usual type."""
PAGE_NUMBER = re.compile(
    r"(?i)\W{0,2}(page )?(\d{1,4}|[ivx]{1,5}|[a-z\d]-\d+)( ?(of|/) ?\d+)?\W{0,2}"
)


def find_margins(sheet: Sheet, group: Group, page: Box) -> tuple[Group, Group]:
    """The header's words and the footer's. `group` has the page's insets too."""
    bands = sheet.bands(group)
    if len(bands) < MIN_BANDS and not sheet.is_inset[group].any():
        return group[:0], group[:0]
    header = _margin(sheet, bands, sheet.top - page.top, sheet.bottom - page.top, page.height)
    if len(header) and _is_a_title(sheet, header) and not _is_remote(sheet, header, group, page):
        header = group[:0]
    footer = _margin(
        sheet, bands[::-1], page.bottom - sheet.bottom, page.bottom - sheet.top, page.height
    )
    return header, footer


def _margin(sheet: Sheet, bands: list[Group], near: Array, far: Array, height: float) -> Group:
    """Bands are given from the page's edge, and `near` and `far` are measured from it."""
    found = bands[0][:0]
    for count, following in enumerate(bands[1 : MAX_MARGIN_BANDS + 1], start=1):
        band = bands[count - 1]
        words = np.concatenate(bands[:count])
        words = words[~sheet.is_inset[words]]  # a logo may stand among them
        if not len(words):
            continue
        depth = far[band].max() / height
        if depth > MARGIN_WITH_PAGE_NUMBER:
            break
        blank = (near[following].min() - far[band].max()) / sheet.height
        is_numbered = _has_page_number(sheet, band)
        if blank < MAX_BLANK and _are_rows(sheet, band, following):
            break
        if blank > MIN_BLANK and not is_numbered and _keeps_step(sheet, bands[count - 1 :]):
            break
        if count == 1 and is_numbered:
            fits = depth < MARGIN_WITH_PAGE_NUMBER and blank > MIN_BLANK_BY_PAGE_NUMBER
        elif _is_content(sheet, band, height):
            break
        else:
            limit = MARGIN if count == 1 or is_numbered else MARGIN_OF_SEVERAL_LINES
            fits = depth < limit and blank > MIN_BLANK
        if fits and not (len(found) and _is_a_title(sheet, band)):
            found = words
    return found


def _are_rows(sheet: Sheet, band: Group, neighbour: Group) -> bool:
    """A table may run right to the margin, and its last value is no page number."""
    if len({*sheet.run[band].tolist()}) == 1:
        return False
    lines = text_lines(sheet, neighbour[~sheet.is_inset[neighbour]])
    return any(p.is_value for line in lines if len(line.phrases) > 1 for p in line.phrases)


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


def _has_page_number(sheet: Sheet, band: Group) -> bool:
    """Alone, or at one end of the line and well apart from the rest, which is no amount's label."""
    if len(rows := sheet.rows(band)) > 1 or sheet.sizes[band].max() > 2 * sheet.usual_size:
        return False
    [row] = rows
    if PAGE_NUMBER.fullmatch(text := sheet.text(row)):
        return not marks.EQUATION_NUMBER.fullmatch(text) and text[0] not in marks.CURRENCIES
    gaps = (sheet.left[row[1:]] - sheet.right[row[:-1]]) / sheet.height
    return len(row) > 2 and any(
        sheet.texts[row[end]].isdecimal() and gaps[end] > MIN_GAP_BY_PAGE_NUMBER for end in (0, -1)
    )


def _is_content(sheet: Sheet, band: Group, page_height: float) -> bool:
    row = sheet.rows(band)[0]
    text = sheet.text(row)
    is_footnote = marks.NOTE_MARK.match(text) and text.endswith(".")
    is_named = marks.CAPTION.match(text) or marks.NOTE.match(text)
    # The end of a paragraph, on its own.
    is_body = (
        sheet.size(band) * sheet.size_step**0.5 > sheet.usual_size
        and not sheet.is_distinct[band].all()
    )
    is_a_stray = is_body and text.endswith(".") and len(np.unique(sheet.run[band])) == 1
    is_large = sheet.size(band) > max(MAX_SIZE * sheet.usual_size, BODY_SIZE * page_height)
    return bool(is_footnote or is_named or is_a_stray or is_large)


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
    is_one_run = len(np.unique(sheet.run[words])) == 1
    is_as_large = sheet.size(words) * sheet.size_step > sheet.usual_size
    is_bold = sheet.is_bold[words].all() and not PAGE_NUMBER.fullmatch(sheet.text(words))
    return bool(is_one_run and is_as_large and is_bold)
