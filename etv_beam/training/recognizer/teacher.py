"""Model labels for real words that a data set boxes but calls unreadable."""

from dataclasses import replace

from etv_beam.datasets.folders import LabelledImage
from etv_beam.datasets.labels import UNREADABLE, Label
from etv_beam.imaging import geometry
from etv_beam.imaging.crops import Crop
from etv_beam.recognition.ppocr import PpOcr

MIN_HEIGHT = 9
MIN_CONFIDENCE = 0.8
"""Of the least sure letter."""


def with_teacher_labels(image: LabelledImage) -> LabelledImage:
    quads = [
        label.quad
        for label in image.labels
        if label.text == UNREADABLE and geometry.heights(label.quad) >= MIN_HEIGHT
    ]
    if not quads:
        return image
    pixels = image.load()
    results = PpOcr().read([Crop(pixels, quad) for quad in quads])
    taught = [
        Label(quad, " ".join(word.text for word in words))
        for quad, words in zip(quads, results, strict=True)
        if words and min(word.confidence for word in words) >= MIN_CONFIDENCE
    ]
    return replace(image, labels=image.labels + taught)
