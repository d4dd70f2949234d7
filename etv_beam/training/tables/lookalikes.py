"""What else stands on a page, much of it in rows and columns. Each returns where it ends."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import cv2
import numpy as np

from etv_beam.structure.boxes import Box
from etv_beam.training.tables.paper import CENTRE, EM, JUSTIFIED, LEFT, RIGHT, Paper
from etv_beam.training.tables.wording import CODES, Wording


def paragraph(paper: Paper, wording: Wording, room: Box) -> float:
    return paper.flow(wording.sentences(8, 90), room, align=paper.chance.among(LEFT, JUSTIFIED))


def heading(paper: Paper, wording: Wording, room: Box) -> float:
    chance = paper.chance
    style = paper.body._replace(size=EM * chance.among(1, 1.2, 1.6), is_bold=not chance.one_in(4))
    if chance.one_in(3):
        paper.write(wording.fill("#", "#.#", "#."), room.left, room.top, style)
        room = room._replace(left=room.left + style.size * chance.uniform(2, 4))
    end = paper.flow(wording.name(7), room, style, chance.among(LEFT, LEFT, CENTRE))
    if chance.one_in(5):
        paper.line(room.left, end + 2, room.right, end + 2)
    return end


def letterhead(paper: Paper, wording: Wording, room: Box) -> float:
    lines = (
        paper.chance.choice((wording.names(5), wording.names(3), wording.figures(CODES)))()
        for _ in range(paper.chance.count(2, 6))
    )
    return paper.flow("\n".join(lines), room, align=paper.chance.among(CENTRE, CENTRE, LEFT))


def items(paper: Paper, wording: Wording, room: Box) -> float:
    """A list, references or notes."""
    chance, y = paper.chance, room.top
    mark = chance.choice(("•", "•", "\u2013", "{}.", "({})", "[{}]", "{}", "2.{}", "a)", "\u25a1"))
    indent, most, gap = EM * chance.uniform(1.8, 4), chance.count(3, 40), chance.among(0, 4, 10)
    for number in range(1, chance.count(3, 9)):
        if y + 2 * EM < room.bottom:
            paper.write(mark.format(number), room.left, y, paper.body)
            own = room._replace(left=room.left + indent, top=y)
            y = paper.flow(wording.sentences(most // 3, most), own) + gap
    return y


def contents(paper: Paper, wording: Wording, room: Box) -> float:
    chance, page, y = paper.chance, paper.chance.count(1, 200), room.top
    number, dots = (
        chance.choice(("", "{}", "{}.", "1.{}", "Chapter {}")),
        chance.choice(("", ".", ". ")),
    )
    indent = paper.width(number, paper.body) + EM * chance.uniform(0.5, 2) * bool(number)
    right = room.left + room.width * chance.among(1, 1, chance.uniform(0.5, 1))
    for at, y in enumerate(_lines(paper, room, chance.count(4, 25)), start=1):
        style = paper.body._replace(is_bold=chance.one_in(6))
        paper.write(number.format(at), room.left, y, style)
        title = paper.wrap(wording.name(7), right - room.left - indent - 4 * EM, style)[0]
        paper.write(title, room.left + indent, y, style)
        x = paper.placed[-1][1].right + EM / 2
        paper.write(dots * int((right - 2 * EM - x) / paper.width(dots or " ", style)), x, y, style)
        page += chance.count(1, 12) - 1
        paper.set([str(page)], Box(room.left, y, right, y), style, RIGHT)
    return y + EM


def form(paper: Paper, wording: Wording, room: Box) -> float:
    chance, end = paper.chance, room.top
    is_aligned, has_blanks, count = chance.one_in(1.5), chance.one_in(4), chance.count(2, 8)
    label_type = paper.body._replace(is_bold=chance.one_in(2))
    for side in side_by_side(room, chance.count(1, 2)):
        tab = side.left + min(side.width / 2, EM * chance.uniform(8, 14))
        for y in _lines(paper, side, count):
            paper.write(f"{wording.name(2)[:13]}:", side.left, y, label_type)
            x = max(paper.placed[-1][1].right + EM / 2, tab * is_aligned)
            value = chance.choice((wording.names(4), wording.figures(CODES)))()
            paper.set(
                paper.wrap(value, side.right - x, paper.body)[:1], Box(x, y, x, y), paper.body
            )
            if has_blanks:
                paper.line(x, y + EM + 1, side.right, y + EM + 1)
            end = max(end, y + EM)
    return end


def cards(paper: Paper, wording: Wording, room: Box) -> float:
    """Addresses, authors, lists or a slide's panels, side by side."""
    chance, kind = paper.chance, paper.chance.randrange(4)
    align, fill = chance.among(LEFT, LEFT, CENTRE), chance.choice((0, 0, 0, None, 230))
    title = paper.body._replace(size=EM * chance.among(1, 1, 1.3, 2), is_bold=chance.one_in(1.5))
    sides, ends = (
        side_by_side(room, chance.count(2, min(4, max(int(room.width / EM / 14), 2)))),
        [],
    )
    gap = chance.among(0, 0, EM)
    for side in sides:
        street = f"{wording.fill('##', '####')} {wording.name(2).title()}"
        town = f"{wording.name(1)}{wording.fill('', ', @@ #####', ' #####')}"
        text = (
            f"{wording.name(3).title()}\n{street}\n{town}",
            wording.sentences(12, 60),
            "\n".join(f"• {wording.name(6)}" for _ in range(chance.count(2, 7))),
            f"{wording.name(4)}\n{wording.name(3)}\n{wording.name(1).lower()}@mail.org",
        )[kind]
        top = paper.flow(wording.name(2), side, title, align) + gap
        ends.append(paper.flow(text, side._replace(top=top), align=align))
    for side in sides if fill != 0 else ():
        paper.frame(side._replace(bottom=max(ends)).grown(EM / 2), fill)
    return max(ends) + EM


def equations(paper: Paper, wording: Wording, room: Box) -> float:
    chance, y, first = paper.chance, room.top, paper.chance.count(1, 40)
    style = paper.body._replace(is_mathematical=chance.one_in(1.5))
    x, gap = room.left + room.width * chance.uniform(0, 0.3), EM * chance.between(0.3, 2)
    for at, y in enumerate(_lines(paper, room, chance.count(1, 5))):
        paper.write(wording.fill("x", "@#", "f(x)"), x, y, style)
        terms = (wording.fill("a", "#b", "(x", "y)", "@", "#") for _ in range(chance.count(2, 5)))
        paper.write("= " + chance.choice((" + ", " \u2212 ")).join(terms), x + EM + gap, y, style)
        paper.set([f"({first + at})"], room._replace(top=y), paper.body, RIGHT)
    return y + EM


def listing(paper: Paper, wording: Wording, room: Box) -> float:
    chance, y = paper.chance, room.top
    style, is_numbered = paper.body._replace(is_monospaced=True), chance.one_in(2)
    comments = room.left + room.width * chance.uniform(0.55, 0.7)
    for at, y in enumerate(_lines(paper, room, chance.count(3, 14)), start=1):
        paper.write(str(at) * is_numbered, room.left, y, style)
        code = chance.choice(("{} = {};", "{}({})", "if {} {{", "}}", "\\{}{{{}}}"))
        names = (wording.name(1).lower()[:6] for _ in range(2))
        paper.write(code.format(*names), room.left + EM * chance.among(2, 2, 4), y, style)
        if chance.one_in(3):
            paper.write(f"# {wording.name(2).lower()[:12]}", comments, y, style)
    return y + EM


def chart(paper: Paper, wording: Wording, room: Box) -> float:
    """Bars that stand or lie, or curves, with their scales, values and legend."""
    chance = paper.chance
    room = room._replace(bottom=min(room.bottom, room.top + EM * chance.uniform(14, 30)))
    if room.height < 12 * EM:
        return room.top
    style = paper.body._replace(size=EM * chance.uniform(0.65, 1))
    for side in side_by_side(room, 1 + (room.width > 40 * EM and chance.one_in(3))):
        lies = chance.one_in(3)
        left = side.left + (side.width * 0.35 if lies else 4 * EM)
        plot = Box(left, side.top + EM, side.right - 2 * EM, side.bottom - 5 * EM)
        if chance.one_in(4):
            paper.frame(plot, 225)
        _scale(paper, plot, lies)
        if chance.one_in(3):
            _legend(paper, wording, plot.grown(-EM)._replace(right=plot.left + 0.7 * plot.width))
        _series(paper, wording, plot, lies, side.left)
        for key in side_by_side(plot, chance.count(1, 4))[: chance.choice((0, 4, 4))]:
            paper.frame(Box(key.left, side.bottom - EM, key.left + 6, side.bottom - 4), 90)
            paper.write(wording.name(1), key.left + EM, side.bottom - 1.2 * EM, style)
        if chance.one_in(3):
            paper.frame(side.grown(2))
    return room.bottom


def _legend(paper: Paper, wording: Wording, room: Box) -> None:
    chance = paper.chance
    ys = [*_lines(paper, room, chance.count(2, 4))]
    for side in side_by_side(room, 1 + (room.width > 20 * EM)):
        for y in ys:
            paper.line(side.left, y + EM / 2, side.left + 2 * EM, y + EM / 2)
            paper.write(wording.name(1), side.left + 2.5 * EM, y, paper.body)
    if ys and chance.one_in(2):
        paper.frame(room._replace(bottom=ys[-1] + EM).grown(EM / 2))


def _scale(paper: Paper, plot: Box, lies: bool) -> None:
    chance = paper.chance
    has_two_scales = chance.one_in(4)
    step, unit = chance.choice((1, 5, 10, 20, 0.2, 500)), chance.choice(("", "", "%"))
    has_grid, has_walls, has_numbers = chance.one_in(2), chance.one_in(5), not chance.one_in(4)
    for at, share in enumerate(np.linspace(0, 1, chance.count(4, 8)).tolist()):
        x, y = plot.left + share * plot.width, plot.bottom - share * plot.height
        place = Box(x, plot.bottom + 4, x, 0) if lies else Box(0, y - EM / 2, plot.left - 5, 0)
        paper.set(
            [f"{at * step:g}{unit}" * has_numbers], place, paper.body, CENTRE if lies else RIGHT
        )
        if has_two_scales and not lies:
            paper.write(f"{at * 0.05:.2f}", plot.right + 3, y - EM / 2, paper.body)
        if (has_grid and lies) or has_walls or not at:
            paper.line(x, plot.top, x, plot.bottom, shade=170)
        if (has_grid and not lies) or has_walls or not at:
            paper.line(plot.left, y, plot.right, y, shade=170)


def _series(paper: Paper, wording: Wording, plot: Box, lies: bool, margin: float) -> None:
    chance = paper.chance
    style = paper.body._replace(size=EM * chance.uniform(0.65, 1))
    count = chance.count(3, max(int(plot.height / 1.5 / EM if lies else plot.width / 4 / EM), 3))
    label = wording.series() if chance.one_in(2) else wording.names(4 if lies else 2)
    value = wording.figures((("##",), ("##%",), ("#.#",), ("#,###",), ("",)))
    layers, is_full, is_curve = chance.count(1, 4), chance.one_in(2), not lies and chance.one_in(3)
    start, stop = (plot.top, plot.bottom) if lies else (plot.left, plot.right)
    rim = (stop - start) / count * chance.uniform(0.08, 0.3)
    before: list[tuple[float, float]] = []
    for a, b in pairwise(np.linspace(start, stop, count + 1).tolist()):
        shares = np.cumsum([0, *(chance.uniform(1, 4) for _ in range(layers))])
        shares *= (1 if is_full and layers > 1 else chance.uniform(0.3, 0.95)) / shares[-1]
        middle, points = (a + b) / 2, []
        for layer, (low, high) in enumerate(pairwise(shares.tolist())):
            bar = Box(
                a + rim, plot.bottom - high * plot.height, b - rim, plot.bottom - low * plot.height
            )
            if lies:
                bar = Box(
                    plot.left + low * plot.width, a + rim, plot.left + high * plot.width, b - rim
                )
            x, y = (bar.left + bar.right) / 2, (bar.top + bar.bottom) / 2
            if layers == 1 or is_curve:
                x, y = (bar.right + 1.5 * EM, y) if lies else (x, bar.top - EM)
            paper.set([value()], Box(x, y - EM / 2, x, y), style, CENTRE)
            points.append((middle, bar.top))
            if not is_curve:
                paper.frame(bar, 70 + 45 * layer)
        for ends in zip(before, points, strict=False) if is_curve else ():
            paper.line(*ends[0], *ends[1])
        before = points
        place = Box(a + 2, plot.bottom + 4, b - 2, plot.bottom + 3.5 * EM)
        if lies:
            place = Box(margin, middle - EM / 2, plot.left - 5, middle + 1.3 * EM)
        paper.flow(label(), place, style, RIGHT if lies else CENTRE)


def pies(paper: Paper, wording: Wording, room: Box) -> float:
    """With labels round them, or a legend beside them."""
    chance, radius = paper.chance, EM * paper.chance.uniform(3, 7)
    if room.height < 2 * radius + 7 * EM:
        return room.top
    y, has_legend = room.top + radius + 4 * EM, chance.one_in(2)
    for side in side_by_side(room, chance.count(1, max(int(room.width / radius / 4), 1))):
        paper.flow(wording.name(3), side, paper.body._replace(is_bold=True), CENTRE)
        x, angles = (
            side.left + side.width * 0.4,
            np.sort([chance.uniform(0, 360) for _ in range(6)]),
        )
        for at, (a, b) in enumerate(pairwise([*angles.tolist(), angles[0] + 360])):
            axes = round(radius), round(radius)
            cv2.ellipse(
                paper.picture, (round(x), round(y)), axes, 0, a, b, 50 + 30 * at, cv2.FILLED
            )
            place = (radius + 2 * EM * (not has_legend)) * np.exp(1j * np.radians(a + b) / 2)
            label = [wording.name(1), wording.fill("##%", "#.#%")]
            if has_legend:
                key = Box(x + radius + 2 * EM, y + (at - 3) * 1.5 * EM, side.right, room.bottom)
                paper.set([label.pop(0)], key, paper.body)
                place *= 0.7
            left, top = x + place.real, y + place.imag - EM
            paper.set(label, Box(left, top, left, top), paper.body, CENTRE)
    return y + radius + 3 * EM


def diagram(paper: Paper, wording: Wording, room: Box) -> float:
    """Boxes with lines between them."""
    chance, y = paper.chance, room.top
    count, fill = (
        chance.count(2, max(int(room.width / EM / 11), 2)),
        chance.choice((None, None, 210)),
    )
    height, gap, rim = (
        EM * chance.uniform(3, 5),
        EM * chance.uniform(1.5, 4),
        EM * chance.uniform(0, 1.5),
    )
    has_arrows = chance.one_in(2)
    for level in range(chance.count(1, 5)):
        if y + height > room.bottom:
            break
        for side in side_by_side(room, count if chance.one_in(1.5) else chance.count(1, count)):
            box = Box(side.left + rim, y, side.right - rim, y + height)
            paper.frame(box, fill)
            paper.flow(wording.name(4), box.grown(-EM / 2), align=CENTRE)
            if has_arrows:
                paper.line(box.right, y + EM, box.right + 2 * (EM + rim), y + height - EM)
            x = (box.left + box.right) / 2
            ends = (x, y, x + chance.among(0, 0, 20, -20), y - gap)
            paper.line(*(ends if level else (box.right, y + EM, box.right + EM + rim, y + EM)))
        y += height + gap
    if chance.one_in(3):
        paper.frame(room._replace(bottom=y - gap).grown(EM / 2))
    return y


def _lines(paper: Paper, room: Box, count: int) -> Iterator[float]:
    pitch = EM * paper.leading * paper.chance.among(1, 1, 1.3, 1.8)
    return (room.top + at * pitch for at in range(min(count, int(room.height / pitch))))


def side_by_side(room: Box, count: int) -> list[Box]:
    edges = np.linspace(room.left, room.right + 2 * EM, count + 1).tolist()
    return [room._replace(left=left, right=right - 2 * EM) for left, right in pairwise(edges)]


LOOKALIKES: tuple[Callable[[Paper, Wording, Box], float], ...] = (
    *(paragraph, paragraph, paragraph, paragraph, heading, heading, heading, items, items),
    *(
        contents,
        form,
        cards,
        cards,
        equations,
        listing,
        letterhead,
        chart,
        chart,
        chart,
        pies,
        diagram,
    ),
)
