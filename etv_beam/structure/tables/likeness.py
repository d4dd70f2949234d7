"""What tells a table from other things that stand in columns."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean, median

from etv_beam.structure import marks
from etv_beam.structure.phrases import Phrase, TextLine
from etv_beam.structure.sheet import Sheet
from etv_beam.structure.tables.grid import Table

MOST = 0.6
MIN_FILLED_SHARE = 0.4
MAX_MATHEMATICAL_SHARE = 0.35
MAX_CONTENTS_COLUMNS = 3
# What a table needs that has no rule to show for itself.
MIN_BARE_ROWS = 3
MIN_WORDY_ROWS, MIN_WORDY_COLUMNS = 4, 3
MAX_SHORT_CELL_WORDS = 2


def is_table(sheet: Sheet, table: Table, is_ruled: bool) -> bool:
    """For one without a grid. `is_ruled` says that rules run above it, below it and within it."""
    rows, _ = table.shape
    columns = _columns(table)
    filled = sum(len(cell.rows) * len(cell.columns) for cell in table.cells if cell.lines)
    if (
        filled < MIN_FILLED_SHARE * rows * len(columns)
        or _is_contents(columns)
        or _is_list(columns)
        or _is_prose(sheet, table)
    ):
        return False
    if is_ruled:
        return True
    if rows < MIN_BARE_ROWS - (len(columns) > MIN_WORDY_COLUMNS) or _is_set_apart(sheet, table):
        return False
    if any(len(texts) > 1 and _mostly(map(marks.is_value, texts)) for texts in columns[1:]):
        return len(columns) > 2 or not _mostly(text.endswith(":") for text in columns[0])
    # Words alone may be a form, or addresses side by side.
    brief = [median(len(text.split()) for text in texts or [""]) for texts in columns]
    return (
        rows >= MIN_WORDY_ROWS
        and len(columns) >= MIN_WORDY_COLUMNS
        and min(brief) <= MAX_SHORT_CELL_WORDS
        and filled > MOST * rows * len(columns)
        and not any(_mostly(text.endswith(":") for text in texts) for texts in columns)
    )


def is_filled(table: Table) -> bool:
    """Whether enough cells have words. A blank form has them all along its head."""
    _, columns = table.shape
    full = [cell for cell in table.cells if cell.lines]
    in_head = sum(len(cell.columns) for cell in full if cell.rows.start == 0)
    return len(full) > MOST * len(table.cells) or in_head >= max(columns - 1, 2)


def is_aside(line: TextLine) -> bool:
    """A caption or a note, which stands by a table but is no row of it."""
    return bool(marks.CAPTION.match(line.text) or marks.NOTE.match(line.text))


def _columns(table: Table) -> list[list[str]]:
    """The texts of the body's cells that span no columns."""
    columns: list[list[str]] = [[] for _ in table.xs[1:]]
    for cell in table.cells:
        if cell.lines and len(cell.columns) == 1 and cell.rows.start >= table.head_rows:
            columns[cell.columns.start].append(_text(cell.lines))
    return columns


def _text(lines: Sequence[Sequence[Phrase]]) -> str:
    return " ".join(phrase.text for line in lines for phrase in line)


def _mostly(flags: Iterable[object]) -> bool:
    return fmean([*map(bool, flags)] or [0]) > MOST


def _is_contents(columns: list[list[str]]) -> bool:
    """Titles, perhaps numbered, and then page numbers that rise."""
    *before, last = columns
    pages = [int(text) for text in last if text.isdecimal() and len(text) <= len("9999")]
    if len(columns) > MAX_CONTENTS_COLUMNS + 1 or len(pages) <= max(MOST * len(last), 1):
        return False
    are_titles = not _mostly(map(marks.is_value, before[-1]))
    return are_titles and fmean(a <= b for a, b in pairwise(pages)) > 0.9


def _is_list(columns: list[list[str]]) -> bool:
    """Items behind their numbers or bullets, or equations before their numbers."""
    worded = [texts for texts in columns if not _mostly(map(marks.is_list_marker, texts))]
    are_bulleted = all(
        _mostly(marks.BULLET.match(t) and not marks.is_value(t) for t in texts) for texts in columns
    )
    are_amounts = all(_mostly(map(marks.is_value, texts)) for texts in columns[1:-1])
    are_equations = _mostly(map(marks.EQUATION_NUMBER.fullmatch, columns[-1])) and (
        not are_amounts or any("=" in text for texts in columns for text in texts)
    )
    return len(worded) < 2 or are_bulleted or are_equations


def _is_prose(sheet: Sheet, table: Table) -> bool:
    """Every column holds sentences that run from line to line."""
    wordy: list[list[bool]] = [[] for _ in table.xs[1:]]
    for cell in table.cells:
        wordy[cell.columns.start] += (
            phrase.is_prose(sheet) or (len(phrase.words) > 2 and marks.runs_on(phrase.text))
            for line in cell.lines
            for phrase in line
        )
    return all(map(_mostly, wordy))


def _is_set_apart(sheet: Sheet, table: Table) -> bool:
    """Formulas and program code line up too."""
    words = table.words
    symbols = [at for at in words.tolist() if marks.OPERATOR.search(sheet.texts[at])]
    is_code = sheet.is_monospaced[words].mean() > MOST and not sheet.is_typewritten
    return bool(
        is_code
        or sheet.is_mathematical[words].mean() > MAX_MATHEMATICAL_SHARE
        or len(symbols) > MOST * len(table.lines)
    )
