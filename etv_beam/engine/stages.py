"""The stages after loading, as plain functions. `Reader` and the DoFns both call these."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from etv_beam.detection.detector import Detector
from etv_beam.engine.state import PageImage
from etv_beam.imaging import geometry
from etv_beam.imaging.boxes import Boxes
from etv_beam.imaging.suppression import MAX_OVERLAP, suppress
from etv_beam.recognition.recognizer import Recognizer
from etv_beam.recognition.transcription import transcribe
from etv_beam.records.page import Page, Word
from etv_beam.structure.blocks import arrange


def detect_text(image: PageImage, detector: Detector) -> PageImage:
    return image if image.pixels is None else replace(image, boxes=detector(image.pixels))


def suppress_overlaps(image: PageImage, max_overlap: float = MAX_OVERLAP) -> PageImage:
    return replace(image, boxes=suppress(image.boxes, max_overlap))


def recognize_text(image: PageImage, recognizer: Recognizer | None) -> Page:
    words = list(image.layer)
    if image.pixels is not None:
        boxes = _beside_layer(image.boxes, image.layer)
        words += transcribe(image.pixels, boxes, recognizer)
    blocks, rotation = arrange(words, image.width, image.height)
    return Page(
        source=image.origin.source,
        page=image.origin.page or 1,
        width=image.width,
        height=image.height,
        text="\n\n".join(block.text for block in blocks if block.text),
        blocks=blocks,
        page_count=image.origin.page_count,
        rotation=rotation,
        dpi=image.dpi,
        key=image.origin.key,
    )


def _beside_layer(boxes: Boxes, layer: Sequence[Word]) -> Boxes:
    """Drop the boxes that a layer's words account for. A large stamp accounts for no small word."""
    quads = geometry.unflatten(word.quad for word in layer)
    box, word, shared = geometry.overlaps(boxes.quads, quads)
    is_alike = geometry.heights(quads)[word] < 2.5 * geometry.heights(boxes.quads)[box]
    covered = np.bincount(box, shared * is_alike, len(boxes.quads))
    return boxes.take(covered < 0.5 * geometry.areas(boxes.quads))
