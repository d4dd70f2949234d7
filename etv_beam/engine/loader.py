"""The first stage: one page's pixels, and the words of its text layer that can be trusted."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from etv_beam.engine.layer_check import trusted_words
from etv_beam.engine.state import PageImage
from etv_beam.inputs.loading import load_page, render_page
from etv_beam.inputs.sources import Content
from etv_beam.recognition.recognizer import Recognizer
from etv_beam.runtime.errors import Origin

OcrMode: TypeAlias = Literal["auto", "always"]


@dataclass(frozen=True)
class PageLoader:
    recognizer: Recognizer | None
    """Checks that a text layer says what the page shows. Without one, no layer is used."""
    ocr: OcrMode = "auto"

    def __post_init__(self) -> None:
        if self.ocr not in get_args(OcrMode):
            raise ValueError(f"ocr must be one of {get_args(OcrMode)}: {self.ocr!r}")

    def __call__(self, content: Content, origin: Origin) -> PageImage:
        number = origin.page or 1
        page = load_page(content, number, self.recognizer is not None and self.ocr == "auto")
        layer = trusted_words(page.layer, page.fonts, self.recognizer) if self.recognizer else ()
        pixels = page.pixels if len(layer) == len(page.layer) else render_page(content, number)
        return PageImage(origin, page.width, page.height, pixels, page.dpi, layer)
