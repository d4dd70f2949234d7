"""Scores of the network in training, on the images that are held out."""

from collections.abc import Sequence
from itertools import islice

import keras
import numpy as np

from etv_beam.datasets.folders import LabelledImage
from etv_beam.detection.decoding import decode
from etv_beam.detection.maps import TextMaps
from etv_beam.evaluation.scores import Tally, fold, score_boxes
from etv_beam.imaging.crops import Crop, network_input
from etv_beam.structure.tables.verdicts import SAME_CELL
from etv_beam.text.alphabet import spell
from etv_beam.training.detector.batches import load_sample
from etv_beam.training.recognizer import loss
from etv_beam.training.recognizer.snippets import snippets
from etv_beam.training.tables.batches import packed
from etv_beam.training.tables.examples import UNKNOWN, StoredExample

MAX_IMAGES = 30
MAX_WORDS = 400
SHAPE_STEP, PIECES_STEP = 256, 2048
"""Padding to few shapes spares back ends that compile for each."""


def validate_detector(model: keras.Model, images: Sequence[LabelledImage]) -> Tally:
    total = Tally()
    for sample in map(load_sample, images[:MAX_IMAGES]):
        below, beside = -np.array(sample.pixels.shape[:2]) % SHAPE_STEP
        padded = np.pad(sample.pixels, ((0, below), (0, beside), (0, 0)), mode="edge")
        outputs = model.predict_on_batch(padded[None].astype(np.float32))
        boxes = decode(TextMaps(**{name: batch[0] for name, batch in outputs.items()}))
        total += score_boxes(boxes.quads, sample.quads, sample.ignored)
    return total


def validate_recognizer(model: keras.Model, images: Sequence[LabelledImage]) -> Tally:
    """Words read right, in their letters and digits."""
    total = Tally()
    for snippet in islice(snippets(images), MAX_WORDS):
        line = network_input(Crop(snippet.pixels, snippet.quad, snippet.is_print).with_context())
        text = loss.decode(model.predict_on_batch(line[None])["letters"][0])
        total += Tally(int(fold(text) == fold(spell(snippet.text) or "")), 1, 1)
    return total


def validate_tables(model: keras.Model, pages: Sequence[StoredExample]) -> Tally:
    """Links within one cell, which are the rarest kind and the hardest."""
    total = Tally()
    for page in pages[:MAX_IMAGES]:
        example = page.load()
        inputs, targets = packed([example], len(example.links) + -len(example.links) % PIECES_STEP)
        truth = targets["pairs"][..., SAME_CELL]
        found = model.predict_on_batch(inputs)["pairs"][..., SAME_CELL] > 0
        counts = found & (truth == 1), found & (truth != UNKNOWN), truth == 1
        total += Tally(*(int(flags.sum()) for flags in counts))
    return total
