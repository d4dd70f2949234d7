"""Displayed formulas."""

from collections.abc import Iterator
from itertools import groupby

from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.structure.phrases import TextLine
from etv_beam.structure.sheet import Sheet

MIN_INDENT = 1.5
"""In word heights."""
MAX_PLAIN_SHARE = 0.35
"""Of a formula's characters, that are in ordinary words."""


def are_formulas(sheet: Sheet, lines: list[TextLine], column: Box) -> Iterator[bool]:
    """For each line. A numerator or a limit has no operator, and goes with a line that has."""
    for is_symbolic, run in groupby(lines, lambda line: _is_symbolic(sheet, line, column)):
        own = list(run)
        yield from [is_symbolic and any(_has_an_operator(sheet, line) for line in own)] * len(own)


def _is_symbolic(sheet: Sheet, line: TextLine, column: Box) -> bool:
    """Set apart, and with hardly an ordinary word."""
    texts = [sheet.texts[at] for at in line.words.tolist()]
    is_numbered = marks.EQUATION_NUMBER.fullmatch(texts[-1])
    if line.phrases[0].left - column.left < MIN_INDENT * sheet.height and not is_numbered:
        return False
    plain = sum(
        len(text)
        for text, at in zip(texts, line.words, strict=True)
        if sheet.is_monospaced[at]
        or (marks.PLAIN_WORD.fullmatch(text) and not sheet.is_mathematical[at])
    )
    return plain < MAX_PLAIN_SHARE * sum(map(len, texts))


def _has_an_operator(sheet: Sheet, line: TextLine) -> bool:
    is_in_maths = sheet.is_mathematical[line.words].sum() > 1
    is_numbered = len(line.phrases) > 1 and marks.EQUATION_NUMBER.fullmatch(line.phrases[-1].text)
    return bool(is_in_maths or is_numbered or marks.OPERATOR.search(line.text))
