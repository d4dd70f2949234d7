"""What a synthetic line says."""

import re
import string

from numpy.random import Generator

from etv_beam.text.alphabet import ACCENTED, LETTERS, SIGNS, SUPERSCRIPTS, SYMBOLS
from etv_beam.training.synthetic.figures import RAISED_LETTERS, code, figure
from etv_beam.training.synthetic.languages import Languages
from etv_beam.training.synthetic.lettering import Lettering, fill, pick, punctuate

LOOKALIKES = (*["rn"] * 3, *["m"] * 2, "rm", "nn", "ri", "in", "cl", "d", "li", "h", "e", "c", "")
COMPOUNDS = (
    *("{}.{}", "{}.{}", "{}({})", "{}/{}", "{}-{}", "{}-{}", "{}_{}", "{}_{}", "{}:{}", "{}&{}"),
    *("{}{}", "{}@{}.org", "https://{}.{}", "/{}?{}=", "{}[{}];", "--{}={}", "{}->{}", "<{}>{}"),
    *("{}\u2014{}", "{}\\{}", "__{}__.{}", "{{{}}},{}", "{}'s {}", "{}\u2122 {}", "{}® {}"),
)
FOOTNOTES = (
    *("{word}{mark}", "{word}{mark}", "{word}.{mark}", "{word},{mark}", "{word}{mark},"),
    *("{word}).{mark}", "{word} ({mark})", "{mark} {word}", "{mark}{word}"),
)
OVERHANGING = ("of", "of", "of", "if", "If", "off", "half", "auf", "Staff", "Chief")
LONE = ("a", "i", "I", "o", "w", "z", "e", "y", "A", "&", "$", "$", "$", "S", "%", "#", "=", "@")
INITIALS = ("@. @.", "@. @.", "@.", "@.@.", "Dr. @.", "Mr. @. @.", "@. @. @.", "No.")
WRITTEN = ("#/#/##", "##/##/##", "#-##-##", "#", "##", "###", "#####", "#.##", "$###", "###-####")
NARROW_PAIRS = ("ll", "il", "li", "ii", "ti", "tt", "ft", "lt", "rt", "ij", "ff", "fi")
BULLETS = "••••●▪■◦–—-*·"


def printed_words(rng: Generator, lettering: Lettering, languages: Languages | None) -> list[str]:
    count, kind = pick(rng, (1, 1, 2, 2, 2, 3, 3)), rng.random()
    if kind < 0.25:
        words = [figure(rng) for _ in range(1 + (count == 2))]
        if rng.random() < 0.25:
            words.insert(rng.integers(2), _phrase(rng, lettering, languages, 1)[0])
    elif kind < 0.275:
        words = [code(rng)]
    elif kind < 0.295:
        words = [pick(rng, LONE), *_phrase(rng, lettering, languages, 1)[: count - 1]]
    elif kind < 0.31:
        words = [fill(rng, pick(rng, INITIALS)), _name(rng, lettering)]
    elif kind < 0.42:
        words = [_word(rng, lettering, is_print=True) for _ in range(min(count, 2))]
    else:
        words = _phrase(rng, lettering, languages, count)
    if kind > 0.97:  # a footnote's mark
        mark = pick(rng, ("", "", "", *SUPERSCRIPTS[1:6])) + pick(rng, SUPERSCRIPTS)
        mark = pick(rng, RAISED_LETTERS[:4]) if rng.random() < 0.12 else mark
        at = rng.integers(len(words))
        words[at] = pick(rng, FOOTNOTES).format(word=words[at], mark=mark)
    elif kind > 0.95:
        words[-1] += pick(rng, ("", ",", ",", ".", ":")) + " " + figure(rng)
    elif kind > 0.93:  # a form's label
        words[0] += ":"
    if (start := rng.random()) < 0.04:
        words.insert(0, pick(rng, BULLETS if start < 0.02 else OVERHANGING))
    return " ".join(words).split()


def written_words(rng: Generator, lettering: Lettering) -> list[str]:
    """What people fill into a form."""
    kind, count = rng.random(), pick(rng, (1, 1, 2))
    if kind < 0.4:
        return [fill(rng, pick(rng, WRITTEN)) if kind < 0.3 else figure(rng)]
    if kind < 0.65:
        return [_name(rng, lettering) for _ in range(count)]
    return [word.upper() if kind < 0.75 else word for word in lettering.phrase(rng, count)]


def sign_words(rng: Generator, lettering: Lettering, languages: Languages | None) -> list[str]:
    if languages and rng.random() < 0.07:
        return [word.upper() if rng.random() < 0.5 else word for word in languages.phrase(rng, 1)]
    return [_word(rng, lettering, is_print=False) for _ in range(1 + (rng.random() < 0.06))]


def _name(rng: Generator, lettering: Lettering) -> str:
    return lettering.word(rng, "latin", numbers=0).capitalize()


def _phrase(
    rng: Generator, lettering: Lettering, languages: Languages | None, count: int
) -> list[str]:
    if languages and rng.random() < 0.72:
        return languages.phrase(rng, count)
    text, kind = " ".join(lettering.phrase(rng, count)), rng.random()
    text = _typeset(text) if rng.random() < 0.5 else text
    if kind < 0.15:
        return [_with_lookalikes(rng, word) for word in text.split()]
    return (text.upper() if kind > 0.8 else text).split()


def _with_lookalikes(rng: Generator, word: str) -> str:
    """Blur teaches the model to guess "m" for "rn"; these words teach it to look."""
    if not word.isalpha() or word.isupper():
        return word
    at = rng.integers(1, len(word) + 1)
    added = pick(rng, NARROW_PAIRS if rng.random() < 0.3 else LOOKALIKES)
    return word[:at] + added + word[at:] + pick(rng, ("", "", *"..,,:;"))


def _typeset(text: str) -> str:
    """With a printer's quotes and dashes."""
    text = re.sub(r"(?<![^\s(])'", "\u2018", text).replace("'", "\u2019")
    text = re.sub(r'(?<![^\s(])"', "\u201c", text).replace('"', "\u201d")
    return text.replace("--", "\u2014")


def _word(rng: Generator, lettering: Lettering, is_print: bool) -> str:
    kind = rng.random()
    if kind < 0.05:
        letters = string.ascii_letters + 2 * string.digits + string.punctuation
        letters += (ACCENTED + LETTERS[:15]) * (is_print and kind < 0.02)
        return "".join(pick(rng, letters) for _ in range(rng.integers(1, 8)))
    word = lettering.word(rng, "latin", numbers=0.2 if is_print else 0.1)
    if is_print and kind > 0.6:
        word = pick(rng, COMPOUNDS).format(word, lettering.word(rng, "latin", numbers=0.3))
    elif is_print and kind < 0.25:
        sign = pick(rng, SIGNS + SYMBOLS + SUPERSCRIPTS)
        return pick(rng, ("{0}{1}", "{1}{0}", "{0} {1}", "{1} {0}")).format(word, sign)
    word = pick(rng, (str.upper, str.capitalize, str, str if is_print else str.upper))(word)
    return punctuate(rng, word) if is_print or rng.random() < 0.2 else word
