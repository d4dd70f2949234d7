"""What fields and barcodes add to a page's time, and how many pages have any.

python -m benchmarks.fields FILE... [--pages N] [--show]
"""

import argparse
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.measuring import cpu_seconds
from etv_beam import DocumentError, Reader
from etv_beam.engine import guard
from etv_beam.fields import finding
from etv_beam.inputs import loading
from etv_beam.inputs.pdf import loading as pdf_loading
from etv_beam.runtime.errors import Origin

PARTS = (
    ("fields", finding, "find_fields"),
    ("fields", pdf_loading, "read_widgets"),
    ("barcodes", loading, "read_barcodes"),
    ("barcodes", pdf_loading, "read_barcodes"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=3, help="of each file, evenly spread")
    parser.add_argument("--show", action="store_true", help="print the fields")
    arguments = parser.parse_args()
    reader, seconds = Reader(), Counter()
    list(read(reader, arguments.files[:1], 1))  # loads the models
    # The children's work is done here, where it can be timed. The whole lacks only their pipes.
    with mock.patch.object(guard, "confine", lambda _, __, work, *___: work()), timing(seconds):
        started = cpu_seconds()
        pages = list(read(reader, arguments.files, arguments.pages))
        whole = cpu_seconds() - started
    for page in pages:
        if arguments.show and page.fields:
            print(Path(page.source).name, page.page, [field[:2] for field in page.fields])
    kinds = Counter(kind for page in pages for kind in {field.kind for field in page.fields})
    print(f"{len(pages)} pages, {1000 * whole / len(pages):.0f} ms each; pages with {dict(kinds)}")
    for name, spent in seconds.items():
        print(f"{name}: {1000 * spent / len(pages):.1f} ms a page, {spent / whole:.1%}")


def read(reader, files, count):
    for file in files:
        with suppress(DocumentError):
            origins = reader.pages_of(file, Origin(str(file)))
            step = max(len(origins) // count, 1)
            for origin in origins[step // 2 :: step][:count]:
                yield reader.read_page(file, origin)


@contextmanager
def timing(seconds):
    def timed(name, function, *arguments):
        started = time.process_time()
        result = tuple(function(*arguments))
        seconds[name] += time.process_time() - started
        return result

    with ExitStack() as patches:
        for name, module, function in PARTS:
            replacement = partial(timed, name, getattr(module, function))
            patches.enter_context(mock.patch.object(module, function, replacement))
        yield


if __name__ == "__main__":
    main()
