"""Parts check boxes from words: those that a page spells, and what is typed or misread in one."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import reduce

from etv_beam.fields.check_boxes import CHECKED_GLYPHS, EMPTY_GLYPHS, PLAIN_GLYPHS, CheckBox
from etv_beam.fields.form import Form
from etv_beam.fields.pieces import Token
from etv_beam.records.roles import Role
from etv_beam.structure import marks

TICK = "[xXvV✓✔✕✖✗✘\u00d7√■●•]"
GLYPH = f"[{EMPTY_GLYPHS}] [✓✔✗✘]|[{EMPTY_GLYPHS}{CHECKED_GLYPHS}]"
"""A tick may be laid over a box."""
SPELT = re.compile(rf"{GLYPH}|\[ ?{TICK}? ?\]|\( ?{TICK} ?\)|\( \)")
MAY_BE_SPELT = re.compile(rf"{GLYPH}|[\[(][ xX✓]+[\])]( [A-Z]|$)", re.M)
MAX_SPELT_TOKENS = 3
MISREAD = re.compile(r"^[\[|(]?[xX]?[\])|]\s?|^\[?[xX]?[ID]?(?=[A-Z][a-z])|^\[[xX]?")
"""A box at the start of its label, as OCR gives it."""
MISREAD_AFTER = re.compile(r"(?<=\w\w)[\[|]?X?[\]|]?$")
ENTRY = re.compile(r"[1-9A-CE-HJ-NP-UWYZ]|\w{2,}")
"""What a box holds that is for writing in."""
SURE_CONFIDENCE = 0.9


def spelt_boxes(form: Form, runs: Sequence[list[Token]]) -> Iterator[CheckBox]:
    """Such as `☒` and `[x]`."""
    for run in runs:
        texts = [token.text for token in run]
        if not MAY_BE_SPELT.search(" ".join(texts)) or form.part_of(run[0]).role is Role.FORMULA:
            continue
        for start in range(len(run)):
            ends = range(min(start + MAX_SPELT_TOKENS, len(run)), start, -1)
            if end := next((end for end in ends if SPELT.fullmatch(" ".join(texts[start:end]))), 0):
                text = "".join(texts[start:end])
                beside = texts[end : end + 1] or texts[max(start - 1, 0) : start]
                # Brackets are a programmer's, unless a name stands beside them.
                if text[0] not in "[(" or all(word[:1].isupper() for word in beside):
                    is_checked = bool(text.strip(f"[](){EMPTY_GLYPHS}"))
                    yield CheckBox(form.box_of(run[start:end]), is_checked, text in PLAIN_GLYPHS)


def with_contents(
    form: Form, runs: Sequence[list[Token]], boxes: Sequence[CheckBox]
) -> list[CheckBox]:
    """A tick that is typed over a box checks it. One that holds a digit or a word is none."""
    changed: dict[CheckBox, CheckBox | None] = {box: box for box in boxes}
    for run, near in _with_boxes(form, runs, boxes):
        for token in run:
            for box in (box for box in near if _holds(box, token)):
                if re.fullmatch(TICK, token.text):
                    changed[box] = box._replace(is_checked=True)
                elif ENTRY.fullmatch(token.text) and form.confidences[token.word] > SURE_CONFIDENCE:
                    changed[box] = None
    return [box for box in changed.values() if box]


def cut_at_boxes(
    form: Form, runs: Sequence[list[Token]], boxes: Sequence[CheckBox]
) -> Iterator[list[Token]]:
    """The runs without the boxes."""
    for run, near in _with_boxes(form, runs, boxes):
        if not near:
            yield run
            continue
        stretches: dict[int, list[Token]] = {}
        for token in run:
            if not any(_holds(box, token) for box in near):
                token = reduce(_without, near, token)
                place = sum(box.box.left < token.left for box in near)
                stretches.setdefault(place, []).append(token)
        yield from stretches.values()


def _without(token: Token, box: CheckBox) -> Token:
    """OCR may take a box into its label, or into the number before it."""
    left, _, right, _ = box.box
    if not token.left < (left + right) / 2 < token.right:
        return token
    if left > token.left + box.box.width or marks.is_list_marker(token.text):
        return Token(MISREAD_AFTER.sub("", token.text), min(token.left, left - 1), left, token.word)
    return token._replace(text=MISREAD.sub("", token.text), left=right)


def _holds(box: CheckBox, token: Token) -> bool:
    left, _, right, _ = box.box.grown(box.box.width / 2)
    centre = (token.left + token.right) / 2
    return left < token.left and token.right < right and box.box.left < centre < box.box.right


def _with_boxes(
    form: Form, runs: Sequence[list[Token]], boxes: Sequence[CheckBox]
) -> Iterator[tuple[list[Token], list[CheckBox]]]:
    """Each run with the boxes that are level with it."""
    ordered = sorted(boxes, key=lambda box: box.middle)
    middles = [box.middle for box in ordered]
    for run in runs:
        near = []
        if boxes:
            left, top, right, bottom = form.box_of(run)
            level = ordered[bisect_left(middles, top) : bisect_left(middles, bottom)]
            near = [box for box in level if box.box.left < right and box.box.right > left]
        yield run, near
