"""Options, roles and formats are each defined once. What cannot be derived is held to that."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from etv_beam import Role, transforms
from etv_beam.engine.settings import DESCRIPTIONS, Settings
from etv_beam.formats.document import Document, file_stem
from etv_beam.formats.registry import DOCUMENT_FORMATS, FORMATS, RUN_FORMATS, DocumentFormat
from etv_beam.pipelines.commands.arguments import add_reading_arguments, reading_options
from tests.drawing import page_of, typeset

ROOT = Path(__file__).parents[1]
TEMPLATE = {
    parameter["name"]: parameter
    for parameter in json.loads((ROOT / "pipelines/metadata.json").read_text())["parameters"]
}


def settings_of(*flags):
    add_reading_arguments(parser := argparse.ArgumentParser())
    return Settings(**reading_options(parser.parse_args(flags)))


def test_the_flags_are_the_settings():
    assert settings_of() == Settings()
    given = settings_of("--min-score=0.7", "--ocr=always", "--isolate")
    assert given == Settings(min_score=0.7, ocr="always", isolate=True)


def test_the_manual_lists_every_option_with_its_default_and_its_choices():
    section = (ROOT / "docs/transforms.md").read_text().split("## Options")[1].split("\n## ")[0]
    rows = {name: rest for name, *rest in re.findall(r"\| `(\w+)` \| (.+?) \| (.+) \|", section)}
    assert rows.keys() == DESCRIPTIONS.keys()
    for name, (shown, meaning) in rows.items():
        default = getattr(Settings, name)
        if default not in (None, False):
            assert type(default)(shown.strip("`")) == default
        assert all(f"`{c}`" in shown + meaning for c in DESCRIPTIONS[name].choices or ())


def test_the_template_takes_every_option_with_its_choices():
    for name, description in DESCRIPTIONS.items():
        # A template can pass values only, not bare flags.
        parameter = TEMPLATE[{"isolate": "isolation", "password": "password_file"}.get(name, name)]
        if description.choices:
            assert parameter["regexes"] == [f"^({'|'.join(description.choices)})$"]


def test_the_template_passes_an_option_under_its_own_name():
    assert settings_of("--page_timeout=7").page_timeout == 7


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_in_the_manual_and_the_template(name):
    assert f"| `{name}` |" in (ROOT / "docs/formats.md").read_text()
    assert name in re.findall(r"\w+", TEMPLATE["format"]["helpText"])


def test_every_writer_is_a_public_transform():
    assert {format.writer for format in RUN_FORMATS.values()} <= {*transforms.__all__}


@pytest.mark.parametrize("role", Role)
def test_every_format_writes_every_role(role, tmp_path):
    page = page_of(typeset("Lemons"))
    page = page._replace(blocks=[page.blocks[0]._replace(role=role.value)])
    document, stem = Document(page.source, 1, {1: page}, {}), tmp_path / file_stem(page.source)
    for format in DOCUMENT_FORMATS.values():
        if not format.reads_original and not format.parts:
            [path] = format.write(document, stem)
            assert re.fullmatch(format.files, path.name)
            is_left_out = format.module == "markdown" and role in (Role.HEADER, Role.FOOTER)
            assert ("Lemons" in path.read_text()) != is_left_out


def test_a_format_may_write_several_files_for_a_document(tmp_path, monkeypatch):
    def parts(document):
        return ((f"-page-{number}", page.text.encode()) for number, page in document)

    monkeypatch.setitem(sys.modules, "etv_beam.formats.sheets", SimpleNamespace(parts=parts))
    format = DocumentFormat("sheets", ".tsv", parts=r"-page-\d+")
    pages = {1: page_of(typeset("One")), 2: page_of(typeset("Two"))}
    paths = format.write(Document("a.pdf", 2, pages, {}), tmp_path / file_stem("a.pdf"))
    assert [path.read_text() for path in paths] == ["One", "Two"]
    assert all(re.fullmatch(format.files, path.name) for path in paths)
    assert not re.fullmatch(format.files, "mine-page-1.tsv")


def test_importing_the_package_leaves_the_process_as_it_was():
    script = """
import logging, os, apache_beam, cv2, PIL.Image

def state():
    loggers = [logging.root, *map(logging.getLogger, logging.root.manager.loggerDict)]
    tuned = [(log.name, log.level, len(log.filters)) for log in loggers if "beam" in log.name]
    return dict(os.environ), PIL.Image.MAX_IMAGE_PIXELS, {t for t in tuned if any(t[1:])}

import apache_beam.ml.inference.base
before = state()
import etv_beam.transforms, etv_beam.pipelines.commands.extract
etv_beam.Reader()
assert state() == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)
