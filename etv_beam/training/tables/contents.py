"""What a made-up table says, and which of its cells span."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from etv_beam.records.page import Cell
from etv_beam.training.tables.wording import CODES, UNITS, Maker, Wording

KINDS = (
    ("terms",) * 3
    + ("figures",) * 7
    + ("words",) * 5
    + ("mixed",) * 4
    + ("bill",) * 2
    + ("worksheet", "facts")
)


class Contents(NamedTuple):
    kind: str
    cells: list[Cell]
    """They cover the grid, and have no quads yet."""
    head_rows: int
    stressed: set[int]
    """The rows of sums, and those that head a group."""


def make_contents(wording: Wording, most_columns: int, most_rows: int, kind: str) -> Contents:
    chance = wording.chance
    makers = _columns(wording, kind, most_columns)
    has_head = not chance.one_in({"facts": 1.3, "bill": 4}.get(kind, 14))
    cells = list(_head(wording, len(makers), kind)) if has_head else []
    head_rows = max((cell.row + cell.row_span for cell in cells), default=0)
    count = chance.count(
        2 - (has_head and chance.one_in(3)), min(most_rows, 9 if kind == "words" else 30)
    )
    body, stressed = _body(wording, makers, kind, range(head_rows, head_rows + count))
    return Contents(kind, cells + body, head_rows, stressed)


def _columns(wording: Wording, kind: str, most: int) -> list[Maker]:
    chance = wording.chance
    label = wording.names(chance.count(1, 10))

    def anything() -> Maker:
        names = wording.names(chance.count(1, 5))
        return chance.choice((wording.figures(), wording.figures(CODES), names, names))

    others: list[Maker]
    if kind == "figures":
        shared = [wording.figures() for _ in range(chance.count(1, 4))]
        others = [shared[at % len(shared)] for at in range(chance.count(2, 12) - chance.one_in(3))]
        label = wording.series() if chance.one_in(6) else label
    elif kind == "words":
        others = [
            anything() if chance.one_in(3) else wording.passages()
            for _ in range(chance.count(1, max(most // 2, 1)))
        ]
        label = wording.passages() if chance.one_in(6) else label
    elif kind == "terms":
        others = [wording.terms() for _ in range(chance.count(1, 3) - 1)]
        label, others = wording.terms(), [*others, wording.names(chance.count(2, 14))]
    elif kind == "bill":
        amount = wording.figures((("#.##", "##.##"), ("$##.##", "$#,###.##"), ("###,##",)))
        others = [wording.figures((("#",), ("# x",), ("#.00",))), amount, amount, amount]
        others = others[chance.choice((0, 1, 3)) :][: chance.choice((3, 3, 4))]
    elif kind == "worksheet":
        others = [anything() if chance.one_in(4) else str for _ in range(chance.count(1, 5))]
    elif kind == "facts":
        mixed = [anything(), anything(), wording.passages()]
        others = [lambda: chance.choice(mixed)()]
    else:
        others = [anything() for _ in range(chance.count(2, 7))]
        if chance.one_in(3):
            others[chance.randrange(len(others))] = wording.passages()
    before = [chance.choice((wording.series(), anything()))] if chance.one_in(5) else []
    return [*before, label, *others][: max(most, 2)]


def _head(wording: Wording, width: int, kind: str) -> Iterator[Cell]:
    chance = wording.chance
    is_numeric = kind == "figures"
    heading = wording.names(chance.count(1, 8))
    lowest = wording.series() if is_numeric and chance.one_in(4) else heading
    unit = chance.choice((" ", "\n")) + wording.fill(*UNITS) if chance.one_in(5) else ""
    levels = 1 + (width > 2 and chance.one_in(2.5 if is_numeric else 8))
    levels += levels > 1 and width > 4 and chance.one_in(4)
    has_tall_cells, is_cornered = not chance.one_in(4), not chance.one_in(4)

    def over(row: int, start: int, stop: int) -> Iterator[Cell]:
        if stop - start > 1 and row < levels - 1:
            yield Cell(heading(), [], row, start, 1, stop - start, True)
            yield from parted(row + 1, start, stop)
            return
        for column in range(start, stop):
            text = lowest() + unit if column else heading() * is_cornered
            first = row if has_tall_cells else levels - 1
            yield from (Cell("", [], above, column, is_header=True) for above in range(row, first))
            yield Cell(text, [], first, column, levels - first, 1, True)

    def parted(row: int, start: int, stop: int) -> Iterator[Cell]:
        size = chance.choice((2, 2, 3, 4, stop - start))
        edges = [*range(start + (chance.one_in(4) and stop - start > 2), stop, size), stop]
        for a, b in pairwise(sorted({start, *edges})):
            yield from over(row, a, b)

    if has_title := chance.one_in(14):
        levels += 1
        yield Cell(wording.name(8), [], 0, 0, 1, width, True)
    yield from over(int(has_title), 0, 1)
    yield from parted(int(has_title), 1, width)


def _body(
    wording: Wording, makers: list[Maker], kind: str, rows: range
) -> tuple[list[Cell], set[int]]:
    chance, width = wording.chance, len(makers)
    blanks, blank = chance.among(0, 0, 0, 0.05, 0.15, 0.4), chance.choice(("", "", "\u2013", "n/a"))
    has_groups, groups_span = chance.one_in(5), chance.one_in(2)
    has_tall_labels, labels_span = width > 2 and chance.one_in(5), not chance.one_in(4)
    has_wide_cells = kind != "figures" and chance.one_in(10)
    sums = chance.count(1, 4) if kind == "bill" else int(kind == "figures" and chance.one_in(3))
    stop = rows.stop - sums * (len(rows) > sums + 1)
    cells: list[Cell] = []
    stressed, labelled = set(range(stop, rows.stop)), rows.start
    sum_column = chance.choice((0, width - 2)) if kind == "bill" else 0
    is_blank = kind == "worksheet" and not has_tall_labels and chance.one_in(2)
    filled = chance.randrange(rows.start, rows.stop) if is_blank else rows.stop
    for row in rows:
        texts = [blank if at and chance.random() < blanks else m() for at, m in enumerate(makers)]
        spans = dict.fromkeys(range(width), (1, 1))
        if row >= filled:
            texts = [""] * width
        elif row >= stop:
            texts = [text * (kind != "bill" or at == width - 1) for at, text in enumerate(texts)]
            texts[sum_column] = chance.choice(("Total", "Total", "Total:", wording.name(3)))
        elif row < labelled:
            texts[0] = ""
            if labels_span:
                del spans[0]
        elif has_groups and row < stop - 1 and row - 1 not in stressed and chance.one_in(3):
            texts = [wording.name(5) + chance.choice(("", "", ":"))] + [""] * (width - 1)
            spans = {0: (1, width)} if groups_span else spans
            stressed.add(row)
        elif has_tall_labels:
            labelled = min(row + chance.count(2, 5) - chance.one_in(5), stop)
            spans[0] = (labelled - row if labels_span else 1, 1)
        elif has_wide_cells and width > 2 and chance.one_in(3):
            spans = {0: (1, 1), 1: (1, width - 1)}
        cells += (Cell(texts[at], [], row, at, *span) for at, span in spans.items())
    return cells, stressed
