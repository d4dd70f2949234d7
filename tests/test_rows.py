"""Every kind of element through every writer, and back through DuckDB."""

import datetime
import re
from pathlib import Path
from typing import NamedTuple

import apache_beam as beam
import duckdb
import pytest
import yaml
from apache_beam.dataframe.convert import to_dataframe
from apache_beam.utils.timestamp import Timestamp
from apache_beam.yaml.yaml_transform import expand_pipeline

from etv_beam import Page
from etv_beam.transforms import (
    AsRows,
    ChunkPages,
    EnrichWithText,
    ExtractText,
    WriteJsonl,
    WriteParquet,
)
from tests.drawing import pdf, typed
from tests.running import run

ROOT = Path(__file__).parents[1]
# A nested field of each kind of element, and its value.
PROBES = {
    "pages": ("blocks[1].lines[1].words[1].text", "Lemons"),
    "failures": ("message", "the file is empty"),
    "chunks": ("text || boxes[1].page", "Lemons1"),
    "enriched": ("claim || pages[1].blocks[1].lines[1].words[1].text", "7Lemons"),
    "refused": ("element.claim || failure.message", "8the file is empty"),
}
WRITERS = {
    "our.jsonl": lambda rows, to: rows | WriteJsonl(to.parent, to.name),
    "our.parquet": lambda rows, to: rows | WriteParquet(to.parent, to.name),
    "beam.parquet": lambda rows, to: rows | AsRows() | beam.io.WriteToParquet(str(to)),
    "beam.json": lambda rows, to: rows | AsRows() | beam.io.WriteToJson(str(to)),
    "frame.parquet": lambda rows, to: to_dataframe(rows | AsRows()).to_parquet(str(to)),
}


def select(columns, prefix):
    read = "read_parquet" if "parquet" in prefix.name else "read_json"
    return duckdb.sql(f"select {columns} from {read}('{prefix}*')").fetchall()


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims")
    (folder / "good.pdf").write_bytes(pdf(typed("Lemons")))
    (folder / "bad.pdf").write_bytes(b"")
    return [{"claim": 7, "path": f"{folder}/good.pdf"}, {"claim": 8, "path": f"{folder}/bad.pdf"}]


@pytest.fixture(scope="module")
def folder(claims, tmp_path_factory):
    """What one pipeline in Python and one in YAML have written."""
    out = tmp_path_factory.mktemp("out")
    with beam.Pipeline("FnApiRunner", argv=["--auto_unique_labels"]) as p:
        rows = p | beam.Create([beam.Row(**claim) for claim in claims])
        pages, failures = (
            rows | beam.Map(lambda r: r.path) | ExtractText().with_exception_handling()
        )
        enriched, refused = rows | EnrichWithText("path").with_exception_handling()
        kinds = pages, failures, pages | ChunkPages(), enriched, refused
        for kind, elements in zip(PROBES, kinds, strict=True):
            for name, write in WRITERS.items():
                write(elements, out / f"{kind}-{name}")
        for kind, elements in (("pages", pages), ("failures", failures), ("enriched", enriched)):
            elements | kind >> beam.io.WriteToParquet(f"{out}/{kind}-direct.parquet")

    handled = {"input": "Create", "config": {"error_handling": {"output": "bad"}}}
    steps = [
        {"type": "Create", "config": {"elements": claims}},
        {"type": "ExtractText", **handled},
        {"type": "EnrichWithText", **handled},
        {"type": "ChunkPages", "input": "ExtractText"},
        {"type": "Flatten", "input": ["EnrichWithText"]},
        {"type": "AsRows", "input": "Flatten"},
    ]
    outputs = "ExtractText", "ExtractText.bad", "ChunkPages", "AsRows", "EnrichWithText.bad"
    steps.append(
        {
            "type": "WriteToJson",
            "input": "EnrichWithText",
            "config": {"path": f"{out}/at-once.json"},
        }
    )
    for kind, output in zip(PROBES, outputs, strict=True):
        for format in ("Json", "Parquet"):
            config = {"path": f"{out}/{kind}-yaml.{format.lower()}"}
            steps.append({"type": f"WriteTo{format}", "input": output, "config": config})
    spec = yaml.dump({"pipeline": {"transforms": steps}}) + manuals_providers()
    with beam.Pipeline("FnApiRunner") as p:
        expand_pipeline(p, spec)
    return out


def manuals_providers():
    return re.search(r"(?ms)^providers:.*?(?=^```)", (ROOT / "docs/transforms.md").read_text())[0]


@pytest.mark.parametrize("writer", [*WRITERS, "yaml.json", "yaml.parquet"])
@pytest.mark.parametrize("kind", PROBES)
def test_each_kind_is_read_back_with_its_names(folder, kind, writer):
    column, value = PROBES[kind]
    assert select(column, folder / f"{kind}-{writer}") == [(value,)]


@pytest.mark.parametrize("kind", ["pages", "failures", "enriched"])
def test_beams_parquet_writer_takes_schema_rows_as_they_are(folder, kind):
    column, value = PROBES[kind]
    assert select(column, folder / f"{kind}-direct.parquet") == [(value,)]


def test_yamls_enriched_rows_need_no_step_before_json(folder):
    column, value = PROBES["enriched"]
    assert select(column, folder / "at-once.json") == [(value,)]


def test_the_manuals_providers_are_those_of_the_file():
    listed = yaml.safe_load((ROOT / "transforms/provider.yaml").read_text())
    assert yaml.safe_load(manuals_providers())["providers"] == listed


def test_a_users_own_fields_are_written_and_pages_may_be_left_out(tmp_path):
    filed = datetime.datetime(2026, 3, 1, tzinfo=datetime.UTC)
    row = beam.Row(scan=pdf(typed("Lemons")), filed=Timestamp.from_utc_datetime(filed), items=2)
    with beam.Pipeline("FnApiRunner") as p:
        enriched = p | beam.Create([row]) | EnrichWithText("scan", pages_field=None)
        enriched | WriteParquet(tmp_path, "a.parquet")
        enriched | WriteJsonl(tmp_path, "a.json")
    for name, scan in (("a.parquet", "scan"), ("a.json", "from_base64(scan)")):
        columns = f"* replace ({scan} as scan, epoch(filed::timestamptz) as filed)"
        assert select(columns, tmp_path / name) == [(row.scan, filed.timestamp(), 2, "Lemons")]


class Claim(NamedTuple):
    claim: int
    path: str
    text: str
    pages: list[Page]


def test_dicts_need_a_record_for_parquet(claims, tmp_path):
    def write(**options):
        enrich = EnrichWithText("path")
        run(lambda p: p | beam.Create(claims[:1]) | enrich | WriteParquet(tmp_path, **options))

    with pytest.raises(Exception, match="as WriteParquet's record"):
        write()
    write(prefix="a.parquet", record=Claim)
    assert select(PROBES["enriched"][0], tmp_path / "a.parquet") == [("7Lemons",)]
