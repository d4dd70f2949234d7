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
    # The metadata is an id that differs from process to process.
    return arrow_schema_from_beam_schema(named_tuple_to_schema(record)).remove_metadata()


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
