"""A progress bar for local runs. Metrics come only at the end, so workers note ticks in a file."""

import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO

from tqdm import tqdm

from etv_beam.inputs.page_ranges import chosen_pages
from etv_beam.records.page import Page

FOUND = "+"
BAR = "{percentage:3.0f}%|{bar}| {n:.0f}/{total_fmt} files, {elapsed}<{remaining}{postfix}"


def note_document(_: object, ticks: str) -> None:
    _note(ticks, FOUND)


def note_page(page: Page, ticks: str, ranges: str | None = None) -> None:
    _note(ticks, str(_share(ranges, page.page_count)))


@contextmanager
def showing_progress() -> Iterator[str]:
    """Gives the name of the file for the ticks."""
    is_over = threading.Event()
    with tempfile.NamedTemporaryFile("w+") as file:
        watcher = threading.Thread(target=_watch, args=(file, is_over), daemon=True)
        watcher.start()
        try:
            yield file.name
        finally:
            is_over.set()
            watcher.join()


@lru_cache
def _share(ranges: str | None, page_count: int) -> float:
    """Of a document, that each page is."""
    return 1 / max(len(chosen_pages(ranges, page_count)), 1)


def _note(ticks: str, line: str) -> None:
    with open(ticks, "a") as file:
        file.write(f"{line}\n")


def _watch(file: IO[str], is_over: threading.Event) -> None:
    pages = 0
    with tqdm(total=0, bar_format=BAR, leave=False, delay=1, smoothing=0.05) as bar:
        # In a log, a line now and then is enough.
        while not is_over.wait(0.3 if sys.stderr.isatty() else 5):
            lines = "".join(file.readlines()).split()
            shares = [float(line) for line in lines if line != FOUND]
            pages += len(shares)
            bar.total += len(lines) - len(shares)
            bar.set_postfix_str(f"{pages} pages", refresh=False)
            bar.update(min(sum(shares), bar.total - bar.n))
