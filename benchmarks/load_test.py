"""Mixed inputs, one in twenty bad, across a kill and a resume. Each must be counted once."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import ETV_BEAM, Cost, measure
from tests.drawing import draw, encode, pdf, typed

MAX_GROWTH = 1.25
FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "PDF")


def make_inputs(folder: Path, count: int) -> tuple[list[tuple[str, int]], list[str]]:
    """Returns the pages and the failures to expect."""
    folder.mkdir()
    pages, failures = [], []
    for number in range(count):
        image, format = draw(f"Order {number}", 24, (240, 64), (20, 16)), FORMATS[number % 5]
        path = folder / f"{number}.{format.lower()}"
        if number % 20 == number // 20 % 20:
            path.write_bytes((b"", b"<html>", encode(image, "JPEG")[:700])[number % 3])
            failures.append(str(path))
        elif format == "PDF":
            path.write_bytes(pdf(typed(f"Order {number}"), typed("Terms and conditions")))
            pages += [(str(path), 1), (str(path), 2)]
        else:
            path.write_bytes(encode(image, format))
            pages.append((str(path), 1))
    return pages, failures


def lines(folder: Path, prefix: str) -> list[bytes]:
    return [
        line for file in folder.glob(f"{prefix}*.jsonl") for line in file.read_bytes().splitlines()
    ]


def run(work: Path, count: int) -> list[Cost]:
    inputs, output = work / f"in{count}", work / f"out{count}"
    pages, failures = make_inputs(inputs, count)
    command = [*ETV_BEAM, "extract", inputs, "--output", output]
    killed = measure(command, kill_when=lambda: len(lines(output, "pages")) > len(pages) / 3)
    kept = len(lines(output, "pages"))
    resumed = measure([*command, "--resume"])
    print(f"{count} inputs\n  killed with {kept} pages kept: {killed}\n  resumed: {resumed}")
    assert sorted(
        (r["source"], r["page"]) for r in map(json.loads, lines(output, "pages"))
    ) == sorted(pages)
    assert sorted(r["source"] for r in map(json.loads, lines(output, "failures"))) == sorted(
        failures
    )
    print(f"  {len(pages)} pages and {len(failures)} failures, each exactly once")
    return [killed, resumed]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        small, large = (max(cost.peak_mb for cost in run(Path(folder), n)) for n in (500, 5000))
    print(f"peak memory grew {large / small:.2f} times")
    sys.exit(large > MAX_GROWTH * small)
