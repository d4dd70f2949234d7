"""The records' codecs, and what earlier releases stored with them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest
from apache_beam import coders
from apache_beam.typehints.schemas import named_tuple_to_schema

from etv_beam import Failure, Field, Page, words_of
from etv_beam.records.codec import failure_from_json, from_dict, page_from_json, to_dict, to_json
from etv_beam.transforms.schemas import arrow_schema, bigquery_schema
from tests.drawing import page_of, typeset

RELEASES = sorted((Path(__file__).parent / "stored_records").iterdir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
ADDED = {
    "confidence": 0.5,
    "scripts": ["Latin"],
    "fields": [Field("Total", "12.50", "text", [0.0] * 8, 0.5)],
}


def lines(path):
    return path.read_bytes().splitlines()


def holds(new, old):
    """Whether every stored value is still there, whatever fields have been added."""
    if isinstance(old, dict):
        return all(holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@each_release
def test_stored_json_lines_open_whole(release):
    for name, parse in (("pages", page_from_json), ("failures", failure_from_json)):
        stored = lines(release / f"{name}.jsonl")
        assert stored
        assert holds([to_dict(parse(line)) for line in stored], [*map(json.loads, stored)])


def test_fields_that_a_stored_page_lacks_get_their_defaults():
    page = page_from_json(lines(RELEASES[0] / "pages.jsonl")[0])
    assert (page.confidence, page.scripts, page.fields) == (None, [], [])
    assert page.blocks[0].lines[0].words[0].text in ("Paid", "Total")


@each_release
def test_stored_parquet_opens_whole_beside_todays(release, tmp_path):
    old = [page_from_json(line) for line in lines(release / "pages.jsonl")]
    assert [
        from_dict(Page, row) for row in pq.read_table(release / "pages.parquet").to_pylist()
    ] == old
    new = page_of(typeset("Today"))._replace(**ADDED)
    pq.write_table(pa.Table.from_pylist([to_dict(new)], arrow_schema(Page)), tmp_path / "new")
    both = pa.dataset.dataset([tmp_path / "new", release / "pages.parquet"]).to_table()
    assert [from_dict(Page, row) for row in both.to_pylist()] == [new, *old]


def test_a_row_from_pandas_has_arrays_for_its_lists():
    page = page_of(typeset("Today"))
    table = pa.Table.from_pylist([to_dict(page)], arrow_schema(Page))
    [row] = table.to_pandas().to_dict("records")
    [word] = words_of(from_dict(Page, row))
    assert word._replace(quad=list(word.quad)) == next(words_of(page))


@each_release
def test_bigquery_can_bring_a_stored_table_up_to_date(release):
    """It adds columns at the end, if they are not required, and changes none."""

    def check(new, old):
        assert all(column["mode"] != "REQUIRED" for column in new[len(old) :])
        for now, then in zip(new[: len(old)], old, strict=True):
            check(now.pop("fields", []), then.pop("fields", []))
            assert now == then

    stored = json.loads((release / "bigquery_schema.json").read_text())
    check(bigquery_schema(Page)["fields"], stored["fields"])


def test_a_page_survives_json_and_beams_coder():
    page = page_of(typeset("Größe 12"))._replace(dpi=200.0, **ADDED)
    coder = coders.RowCoder(named_tuple_to_schema(Page))
    assert page_from_json(to_json(page)) == coder.decode(coder.encode(page)) == page


@pytest.mark.parametrize("record", [Page, Failure])
def test_other_languages_can_read_the_schema(record):
    assert "python" not in str(named_tuple_to_schema(record))


class Tick(NamedTuple):
    is_set: bool


class Form(NamedTuple):
    name: str
    ticks: Sequence[Tick] = []


def test_a_new_record_needs_no_code_of_its_own():
    form = Form("a", [Tick(True)])
    assert to_dict(form) == {"name": "a", "ticks": [{"is_set": True}]}
    assert from_dict(Form, to_dict(form)).ticks[0].is_set
    assert bigquery_schema(Form)["fields"][1] == {
        "name": "ticks",
        "mode": "REPEATED",
        "type": "RECORD",
        "fields": [{"name": "is_set", "mode": "REQUIRED", "type": "BOOLEAN"}],
    }
