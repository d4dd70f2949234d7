"""The stages that a page goes through, and their order. Each adds to the page's state."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import NamedTuple, TypeAlias, TypeVar

from etv_beam.engine import guard, repeats, windows
from etv_beam.engine.layer_check import trusted_words
from etv_beam.engine.settings import Settings
from etv_beam.engine.state import PageImage
from etv_beam.fields.finding import lay_out_with_fields
from etv_beam.imaging import suppression
from etv_beam.imaging.ink import is_print
from etv_beam.inputs.loading import load_page, render_page, render_preview
from etv_beam.records.page import Page
from etv_beam.structure.blocks import Looks
from etv_beam.text.scripts import count_scripts

T = TypeVar("T")
Stage: TypeAlias = Callable[[PageImage, Settings], PageImage]


def load(page: PageImage, settings: Settings) -> PageImage:
    # Without a recogniser, no layer could be checked.
    use_layer = settings.ocr == "auto" and settings.chosen_recognizer is not None
    loaded = _decode(page, partial(load_page, use_layer=use_layer), settings)
    return replace(page, **loaded._asdict())


def check_layer(page: PageImage, settings: Settings) -> PageImage:
    """Leave to OCR the words of the text layer that the page does not show."""
    if (recognizer := settings.chosen_recognizer) is not None:
        preview = partial(_decode, page, render_preview, settings)
        layer = trusted_words(page.layer, page.fonts, recognizer, preview)
        if len(layer) < len(page.layer):
            pixels = _decode(page, render_page, settings)
            page = replace(page, layer=layer, pixels=pixels, windows=())
    return replace(page, fonts=(), content=None)


def detect(page: PageImage, settings: Settings) -> PageImage:
    if page.pixels is None:
        return page
    on_paper = _is_on_paper(page)
    boxes = windows.detect(page.pixels, page.windows, settings.detector, on_paper)
    return replace(page, on_paper=on_paper, boxes=boxes)


def suppress(page: PageImage, settings: Settings) -> PageImage:
    if not len(page.boxes.scores):
        return page
    return replace(page, boxes=suppression.suppress(page.boxes, settings.max_overlap))


def recognize(page: PageImage, settings: Settings) -> PageImage:
    if page.pixels is None:
        return replace(page, words=page.layer)
    boxes = repeats.boxes_not_in_layer(page.boxes, page.layer)
    read, unread = windows.transcribe(
        page.pixels, page.windows, boxes, settings.chosen_recognizer, _is_on_paper(page), page.layer
    )
    words = repeats.words_not_in_layer(read, page.layer)
    words = repeats.words_not_in_barcodes(words, page.barcodes)
    return replace(page, words=[*page.layer, *words], unread_scripts=unread)


def find_structure(page: PageImage, settings: Settings) -> PageImage:
    picture = page.backdrop
    if not page.layer or page.styles is None:  # a scan's layer holds only its fields' values
        picture = page.pixels if page.pixels is not None and _is_on_paper(page) else None
    size, looks = (page.width, page.height), Looks(page.styles, picture)
    work = partial(lay_out_with_fields, page.words, size, looks, page.widgets, page.barcodes)
    # A text layer's words are the file's own, in any number and any heap. A child also lets
    # typed pages, whose time goes mostly to Python, run side by side.
    blocks, rotation, fields = (
        guard.confine(RECOGNIZE.name, page.origin, work, settings) if page.layer else work()
    )
    return replace(page, blocks=blocks, rotation=rotation, fields=fields)


def assemble(page: PageImage, settings: Settings) -> PageImage:
    text = "\n\n".join(block.text for block in page.blocks if block.text)
    scripts = [*(name for name, _ in count_scripts(text).most_common()), *page.unread_scripts]
    confidences = [word.confidence for word in page.words]
    record = Page(
        source=page.origin.source,
        page=page.origin.page or 1,
        width=page.width,
        height=page.height,
        text=text,
        blocks=page.blocks,
        page_count=page.origin.page_count,
        rotation=page.rotation,
        dpi=page.dpi,
        key=page.origin.key,
        confidence=round(fmean(confidences), 3) if confidences else None,
        scripts=list(dict.fromkeys(scripts)),
        fields=list(page.fields),
    )
    return replace(page, record=record)


class Step(NamedTuple):
    """Stages that run together: in one DoFn, and under one name in failures and metrics."""

    name: str
    stages: tuple[Stage, ...]
    sees_pixels: bool = True


STEPS = (
    READ := Step("read", (load, check_layer)),
    DETECT := Step("detect", (detect,)),
    SUPPRESS := Step("suppress", (suppress,), sees_pixels=False),
    RECOGNIZE := Step("recognize", (recognize, find_structure, assemble)),
)


def _decode(page: PageImage, work: Callable[..., T], settings: Settings) -> T:
    assert page.content is not None
    on_page = partial(work, number=page.origin.page)
    return guard.decode(READ.name, page.origin, page.content, on_page, settings)


def _is_on_paper(page: PageImage) -> bool:
    """Detection decides it, unless a pipeline brings boxes of its own."""
    assert page.pixels is not None
    return is_print(page.pixels) if page.on_paper is None else page.on_paper
