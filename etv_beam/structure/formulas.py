"""Displayed formulas."""

from collections.abc import Iterator
from itertools import compress, groupby

import numpy as np

from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.structure.phrases import TextLine
from etv_beam.structure.sheet import Sheet

MIN_INDENT = 1.5
"""In word heights."""
MIN_GARBLED_SHARE = 0.4
"""Of its words, on a scan."""
MAX_PLAIN_SHARE, MAX_PLAIN_SHARE_IN_EQUATION = 0.35, 0.55
"""Of a formula's characters, that are in ordinary words."""


def are_formulas(sheet: Sheet, lines: list[TextLine], column: Box) -> Iterator[bool]:
    """For each line. A numerator or a limit has no operator, and goes with a line that has."""
    for is_symbolic, run in groupby(lines, lambda line: _is_symbolic(sheet, line, column)):
        own = list(run)
        yield from [is_symbolic and _are_mathematics(sheet, own)] * len(own)


def _is_symbolic(sheet: Sheet, line: TextLine, column: Box) -> bool:
    """Set apart, and with hardly an ordinary word."""
    is_numbered = marks.EQUATION_NUMBER.fullmatch(sheet.texts[int(line.words[-1])])
    if line.phrases[0].left - column.left < MIN_INDENT * sheet.height and not is_numbered:
        return False
    words = line.words
    is_sound = ~(sheet.is_mathematical[words] | sheet.is_doubtful[words])
    lengths = sheet.lengths[words].tolist()
    are_plain = (
        is_fixed or (sound and marks.PLAIN_WORD.fullmatch(sheet.texts[at]))
        for at, is_fixed, sound in zip(
            words.tolist(), sheet.is_monospaced[words].tolist(), is_sound.tolist(), strict=True
        )
    )
    most = MAX_PLAIN_SHARE_IN_EQUATION if is_numbered and "=" in line.text else MAX_PLAIN_SHARE
    return bool(sum(compress(lengths, are_plain)) < most * sum(lengths))


def _are_mathematics(sheet: Sheet, lines: list[TextLine]) -> bool:
    """By a font, an operator or an equation's number. A scan's operators are often not read."""
    words = np.concatenate([line.words for line in lines])
    is_numbered = any(marks.EQUATION_NUMBER.fullmatch(line.phrases[-1].text) for line in lines)
    is_garbled = sheet.is_doubtful[words].sum() > max(MIN_GARBLED_SHARE * len(words), 2)
    return bool(
        sheet.is_mathematical[words].sum() > 1
        or (is_numbered and len(words) > 1)
        or marks.OPERATOR.search(sheet.text(words))
        or (is_garbled and sheet.is_distinct[words].any())
    )
