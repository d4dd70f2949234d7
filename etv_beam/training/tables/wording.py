"""Made-up text. The network sees only a word's shape, so none of it need make sense."""

import re
import string
from collections.abc import Callable, Sequence

from etv_beam.training.tables.paper import Chance

NUMBERS = (
    *(
        ("#", "##"),
        ("#", "##", "###"),
        ("##.#", "#.#"),
        ("#.##", "##.##"),
        ("0.###",),
        ("##%", "#%"),
    ),
    *(("#,###", "##,###", "###", "#,###,###"), ("##.#%", "#.#%"), ("# ###", "## ###", "###")),
    *(
        ("#,###", "(###)", "##,###", "(#,###)"),
        ("-#.##", "#.##", "0.##**"),
        ("$##.##", "$#,###.##"),
    ),
    *(("$ ###", "$ #,###"), ("##.# ± #.#",), ("## (##.#)", "# (#.#)"), ("#.## (#.##-#.##)",)),
    *(("## kg", "### kg"), ("#.# mL", "## mL"), ("##,## €", "###,## €"), ("##-##", "< ##", "> ##")),
    *(("#.## \u00d7 10#",), ("#.##E-0#",), ("## %",), ("#.##", "##.##", "###.##")),
)
CODES = (
    *(("##/##/20##",), ("20##-##-##",), ("## May 20##", "# June 19##"), ("19##", "20##")),
    *(("@@-####",), ("@#", "@##"), ("@@@", "@@@@"), ("##:##",), ("#############",), ("@", "@@")),
    *(("Yes", "No"), ("X", "", ""), ("\u2713", "", "\u2013"), ("High", "Low", "Very low")),
)
UNITS = ("(%)", "(n)", "($)", "(in millions)", "£m", "US$'000", "(mg/L)", "%", "(N = ###)")
CASES: tuple[Callable[[str], str], ...] = (
    *[str.capitalize] * 5,
    *[str.title] * 3,
    str.lower,
    str.upper,
)

Maker = Callable[[], str]


class Wording:
    def __init__(self, chance: Chance, prose: Sequence[str]) -> None:
        self.chance, self._prose = chance, prose

    def words(self, least: int, most: int) -> str:
        count = self.chance.count(least, most)
        start = self.chance.randrange(len(self._prose) - count)
        return " ".join(self._prose[start : start + count])

    def sentences(self, least: int, most: int) -> str:
        text = self.words(least, most).rstrip(string.punctuation)
        return f"{text[:1].upper()}{text[1:]}."

    def name(self, most: int = 3) -> str:
        words = re.findall(r"[^\W\d_]+", self.words(most + 4, most + 4))
        while words and len(words[0]) < 4:
            words.pop(0)
        words = words[: self.chance.count(1, most)]
        while words and len(words[-1]) < 4:
            words.pop()
        return " ".join(words).capitalize() or "Other"

    def fill(self, *patterns: str) -> str:
        options = {"#": string.digits, "@": string.ascii_uppercase}
        return "".join(self.chance.choice(options.get(c, c)) for c in self.chance.choice(patterns))

    def names(self, most: int) -> Maker:
        case = self.chance.choice(CASES)
        return lambda: case(self.name(most))

    def figures(self, kinds: Sequence[Sequence[str]] = NUMBERS) -> Maker:
        patterns = self.chance.choice(kinds)
        return lambda: self.fill(*patterns)

    def passages(self) -> Maker:
        """A sentence or several, or a list."""
        chance = self.chance
        most, bullet = chance.count(6, 45), chance.choice(("", "", "", "• ", "- "))
        items, stop = chance.choice((1, 1, 3)) + 2 * bool(bullet), chance.choice((None, -1))
        case, joint = chance.choice((str, str, str.lower)), chance.choice(("\n", "\n", "\n\n"))
        return lambda: joint.join(
            bullet + case(self.sentences(most // 4 + 1, most))[:stop]
            for _ in range(chance.count(1, items))
        )

    def terms(self) -> Maker:
        """Symbols, or names from a program."""
        form = self.chance.choice(
            ("{}", "{}", "{}_{}", "{}()", "-{:.1}", "{:.1}", "{:.2}", "{} {}")
        )
        case = self.chance.choice((str.lower, str.lower, str.upper, str))
        return lambda: case(form.format(self.name(1), self.name(1)))

    def series(self) -> Maker:
        chance = self.chance
        start, form = chance.choice(((1, "{}"), (1, "{}."), (1995, "{}"), (2016, "{}"), (1, "Q{}")))
        numbers = iter(range(start, start + 999, chance.choice((1, 1, 1, 5))))
        return lambda: form.format(next(numbers))
