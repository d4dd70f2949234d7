"""Random words, and the fonts that can set them."""

import logging
import re
import string
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TypeVar

from fontTools.ttLib import TTFont
from numpy.random import Generator
from PIL import ImageFont

from etv_beam.text.scripts import STOCK_MODELS, script_of
from etv_beam.training.recipe import Recipe

T = TypeVar("T")


def _span(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


MARKS = "-:&=*/+|"
ALPHABETS = {
    "latin": string.ascii_letters + string.digits + string.punctuation,
    "cyrillic": _span("\u0430", "\u044f"),
    "greek": _span("\u03b1", "\u03c9"),
    "arabic": _span("\u0627", "\u063a") + _span("\u0641", "\u064a"),
    "hebrew": _span("\u05d0", "\u05ea"),
    "devanagari": _span("\u0915", "\u0928") + _span("\u092a", "\u0930"),
    "thai": _span("\u0e01", "\u0e2e"),
    "han": "的一是在不了有和人这中大为上个国我以要他时来用们生到作地于出就分对成会可主发年",
    "hangul": "가나다라마바사아자차카타파하국민주의서울한글문화정보시간",
}
SHORT_WORDS = re.findall(
    r"\w+",
    "the of and to in a a is it I for on as at by be or an we no if so up are was not you all the"
    " with that this from has per new see one its can may any our out de la le et el und der",
)
PICTURE_FONTS = re.compile(
    r"symbol|math|dingbat|D050000L|emoji|icons|awesome|initials|keyboard|_K\.|dseg|music|orn|marlett|webding|wingding|outline|shadow",
    re.I,
)
ICON_FONTS = "FontAwesome*.otf"
DISPLAY_FONTS = "DSEG7[CM]*.ttf"
SLANTED = re.compile(r"ital|obli|slant|it$", re.I)
FONT_TRIES = 8
PRIVATE_USE = range(0xE000, 0xF900)
PLAIN_FONTS = re.compile(
    r"nimbus|liberation|dejavu|free|cmun(rm|bx|ti|tt|ss|sl)\.|courier|typewr|carlito|caladea|c059"
    r"|texgyre|lm(roman|sans|mono)1|pt[sfmnc]|oldstand|ocr|tahoma|p052|urw|roboto|opensans|lato|inter|linlib|charis|garamond|gillius|noto",
    re.I,
)
"""Times, Helvetica, Courier and their like, in which most of the world's text is set."""
FIXED_FONTS = re.compile(r".*(mono|cour|typewr|code)|ocr|cmuntt|hack|incons|anonym|3270", re.I)
"""Where a zero has a dot or a slash, or is only narrower than an O."""
HAND_FONTS = re.compile(
    r"breip|bwht|dkg|femke|humor|kristi|rufscript|delphine|steve|chilanka|purisa|tomson|comicneue",
    re.I,
)
NUMBER_PATTERNS = (
    *("#", "#", "##", "##", "###", "####", "#####", "#.##", "##.##", "#,###.##", "$##.##", "##%"),
    *("##/##/####", "####-##-##", "##:##", "(###)", "###-####", "@@-####", "@#", "#.", "(@)"),
    *("#/##/##", "##-##-##", "$#,###", "###,###", "#.#", "#.###", "@.", "@.@.", "########", "#)"),
)


def pick(rng: Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


class Lettering:
    """The fonts under a folder, a file that lists words, and maybe a file of running text."""

    def __init__(self, fonts: Path, words: Path, prose: Path | None = None) -> None:
        self._prose = prose.read_text("utf-8").split() if prose else []
        self._words = [
            word for word in words.read_text("utf-8").split() if word.isalpha() and word.isascii()
        ]
        paths = (p for p in sorted(fonts.rglob("*.[ot]t[fc]")) if not PICTURE_FONTS.search(p.name))
        self._covered = {path: frozenset(map(chr, _characters_of(path))) for path in paths}
        self._families = cache(self._families_with)
        self._scripts = [name for name, letters in ALPHABETS.items() if self._families(letters)]
        self._displays = sorted(fonts.rglob(DISPLAY_FONTS))
        self._icons = [
            (path, chr(code))
            for path in sorted(fonts.rglob(ICON_FONTS))
            for code in _characters_of(path)
            if code in PRIVATE_USE
        ]
        if "latin" not in self._scripts or not self._words:
            raise ValueError(f"synthetic text needs Latin fonts in {fonts} and words in {words}")

    def script(self, rng: Generator) -> str:
        return "latin" if rng.random() < 0.9 else pick(rng, self._scripts)

    def font(self, rng: Generator, script: str, size: float) -> ImageFont.FreeTypeFont:
        path = self._font_with(rng, ALPHABETS[script], PLAIN_FONTS, 0.5)
        return _load_font(path, round(size), self.is_shaped(ALPHABETS[script]))

    def font_for(
        self, rng: Generator, text: str, size: int, kind: re.Pattern[str], chance: float
    ) -> ImageFont.FreeTypeFont | None:
        """One that has all of the text's characters, and by `chance` a name of that `kind`."""
        rarest = ALPHABETS["latin"] if text.isascii() else max(text)
        for _ in range(FONT_TRIES if self._families(rarest) else 0):
            if self._covered[path := self._font_with(rng, rarest, kind, chance)].issuperset(text):
                return _load_font(path, size, self.is_shaped(text))
        return None

    def display_font(self, rng: Generator, size: int) -> ImageFont.FreeTypeFont | None:
        """Seven segments a digit."""
        return _load_font(pick(rng, self._displays), size, False) if self._displays else None

    @staticmethod
    def is_shaped(text: str) -> bool:
        """Shaping is slow, and our own scripts do without it."""
        return any(script_of(character) in STOCK_MODELS for character in text)

    def _font_with(
        self, rng: Generator, letters: str, kind: re.Pattern[str], chance: float
    ) -> Path:
        of_kind = rng.random() < chance and self._families(letters, kind)
        family = pick(rng, of_kind or self._families(letters))
        # Half of the files slant, but far less of the world's text does.
        return min(pick(rng, family), pick(rng, family), key=lambda p: bool(SLANTED.search(p.stem)))

    def _families_with(self, letters: str, kind: re.Pattern[str] | None = None) -> list[list[Path]]:
        """Files by family, so that one with fifty weights does not crowd out the rest."""
        families = defaultdict(list)
        for path, covered in self._covered.items():
            if covered.issuperset(letters) and (not kind or kind.match(path.name)):
                family = re.split("[-_ ]", path.stem)[0].lower()
                # Each of these stands in for one of the few fonts that most documents use.
                is_common = family.startswith(("liberation", "nimbus", "texgyre", "free", "dejavu"))
                families[family if is_common else family[:7]].append(path)
        return list(families.values())

    def icon(self, rng: Generator, size: float) -> tuple[str, ImageFont.FreeTypeFont]:
        """A picture the size of a letter, or a bullet where there is no font of icons."""
        if not self._icons:
            return "\u2022", self.font(rng, "latin", size)
        path, character = pick(rng, self._icons)
        return character, _load_font(path, round(size), False)

    def phrase(self, rng: Generator, count: int) -> list[str]:
        """Words as they follow one another in the running text, or else at random."""
        if len(self._prose) <= count:
            return [punctuate(rng, self.word(rng, "latin")) for _ in range(count)]
        start = rng.integers(len(self._prose) - count)
        return self._prose[start : start + count]

    def word(self, rng: Generator, script: str, numbers: float = 0.1) -> str:
        """A word in `script`, or with chance `numbers` an amount, a date or a code."""
        if script != "latin":
            return "".join(pick(rng, ALPHABETS[script]) for _ in range(rng.integers(2, 8)))
        if rng.random() < numbers:
            return fill(rng, pick(rng, NUMBER_PATTERNS))
        kind = rng.random()
        if kind < 0.01:
            return fill(rng, "".join(pick(rng, "##@@@-") for _ in range(rng.integers(10, 40))))
        if kind < 0.02:
            pattern = pick(rng, ("www.{}.com", "{}@{}.org", "{}-{}", "{}/{}", "{}_{}", "{}'s"))
            return pattern.format(pick(rng, self._words), pick(rng, self._words))
        if kind < 0.2:
            return str(pick(rng, SHORT_WORDS))
        if kind < 0.65 and self._prose:
            word = pick(rng, self._prose)
            if word.isalpha() and word.isascii():
                return word
        return min(pick(rng, self._words), pick(rng, self._words), key=len)


def lettering_for(recipe: Recipe) -> Lettering | None:
    return Lettering(recipe.fonts, recipe.words, recipe.prose) if recipe.synthetic else None


def punctuate(rng: Generator, word: str) -> str:
    chance = rng.random()
    if chance < 0.015:
        return pick(rng, MARKS)
    if chance < 0.035:
        return pick(rng, ("({})", '"{}"', "[{}]")).format(word)
    return word + pick(rng, "..,,,:;?") if chance < 0.16 else word


def fill(rng: Generator, pattern: str) -> str:
    choices = {"#": string.digits, "@": string.ascii_uppercase}
    return "".join(pick(rng, choices.get(character, character)) for character in pattern)


@lru_cache(maxsize=2500)
def has_lower_case(font: ImageFont.FreeTypeFont) -> bool:
    """Not so in fonts of capitals and small capitals, whose "p" has no tail."""
    return font.getbbox("p")[3] >= font.getbbox("n")[3] + 0.07 * font.size


@lru_cache(maxsize=2500)
def _load_font(path: Path, size: int, is_shaped: bool) -> ImageFont.FreeTypeFont:
    layout = None if is_shaped else ImageFont.Layout.BASIC
    return ImageFont.truetype(path, size, layout_engine=layout)


def _characters_of(path: Path) -> Collection[int]:
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    with TTFont(path, fontNumber=0, lazy=True) as font:
        return dict(font.getBestCmap() or {})
