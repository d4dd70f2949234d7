"""Records as JSON objects, one a line."""

import json
from typing import Any

from etv_beam.records.page import Block, Failure, Line, Page, Word


def to_dict(record: Any) -> dict[str, Any]:
    """A record as plain dicts and lists."""
    fields = dict(record._asdict())
    for name in fields.keys() & {"blocks", "lines", "words"}:
        fields[name] = [to_dict(part) for part in fields[name]]
    return fields


def to_json(record: Page | Failure) -> str:
    return json.dumps(to_dict(record), ensure_ascii=False, separators=(",", ":"))


def page_from_json(text: str | bytes) -> Page:
    page = Page(**json.loads(text))
    return page._replace(blocks=[_block(block) for block in page.blocks])


def failure_from_json(text: str | bytes) -> Failure:
    return Failure(**json.loads(text))


def _block(fields: Any) -> Block:
    lines = [
        Line(**line | {"words": [Word(**w) for w in line["words"]]}) for line in fields["lines"]
    ]
    return Block(**fields | {"lines": lines})
