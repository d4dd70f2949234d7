"""Folders of labelled images. A label file's name says which image and format it is for."""

import io
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from etv_beam.arrays import Pixels
from etv_beam.training import labels
from etv_beam.training.labels import Label

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif"}
VALIDATION_ONE_IN = 12

LABEL_FILES: dict[str, tuple[Callable[[Path], list[Label]], bool]] = {
    # name: (reader, whether a label covers a whole line)
    "gt_{stem}.txt": (labels.read_quads, False),
    "{stem}.txt": (labels.read_quads, False),
    "{name}.txt": (labels.read_polygons, False),
    "{stem}.csv": (labels.read_quads, True),
    "{stem}.gt": (labels.read_td500, True),
    "{stem}.json": (labels.read_funsd, False),
}


@dataclass(frozen=True, eq=False)
class LabelledImage:
    path: Path
    labels: list[Label]
    by_line: bool = False

    def load(self) -> Pixels:
        """The pixels as stored: labels take no account of EXIF rotation."""
        with Image.open(self.path) as image:
            return np.asarray(image.convert("RGB"))

    def as_stored(self) -> Path | bytes:
        """A document in the labels' coordinates: the file, unless EXIF would turn it."""
        with Image.open(self.path) as image:
            if image.getexif().get(ExifTags.Base.Orientation, 1) == 1:
                return self.path
        plain = io.BytesIO()
        Image.fromarray(self.load()).save(plain, "BMP")
        return plain.getvalue()

    @property
    def is_held_out(self) -> bool:
        """Whether this image validates. Its name decides, so new images move no others."""
        return zlib.crc32(self.path.name.encode()) % VALIDATION_ONE_IN == 0


def load_folder(folder: Path) -> list[LabelledImage]:
    """Every image under `folder`, with its labels from anywhere under `folder`."""
    files = sorted(path for path in folder.rglob("*") if not path.name.startswith("."))
    by_name: dict[str, list[Path]] = {}
    for path in files:
        by_name.setdefault(path.name, []).append(path)
    images = [_label(path, by_name) for path in files if path.suffix.lower() in IMAGE_SUFFIXES]
    if not images:
        raise ValueError(f"{folder} holds no images")
    return images


def _label(image: Path, by_name: dict[str, list[Path]]) -> LabelledImage:
    formats = {name.format(stem=image.stem, name=image.name): f for name, f in LABEL_FILES.items()}
    for name, (read, by_line) in formats.items():
        match by_name.get(name):
            case [path]:
                return LabelledImage(image, read(path), by_line)
            case [first, second, *_]:
                raise ValueError(
                    f"{first} and {second} both label {image}: name one split's folder"
                )
    raise ValueError(f"{image} has no label file: expected one of {', '.join(formats)}")
