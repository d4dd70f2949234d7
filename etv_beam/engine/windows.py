"""OCR of only the pictures on a typed page. A small one that recurs, a logo, is read once."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial, reduce
from typing import Any, TypeVar

import numpy as np

from etv_beam.detection.detector import Detector
from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Pixels
from etv_beam.imaging.boxes import Boxes
from etv_beam.inputs.loaded_page import Window
from etv_beam.recognition import transcription
from etv_beam.recognition.recognizer import Recognizer
from etv_beam.recognition.transcription import Transcript
from etv_beam.records.page import Word

T = TypeVar("T")

MAX_KEPT_PIXELS = 500_000
"""A letterhead across the page."""
MAX_KEPT_RESULTS = 24


def detect(pixels: Pixels, windows: Sequence[Window], detector: Detector, on_paper: bool) -> Boxes:
    if not windows:
        return detector(pixels, on_paper)
    found = []
    for window in windows:
        picture = _cut(pixels, window)
        boxes = _once(partial(detector, picture, on_paper), picture, detector, on_paper)
        found.append(boxes.moved(geometry.affine(target=window[:2])))
    return reduce(Boxes.join, found)


def transcribe(
    pixels: Pixels,
    windows: Sequence[Window],
    boxes: Boxes,
    recognizer: Recognizer | None,
    on_paper: bool,
    layer: Sequence[Word],
) -> Transcript:
    if not windows or not len(boxes.scores):
        return transcription.transcribe(pixels, boxes, recognizer, on_paper, layer)
    words: list[Word] = []
    scripts: list[str] = []
    # Each box goes to its nearest window, as one at an edge may reach out of it.
    centres, (starts, ends) = boxes.quads.mean(axis=1)[:, None], np.hsplit(np.array(windows), 2)
    homes = np.maximum(starts - centres, centres - ends).max(axis=2).argmin(axis=1)
    for home in np.unique(homes).tolist():
        left, top, _, _ = window = windows[home]
        own = boxes.take(homes == home).moved(geometry.affine(source=(left, top)))
        read = _read(_cut(pixels, window), own, recognizer, on_paper, _moved(layer, -left, -top))
        words += _moved(read.words, left, top)
        scripts += read.unread_scripts
    return Transcript(words, scripts)


def _read(
    picture: Pixels,
    boxes: Boxes,
    recognizer: Recognizer | None,
    on_paper: bool,
    layer: Sequence[Word],
) -> Transcript:
    work = partial(transcription.transcribe, picture, boxes, recognizer, on_paper, layer)
    quads = geometry.unflatten(word.quad for word in layer)
    within = quads[geometry.near_frame(quads, picture.shape[1::-1])]
    givens = (values.tobytes() for values in (*boxes, within))
    read = _once(work, picture, recognizer, on_paper, *givens)
    # Whether an unread script fails the page depends on how many other words that has.
    return work() if read.unread_scripts else read


def _once(work: Callable[[], T], picture: Pixels, *givens: object) -> T:
    """What `work` gave before for the very same pixels and `givens`, if that is still known."""
    is_small = picture.shape[0] * picture.shape[1] <= MAX_KEPT_PIXELS
    try:
        kept = _kept((picture.shape, picture.tobytes(), *givens)) if is_small else []
    except TypeError:  # a user's recogniser need not be hashable
        kept = []
    if not kept:
        kept.append(work())
    result: T = kept[0]
    return result


@lru_cache(maxsize=MAX_KEPT_RESULTS)
def _kept(key: Hashable) -> list[Any]:
    return []


def _cut(pixels: Pixels, window: Window) -> Pixels:
    return np.ascontiguousarray(pixels[window.top : window.bottom, window.left : window.right])


def _moved(words: Sequence[Word], across: int, down: int) -> list[Word]:
    quads = geometry.unflatten(word.quad for word in words)
    flat = geometry.flatten_all(quads + np.array([across, down]))
    return [word._replace(quad=quad) for word, quad in zip(words, flat, strict=True)]
