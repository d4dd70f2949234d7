"""The transforms as Beam YAML expects them: schema rows, and `error_handling` for failures."""

import operator
from collections.abc import Mapping
from typing import Any

import apache_beam as beam
from apache_beam.typehints.schemas import named_fields_from_element_type

from etv_beam.formats.chunks import MAX_CHARACTERS
from etv_beam.records.codec import from_dict
from etv_beam.records.page import Page
from etv_beam.transforms.chunking import ChunkPages
from etv_beam.transforms.enrichment import EnrichWithText
from etv_beam.transforms.extraction import ExtractText
from etv_beam.transforms.failures import FallibleTransform
from etv_beam.transforms.rows import AsRows, plain

ErrorHandling = Mapping[str, str] | None


@beam.ptransform_fn
def extract_text(
    rows: beam.PCollection[Any],
    field: str = "path",
    key_field: str | None = None,
    error_handling: ErrorHandling = None,
    **options: Any,
) -> Any:
    """A row for each page of the documents that `field` names or holds."""
    wanted = [name for name in (key_field, field) if name]
    _require(rows, wanted)
    documents = rows | beam.Map(lambda row: operator.attrgetter(*wanted)(row))
    return _apply(documents, ExtractText(**options), error_handling)


@beam.ptransform_fn
def enrich_with_text(
    rows: beam.PCollection[Any],
    field: str = "path",
    error_handling: ErrorHandling = None,
    **options: Any,
) -> Any:
    """The same rows, with the text and pages of the document that `field` names or holds."""
    return _apply(rows, EnrichWithText(field, **options), error_handling)


@beam.ptransform_fn
def chunk_pages(rows: beam.PCollection[Any], max_characters: int = MAX_CHARACTERS) -> Any:
    """A row for each chunk of the documents whose pages `ExtractText` gave."""
    _require(rows, [name for name in Page._fields if name not in Page._field_defaults])
    return rows | beam.Map(_page) | ChunkPages(max_characters) | AsRows()


def _require(rows: beam.PCollection[Any], wanted: list[str]) -> None:
    names = [name for name, _ in named_fields_from_element_type(rows.element_type)]
    if missing := [name for name in wanted if name not in names]:
        raise ValueError(f"the rows have no field {missing[0]!r}, only {names}")


def _page(row: Any) -> Page:
    return from_dict(Page, {name: v for name, v in plain(row).items() if name in Page._fields})


def _apply(inputs: Any, transform: FallibleTransform, error_handling: ErrorHandling) -> Any:
    if error_handling is None:
        return inputs | transform | AsRows()
    results, failures = inputs | transform.with_exception_handling()
    return {
        "good": results | "ResultRows" >> AsRows(),
        error_handling["output"]: failures | "FailureRows" >> AsRows(),
    }
