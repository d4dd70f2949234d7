"""Amounts, dates and codes, written in the ways of many countries."""

import string

from numpy.random import Generator

from etv_beam.text.alphabet import SUPERSCRIPTS
from etv_beam.training.synthetic.lettering import fill, pick

SEPARATORS = (*[",."] * 5, *[".,"] * 2, *[" ,"] * 2, " .", "'.")
"""Between thousands, and before decimals."""
NEGATIVES = (*["-{}"] * 6, *["\u2212{}"] * 2, "- {}", "({})", "({})", "{}-", "+{}", "+ {}")
UNITS = (
    *("${}", "${}", "$ {}", "€{}", "{} €", "{}€", "£{}", "¥{}", "₹{}", "{} ₽", "{}¢", "₺{}", "₩{}"),
    *("{}%", "{}%", "{}%", "{} %", "{}*", "{}**", "<{}", ">{}", "≤{}", "≥ {}", "±{}", "± {}"),
    *("{} kg", "{} m²", "{}°", "{} °C", "{}x", "{} ×", "{} µm", "{}‰", "RM {}", "{} EUR", "{} CR"),
    *("#{}", "№ {}", "§ {}", "{},", "{}.", "{};", "[{}]", "{}½", "≈{}", "= {}", "{} ₴", "@{}"),
)
PATTERNS = (
    *("##/##/####", "##.##.####", "####-##-##", "#/#/##", "##-##-##", "##:##", "##:##:##", "#.#.#"),
    *("(###) ###-####", "+## ## ### ##", "## ## ## ##", "#### #### ####", "@@## #### ####", "#)"),
    *("19##", "20##", "20##-##", "19##\u201320##", "##\u2013##", "#-#", "##/##", "#.##E-0#", "(#)"),
    *("@@-#####", "@@@####/##", "########", "#############", "@#@ #@#", "****####", "#:#", "#."),
    *("-", "\u2013", "\u2014", "..", "...", "*", "n/a", "N/A", "x", "+", "0.00", "0", "1", "100.0"),
    *(
        "#",
        "#",
        "#",
        "##",
        "#.#",
        "#.#",
        "-#",
        "†",
        "‡",
        "(X)",
        "*#.#",
        "*\u2013#.#",
        "#,###",
        "11#",
    ),
)
SERIES = (
    *(
        "##, 20##",
        "#, 19##",
        "##, 20##",
        "20##, 20##,",
        "#, #, #",
        "##, ##",
        "##, ###",
        "#.#, #.##",
    ),
    *(
        "(20##, 19##)",
        "##; ##",
        "#. ##",
        "##: ##",
        "@@ 20##",
        "@@@, 19##",
        "## ###",
        "# ###",
        "# #",
    ),
    *("#ᵗʰ", "1#ᵗʰ", "1ˢᵗ", "2ⁿᵈ", "3ʳᵈ", "#1ˢᵗ", "1ᵉʳ", "#ᵉ"),
)
"""Figures that a space parts, and ordinals."""
RAISED_LETTERS = "ᵃᵇᶜᵈᵉʰⁿʳˢᵗ"
CONFUSABLE = "0O1Il5S8B2Z6G"
PASSPORT = string.ascii_uppercase + 2 * string.digits


def figure(rng: Generator) -> str:
    kind = rng.random()
    if kind < 0.36:
        return fill(rng, pick(rng, PATTERNS if kind < 0.26 else SERIES))
    text = amount(rng)
    if rng.random() < 0.25:
        text = pick(rng, UNITS).format(text)
    if rng.random() < 0.22:
        text = pick(rng, NEGATIVES).format(text)
    return text + pick(rng, SUPERSCRIPTS[1:4] * 2 + SUPERSCRIPTS) * (kind > 0.98)


def amount(rng: Generator) -> str:
    thousands, point = list(pick(rng, SEPARATORS))
    length, decimals = pick(rng, (1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7)), pick(rng, "0000112223")
    # Runs of one digit are common, and are where CTC drops one.
    digits = pick(rng, (string.digits, string.digits, string.digits + "0" * 12 + "1" * 6))
    whole, part = ("".join(pick(rng, digits) for _ in range(int(n))) for n in (length, decimals))
    whole = f"{int(whole):,}".replace(",", thousands if rng.random() < 0.75 else "")
    if part and point == "." and rng.random() < 0.04:
        whole = ""
    return whole + point + part if part else whole


def code(rng: Generator) -> str:
    """A serial number, a hash, or part of a passport's machine-readable line."""
    text = list(_code(rng, int(rng.integers(4, 18))))
    # Side by side, they teach the model to tell them by the font's own shapes.
    pair = pick(rng, ("O0", "O0", "O0", "I1", "", "", "", ""))
    for at, letter in zip(rng.permutation(len(text)), pair, strict=False):
        text[at] = letter
    return "".join(text)


def _run(rng: Generator) -> str:
    """Letters or digits. Where one run meets the next, only its shape tells an O from a zero."""
    letters = pick(rng, (string.ascii_uppercase + "O" * 7 + "II", string.digits + "001"))
    run = "".join(pick(rng, letters) for _ in range(rng.integers(1, 8)))
    return run + "<" * pick(rng, (0, 0, 0, 0, 0, 0, 1, 2, 2, 6, 14))


def _code(rng: Generator, length: int) -> str:
    if rng.random() < 0.45:
        return "".join(_run(rng) for _ in range(25))[rng.integers(8) :][:length]
    letters = pick(rng, (PASSPORT, PASSPORT + "--/", "0123456789abcdef", PASSPORT + CONFUSABLE * 2))
    return "".join(pick(rng, letters) for _ in range(length))
