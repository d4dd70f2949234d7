"""Made-up reports, papers, slides and bills, whose tables are known."""

from collections.abc import Sequence

from etv_beam.structure.boxes import Box
from etv_beam.training.tables.contents import KINDS, make_contents
from etv_beam.training.tables.lookalikes import (
    LOOKALIKES,
    chart,
    form,
    heading,
    letterhead,
    side_by_side,
)
from etv_beam.training.tables.paper import CENTRE, EM, LEFT, RIGHT, Chance, Paper
from etv_beam.training.tables.typesetting import TableSetter
from etv_beam.training.tables.wording import Wording

SIZES = ((56, 60), (56, 60), (66, 50), (48, 45), (85, 42), (60, 30), (32, 55), (56, 24))
"""In the type's size."""
MIN_ROOM = 5 * EM
TABLE_ONE_IN = 2.6


def make_page(seed: int, prose: Sequence[str]) -> Paper:
    chance = Chance(seed)
    width, height = (EM * side for side in chance.choice(SIZES))
    paper, wording = Paper(chance, width, height), Wording(chance, prose)
    room = Box(0, 0, width, height).grown(-3 * EM)
    if width < 40 * EM and chance.one_in(1.5):
        _receipt(paper, wording, room)
        return paper
    if chance.one_in(3):
        _margins(paper, wording, room)
    if width > 50 * EM and chance.one_in(3):
        if chance.one_in(2):
            above = room._replace(bottom=room.top + room.height * chance.uniform(0.2, 0.6))
            _fill(paper, wording, above)
            room = room._replace(top=above.bottom + EM)
        x = room.left + room.width * chance.among(0.5, 0.5, 0.35, 0.65)
        gutter = EM * chance.uniform(0.6, 2)
        _fill(paper, wording, room._replace(right=x - gutter))
        room = room._replace(left=x + gutter)
    _fill(paper, wording, room)
    return paper


def _receipt(paper: Paper, wording: Wording, room: Box) -> None:
    chance = paper.chance
    paper.body = paper.body._replace(is_monospaced=chance.one_in(2))
    for part in letterhead, form, _bill, chance.choice((_bill, form)), letterhead:
        if room.height > MIN_ROOM and not chance.one_in(6):
            top = part(paper, wording, room) + EM * chance.between(0.2, 1.5)
            if chance.one_in(3):
                paper.line(room.left, top - 2, room.right, top - 2)
            room = room._replace(top=top)


def _bill(paper: Paper, wording: Wording, room: Box) -> float:
    setter = TableSetter(
        paper, make_contents(wording, 4, 12, "bill"), ("none", "head", "three rules")
    )
    return setter.set(room) or room.top


def _margins(paper: Paper, wording: Wording, room: Box) -> None:
    for y, rule in (EM / 2, 2 * EM), (room.bottom + 1.5 * EM, room.bottom + EM):
        paper.set([wording.name(5)], room._replace(top=y), paper.body)
        paper.set([wording.fill("##", "Page #")], room._replace(top=y), paper.body, RIGHT)
        if paper.chance.one_in(2):
            paper.line(room.left, rule, room.right, rule)


def _fill(paper: Paper, wording: Wording, room: Box) -> None:
    chance = paper.chance
    while room.height > MIN_ROOM:
        if chance.one_in(TABLE_ONE_IN * 8) and room.width > 40 * EM:
            sides = side_by_side(room, 2)
            end = max(chance.choice((_table, _table, chart))(paper, wording, s) for s in sides)
        elif chance.one_in(TABLE_ONE_IN):
            end = _table(paper, wording, room) + EM * 0.4
        else:
            end = chance.choice(LOOKALIKES)(paper, wording, room)
        room = room._replace(top=end + EM * chance.between(0.5, 2.5))
        if paper.tables and chance.one_in(7):
            return


def _table(paper: Paper, wording: Wording, room: Box) -> float:
    """With its caption and its notes."""
    chance = paper.chance
    caption = wording.fill("Table #.", "Table #:", "Table #.#", "TABLE #\n", "Exhibit #:")
    caption += " " + wording.sentences(3, 25)
    style = paper.body._replace(is_bold=chance.one_in(3))
    align, place = (
        chance.among(LEFT, LEFT, CENTRE),
        chance.choice(("above", "above", "below", "", "")),
    )
    count, top = len(paper.placed), room.top
    if place == "above":
        top = paper.flow(caption, room, style, align) + EM * chance.between(0.2, 1.2)
    elif chance.one_in(3):
        top = heading(paper, wording, room) + EM * chance.between(0.4, 1.5)
    most = int(room.width / EM / 5), max(int(room.height / EM / 1.3), 3)
    contents = make_contents(wording, *most, chance.choice(KINDS))
    if (end := TableSetter(paper, contents).set(room._replace(top=top))) is None:
        del paper.placed[count:]
        return room.top
    below = room._replace(top=end + EM * chance.between(0.2, 1.2))
    if place == "below":
        return paper.flow(caption, below, style, align)
    if chance.one_in(3):
        note = f"{wording.fill('Source:', 'Note:', '*', 'a', '(1)')} {wording.sentences(3, 30)}"
        return paper.flow(note, below, paper.body._replace(size=EM * chance.among(0.75, 1)))
    return end
