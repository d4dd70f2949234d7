"""Puts each word in one alphabet. Latin, Cyrillic and Greek share many shapes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache

from etv_beam.text.alphabet import ACCENTS, TWINS
from etv_beam.text.scripts import CYRILLIC, GREEK, LATIN, OWN_SCRIPTS, script_of


def _pairs(seen: str, meant: str) -> dict[str, str]:
    return dict(zip(seen, meant, strict=True))


NEAR_TWINS = {
    LATIN: _pairs(
        "вгикмнптшчбьъдлцяфзэєУЗЛПГИЧЬЄαβγεηικνρςτυχω",
        "BrukMHnTwybbbanuRo3eeY3JnrN4bEaByenikvpctuxw",
    ),
    CYRILLIC: _pairs("mnurkbgwhdtvYNRUWDκπτφγηεδΛΔ", "тпигкьдшһдтуУИЯЦШДкптфупєбЛД"),
    GREEK: _pairs("avupkintxyewcsкптфбвиЛДУ", "ανυρκιητχγεωςςκπτφδβυΛΔΥ"),
}
"""For each script, the letter that is meant where one of another script was seen."""
SYMBOLS = frozenset("αβγδεθλμπσφχωΔΣΩ")
"""Greek letters that stand in any text, as in μm and ΔT."""
ONLY_IN_SOME = frozenset("IJSijs")
"""Twins of Cyrillic letters that Russian and Bulgarian lack."""
ALIEN = "\ufffd"
"""Takes the place of a letter that has no like in its word's script."""
# What it costs to take a word for a script's.
NEAR_COST, UNLIKELY_COST, ALIEN_COST = 1.0, 0.8, 4.0
OTHER_THAN_LINE_COST, RARE_SCRIPT_COST = 0.6, 1.5
RARE_SHARE, RARE_LETTER_SHARE = 0.04, 0.0025
PAGE_PULL = 1.5
"""In letters: what the page's script counts for in each line."""
_LOOSE_ACCENTS = dict.fromkeys(map(ord, ACCENTS))
LETTERS = re.compile(rf"(?:[^\W\d_ºª]|[{ACCENTS}])+")
CODE = re.compile(r"[a-z]\d|\d{3}[a-z]")
TONE_FIRST = re.compile("([\u0300\u0301\u0303\u0309])([\u0302\u0306])")
"""Our alphabet spells ế as é with a circumflex. Unicode has the tone last."""
MINUS = re.compile(r"^([(\[]?)[–—](?=[$€£¥.]?\d)")


def settle(lines: Sequence[Sequence[str]]) -> list[list[str]]:
    """A page's words, from the classes of our alphabet to the letters that they stand for."""
    evidence = [_evidence(" ".join(line)) for line in lines]
    page = sum(evidence, Counter[str]())
    main = max(OWN_SCRIPTS, key=page.__getitem__)
    rare = {s for s in OWN_SCRIPTS[1:] if s != main and page[s] < RARE_SHARE * page.total()}
    cyrillic = Counter(
        c for line in lines for w in line if set(_evidence(w)) == {CYRILLIC} for c in w.lower()
    ) if page[CYRILLIC] else Counter[str]()  # fmt: skip
    unlikely = {
        c for c in ONLY_IN_SOME if cyrillic[c.lower()] <= RARE_LETTER_SHARE * cyrillic.total()
    }
    settled = []
    for line, own in zip(lines, evidence, strict=True):
        usual = max(OWN_SCRIPTS, key=lambda s: own[s] * (s not in rare) + PAGE_PULL * (s == main))
        settled.append([_settle_word(word, usual, rare, unlikely) for word in line])
    return settled


def _evidence(text: str) -> Counter[str]:
    """The letters that only one script has."""
    return Counter(filter(None, map(_sole_script, text)))


@cache
def _sole_script(character: str) -> str | None:
    letter = unicodedata.normalize("NFD", character)[0]
    return None if any(letter in twins for twins in TWINS.values()) else script_of(letter)


def _settle_word(word: str, usual: str, rare: Collection[str], unlikely: Collection[str]) -> str:
    if usual == LATIN and word.isascii():
        return word
    # Codes such as A320 and x86 are Latin in any language.
    if any(map(str.isdigit, word)) and (word.isupper() or (word.isascii() and CODE.search(word))):
        usual = LATIN

    def in_one_script(run: re.Match[str]) -> str:
        options = []
        for script in OWN_SCRIPTS:
            letters, costs = zip(*(_in_script(c, script, usual) for c in run[0]), strict=True)
            cost = sum(costs) + UNLIKELY_COST * sum(
                c in unlikely for c in run[0] if script == CYRILLIC
            )
            cost += OTHER_THAN_LINE_COST * (script != usual) + RARE_SCRIPT_COST * (script in rare)
            options.append((cost, "".join(letters)))
        return min(options, key=lambda option: option[0])[1]

    text = LETTERS.sub(in_one_script, TONE_FIRST.sub(r"\2\1", unicodedata.normalize("NFD", word)))
    # An accent on nothing is a speck.
    return MINUS.sub(r"\1-", unicodedata.normalize("NFC", text).translate(_LOOSE_ACCENTS))


def _in_script(letter: str, script: str, usual: str) -> tuple[str, float]:
    if script_of(letter) in (script, None):
        return letter, 0.0
    if twin := TWINS.get(script, {}).get(letter):
        return twin, 0.0
    if letter in SYMBOLS and script == usual == LATIN:
        return letter, NEAR_COST / 4
    if near := NEAR_TWINS[script].get(letter):
        return near, NEAR_COST
    return ALIEN, ALIEN_COST
