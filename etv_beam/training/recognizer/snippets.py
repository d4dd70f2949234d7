"""Real words and short lines, cut from labelled images."""

from collections.abc import Iterator, Sequence

import numpy as np

from etv_beam.datasets.folders import LabelledImage
from etv_beam.datasets.labels import Label
from etv_beam.datasets.line_splitting import split_line
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels
from etv_beam.imaging.crops import Crop
from etv_beam.imaging.ink import grey, is_print
from etv_beam.imaging.runs import chain, outlines
from etv_beam.text.alphabet import spell
from etv_beam.training.synthetic.lines import MAX_CHARACTERS, Snippet

SIZE = 28
"""The height at which real text is kept in memory."""
ENDS, SIDES = 0.9, 0.5
MIN_HEIGHT = 6
MAX_WORD_GAP = 0.45
"""In heights. A wider gap may hold a mark that has no label."""
PHRASE_LENGTHS = (2, 1, 3, 2)


def snippets(images: Sequence[LabelledImage]) -> Iterator[Snippet]:
    """Each labelled word or short line, with some of its surroundings."""
    is_caseless = not any(
        c.islower() for image in images for label in image.labels for c in label.text
    )
    for image in images:
        pixels = grey(image.load())
        on_paper = image.by_line or is_print(pixels)
        for label in _labels(image, pixels, on_paper):
            width, height = geometry.widths(label.quad), geometry.heights(label.quad)
            is_upright = width > height or len(label.text) < 3
            if not label.ignored and is_upright and height > MIN_HEIGHT and spell(label.text):
                strip = Crop(pixels, label.quad).cut(round(SIZE * (1 + 2 * SIDES)), ENDS, SIDES)
                left, top = ENDS * SIZE, SIDES * SIZE
                quad = geometry.box_quads(left, top, strip.shape[1] - left, len(strip) - top)
                yield Snippet(strip, quad, " ".join(label.text.split()), is_caseless, on_paper)


def _labels(image: LabelledImage, pixels: Pixels, on_paper: bool) -> Iterator[Label]:
    """Long lines are cut into words, and words on paper are joined, so that spaces are learned."""
    if image.by_line:
        for line in image.labels:
            yield from split_line(pixels, line) if len(line.text) > MAX_CHARACTERS else [line]
    elif on_paper and image.labels:
        quads = np.array([label.quad for label in image.labels])
        for run in chain(quads, MAX_WORD_GAP):
            for part in np.split(run, np.cumsum(np.resize(PHRASE_LENGTHS, len(run)))):
                words = [image.labels[at] for at in part]
                text = " ".join(word.text for word in words)
                if len(text) > MAX_CHARACTERS or any(word.ignored for word in words):
                    yield from words
                elif words:
                    yield Label(outlines(quads, [part])[0], text)
    else:
        yield from image.labels
