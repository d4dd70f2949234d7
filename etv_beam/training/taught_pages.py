"""Has a stronger model label real scans: `taught_pages RECOGNIZER FOLDER IMAGE...`.

Our recogniser learns from `ppocr`. The small detector learns the ResNet-50's boxes, with `auto`.
"""

import sys
from pathlib import Path

from PIL import Image

from etv_beam import Reader, Word, words_of
from etv_beam.datasets.labels import UNREADABLE, label_line
from etv_beam.imaging import geometry
from etv_beam.weights import INT8_FILE

MIN_CONFIDENCE = 0.9
"""Of a word's least sure letter."""
LONGEST_SIDE = 2200


def write_page(scan: Path, folder: Path, teacher: Reader) -> None:
    """The scan in grey, with model labels in ICDAR2015's format."""
    with Image.open(scan) as original:
        image = original.convert("L")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    image.save(copy := folder / f"{scan.stem}.png")
    words = list(words_of(next(teacher.read(copy))))
    quads = geometry.unflatten(word.quad for word in words)
    texts = (word.text if _is_trusted(word) else UNREADABLE for word in words)
    (folder / f"gt_{scan.stem}.txt").write_text("".join(map(label_line, quads, texts)), "utf-8")


def _is_trusted(word: Word) -> bool:
    """The teacher is sure of a broken 0 as C, so letters among digits are left out."""
    is_mixed = any(map(str.isalpha, word.text)) and any(map(str.isdigit, word.text))
    return word.confidence >= MIN_CONFIDENCE and not is_mixed


if __name__ == "__main__":
    (target := Path(sys.argv[2])).mkdir(parents=True, exist_ok=True)
    for file in sys.argv[3:]:
        write_page(Path(file), target, Reader(recognizer=sys.argv[1], weights=INT8_FILE))
