"""Each recogniser on ICDAR2015's cropped words: `cropped_words IMAGES LABELS [CORNERS]`.

With the set's file of corners, each word is levelled, as the detector's box would level it.
Without it, the whole image is the word's box.
"""

import re
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

from etv_beam.evaluation.scores import fold
from etv_beam.imaging import geometry
from etv_beam.imaging.crops import Crop
from etv_beam.recognition.choice import choose_recognizer
from etv_beam.recognition.recognizer import mean_confidence

BANDS = (0, 0.2, 0.4, 0.6, 0.8, 0.9)
RECOGNIZERS = {n: choose_recognizer(n, "eng") for n in ("auto", "tesseract", "stock", "ppocr")}


def main(images: Path, labels: Path, corners: Path | None = None) -> None:
    names, texts = zip(*re.findall(r'(\S+), "(.*)"', labels.read_text("utf-8-sig")), strict=True)
    pixels = [np.asarray(Image.open(images / name).convert("RGB")) for name in names]
    quads = [geometry.box_quads(0, 0, *word.shape[1::-1]) for word in pixels]
    if corners:
        rows = dict(row.split(",", 1) for row in corners.read_text("utf-8-sig").split())
        quads = list(geometry.unflatten(rows[name].split(",") for name in names) + 0.5)
    crops = [*map(Crop, pixels, quads)]
    for name, recognizer in RECOGNIZERS.items():
        recognizer.read(crops[:1])
        started = time.process_time()
        results = recognizer.read(crops)
        milliseconds = 1000 * (time.process_time() - started) / len(crops)
        read = ["".join(reading.text for reading in readings) for readings in results]
        is_right = np.equal([*map(fold, read)], [*map(fold, texts)])
        band = np.digitize([*map(mean_confidence, results)], BANDS) - 1
        print(f"{name}: {is_right.mean():.1%} of {len(crops)} right, {milliseconds:.2f} ms a word")
        for index in np.unique(band):
            own = is_right[band == index]
            print(f"  confidence from {BANDS[index]}: {own.mean():.0%} of {len(own)}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
