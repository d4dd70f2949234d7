"""Scores for roles: word by word for each, and for headings as wholes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

import numpy as np

from etv_beam.datasets.roles import Token
from etv_beam.evaluation.scores import Tally, fold
from etv_beam.imaging import geometry
from etv_beam.records.page import Block, Page
from etv_beam.records.roles import Role
from etv_beam.structure.marks import SECTION_NUMBER

MIN_LIKENESS = 0.8
# Shares of the page, between two lines of one heading and between two words of one line.
MAX_HEADING_PITCH, MAX_HEADING_OFFSET, MAX_RISE = 0.04, 0.35, 0.008
UNLABELLED = {Role.HEADER, Role.FOOTER, Role.CODE}
"""The labels call these text."""


def score_roles(page: Page, tokens: Sequence[Token]) -> dict[str, Tally]:
    blocks = _blocks_at(page, tokens)
    totals: dict[str, Tally] = defaultdict(Tally)
    for token, block in zip(tokens, blocks, strict=True):
        if token.role is None:
            continue
        role = Role.TEXT if block is None or block.role in UNLABELLED else block.role
        # A figure is labelled as one token, whatever words it shows.
        if role != Role.FIGURE or token.role == Role.FIGURE:
            totals[role] += Tally(int(role == token.role), 1, 0)
        totals[token.role] += Tally(0, 0, 1)
    totals.pop(Role.FIGURE, None)
    judged = {id(block) for token, block in zip(tokens, blocks, strict=True) if token.role}
    found = [
        block.text for block in page.blocks if block.role == Role.TITLE and id(block) in judged
    ]
    return {"headings": score_headings(found, _headings(tokens)), **totals}


def score_headings(found: Sequence[str], expected: Sequence[str]) -> Tally:
    """One to one, by their texts."""
    free, right = [*map(fold, found)], 0
    for text in map(fold, expected):
        likeness = [SequenceMatcher(None, text, other).ratio() for other in free]
        if max(likeness, default=0) >= MIN_LIKENESS:
            free.pop(int(np.argmax(likeness)))
            right += 1
    return Tally(right, len(found), len(expected))


def _blocks_at(page: Page, tokens: Sequence[Token]) -> list[Block | None]:
    """The smallest that holds each token's centre."""
    quads = geometry.unflatten(block.quad for block in page.blocks)
    xs, ys = (np.reshape([(t.x, t.y) for t in tokens], (-1, 2)) * (page.width, page.height)).T
    token, block = geometry.touching(geometry.box_quads(xs, ys, xs + 1, ys + 1), quads)
    order = np.argsort(-geometry.areas(quads)[block])
    homes = dict(zip(token[order].tolist(), block[order].tolist(), strict=True))
    return [page.blocks[homes[at]] if at in homes else None for at in range(len(tokens))]


def _headings(tokens: Sequence[Token]) -> list[str]:
    """Lines of title words. One just under another, and without a number, goes on from it."""
    headings: list[list[Token]] = []
    for line in _title_lines(tokens):
        above = (
            heading
            for heading in headings
            if 0 < line[0].y - heading[-1].y < MAX_HEADING_PITCH
            and abs(line[0].x - heading[0].x) < MAX_HEADING_OFFSET
        )
        if not SECTION_NUMBER.match(f"{line[0].text} ") and (heading := next(above, None)):
            heading += line
        else:
            headings.append(line)
    return [" ".join(token.text for token in heading) for heading in headings]


def _title_lines(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    for is_title, run in groupby(tokens, lambda token: token.role == Role.TITLE):
        line: list[Token] = []
        for token in run if is_title else ():
            if line and abs(token.y - line[-1].y) > MAX_RISE:
                yield line
                line = []
            line.append(token)
        if line:
            yield line
