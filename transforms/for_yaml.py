"""The transforms as Beam YAML expects them: schema rows in, and `error_handling` for failures."""

import operator
from collections.abc import Mapping
from typing import Any

import apache_beam as beam
from apache_beam.typehints.row_type import RowTypeConstraint
from apache_beam.typehints.schemas import named_fields_from_element_type

from etv_beam.records.page import Failure
from etv_beam.runtime.errors import describe
from etv_beam.transforms.enrichment import EnrichWithText
from etv_beam.transforms.extraction import ExtractText


@beam.ptransform_fn
def extract_text(
    rows: beam.PCollection[Any],
    field: str = "path",
    key_field: str | None = None,
    error_handling: Mapping[str, str] | None = None,
    **options: Any,
) -> Any:
    """A row for each page of the documents that `field` names or holds."""
    wanted = [name for name in (key_field, field) if name]
    names = [name for name, _ in named_fields_from_element_type(rows.element_type)]
    if missing := [name for name in wanted if name not in names]:
        raise ValueError(f"the rows have no field {missing[0]!r}, only {names}")
    documents = rows | beam.Map(lambda row: operator.attrgetter(*wanted)(row))
    if error_handling is None:
        return documents | ExtractText(**options)
    pages, failures = documents | ExtractText(**options).with_exception_handling()
    return {"good": pages, error_handling["output"]: failures}


@beam.ptransform_fn
def enrich_with_text(
    rows: beam.PCollection[Any],
    field: str = "path",
    text_field: str = "text",
    pages_field: str = "pages",
    error_handling: Mapping[str, str] | None = None,
    **options: Any,
) -> Any:
    """The same rows, with the text and pages of the document that `field` names or holds."""
    enrich = EnrichWithText(field, text_field=text_field, pages_field=pages_field, **options)
    if error_handling is None:
        return rows | enrich
    enriched, failures = rows | enrich.with_exception_handling()
    fields = [("element", rows.element_type), ("msg", str), ("failure", Failure)]
    errors = failures | beam.MapTuple(_error_row).with_output_types(
        RowTypeConstraint.from_fields(fields)
    )
    return {"good": enriched, error_handling["output"]: errors}


def _error_row(row: Any, failure: Failure) -> beam.Row:
    return beam.Row(element=row, msg=describe(failure), failure=failure)
