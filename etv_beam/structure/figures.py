"""Figures: pictures and charts, with the words that label them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from etv_beam.structure import marks
from etv_beam.structure.artwork import Artwork
from etv_beam.structure.boxes import Box
from etv_beam.structure.sheet import Group, Sheet

MAX_PAGE_SHARE = 0.8
"""A picture that covers more is the page's background, if there are words on it."""
MAX_WORDS_SHARE = 0.2
"""Of a figure's area, that its words cover. With more it is a frame or a background."""
FEW_WORDS_SHARE = MAX_WORDS_SHARE / 3
"""So little may even be prose, such as a legend."""
MAX_PROSE_SHARE = 0.5
MIN_CHART_RULES = 7
MIN_PICTURED_SHARE = 0.1
MAX_PARTS = 200
MAX_LABEL_WORDS, MAX_WORDS_RUNNING_ON = 5, 2
MAX_LABEL_SIZE = 1.1
"""Of the page's usual type."""
LABEL_ROUNDS = 3
# In word heights.
PART_REACH, LABEL_REACH, LINE_REACH = 1.0, 1.1, 1.1
MIN_SIDE = 3.5


class Figure(NamedTuple):
    box: Box
    words: Group


def find_figures(
    sheet: Sheet, words: Group, artwork: Artwork, tables: Sequence[Box], page: Box
) -> list[Figure]:
    if not artwork.has_figures:
        return []
    charts = [box for box in artwork.networks if _is_a_chart(sheet, box, artwork)]
    parts = [
        box
        for box in sorted([*artwork.pictures, *charts], key=lambda box: -box.area)[:MAX_PARTS]
        if not any(box.shared(table) for table in tables) and _is_pictorial(sheet, words, box, page)
    ]
    if not parts:
        return []
    boxes = _merged(parts, PART_REACH * sheet.height)
    boxes = [
        box
        for box in boxes
        if min(box.width, box.height) > MIN_SIDE * sheet.height
        and _is_pictorial(sheet, words, box, page)
    ]
    if not boxes:
        return []
    labels, prose = _sort_runs(sheet, words)
    labels = labels[~np.isin(sheet.run[labels], sheet.run[prose])]
    figures = []
    for box in _merged([_with_labels(sheet, box, labels) for box in boxes], 0):
        own = np.intersect1d(
            sheet.inside(words, box), np.r_[labels, _enclosed(sheet, words, box, parts)]
        )
        own = np.setdiff1d(own, _captions(sheet, own))
        figures.append(Figure(box, own))
        words = np.setdiff1d(words, own)
    return figures


def _is_a_chart(sheet: Sheet, box: Box, artwork: Artwork) -> bool:
    """Bars, boxes and axes are many rules, or hold a picture. A frame round text is neither."""
    rules = artwork.rules.within(box.grown(sheet.height), 0)
    is_busy = len(rules.across) + len(rules.down) >= MIN_CHART_RULES and len(rules.down) > 2
    return is_busy or any(
        box.shared(picture) > MIN_PICTURED_SHARE * box.area for picture in artwork.pictures
    )


def _is_pictorial(sheet: Sheet, words: Group, box: Box, page: Box) -> bool:
    inside = sheet.inside(words, box)
    if not len(inside):
        return True
    covered = sheet.area(inside)
    in_prose = sheet.run_lengths[inside] > MAX_LABEL_WORDS
    return bool(
        box.area < MAX_PAGE_SHARE * page.area
        and box.width < page.width - sheet.height
        and covered < MAX_WORDS_SHARE * box.area
        and (in_prose.mean() < MAX_PROSE_SHARE or covered < FEW_WORDS_SHARE * box.area)
    )


def _merged(boxes: list[Box], reach: float) -> list[Box]:
    done: list[Box] = []
    for box in boxes:
        while near := [other for other in done if box.grown(reach).shared(other)]:
            done = [other for other in done if other not in near]
            box = Box.around([box, *near])
        done.append(box)
    return done


def _sort_runs(sheet: Sheet, words: Group) -> tuple[Group, Group]:
    """The words that could be labels, and those that belong to paragraphs, titles or captions."""
    labels, prose = [words[:0]], [words[:0]]
    for run in sheet.runs:
        text = sheet.text(run)
        count = sum(sheet.texts[at][:1].isalpha() for at in run)
        is_in_body = sheet.size(run) * sheet.size_step > sheet.usual_size and marks.runs_on(text)
        is_long = count > (MAX_WORDS_RUNNING_ON if is_in_body else MAX_LABEL_WORDS)
        is_large = sheet.size(run) > MAX_LABEL_SIZE * sheet.usual_size and len(run) > 1
        is_named = marks.CAPTION.match(text) or marks.NOTE.match(text)
        if sheet.is_turned[run[0]] or not (is_long or is_large or is_named):
            labels.append(run)
        else:
            # A paragraph's last line is short too, and its first may be.
            box, pitch = sheet.box(run), LINE_REACH * sheet.heights[run[0]]
            box = box._replace(top=box.top - pitch * is_in_body, bottom=box.bottom + pitch)
            prose.append(sheet.inside(words, box))
    return np.intersect1d(np.concatenate(labels), words), np.concatenate(prose)


def _with_labels(sheet: Sheet, box: Box, labels: Group) -> Box:
    for _ in range(LABEL_ROUNDS):
        near = sheet.touching(labels, box.grown(LABEL_REACH * sheet.height))
        if len(near):
            box = Box.around([box, sheet.box(labels[np.isin(sheet.run[labels], sheet.run[near])])])
    return box


def _enclosed(sheet: Sheet, words: Group, box: Box, parts: list[Box]) -> Group:
    """The words of runs that lie wholly on one of a figure's pictures."""
    found = [words[:0]]
    for part in parts:
        if box.shared(part):
            inside = sheet.inside(words, part)
            counts = np.bincount(sheet.run[inside], minlength=len(sheet.runs))
            found.append(inside[counts[sheet.run[inside]] == sheet.run_lengths[inside]])
    return np.concatenate(found)


def _captions(sheet: Sheet, words: Group) -> Group:
    """A frame may take in the caption."""
    runs = (sheet.runs[number] for number in np.unique(sheet.run[words]).tolist())
    return np.concatenate([words[:0], *(r for r in runs if marks.CAPTION.match(sheet.text(r)))])
