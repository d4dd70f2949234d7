"""Pages as pieces for a search index."""

import os
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.ml.rag.types import EmbeddableItem

from etv_beam.formats.chunks import MAX_CHARACTERS, MIN_CHARACTERS, chunks_of
from etv_beam.formats.document import Document
from etv_beam.records.codec import to_dict
from etv_beam.transforms.gathering import GatherDocuments
from etv_beam.transforms.write_records import WriteJsonl


class ChunkPages(beam.PTransform):
    """Pages in; Beam's `EmbeddableItem`s out, each of at most `max_characters`.

    A document's pages are gathered within their window, so a chunk may run over several.
    The metadata are `source`, `key`, `headings`, `pages` and `boxes`, as in `Chunk`.
    """

    def __init__(self, max_characters: int = MAX_CHARACTERS) -> None:
        super().__init__()
        if not isinstance(max_characters, int) or max_characters < MIN_CHARACTERS:
            raise ValueError(
                f"max_characters must be a whole number from {MIN_CHARACTERS}: {max_characters!r}"
            )
        self._max_characters = max_characters

    def expand(self, pages: Any) -> beam.PCollection[EmbeddableItem]:
        return pages | GatherDocuments() | beam.FlatMap(_items, self._max_characters)


class WriteChunks(beam.PTransform):
    """Takes pages, and writes `folder/chunks*.jsonl`."""

    def __init__(
        self, folder: str | os.PathLike[str], max_characters: int = MAX_CHARACTERS
    ) -> None:
        super().__init__()
        self._chunk, self._write = ChunkPages(max_characters), WriteJsonl(folder, "chunks")

    def expand(self, pages: Any) -> beam.PCollection[Any]:
        return pages | self._chunk | self._write


def _items(gathered: tuple[str, Document], max_characters: int) -> Iterator[EmbeddableItem]:
    for chunk in chunks_of(gathered[1], max_characters):
        metadata = to_dict(chunk)
        for name in ("id", "index", "text", "embedding"):
            del metadata[name]
        yield EmbeddableItem.from_text(
            chunk.text, id=chunk.id, index=chunk.index, metadata=metadata
        )
