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
    usual_top, usual_bottom = np.median([tops, bottoms], axis=1)
    offsets = np.maximum(abs(tops - usual_top), abs(bottoms - usual_bottom))
    is_in_line = offsets < MAX_OFFSET * (usual_bottom - usual_top)
    tops, bottoms = np.where(is_in_line, [[usual_top], [usual_bottom]], [tops, bottoms])
    heights, xs = bottoms - tops, level[..., 0]
    baselines = bottoms + heights * DESCENT / 1000
    # Boxes have a margin, without which readers would see no gap between words.
    insets = np.minimum(BOX_MARGIN * heights, np.ptp(xs, axis=1) / 4)
    steps = [max(len(word.text), 1) * ADVANCE / 1000 for word in line.words]
    scales, zeros = (np.ptp(xs, axis=1) - 2 * insets) / steps, np.zeros(len(xs))
    rows = np.transpose([scales, zeros, zeros, -heights, xs.min(axis=1) + insets, baselines])
    matrices = np.rint(geometry.rotate(rows.reshape(-1, 3, 2), angle) * STEPS_A_PIXEL).astype(int)
    for word, matrix in zip(line.words, matrices.reshape(-1, 6).tolist(), strict=True):
        if id(word) in chosen:
            # A PDF holds glyphs in the order in which they are seen.
            seen = word.text[::-1] if is_right_to_left([word.text]) else word.text
            yield f"{' '.join(map(str, matrix))} Tm {font.encode(seen + ' ')} Tj"
