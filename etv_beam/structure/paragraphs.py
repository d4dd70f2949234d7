"""Where the lines of a column part into paragraphs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.structure.formulas import are_formulas
from etv_beam.structure.phrases import TextLine
from etv_beam.structure.sheet import Group, Sheet

# In word heights. A pitch is from the middle of one line to that of the next.
DEFAULT_PITCH = 1.4
MAX_USUAL_PITCH = 2.2
MIN_INDENT, MAX_INDENT = 0.7, 4
MIN_LAST_LINE_SHORTFALL = 2

USUAL_PITCH_QUANTILE = 0.3
BREAKING_RATIO = 1.3
"""A pitch that grows by so much ends a paragraph."""
NEARLY_ALL = 0.8


@dataclass(frozen=True, eq=False)
class Paragraph:
    sheet: Sheet
    lines: list[TextLine]
    is_formula: bool = False

    @cached_property
    def words(self) -> Group:
        return np.concatenate([line.words for line in self.lines])

    @cached_property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @cached_property
    def box(self) -> Box:
        return self.sheet.box(self.words)

    @cached_property
    def size(self) -> float:
        return self.sheet.size(self.words)

    @property
    def first_word(self) -> str:
        return self.sheet.texts[int(self.lines[0].words[-1 if self.sheet.is_right_to_left else 0])]

    @property
    def is_prose(self) -> bool:
        return any(phrase.is_prose(self.sheet) for phrase in self.lines[0].phrases)

    @cached_property
    def is_code(self) -> bool:
        """Line numbers may be in another font."""
        sheet = self.sheet
        words = self.words[[not sheet.texts[at].isdecimal() for at in self.words.tolist()]]
        is_monospaced = len(words) and sheet.share(sheet.is_monospaced, words) > NEARLY_ALL
        return bool(is_monospaced) and not sheet.is_typewritten and self.first_word != "•"

    @property
    def is_in_capitals(self) -> bool:
        return self.text.isupper() and bool(marks.LONG_WORD.search(self.text))

    def is_all(self, flags: Array) -> bool:
        return self.sheet.share(flags, self.words) > NEARLY_ALL


def break_up(sheet: Sheet, lines: list[TextLine], column: Box) -> Iterator[Paragraph]:
    usual = _usual_pitch(sheet, lines)
    flagged = zip(are_formulas(sheet, lines, column), lines, strict=True)
    for is_formula, run in groupby(flagged, itemgetter(0)):
        own = [line for _, line in run]
        if is_formula:
            yield Paragraph(sheet, own, is_formula=True)
        else:
            yield from _prose(sheet, own, column, usual)


def _prose(sheet: Sheet, lines: list[TextLine], column: Box, usual: float) -> Iterator[Paragraph]:
    singles = [Paragraph(sheet, [line]) for line in lines]
    start = 0
    for at, (above, below) in enumerate(pairwise(singles), start=1):
        if (
            _pitch(above, below) > BREAKING_RATIO * usual
            or _changes_type(above, below, column)
            or _opens_an_item(singles[start], above, below, column)
            or _is_indented(singles[start], above, below)
        ):
            yield Paragraph(sheet, lines[start:at])
            start = at
    yield Paragraph(sheet, lines[start:])


def _usual_pitch(sheet: Sheet, lines: list[TextLine]) -> float:
    pairs = list(pairwise(Paragraph(sheet, [line]) for line in lines))
    pitches = [_pitch(*pair) for pair in pairs]
    # Between lines of prose, if there are any, as the parts of formulas lie closer.
    in_prose = [_pitch(a, b) for a, b in pairs if a.is_prose and marks.runs_on(b.text)]
    if in_prose:
        return min(float(np.median(in_prose)), MAX_USUAL_PITCH)
    if len(pitches) < 2:
        return DEFAULT_PITCH
    return float(np.clip(np.quantile(pitches, USUAL_PITCH_QUANTILE), 1, DEFAULT_PITCH))


def _pitch(above: Paragraph, below: Paragraph) -> float:
    sheet = above.sheet
    height = max(above.size, below.size) * sheet.height / sheet.usual_size
    return (below.lines[0].middle - above.lines[0].middle) / height


def _ends(line: Paragraph) -> tuple[float, float]:
    """Its start and its end, which grow in the direction of reading."""
    left, right = line.lines[0].phrases[0].left, line.lines[0].phrases[-1].right
    return (-right, -left) if line.sheet.is_right_to_left else (left, right)


def _is_short(line: Paragraph, column: Box) -> bool:
    edge = -column.left if line.sheet.is_right_to_left else column.right
    return edge - _ends(line)[1] > MIN_LAST_LINE_SHORTFALL * line.sheet.height


def _changes_type(above: Paragraph, below: Paragraph, column: Box) -> bool:
    is_short, step = _is_short(above, column), above.sheet.size_step
    if above.is_code or below.is_code:
        is_numeral = above.text.isdecimal() or below.text.isdecimal()
        is_in_sentence = not (above.is_code or is_short or above.text.endswith(":"))
        return above.is_code != below.is_code and not is_numeral and not is_in_sentence
    ratio = max(above.size, below.size) / min(above.size, below.size)
    if not is_short and marks.runs_on(below.text):
        return ratio > step**2
    return ratio > step or _changes_face(above, below, is_short)


def _changes_face(above: Paragraph, below: Paragraph, is_short: bool) -> bool:
    """As between a heading and its text, though both are of one size."""
    sheet = above.sheet
    first, second = (sheet.share(sheet.is_bold, line.words) for line in (above, below))
    if max(first, second) > NEARLY_ALL and min(first, second) < 1 / 2:
        return first < second or is_short or not second
    is_distinct = above.is_all(sheet.is_distinct)
    if marks.SECTION_NUMBER.match(below.text) and above.text.endswith("."):
        return below.text.isupper() or (below.is_all(sheet.is_distinct) and not is_distinct)
    if marks.runs_on(below.text):
        return False
    if above.is_in_capitals and below.is_prose:
        return not below.text.isupper()
    return is_distinct and is_short and not sheet.is_distinct[below.words[0]]


def _opens_an_item(first: Paragraph, above: Paragraph, below: Paragraph, column: Box) -> bool:
    """A list's item, a footnote or a caption. A sentence may wrap just before the same words."""
    sheet, word = above.sheet, below.first_word
    if below.is_code:
        return False
    is_after_a_stop = _is_short(above, column) or above.text.endswith((".", ":", ";"))
    if marks.is_list_marker(word) and len(below.words) > 1:
        is_a_bullet = marks.BULLET.match(word) and not marks.is_value(word)
        return bool(is_a_bullet or is_after_a_stop or marks.is_list_marker(first.first_word))
    is_a_note = marks.NOTE_MARK.match(below.text) and marks.NOTE_MARK.match(first.text)
    is_small = below.size * sheet.size_step < sheet.usual_size
    is_named = marks.CAPTION.match(below.text) or marks.NOTE.match(below.text)
    return bool(
        is_after_a_stop and ((is_a_note and is_small) or (is_named and _is_short(above, column)))
    )


def _is_indented(first: Paragraph, above: Paragraph, below: Paragraph) -> bool:
    """Or, after a list's item, back at the margin."""
    if above.is_code or marks.runs_on(below.text):
        return False
    height = above.sheet.height
    indent, excess = np.subtract(_ends(below), _ends(above)) / height
    follows_short_line = excess > MIN_LAST_LINE_SHORTFALL
    if marks.is_list_marker(first.first_word):
        is_back = _ends(below)[0] - _ends(first)[0] < MIN_INDENT * height
        return is_back and bool(follows_short_line or (above is not first and indent < -MIN_INDENT))
    has_ended = follows_short_line or (above is not first and above.text.endswith("."))
    return bool(has_ended and MIN_INDENT < indent < MAX_INDENT)
