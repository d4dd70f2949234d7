"""Records to and from plain dicts and JSON, as their annotations describe them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import methodcaller
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import orjson

from etv_beam.records.page import Failure, Page

R = TypeVar("R", bound=tuple[Any, ...])


def to_dict(record: Any) -> dict[str, Any]:
    """A record as plain dicts and lists."""
    fields = dict(record._asdict())
    for name in _nested(record.__class__):
        fields[name] = [to_dict(part) for part in fields[name]]
    return fields


def from_dict(kind: type[R], fields: Mapping[str, Any]) -> R:
    """The record that a row of JSON, Parquet or BigQuery holds.

    A field that was added after the row was stored is absent or null there, and gets its default.
    """
    return _maker(kind)(fields)  # type: ignore[no-any-return]


def to_json(record: Any) -> str:
    return orjson.dumps(record, methodcaller("_asdict"), orjson.OPT_SERIALIZE_NUMPY).decode()


def page_from_json(text: str | bytes) -> Page:
    return from_dict(Page, orjson.loads(text))


def failure_from_json(text: str | bytes) -> Failure:
    return from_dict(Failure, orjson.loads(text))


@cache
def _maker(kind: Any) -> Callable[[Mapping[str, Any]], Any]:
    defaults = kind._field_defaults
    nested = [(name, _maker(part)) for name, part in _nested(kind).items()]

    def make(fields: Mapping[str, Any]) -> Any:
        given = {k: v for k, v in fields.items() if v is not None or k not in defaults}
        for name, part in nested:
            if name in given:
                given[name] = [*map(part, given[name])]
        return kind(**given)

    return make


@cache
def _nested(kind: type) -> dict[str, Any]:
    """The fields that hold lists of records, each with the type of those."""
    lists = {n: hint for n, hint in get_type_hints(kind).items() if get_origin(hint) is Sequence}
    items = {name: get_args(hint)[0] for name, hint in lists.items()}
    return {name: item for name, item in items.items() if hasattr(item, "_fields")}
