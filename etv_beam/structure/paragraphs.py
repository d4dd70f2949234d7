"""Where the lines of a column part into paragraphs."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import median

import numpy as np

from etv_beam.imaging.arrays import Array
from etv_beam.structure import marks
from etv_beam.structure.boxes import Box
from etv_beam.structure.formulas import are_formulas
from etv_beam.structure.phrases import TextLine
from etv_beam.structure.sheet import Group, Sheet

# In word heights. A pitch is from the middle of one line to that of the next.
DEFAULT_PITCH = 1.4
MAX_USUAL_PITCH = 3
MIN_INDENT, MAX_INDENT = 0.7, 4
MIN_LAST_LINE_SHORTFALL = 2

USUAL_PITCH_QUANTILE = 0.3
BREAKING, BREAKING_AFTER_LAST_LINE, BREAKING_IN_SENTENCE = 1.3, 1.15, 1.6
"""A pitch that grows by so much ends a paragraph."""
STOPS = (".", "?", "!")
MIN_GAP_TO_ASIDE, MIN_ASIDE_RATIO = 3, 1.3
NEARLY_ALL = 0.8


class Paragraph:
    def __init__(self, sheet: Sheet, lines: list[TextLine], is_formula: bool = False) -> None:
        self.sheet, self.lines, self.is_formula = sheet, lines, is_formula
        self.words: Group = np.concatenate([line.words for line in lines])
        self.text = " ".join([line.text for line in lines])
        self.size = sheet.size(self.words)
        self.first_word = sheet.texts[lines[0].words.item(-1 if sheet.is_right_to_left else 0)]
        self.is_code = self._is_code()

    @cached_property
    def box(self) -> Box:
        return self.sheet.box(self.words)

    @property
    def is_bulleted(self) -> bool:
        return bool(
            marks.BULLET.fullmatch(self.first_word)
            or self.sheet.is_bulleted[self.lines[0].words[0]]
        )

    @property
    def is_an_item(self) -> bool:
        return self.is_bulleted or marks.is_list_marker(self.first_word)

    @property
    def is_an_entry(self) -> bool:
        """Of a list of contents: dots lead to the number of a page."""
        line = self.lines[-1]
        return line.has_leader and bool(marks.PAGE_AT_END.search(line.text))

    @property
    def is_prose(self) -> bool:
        return any(phrase.is_prose(self.sheet) for phrase in self.lines[0].phrases)

    def _is_code(self) -> bool:
        """Line numbers may be in another font."""
        sheet = self.sheet
        if sheet.is_typewritten or not any(sheet.is_monospaced[self.words].tolist()):
            return False
        words = np.array([at for at in self.words.tolist() if not sheet.texts[at].isdecimal()], int)
        return sheet.share(sheet.is_monospaced, words) > NEARLY_ALL and self.first_word != "•"

    @property
    def is_running_text(self) -> bool:
        """Prose, in however narrow a column."""
        return self.is_prose or any(marks.runs_on(line.text) for line in self.lines[1:])

    @property
    def is_in_capitals(self) -> bool:
        return self.text.isupper() and bool(marks.LONG_WORD.search(self.text))

    def is_as_large_as(self, other: "Paragraph") -> bool:
        return max(self.size, other.size) < self.sheet.size_step * min(self.size, other.size)

    def is_all(self, flags: Array) -> bool:
        return self.sheet.share(flags, self.words) > NEARLY_ALL


def break_up(sheet: Sheet, lines: list[TextLine], column: Box) -> Iterator[Paragraph]:
    if not lines:
        return
    lines = [part for line in lines for part in _without_aside(sheet, line)]
    singles = [Paragraph(sheet, [line]) for line in lines]
    usual = _usual_pitch(singles)
    flagged = zip(are_formulas(sheet, lines, column), singles, strict=True)
    for is_formula, run in groupby(flagged, itemgetter(0)):
        own = [line for _, line in run]
        if is_formula:
            yield joined(own, is_formula=True)
        else:
            yield from _prose(own, column, usual)


def joined(parts: Sequence[Paragraph], is_formula: bool = False) -> Paragraph:
    if len(parts) == 1 and not is_formula:
        return parts[0]
    return Paragraph(parts[0].sheet, [line for part in parts for line in part.lines], is_formula)


def _without_aside(sheet: Sheet, line: TextLine) -> list[TextLine]:
    """A logo's words or a section's name may stand level with a title, in smaller type."""
    first, *others = line.phrases
    if not others or others[0].left - first.right < MIN_GAP_TO_ASIDE * sheet.height:
        return [line]
    is_first = sheet.left[line.words] < first.right
    title, aside = line.words[is_first], line.words[~is_first]
    if not len(title) or not len(aside) or any(phrase.is_value for phrase in line.phrases):
        return [line]
    if sheet.size(title) < max(
        MIN_ASIDE_RATIO * sheet.size(aside), sheet.usual_size * sheet.size_step
    ):
        return [line]
    return [line._replace(words=title, phrases=[first]), line._replace(words=aside, phrases=others)]


def _prose(singles: list[Paragraph], column: Box, usual: float) -> Iterator[Paragraph]:
    start = 0
    for at, (above, below) in enumerate(pairwise(singles), start=1):
        first, pitch, is_short = (
            singles[start],
            _pitch(above, below) / usual,
            _is_short(above, column),
        )
        if (
            pitch > _breaking_pitch(above, below, is_short)
            or _changes_type(above, below, is_short)
            or _opens_an_item(first, above, below, is_short)
            or _is_indented(first, above, below)
            or (is_short and _starts_afresh(above, below))
            or above.is_an_entry
            or (above.text.endswith((".", ":")) and below.is_an_entry)
        ):
            yield joined(singles[start:at])
            start = at
    yield joined(singles[start:])


def _breaking_pitch(above: Paragraph, below: Paragraph, is_short: bool) -> float:
    """In usual ones. It takes more to cut a sentence, whose lines a formula may push apart."""
    if above.text.endswith(STOPS):
        return BREAKING_AFTER_LAST_LINE if is_short and not marks.runs_on(below.text) else BREAKING
    is_displayed = below.is_code and not below.is_prose
    goes_on = not is_short and marks.runs_on(below.text) and above.is_prose and not is_displayed
    return BREAKING_IN_SENTENCE if goes_on and above.is_as_large_as(below) else BREAKING


def _starts_afresh(above: Paragraph, below: Paragraph) -> bool:
    """A sentence under a line of not half its length, which no margin can have ended."""
    end, (other_start, other_end) = _ends(above)[1], _ends(below)
    return (
        2 * (end - other_start) < other_end - other_start
        and below.text[:1].isupper()
        and below.is_prose
        and not below.is_all(below.sheet.is_bold)
        and not (above.is_code or above.is_bulleted or above.text.endswith(":"))
    )


def _usual_pitch(singles: list[Paragraph]) -> float:
    pairs = list(pairwise(singles))
    pitches = [_pitch(*pair) for pair in pairs]
    # Between lines of prose, if there are any, as the parts of formulas lie closer.
    in_prose = [
        p for p, (a, b) in zip(pitches, pairs, strict=True) if marks.runs_on(b.text) and a.is_prose
    ]
    if in_prose:
        return min(median(in_prose), MAX_USUAL_PITCH)
    if len(pitches) < 2:
        return DEFAULT_PITCH
    return min(max(sorted(pitches)[int(USUAL_PITCH_QUANTILE * len(pitches))], 1), DEFAULT_PITCH)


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


def _changes_type(above: Paragraph, below: Paragraph, is_short: bool) -> bool:
    step = above.sheet.size_step
    if above.is_code or below.is_code:
        is_numeral = above.text.isdecimal() or below.text.isdecimal()
        goes_on = not above.is_code or (above.is_prose and marks.runs_on(below.text))
        is_in_sentence = goes_on and not (is_short or above.text.endswith(":"))
        return above.is_code != below.is_code and not is_numeral and not is_in_sentence
    ratio = max(above.size, below.size) / min(above.size, below.size)
    if not is_short and marks.runs_on(below.text):
        if above.is_prose and not above.text.endswith(STOPS):  # a scan's sizes are rough
            return ratio > step**3 and len(below.words) > 2
        return ratio > step**2
    return ratio > step or _changes_face(above, below, is_short)


def _changes_face(above: Paragraph, below: Paragraph, is_short: bool) -> bool:
    """As between a heading and its text, though both are of one size."""
    sheet = above.sheet
    first, second = (sheet.share(sheet.is_bold, line.words) for line in (above, below))
    if max(first, second) > NEARLY_ALL and min(first, second) < 1 / 2:
        return first < second or is_short or not second
    is_distinct = above.is_all(sheet.is_distinct)
    if marks.SECTION_NUMBER.match(below.text) and (is_short or above.text.endswith(".")):
        is_in_capitals = below.text.isupper() and not above.text.isupper()
        return (
            is_in_capitals
            or second > 1 / 2 > first
            or (below.is_all(sheet.is_distinct) and not is_distinct)
        )
    if marks.runs_on(below.text):
        return False
    if above.is_in_capitals and below.is_prose:
        return not below.text.isupper()
    return is_distinct and is_short and not sheet.is_distinct[below.words[0]]


def _opens_an_item(first: Paragraph, above: Paragraph, below: Paragraph, is_short: bool) -> bool:
    """A list's item, a footnote or a caption. A sentence may wrap just before the same words."""
    sheet, word = above.sheet, below.first_word
    if below.is_code:
        return False
    is_after_a_stop = is_short or above.text.endswith((".", ":", ";"))
    if sheet.is_bulleted[below.lines[0].words[0]]:
        return True
    if marks.is_list_marker(word) and len(below.words) > 1:
        return marks.is_bullet(word) or is_after_a_stop or marks.is_list_marker(first.first_word)
    if not is_after_a_stop:
        return False
    is_a_note = marks.NOTE_MARK.match(below.text) and marks.NOTE_MARK.match(first.text)
    is_small = below.size * sheet.size_step < sheet.usual_size
    is_named = marks.CAPTION.match(below.text) or marks.NOTE.match(below.text)
    return bool((is_a_note and is_small) or (is_named and is_short))


def _is_indented(first: Paragraph, above: Paragraph, below: Paragraph) -> bool:
    """Or back at the margin, after a list's item or a reference whose further lines hang."""
    if above.is_code or marks.runs_on(below.text):
        return False
    height = above.sheet.height
    indent, excess = ((b - a) / height for a, b in zip(_ends(above), _ends(below), strict=True))
    follows_short_line = excess > MIN_LAST_LINE_SHORTFALL
    if first.is_an_item:
        has_marker = marks.is_list_marker(first.first_word)
        is_back = _ends(below)[0] - _ends(first)[0] < MIN_INDENT * (
            height if has_marker else -height
        )
        return is_back and bool(follows_short_line or (above is not first and indent < -MIN_INDENT))
    has_ended = follows_short_line or (above is not first and above.text.endswith("."))
    hangs = above is not first and abs(_ends(below)[0] - _ends(first)[0]) < MIN_INDENT * height
    return has_ended and MIN_INDENT < (abs(indent) if hangs else indent) < MAX_INDENT
