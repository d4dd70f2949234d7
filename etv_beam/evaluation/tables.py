"""A document's tables against its labels: by which cells are neighbours, and by TEDS."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress, pairwise, product
from statistics import fmean, harmonic_mean

from etv_beam.evaluation.scores import Tally, fold
from etv_beam.evaluation.teds import teds
from etv_beam.imaging import geometry
from etv_beam.records.page import Cell, Word

Tables = Sequence[Sequence[Cell]]


def with_words(cells: Sequence[Cell], words: Sequence[Word]) -> list[Cell]:
    """Each with the words whose centres it holds, for labels that have no text."""
    centres = geometry.unflatten(word.quad for word in words).mean(axis=1)
    bounds = geometry.bounds(geometry.unflatten(cell.quad for cell in cells))[:, None]
    holds = ((bounds[..., :2] <= centres) & (centres <= bounds[..., 2:])).all(axis=2)
    return [
        cell._replace(text=" ".join(word.text for word in compress(words, own)))
        for cell, own in zip(cells, holds, strict=True)
    ]


def score_tables(found: Tables, readings: Iterable[Tables]) -> Tally:
    """For one document, against the reading of it that suits best. Finding the tables counts."""
    ours = _neighbours(found)
    tallies = (
        Tally((ours & t).total(), ours.total(), t.total()) for t in map(_neighbours, readings)
    )
    return max(tallies, key=lambda tally: tally.f)


def similarities(found: Tables, readings: Iterable[Tables]) -> list[float]:
    """The TEDS of each labelled table, which is 0 if it was not found."""
    return max((_similarities(found, expected) for expected in readings), key=_mean)


def _similarities(found: Tables, expected: Tables) -> list[float]:
    """Tables pair off one to one, those with the most words in common first."""
    ours, theirs = ([_words(table) for table in tables] for tables in (found, expected))
    shares = {
        (i, j): (a & b).total() / (a | b).total()
        for (i, a), (j, b) in product(enumerate(ours), enumerate(theirs))
        if a & b
    }
    pairs: dict[int, int] = {}
    for i, j in sorted(shares, key=lambda pair: -shares[pair]):
        if j not in pairs and i not in pairs.values():
            pairs[j] = i
    return [teds(found[pairs[j]], table) if j in pairs else 0.0 for j, table in enumerate(expected)]


def _words(table: Sequence[Cell]) -> Counter[str]:
    return Counter(fold(word) for cell in table for word in cell.text.split())


def _mean(values: list[float]) -> float:
    return fmean(values or [0])


def by_document(tallies: Sequence[Tally]) -> dict[str, float]:
    """As the competition averages: each document weighs the same."""
    precision, recall = fmean(t.precision for t in tallies), fmean(t.recall for t in tallies)
    return {"precision": precision, "recall": recall, "f": harmonic_mean([precision, recall])}


def _neighbours(tables: Tables) -> Counter[tuple[str, str, str]]:
    """Each cell with the next one to its right and below it, by their letters and digits."""
    pairs: Counter[tuple[str, str, str]] = Counter()
    for table in tables:
        # A dash for a missing value is a cell too, however it is spelt.
        cells = [cell for cell in table if cell.text.strip()]
        lanes = defaultdict(list)
        for at, cell in enumerate(cells):
            for row in range(cell.row, cell.row + cell.row_span):
                lanes["across", row].append((cell.column, at))
            for column in range(cell.column, cell.column + cell.column_span):
                lanes["down", column].append((cell.row, at))
        links = {
            (way, a, b)
            for (way, _), lane in lanes.items()
            for (_, a), (_, b) in pairwise(sorted(lane))
        }
        pairs.update((way, fold(cells[a].text), fold(cells[b].text)) for way, a, b in links)
    return pairs
