"""Scores for roles: word by word for each, and for headings as wholes."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby

import numpy as np

from etv_beam.datasets.roles import Token
from etv_beam.evaluation.scores import Tally, fold
from etv_beam.imaging import geometry
from etv_beam.records.page import Block, Page
from etv_beam.records.roles import Role

MIN_LIKENESS = 0.8
MAX_HEADING_PITCH = 0.03
"""Of the page's height, between two lines of one heading."""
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
    """Runs of title words, parted before a line that lies well below or opens with a number."""
    headings: list[list[Token]] = []
    for is_title, run in groupby(tokens, lambda token: token.role == Role.TITLE):
        for at, token in enumerate(run if is_title else ()):
            drop = abs(token.y - headings[-1][-1].y) if at else 1
            if drop > MAX_HEADING_PITCH or (
                drop > MAX_HEADING_PITCH / 3 and token.text[0].isdigit()
            ):
                headings.append([])
            headings[-1].append(token)
    return [" ".join(token.text for token in heading) for heading in headings]
