"""Sets OCR's words in invisible ink, each over its picture."""

from collections.abc import Iterator, Sequence

import numpy as np

from etv_beam.formats.pdf.glyphless_font import ADVANCE, DESCENT, GlyphlessFont
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array
from etv_beam.records.page import Line, Page, Word
from etv_beam.text.direction import is_right_to_left

# In line heights.
BOX_MARGIN = 0.09
MAX_OFFSET = 0.35
"""Of a word from its line, beyond which it keeps its own baseline."""
STEPS_A_PIXEL = 4
"""Places are rounded, as their digits are most of a layer's bytes."""


def set_words(
    page: Page, words: Sequence[Word], to_points: Array, font: GlyphlessFont, name: str
) -> str:
    """The content that shows the given words of a page."""
    matrix = " ".join(
        f"{n:.7f}" for n in (to_points[:2] / (STEPS_A_PIXEL, STEPS_A_PIXEL, 1)).T.flat
    )
    lines = (line for block in page.blocks for line in block.lines)
    chosen = set(map(id, words))
    text = "\n".join(word for line in lines for word in _set(line, chosen, font))
    return f"q {matrix} cm BT 3 Tr {name} 1 Tf\n{text}\nET Q"


def _set(line: Line, chosen: set[int], font: GlyphlessFont) -> Iterator[str]:
    """Operators that stretch each word over its quad, on the baseline that its line shares."""
    angle = float(geometry.angles(geometry.unflatten([line.quad])[0]))
    level = geometry.rotate(geometry.unflatten(word.quad for word in line.words), -angle)
    tops, bottoms = level[:, :2, 1].mean(axis=1), level[:, 2:, 1].mean(axis=1)
    usual = np.median(tops), np.median(bottoms)
    for word, quad, *own in zip(line.words, level, tops, bottoms, strict=True):
        if id(word) in chosen:
            is_in_line = np.abs(np.subtract(own, usual)).max() < MAX_OFFSET * (usual[1] - usual[0])
            top, bottom = usual if is_in_line else own
            baseline = bottom + (bottom - top) * DESCENT / 1000
            # Boxes have a margin, without which readers would see no gap between words.
            inset = min(BOX_MARGIN * (bottom - top), np.ptp(quad[:, 0]) / 4)
            left, right = quad[:, 0].min() + inset, quad[:, 0].max() - inset
            corners = np.array(
                [[left, baseline], [right, baseline], [left, baseline - (bottom - top)]]
            )
            start, end, above = geometry.rotate(corners, angle) * STEPS_A_PIXEL
            matrix = (*(end - start) / (len(word.text) * ADVANCE / 1000), *(above - start), *start)
            # A PDF holds glyphs in the order in which they are seen.
            seen = word.text[::-1] if is_right_to_left([word.text]) else word.text
            yield f"{' '.join(str(round(n)) for n in matrix)} Tm {font.encode(seen + ' ')} Tj"
