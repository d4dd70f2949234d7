"""Folders whose manifest has version 1, which kept no ledger.

Their files are told by what is in them, or by a name that follows from a page that is there.
The names below are those of that version, and do not follow the registry of formats.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import pyarrow.parquet as parquet
from apache_beam.io.filesystems import FileSystems

from etv_beam.formats.document import file_stem
from etv_beam.pipelines.jobs.ledger import Contents, Kind, entry_for, public_files
from etv_beam.transforms import files

SHARD = r"-([0-9a-f]{16}|(\w+-)?\d{5}-of-\d{5})"
PAGES, FAILURES, PARQUET = (
    rf"pages{SHARD}\.jsonl",
    rf"failures{SHARD}\.jsonl",
    rf"pages{SHARD}\.parquet",
)
REPORT = r"report(-\d+)?\.html"
IMAGE = r"report-images/(?P<stem>.+)-\d+\.jpg"
LEFTOVER = (
    r"(report-images/)?\.partial-[0-9a-f]{32}|beam-temp-(pages|failures)[\w-]*-[0-9a-f]{32}/.+"
)
SUFFIXES = {"text": ".txt", "hocr": ".hocr", "alto": ".xml", "layout": ".json", "pdf": ".pdf"}
PAGE_FIELDS = {"source", "page", "width", "height", "text", "blocks", "page_count"}
FAILURE_FIELDS = {"source", "page", "stage", "error", "message"}
REPORT_TITLE = b"<title>etv-beam report</title>"
REPORT_HEAD_BYTES = 1024


def contents(folder: str) -> Contents:
    found = public_files(folder)
    kinds = {name: kind for name, file in found.items() if (kind := _kind(name, file.path))}
    pages = [found[name].path for name, kind in kinds.items() if kind == Kind.PAGES]
    stems = {stem for path in pages for stem in _stems(path)}
    for name in found.keys() - kinds.keys():
        stem, dot, suffix = name.rpartition(".")
        if stem in stems and dot + suffix in SUFFIXES.values():
            kinds[name] = Kind.DOCUMENT
        elif (image := re.fullmatch(IMAGE, name)) and image["stem"] in stems:
            kinds[name] = Kind.SUMMARY
    ours = [entry_for(name, kind, found[name]) for name, kind in kinds.items()]
    return Contents(ours, [], [name for name in found if name not in kinds])


def formats(folder: str) -> list[str]:
    """Those that the folder has, going by one file of each kind."""
    found = public_files(folder, "pages-") | public_files(folder, "report.html")

    def first(pattern: str) -> str | None:
        named = (name for name in found if re.fullmatch(pattern, name))
        return next((found[name].path for name in named if _kind(name, found[name].path)), None)

    names = [name for name, pattern in (("parquet", PARQUET), ("html", REPORT)) if first(pattern)]
    if (pages := first(PAGES)) and (stem := next(_stems(pages), None)):
        names += [
            n for n, end in SUFFIXES.items() if files.is_file(FileSystems.join(folder, stem + end))
        ]
    return names


def holds_pages(folder: str, name: str) -> bool:
    if not re.fullmatch(PAGES, name):
        return False
    path = FileSystems.join(folder, name)
    return _kind(name, path) == Kind.PAGES and files.metadata(path).size_in_bytes > 0


def _kind(name: str, path: str) -> Kind | None:
    with suppress(ValueError, TypeError):
        if re.fullmatch(PAGES, name) and _has_fields(path, PAGE_FIELDS):
            return Kind.PAGES
        if (
            (re.fullmatch(FAILURES, name) and _has_fields(path, FAILURE_FIELDS))
            or (re.fullmatch(PARQUET, name) and _columns(path) >= PAGE_FIELDS)
            or (re.fullmatch(REPORT, name) and _is_report(path))
            or re.fullmatch(LEFTOVER, name)
        ):
            return Kind.SUMMARY
    return None


def _has_fields(path: str, fields: set[str]) -> bool:
    line = next(files.read_lines(path), None)
    return (
        path.endswith("-00000-of-00001.jsonl") if line is None else set(json.loads(line)) >= fields
    )


def _columns(path: str) -> set[str]:
    with files.reading(path) as file, suppress(ValueError):
        return set(parquet.read_schema(file).names)
    return set()


def _is_report(path: str) -> bool:
    with files.reading(path) as file:
        return REPORT_TITLE in file.read(REPORT_HEAD_BYTES)


def _stems(path: str) -> Iterator[str]:
    return (file_stem(json.loads(line)["source"]) for line in files.read_lines(path))
