"""Whether a page passes olmOCR's checks: of order, of tables, and of what its body holds."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from etv_beam.datasets.checks import Check
from etv_beam.records.page import Cell, Page
from etv_beam.records.roles import Role

PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---")
STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
HEADINGS = {"top_heading": (-1, 0), "left_heading": (0, -1)}


def passes(page: Page, check: Check) -> bool:
    diffs = check.get("max_diffs", 0)
    if check["type"] == "table":
        tables = [block.cells for block in page.blocks]
        return any(_fits(cell, cells, check, diffs) for cells in tables for cell in cells)
    body = (block.text for block in page.blocks if block.role not in (Role.HEADER, Role.FOOTER))
    text = _plain("\n\n".join(body))
    if check["type"] == "order":
        before, after = (_ends(text, check[side], diffs) for side in ("before", "after"))
        return bool(before and after) and before[0] < after[-1]
    first, last = check.get("first_n") or 0, check.get("last_n") or 0
    if first or last:
        text = text[:first] + text[max(len(text) - last, 0) :]
    is_there = bool(_ends(text, check["text"], diffs))
    return is_there if check["type"] == "present" else not is_there


def _plain(text: str) -> str:
    """Without case, typographic marks or the hyphens that end lines."""
    text = re.sub(r"(?<=\w)-\n+(?=[a-z])", "", unicodedata.normalize("NFKC", text))
    return " ".join(text.translate(PLAIN_MARKS).casefold().split())


def _ends(text: str, wanted: str, diffs: int) -> list[int]:
    """Where a stretch of the text ends that is within so many edits of what is wanted."""
    letters, places = np.array([*text], str), np.arange(len(text) + 1)
    edits = np.zeros(len(text) + 1, int)
    for count, letter in enumerate(_plain(wanted), start=1):
        edits = np.r_[count, np.minimum(edits[:-1] + (letters != letter), edits[1:] + 1)]
        edits = np.minimum.accumulate(edits - places) + places
    return [*np.flatnonzero(edits <= diffs).tolist()]


def _says(cell: Cell, wanted: str, diffs: int) -> bool:
    text = _plain(cell.text)
    return abs(len(text) - len(_plain(wanted))) <= diffs and bool(_ends(text, wanted, diffs))


def _fits(cell: Cell, cells: Sequence[Cell], check: Check, diffs: int) -> bool:
    if not _says(cell, check["cell"], diffs):
        return False
    for name, step in (STEPS | HEADINGS).items():
        others = _towards(cell, cells, step)[: 1 if name in STEPS else None]
        if check.get(name) and not any(_says(other, check[name], diffs) for other in others):
            return False
    return True


def _towards(cell: Cell, cells: Sequence[Cell], step: tuple[int, int]) -> list[Cell]:
    """The cells in one direction, the nearest first."""
    holders = {
        (row, column): other
        for other in cells
        for row in range(other.row, other.row + other.row_span)
        for column in range(other.column, other.column + other.column_span)
    }
    place, found = (cell.row, cell.column), []
    while (place := (place[0] + step[0], place[1] + step[1])) in holders:
        found.append(holders[place])
    return [other for other in found if other is not cell]
