"""Table schemas for Parquet and BigQuery, derived from the records' type annotations."""

from collections.abc import Iterator, Sequence
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import pyarrow as pa

_ARROW_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64()}
_BIGQUERY_TYPES = {str: "STRING", int: "INTEGER", float: "FLOAT"}


def arrow_schema(record: type) -> pa.Schema:
    fields = []
    for name, kind, mode in _fields(record):
        item = _ARROW_TYPES.get(kind) or pa.struct(arrow_schema(kind))
        fields.append(
            pa.field(name, pa.list_(item) if mode == "REPEATED" else item, mode == "NULLABLE")
        )
    return pa.schema(fields)


def bigquery_schema(record: type) -> dict[str, Any]:
    def typed(kind: type) -> dict[str, Any]:
        if kind in _BIGQUERY_TYPES:
            return {"type": _BIGQUERY_TYPES[kind]}
        return {"type": "RECORD", **bigquery_schema(kind)}

    return {
        "fields": [{"name": n, "mode": mode, **typed(kind)} for n, kind, mode in _fields(record)]
    }


def _fields(record: type) -> Iterator[tuple[str, type, str]]:
    modes: dict[object, str] = {Sequence: "REPEATED", UnionType: "NULLABLE", None: "REQUIRED"}
    for name, hint in get_type_hints(record).items():
        yield name, (*get_args(hint), hint)[0], modes[get_origin(hint)]
