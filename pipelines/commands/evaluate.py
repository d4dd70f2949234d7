"""`etv-beam evaluate`."""

import argparse
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from etv_beam.datasets.folders import LabelledImage, load_folder
from etv_beam.engine.reader import Reader
from etv_beam.evaluation.fields import score_forms
from etv_beam.evaluation.protocols import score_pages
from etv_beam.evaluation.structure import Read, Scores, score_structure
from etv_beam.pipelines.commands.arguments import add_reading_arguments, reading_options
from etv_beam.records.codec import page_from_json
from etv_beam.records.page import Page
from etv_beam.runtime.errors import DocumentError, Origin
from etv_beam.runtime.pools import MAX_ENGINES


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    add = parser.add_argument
    add("data", type=Path, metavar="FOLDER", help="images or PDFs, and their labels")
    add("--results", type=Path, metavar="DIR", help="score an output of extract, and read nothing")
    add("--held-out", action="store_true", help="only the part that is kept for validation")
    add("--json", action="store_true", help="print the scores as JSON")
    add_reading_arguments(parser)
    arguments = parser.parse_args(argv)
    if not arguments.results:
        read = reading_with(Reader(**reading_options(arguments)))
        if (scores := score_structure(arguments.data, read, arguments.held_out)) is not None:
            print(json.dumps(scores) if arguments.json else _table(scores))
            return 0
    images = [i for i in load_folder(arguments.data) if i.is_held_out or not arguments.held_out]
    if arguments.results:
        pages = stored_pages(arguments.results, images)
    else:
        pages = _read(Reader(**reading_options(arguments)), images)
    totals = score_pages(pages, images) | score_forms(pages, images)
    if arguments.json:
        fields = ("precision", "recall", "f")
        print(json.dumps({name: {f: getattr(t, f) for f in fields} for name, t in totals.items()}))
    else:
        print(f"{len(images)} images, {pages.count(None)} of them without a result")
        print(*(f"{name:15}{tally}" for name, tally in totals.items()), sep="\n")
    return 0


def reading_with(reader: Reader) -> Read:
    """A page that fails is left out, so that all it holds counts as missed."""

    def read(path: Path, number: int | None) -> list[Page]:
        pages, content = [], path.read_bytes()
        with suppress(DocumentError):
            for origin in reader.pages_of(content, Origin(str(path))):
                if number in (None, origin.page):
                    with suppress(DocumentError):
                        pages.append(reader.read_page(content, origin))
        return pages

    return read


def _table(scores: Scores) -> str:
    return "\n".join(
        f"{name:20}" + "  ".join(f"{key} {round(value, 3)}" for key, value in figures.items())
        for name, figures in scores.items()
    )


def _read(reader: Reader, images: list[LabelledImage]) -> list[Page | None]:
    with ThreadPoolExecutor(MAX_ENGINES) as threads:
        pages = threads.map(lambda image: next(reader.read(image.as_stored())), images)
        return list(tqdm(pages, total=len(images), leave=False, disable=None))


def stored_pages(folder: Path, images: list[LabelledImage]) -> list[Page | None]:
    """Results are matched to images by file name."""
    pages: dict[str, Page] = {}
    for file in folder.glob("pages*.jsonl"):
        for page in map(page_from_json, file.read_bytes().splitlines()):
            if page.page == 1 and pages.setdefault(Path(page.source).name, page) is not page:
                raise ValueError(f"{folder} has two results named {Path(page.source).name}")
    if not any(image.path.name in pages for image in images):
        raise ValueError(f"{folder} has no pages*.jsonl with results for these images")
    return [pages.get(image.path.name) for image in images]
