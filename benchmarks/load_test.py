"""Mixed inputs, one in twenty bad, across two kills and a second run at once.

Each input must be accounted for exactly once, and the user's files in the output folder stay.
"""

import json
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import ETV_BEAM, Cost, measure
from etv_beam.formats.document import file_stem
from tests.drawing import draw, encode, pdf, typed

MAX_GROWTH = 1.25
FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "PDF")
SIZES = (500, 5000)
LOOK_ALIKES = (
    "statement-4000123412341234.pdf",
    "notes-0123456789abcdef.txt",
    "report.html",
    "report-2025.html",
    "report-images/photo-0123456789abcdef-1.jpg",
    "pages-0123456789abcdef.jsonl",
    "pages-00000-of-00001.parquet",
    "failures-00000-of-00001.jsonl",
    ".partial-draft",
)


def make_inputs(folder: Path, count: int) -> tuple[list[tuple[str, int]], list[str], list[str]]:
    """Returns the pages, the failures and the skipped files to expect."""
    folder.mkdir()
    pages, failures, skipped = [], [], []
    for number in range(count):
        image, format = draw(f"Order {number}", 24, (240, 64), (20, 16)), FORMATS[number % 5]
        path = folder / f"{number}.{format.lower()}"
        if number % 20 == number // 20 % 20:
            path.write_bytes((b"", b"<html>", encode(image, "JPEG")[:700])[number % 3])
            failures.append(str(path))
        elif number % 100 == 1:
            (path := path.with_suffix(".txt")).write_text(f"A note on order {number}")
            skipped.append(str(path))
        elif format == "PDF":
            path.write_bytes(pdf(typed(f"Order {number}"), typed("Terms and conditions")))
            pages += [(str(path), 1), (str(path), 2)]
        else:
            path.write_bytes(encode(image, format))
            pages.append((str(path), 1))
    return pages, failures, skipped


def records(folder: Path, prefix: str) -> list[dict]:
    ours = (file for file in folder.glob(f"{prefix}*.jsonl") if file.name not in LOOK_ALIKES)
    return [json.loads(line) for file in ours for line in file.read_bytes().splitlines()]


def state_of_users_files(output: Path) -> list[tuple[bytes, int]]:
    paths = [output / name for name in LOOK_ALIKES]
    return [(path.read_bytes(), path.stat().st_ctime_ns) for path in paths]


def run(work: Path, count: int) -> list[Cost]:
    inputs, output = work / f"in{count}", work / f"out{count}"
    pages, failures, skipped = make_inputs(inputs, count)
    for name in LOOK_ALIKES:
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        (output / name).write_text(f"The user's own {name}")
    before = state_of_users_files(output)
    command = [*ETV_BEAM, "extract", inputs, "--output", output, "--format", "text"]
    print(f"{count} inputs")

    def is_past(share: float) -> bool:
        return len(records(output, "pages")) > share * len(pages)

    second_runs = []

    def try_second_run_until(share: float) -> bool:
        if not second_runs and is_past(0):
            second_runs.append(subprocess.run([*command, "--resume"], capture_output=True))
        return is_past(share)

    costs = []
    for flag, kill_when in (
        ("--overwrite", lambda: try_second_run_until(1 / 4)),
        ("--resume", lambda: is_past(1 / 2)),
        ("--resume", None),
    ):
        costs.append(measure([*command, flag], kill_when=kill_when))
        print(f"  {flag}: {costs[-1]}, {len(records(output, 'pages'))} pages kept")
    assert [cost.status for cost in costs] == [-signal.SIGKILL, -signal.SIGKILL, 1]
    assert b"another run is writing" in second_runs[0].stderr
    assert sorted((r["source"], r["page"]) for r in records(output, "pages")) == sorted(pages)
    assert sorted(r["source"] for r in records(output, "failures")) == sorted(failures)
    assert sorted(r["source"] for r in records(output, "skipped")) == sorted(skipped)
    assert all((output / f"{file_stem(source)}.txt").exists() for source, _ in pages)
    assert state_of_users_files(output) == before
    print(f"  {len(pages)} pages, {len(failures)} failures and {len(skipped)} skipped, each once")
    print(f"  the second run was refused, and the user's {len(before)} files are as they were")
    return costs


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        small, large = (max(cost.peak_mb for cost in run(Path(folder), n)) for n in SIZES)
    print(f"peak memory grew {large / small:.2f} times")
    sys.exit(large > MAX_GROWTH * small)
