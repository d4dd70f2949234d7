"""The records' schemas for Parquet and BigQuery, derived from their Beam schemas."""

from typing import Any

import pyarrow as pa
from apache_beam.typehints.arrow_type_compatibility import arrow_schema_from_beam_schema
from apache_beam.typehints.schemas import named_tuple_to_schema

_BIGQUERY_TYPES = {
    pa.string(): "STRING",
    pa.int64(): "INTEGER",
    pa.float64(): "FLOAT",
    pa.bool_(): "BOOLEAN",
}


def arrow_schema(record: type) -> pa.Schema:
    return pa.schema(map(_lenient, arrow_schema_from_beam_schema(named_tuple_to_schema(record))))


def bigquery_schema(record: type) -> dict[str, Any]:
    return {"fields": [_column(field) for field in arrow_schema(record)]}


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
