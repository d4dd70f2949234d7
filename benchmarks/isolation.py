"""What decoding in child processes costs: `isolation FILE...`.

Each file is read twice in turn, with its decoders in this process and in children, so that a
busy machine slows both alike. The children's start is counted.
"""

import sys
from contextlib import nullcontext
from unittest.mock import patch

import cv2

from benchmarks.measuring import cpu_seconds
from etv_beam import Reader
from etv_beam.engine import guard


def read(reader: Reader, file: str, in_children: bool) -> float:
    in_process = patch.object(guard, "confine", lambda step, origin, work, *limits: work())
    started = cpu_seconds()
    with nullcontext() if in_children else in_process:
        list(reader.read(file))
    return cpu_seconds() - started


if __name__ == "__main__":
    cv2.setNumThreads(1)
    reader, files = Reader(), sys.argv[1:]
    read(reader, files[0], in_children=False)  # loads the models
    seconds = {False: 0.0, True: 0.0}
    for index, file in enumerate(files):
        for in_children in sorted(seconds, reverse=bool(index % 2)):
            seconds[in_children] += read(reader, file, in_children)
    print(
        f"{len(files)} files, CPU s: {seconds[False]:.2f} in this process,"
        f" {seconds[True]:.2f} with children ({seconds[True] / seconds[False] - 1:+.1%})"
    )
