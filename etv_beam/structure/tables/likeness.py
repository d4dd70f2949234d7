"""What tells a table from other things that stand in columns."""

from collections import Counter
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
MAX_TURNED_SHARE = 0.15
MIN_COVERED_SHARE = 0.05
# Shares of the rows.
MAX_SHARE_ASTRIDE, MAX_SHARE_CROWDED = 0.2, 0.15
MIN_SHARE_PAIRED = 0.4
MAX_DIGITS = 4
"""Of a page's or a line's number."""
MIN_SHARE_RISING = 0.9
MAX_LINES_IN_CELL = 14
MAX_CONTENTS_COLUMNS = 3
# What a table needs that has no rule to show for itself.
MIN_BARE_ROWS = 3
MIN_WORDY_ROWS, MIN_WORDY_COLUMNS = 4, 3
MAX_SHORT_CELL_WORDS = 2
MAX_BARE_WIDTH = 30
"""Of most cells, in word heights."""


def is_table(sheet: Sheet, table: Table, is_marked: bool) -> bool:
    """For one without a grid. `is_marked` says that its rules or its caption speak for it."""
    rows, _ = table.shape
    columns = _columns(table)
    filled = sum(len(cell.rows) * len(cell.columns) for cell in table.cells if cell.lines)
    if (
        filled < MIN_FILLED_SHARE * rows * len(columns)
        or _is_ragged(table)
        or is_airy(sheet, table)
        or _is_contents(columns)
        or _is_an_index(table)
        or _is_an_axis(table)
        or _is_list(columns)
        or _is_prose(sheet, table)
        or _is_a_layout(table)
    ):
        return False
    has_values = any(_mostly(map(marks.is_value, texts)) for texts in columns[1:])
    if is_marked:
        return has_values or rows >= MIN_BARE_ROWS or len(columns) >= MIN_WORDY_COLUMNS
    if rows < MIN_BARE_ROWS - (len(columns) > MIN_WORDY_COLUMNS) or _is_set_apart(sheet, table):
        return False
    valued = [texts for texts in columns if _mostly(map(marks.is_value, texts))]
    if len(valued) == 1 and _counts_lines(valued[0]) and not table.head_rows:
        return False
    if len(valued) >= MIN_WORDY_COLUMNS:
        return True
    if any(len(texts) > 1 and _mostly(map(_is_measured, texts)) for texts in columns[1:]):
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


def is_airy(sheet: Sheet, table: Table) -> bool:
    """Whether its words are as few and far between as a chart's labels, or as often turned."""
    words = table.words
    covered = sheet.area(words)
    in_body = words[sheet.middle[words] > table.ys[table.head_rows]]
    is_askew = sheet.is_turned[in_body].sum() > MAX_TURNED_SHARE * len(words)
    return bool(covered < MIN_COVERED_SHARE * table.box.area or is_askew)


def is_aside(line: TextLine) -> bool:
    """A caption or a note, which stands by a table but is no row of it."""
    return bool(marks.CAPTION.match(line.text) or marks.NOTE.match(line.text))


def is_a_field(line: TextLine) -> bool:
    """Such as the date above an invoice's items."""
    return any(": " in f"{phrase.text} " for phrase in line.phrases[:-1])


def _columns(table: Table) -> list[list[str]]:
    """The texts of the body's cells that span no columns."""
    columns: list[list[str]] = [[] for _ in table.xs[1:]]
    for cell in table.cells:
        if cell.lines and len(cell.columns) == 1 and cell.rows.start >= table.head_rows:
            columns[cell.columns.start].append(_text(cell.lines))
    return columns


def _text(lines: Sequence[Sequence[Phrase]]) -> str:
    return " ".join(phrase.text for line in lines for phrase in line)


def _is_measured(text: str) -> bool:
    return marks.is_value(text) or bool(marks.MEASURE.fullmatch(text))


def _mostly(flags: Iterable[object]) -> bool:
    return fmean([*map(bool, flags)] or [0]) > MOST


def _is_ragged(table: Table) -> bool:
    """Whether many lines disregard the columns, or values share a cell that should not."""
    body = [cell for cell in table.cells if cell.lines and cell.rows.start >= table.head_rows]
    in_row = Counter(cell.rows.start for cell in body)
    astride = {c.rows.start for c in body if len(c.columns) > 1 and in_row[c.rows.start] > 1}
    crowded = {
        cell.rows.start
        for cell in body
        if sum(p.is_value and p.text[0] != "(" for line in cell.lines for p in line) > 1
    }
    return len(astride) > MAX_SHARE_ASTRIDE * len(in_row) or len(crowded) > MAX_SHARE_CROWDED * len(
        in_row
    )


def _is_a_layout(table: Table) -> bool:
    """Whether most rows hold a single cell, or a few rows hold whole columns of text."""
    in_row = Counter(row for cell in table.cells if cell.lines for row in cell.rows)
    is_tall = max(len(cell.lines) for cell in table.cells) > MAX_LINES_IN_CELL
    is_paired = fmean(count > 1 for count in in_row.values()) > MIN_SHARE_PAIRED
    return not is_paired or (is_tall and len(in_row) <= MIN_WORDY_ROWS)


def _is_contents(columns: list[list[str]]) -> bool:
    """Titles, perhaps numbered, and then page numbers that rise."""
    *before, last = columns
    pages = [int(text) for text in last if text.isdecimal() and len(text) <= MAX_DIGITS]
    if len(columns) > MAX_CONTENTS_COLUMNS + 1 or len(pages) <= max(MOST * len(last), 1):
        return False
    are_titles = not _mostly(map(marks.is_value, before[-1]))
    return are_titles and fmean(a <= b for a, b in pairwise(pages)) > MIN_SHARE_RISING


def _is_an_index(table: Table) -> bool:
    """Dots lead from each entry to its page numbers."""
    led = [line for line in table.lines if line.has_leader]
    return (
        len(led) > len(table.lines) / 3
        and _mostly(marks.PAGE_NUMBERS.fullmatch(line.phrases[-1].text) for line in led)
        and not _mostly(len(line.phrases) > 2 and line.phrases[-2].is_value for line in led)
    )


def _is_an_axis(table: Table) -> bool:
    """A chart's numbers, over its title and its legend."""
    first, *others = ([phrase.is_value for phrase in line.phrases] for line in table.lines)
    return (
        all(first) and len(first) > 2 and not any(map(any, others)) and len(others) < MIN_WORDY_ROWS
    )


def _counts_lines(texts: list[str]) -> bool:
    """As in the margin of a listing, a manuscript or a court's record."""
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) <= MAX_DIGITS]
    return len(numbers) > MIN_WORDY_ROWS and _mostly(b == a + 1 for a, b in pairwise(numbers))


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
    """Formulas and program code line up too, as do paragraphs beside notes in the margin."""
    words = table.words
    symbols = [at for at in words.tolist() if marks.OPERATOR.search(sheet.texts[at])]
    is_code = sheet.share(sheet.is_monospaced, words) > MOST and not sheet.is_typewritten
    widths = (phrase.width for line in table.lines for phrase in line.phrases)
    return bool(
        is_code
        or sum(width > MAX_BARE_WIDTH * sheet.height for width in widths) > len(table.lines) / 3
        or sheet.is_mathematical[words].mean() > MAX_MATHEMATICAL_SHARE
        or len(symbols) > MOST * len(table.lines)
    )
