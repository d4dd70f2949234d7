"""The records' schemas for Parquet and BigQuery, derived from their Beam schemas."""

import datetime
from typing import Any

import pyarrow as pa
from apache_beam.typehints.arrow_type_compatibility import arrow_schema_from_beam_schema
from apache_beam.typehints.native_type_compatibility import extract_optional_type
from apache_beam.typehints.schemas import named_fields_to_schema
from apache_beam.utils.timestamp import Timestamp

from etv_beam.transforms.rows import row_fields

_BIGQUERY_TYPES = {
    pa.string(): "STRING",
    pa.int64(): "INTEGER",
    pa.float64(): "FLOAT",
    pa.bool_(): "BOOLEAN",
}
_TIMES = {Timestamp: pa.timestamp("us", "UTC"), datetime.date: pa.date32()}
"""Beam has no Arrow types for these, which users' own rows often hold."""


def arrow_schema(record: Any) -> pa.Schema:
    if (fields := row_fields(record)) is None:
        raise TypeError(f"{record} has no schema")
    return pa.schema(_arrow_field(name, kind) for name, kind in fields)


def bigquery_schema(record: type) -> dict[str, Any]:
    return {"fields": [_column(field) for field in arrow_schema(record)]}


def _arrow_field(name: str, kind: Any) -> pa.Field:
    if time := _TIMES.get(extract_optional_type(kind) or kind):
        return pa.field(name, time)
    try:
        [field] = arrow_schema_from_beam_schema(named_fields_to_schema([(name, kind)]))
    except NotImplementedError:
        raise TypeError(
            f"Parquet has no type for the field {name!r}, a {kind}: give the rows plainer types,"
            " as WriteParquet's record or with with_output_types()"
        ) from None
    return _lenient(field)


def _column(field: pa.Field) -> dict[str, Any]:
    kind, mode = field.type, "NULLABLE" if field.nullable else "REQUIRED"
    if pa.types.is_list(kind):
        kind, mode = kind.value_type, "REPEATED"
    column = {"name": field.name, "mode": mode}
    if pa.types.is_struct(kind):
        return column | {"type": "RECORD", "fields": [_column(part) for part in kind]}
    return column | {"type": _BIGQUERY_TYPES[kind]}


def _lenient(field: pa.Field) -> pa.Field:
    """With lists that may be null, as they are in a file from before the list was added."""
    if not pa.types.is_list(field.type):
        return field
    item = field.type.value_field
    if pa.types.is_struct(item.type):
        item = item.with_type(pa.struct([_lenient(part) for part in item.type]))
    return field.with_type(pa.list_(item)).with_nullable(True)
