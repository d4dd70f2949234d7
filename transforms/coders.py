"""How elements are encoded between stages."""

import pickle

from apache_beam import coders

from etv_beam.engine.state import PageImage
from etv_beam.records.page import Block, Cell, Failure, Field, Line, Page, Word

BYTES_BESIDE_PIXELS = 1000


class PageImageCoder(coders.Coder):
    """Fused stages never encode, but runners sample sizes, and that must not copy the pixels."""

    def encode(self, value: PageImage) -> bytes:
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)

    def decode(self, encoded: bytes) -> PageImage:
        image: PageImage = pickle.loads(encoded)
        return image

    def estimate_size(self, value: PageImage) -> int:
        pictures = (value.pixels, value.backdrop)
        return BYTES_BESIDE_PIXELS + sum(one.nbytes for one in pictures if one is not None)

    def to_type_hint(self) -> type:
        return PageImage


def register() -> None:
    coders.registry.register_coder(PageImage, PageImageCoder)
    for record in (Word, Line, Cell, Block, Field, Page, Failure):
        coders.registry.register_coder(record, coders.RowCoder)
