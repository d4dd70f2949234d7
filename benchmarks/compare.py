"""The command and its peers on the same labelled images, each on one core, start-up included."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import ETV_BEAM, measure
from benchmarks.peers import PEERS
from etv_beam.datasets.folders import load_folder
from etv_beam.evaluation.protocols import score_pages
from etv_beam.pipelines.commands.evaluate import stored_pages

OURS = {
    "etv-beam": [],
    "etv-beam-tesseract": ["--recognizer=tesseract"],
    "etv-beam-ppocr": ["--recognizer=ppocr"],
    "etv-beam-0.75": ["--scale=0.75"],
    "etv-beam-1.4": ["--scale=1.4"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--systems", nargs="+", choices=[*OURS, *PEERS], default=[*OURS, *PEERS])
    parser.add_argument("--every", type=int, default=1, help="take every nth image")
    parser.add_argument("--lang", help="told to Tesseract alone, and to no other system")
    arguments = parser.parse_args()
    images = load_folder(arguments.data)[:: arguments.every]
    with tempfile.TemporaryDirectory() as work:
        (inputs := Path(work, "in")).mkdir()
        for image in images:
            (inputs / image.path.name).symlink_to(image.path.resolve())
        for name in arguments.systems:
            output = Path(work, name)
            if name in OURS:
                command = [*ETV_BEAM, "extract", inputs, "--output", output, *OURS[name]]
            else:
                command = [sys.executable, "-m", "benchmarks.peers", name, inputs, output]
                command += [arguments.lang] if name == "tesseract" and arguments.lang else []
            cost = measure(command, cores=1)
            each = cost.cpu_seconds / len(images)
            scores = score_pages(stored_pages(output, images), images)
            print(f"{name}: {each:.3f} CPU s an image of {len(images)}; {cost}")
            print(*(f"  {kind:15}{tally}" for kind, tally in scores.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main()
