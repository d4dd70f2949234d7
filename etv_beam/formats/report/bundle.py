"""The report's files. `report.html` lists every page, and loads their contents as it needs them.

A page from disk may not fetch anything, but it may load scripts, so the data files are scripts.
"""

import base64
import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from string import Template

from etv_beam.formats.report import browser
from etv_beam.formats.report.sheets import THRESHOLDS, Sheet, to_json
from etv_beam.records.page import Failure

MAIN_FILE = "report.html"
IMAGE_FOLDER = "report-images"
DATA_FOLDER = "report-data"
PAGES_A_PART = 100
SCRIPTS = ("dom", "batch", "search", "list", "viewer", "transcript", "review", "controls")


def pack(sheet: Sheet) -> bytes:
    """Small enough for one worker to hold a whole batch."""
    return zlib.compress("\n".join(sheet).encode(), 1)


def report_files(
    packed: Sequence[bytes], failures: Iterable[Failure]
) -> Iterator[tuple[str, bytes]]:
    """Names and contents, for sheets in the order of their sources and numbers.

    The main file comes last, and holds the first part, so that a short report is one file.
    """
    # A report that is still open must not mix its list with a later run's parts.
    edition = hashlib.sha256()
    for sheet in packed:
        edition.update(sheet)
    rows: list[str] = []
    first_part = ""
    for part, start in enumerate(range(0, len(packed), PAGES_A_PART)):
        sheets = [_unpack(sheet) for sheet in packed[start : start + PAGES_A_PART]]
        own_rows, texts, layouts = zip(*sheets, strict=True)
        rows += own_rows
        for kind, values in (("text", texts), ("layout", layouts)):
            name = f"{kind}-{part}"
            if part:
                call = f'receive("{edition.hexdigest()}","{name}",{_array(values)})\n'
                yield f"{DATA_FOLDER}/{name}.js", call.encode()
            else:
                first_part += f'"{name}":{_array(values)},'
    about = {
        "edition": edition.hexdigest(),
        "folder": DATA_FOLDER,
        "pagesAPart": PAGES_A_PART,
        "thresholds": THRESHOLDS,
        "failures": [(f.source, f.key, f.page, f.stage, f.error, f.message) for f in failures],
    }
    data = f'{{"about":{to_json(about)},"rows":{_array(rows)},"parts":{{{first_part[:-1]}}}}}'
    yield MAIN_FILE, _html(data).encode()


def _unpack(packed: bytes) -> Sheet:
    return Sheet(*zlib.decompress(packed).decode().split("\n"))


def _array(values: Iterable[str]) -> str:
    return f"[{','.join(values)}]"


def _html(data: str) -> str:
    def read(name: str) -> str:
        return files(browser).joinpath(name).read_text("utf-8")

    script = "\n".join(['"use strict";', *(read(f"{name}.js") for name in SCRIPTS)])
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(read("page.html")).substitute(
        style=read("style.css"), script=script, digest=digest, data=data
    )
