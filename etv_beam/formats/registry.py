"""Every output format. The command's choices, its writers and its folder's rules come from here."""

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from etv_beam.formats.document import STEM_PATTERN, Document
from etv_beam.inputs.sources import Content

SHARD_PATTERN = r"-([0-9a-f]{16}|(\w+-)?\d{5}-of-\d{5})"


@dataclass(frozen=True)
class RunFormat:
    """Its files hold the records of a whole run."""

    writer: str
    """A transform of `etv_beam.transforms`, which is made with the output folder."""
    files: str
    """A regular expression for its files' names within that folder."""
    takes_failures: bool = False
    """Whether the writer is given the pair (pages, failures) and not the pages alone."""


@dataclass(frozen=True)
class DocumentFormat:
    """Its files each belong to one document. `WriteDocuments` writes them."""

    module: str
    """In this folder. It has `write(document, file)`, and is imported when it is first used."""
    suffix: str
    reads_original: bool = False
    """If so, the module has `write(document, original, file)`, which must run in a child."""
    parts: str = ""
    """For any number of files a document: a regular expression for what follows the stem.

    The module then has `parts(document)`, which yields that piece of each name with the bytes.
    """

    @property
    def files(self) -> str:
        return f"{STEM_PATTERN}(?:{self.parts}){re.escape(self.suffix)}"

    def write(self, document: Document, stem: Path, original: Content | None = None) -> list[Path]:
        """Write the document's files on the local disk, with names that start with `stem`."""
        module = import_module(f"{__package__}.{self.module}")
        if self.parts:
            paths = []
            for part, data in module.parts(document):
                paths.append(Path(f"{stem}{part}{self.suffix}"))
                paths[-1].write_bytes(data)
            return paths
        path = Path(f"{stem}{self.suffix}")
        with path.open("w+b") as file:
            module.write(document, *[original] * self.reads_original, file)
        return [path]


FORMATS: dict[str, RunFormat | DocumentFormat] = {
    "jsonl": RunFormat("WriteJsonl", rf"pages{SHARD_PATTERN}\.jsonl"),
    "parquet": RunFormat("WriteParquet", rf"pages{SHARD_PATTERN}\.parquet"),
    "text": DocumentFormat("text", ".txt"),
    "markdown": DocumentFormat("markdown", ".md"),
    "csv": DocumentFormat("csv_tables", ".csv", parts=r"-page-\d+-table-\d+"),
    "chunks": RunFormat("WriteChunks", rf"chunks{SHARD_PATTERN}\.jsonl"),
    "hocr": DocumentFormat("hocr", ".hocr"),
    "alto": DocumentFormat("alto", ".xml"),
    "layout": DocumentFormat("layout_json", ".json"),
    "pdf": DocumentFormat("searchable_pdf", ".pdf", reads_original=True),
    "html": RunFormat(
        "WriteReport",
        r"report\.html|report-data/(text|layout)-\d+\.js"
        rf"|report-images/{STEM_PATTERN}-\d+\.(jpg|png)",
        takes_failures=True,
    ),
}
RUN_FORMATS = {name: f for name, f in FORMATS.items() if isinstance(f, RunFormat)}
DOCUMENT_FORMATS = {name: f for name, f in FORMATS.items() if isinstance(f, DocumentFormat)}
