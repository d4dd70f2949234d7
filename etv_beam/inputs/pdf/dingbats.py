"""Check boxes, ticks and bullets in fonts of symbols, which files give the codes of letters."""

import re
from collections.abc import Iterable
from ctypes import cast

import pypdfium2.raw as raw

from etv_beam.inputs.pdf.characters import Characters
from etv_beam.inputs.pdf.styles import font_name

PRIVATE_USE = 0xF000
"""Added to a symbol's code by Windows, and by the files that are made there."""
SYMBOLS = {
    re.compile(r"(?i)wingdings[- ]?2"): dict(zip(b"OPQRST\xa3", "✗✓☒☑☒☒☐", strict=True)),
    re.compile(r"(?i)wingdings(?![- ]?\d)"): dict(
        zip(
            b"lmnopqruvx\x9f\xa1\xa4\xa7\xa8\xd8\xfb\xfc\xfd\xfe",
            "●○■□□❑❒◆❖☒•○◉▪□➢✗✓☒☑",
            strict=True,
        )
    ),
    re.compile(r"(?i)symbol(mt)?$"): {PRIVATE_USE + 0xB7: "•"},
}


def spell_dingbats(characters: Characters, fonts: Iterable[int]) -> None:
    """Give those in any of `fonts` their Unicode."""
    tables = {
        font: table
        for font in set(fonts)
        for name in [font_name(font)]
        for pattern, table in SYMBOLS.items()
        if pattern.match(name)
    }
    if tables:
        for at, font in enumerate(characters.settings(range(len(characters.letters))).fonts):
            if table := tables.get(font):
                code = raw.FPDFText_GetUnicode(cast(characters.handle, raw.FPDF_TEXTPAGE), at)
                known = table.get(code) or table.get(code - PRIVATE_USE)
                if known and not characters.letters[at].isspace():
                    characters.letters[at] = known
