"""Whatever the transforms give, as the dicts and the schema rows that writers take."""

import base64
import dataclasses
import datetime
import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import apache_beam as beam
import numpy as np
from apache_beam.ml.rag.types import EmbeddableItem
from apache_beam.typehints.row_type import RowTypeConstraint
from apache_beam.typehints.schemas import named_fields_from_element_type
from apache_beam.utils.timestamp import Timestamp

from etv_beam.records.chunk import Chunk
from etv_beam.records.codec import to_dict
from etv_beam.records.page import Failure, Page
from etv_beam.runtime.errors import describe

Fields = list[tuple[str, Any]]
"""A schema's names and types."""


class AsRows(beam.PTransform):
    """Pages, failures, chunks or enriched rows in; rows that all of Beam's writers take out.

    pandas, and so Beam's DataFrames and `WriteToJson`, takes a nested record for a list. Here
    each is a dict as well. A shuffle undoes that, so apply this just before the writer.
    """

    def expand(self, elements: beam.PCollection[Any]) -> beam.PCollection[Any]:
        if (fields := row_fields(elements.element_type)) is None:
            raise TypeError(
                f"AsRows needs elements with a schema, not {elements.element_type}:"
                " give their type with with_output_types()"
            )
        names = [name for name, _ in fields]
        rows = beam.Map(lambda element: beam.Row(**_named(plain_row(element, names))))
        return elements | "ToRows" >> rows.with_output_types(RowTypeConstraint.from_fields(fields))


def schema_fields(element_type: Any) -> Fields | None:
    try:
        return list(named_fields_from_element_type(element_type))
    except (TypeError, ValueError):
        return None


def row_fields(element_type: Any) -> Fields | None:
    """Those of the dicts that `plain` makes of such elements, if their type tells."""
    if element_type is EmbeddableItem:
        return schema_fields(Chunk)
    match getattr(element_type, "tuple_types", None):
        case (row, failure) if failure is Failure and schema_fields(row):
            return [("element", row), ("msg", str), ("failure", Failure)]
    return schema_fields(element_type)


def plain(value: Any) -> Any:
    """An element, or a part of one, as dicts and lists."""
    match value:
        case Page() | Failure() | Chunk():
            return to_dict(value)
        case EmbeddableItem():
            own = {"id": value.id, "index": value.index, "text": value.content.text}
            vector = [] if value.dense_embedding is None else value.dense_embedding
            return own | plain(value.metadata) | {"embedding": list(map(float, vector))}
        case _ if hasattr(value, "_asdict"):
            return plain(value._asdict())
        case tuple((row, Failure() as failure)):
            return {"element": plain(row), "msg": describe(failure), "failure": to_dict(failure)}
        case Mapping():
            return {name: plain(value[name]) for name in value}
        case list() | tuple():
            return list(map(plain, value))
        case _ if dataclasses.is_dataclass(value):
            return {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    return value


def plain_row(element: Any, names: list[str]) -> dict[str, Any]:
    """With just these fields, in this order. One that would be lost is an error."""
    fields = plain(element)
    if fields.keys() != set(names):
        raise ValueError(
            f"an element has the fields {list(fields)}, but the schema has {names}: give the"
            " elements' type, as WriteParquet's record or with with_output_types()"
        )
    return {name: fields[name] for name in names}


def json_line(element: Any) -> str:
    return json.dumps(plain(element), ensure_ascii=False, separators=(",", ":"), default=_for_json)


def _for_json(value: object) -> object:
    """The values of users' own fields, as BigQuery reads them from JSON."""
    match value:
        case bytes():
            return base64.b64encode(value).decode()
        case np.generic() | np.ndarray():
            return value.tolist()
        case Timestamp():
            return value.to_rfc3339()
        case datetime.date() | datetime.time() | Decimal():
            return str(value)
    raise TypeError(f"JSON has no form for a {type(value).__name__}")


class _Record(dict[str, Any]):
    """A dict to pandas and Arrow, and a row to Beam's coders and to YAML's expressions."""

    def __getattribute__(self, name: str) -> Any:
        # Fields come first, as one may be called `items` or `values`.
        return self[name] if name in self else super().__getattribute__(name)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Record, (list(dict.items(self)),)


def _named(fields: dict[str, Any]) -> dict[str, Any]:
    def convert(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(convert, value))
        return _Record(_named(value)) if isinstance(value, dict) else value

    return {name: convert(value) for name, value in fields.items()}
