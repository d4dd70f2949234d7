"""Scores for a folder that is labelled with tables, roles or checks, by whatever reads it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import TypeAlias

from etv_beam.datasets import checks, roles, tables
from etv_beam.evaluation.checks import passes
from etv_beam.evaluation.roles import score_roles
from etv_beam.evaluation.scores import Tally
from etv_beam.evaluation.tables import by_document, score_tables, similarities
from etv_beam.records.page import Page

Read: TypeAlias = Callable[[Path, int | None], Sequence[Page]]
"""One page of a document, or all. Those that fail are left out."""
Scores: TypeAlias = dict[str, dict[str, float]]


def score_structure(folder: Path, read: Read, held_out: bool) -> Scores | None:
    """None if it has none of these labels. Every second document is held out, but of checks."""
    for pattern, score in (
        (f"*{tables.LABELS}", _tables),
        (f"*{roles.IMAGE}", _roles),
        (checks.CHECKS, _checks),
    ):
        if any(folder.rglob(pattern)):
            return score(folder, read, held_out)
    return None


def _tables(folder: Path, read: Read, held_out: bool) -> Scores:
    tallies, likenesses, count = [], [], 0
    for document in tables.load_tables(folder):
        if document.is_held_out or not held_out:
            blocks = (block for page in read(document.path, None) for block in page.blocks)
            found = [block.cells for block in blocks if block.cells]
            likenesses += similarities(found, document.readings)
            count += len(found)
            tallies.append(score_tables(found, document.readings))
    if not tallies:
        raise ValueError(f"{folder} holds no PDF to score")
    return {
        "cells, by document": by_document(tallies) | {"of": len(tallies)},
        "cells, pooled": _figures(sum(tallies, Tally())),
        "tables": {"teds": fmean(likenesses or [0]), "found": count, "of": len(likenesses)},
    }


def _roles(folder: Path, read: Read, held_out: bool) -> Scores:
    """A page is read from its PDF where that is there, and else from its image."""
    totals: dict[str, Tally] = defaultdict(Tally)
    for labelled in roles.load_roles(folder)[slice(1, None, 2) if held_out else slice(None)]:
        is_typed = labelled.document.exists()
        pages = read(labelled.document, labelled.page) if is_typed else read(labelled.image, 1)
        for name, tally in score_roles(_only(pages), labelled.tokens).items():
            totals[name] += tally
    return {name: _figures(tally) for name, tally in totals.items() if tally.expected}


def _checks(folder: Path, read: Read, held_out: bool) -> Scores:
    results = defaultdict(list)
    for (path, number), own in checks.load_checks(folder).items():
        pages = read(path, number)
        for check in own:
            results[check["type"]].append(bool(pages) and passes(pages[0], check))
    return {kind: {"passed": sum(own), "of": len(own)} for kind, own in results.items()}


def _only(pages: Sequence[Page]) -> Page:
    return pages[0] if pages else Page("", 1, 1, 1, "", [])


def _figures(tally: Tally) -> dict[str, float]:
    return {
        "precision": tally.precision,
        "recall": tally.recall,
        "f": tally.f,
        "of": tally.expected,
    }
