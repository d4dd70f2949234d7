"""Folders of labelled images. A label file's name says which image and format it is for."""

import io
import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from etv_beam.datasets import labels
from etv_beam.datasets.labels import Label
from etv_beam.datasets.links import Link, read_links
from etv_beam.imaging.arrays import Pixels

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif"}
VALIDATION_ONE_IN = 12
COCO_TEXT_FILES = ("cocotext.v2.json", "COCO_Text.json")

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
    split: str | None = None
    """`train` or `val`, where the labels say which."""
    links: Sequence[Link] = ()
    """From a form's questions to their answers."""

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
        """Whether it validates. Without a split its name decides, so new images move no others."""
        if self.split:
            return self.split == "val"
        return zlib.crc32(self.path.name.encode()) % VALIDATION_ONE_IN == 0


def load_folder(folder: Path) -> list[LabelledImage]:
    """Every image under `folder`, with its labels from anywhere under `folder`."""
    files = sorted(path for path in folder.rglob("*") if not path.name.startswith("."))
    by_name: dict[str, list[Path]] = {}
    for path in files:
        by_name.setdefault(path.name, []).append(path)
    paths = [path for path in files if path.suffix.lower() in IMAGE_SUFFIXES]
    if not paths:
        raise ValueError(f"{folder} holds no images")
    for name in COCO_TEXT_FILES:
        if name in by_name:
            return _coco_text(paths, by_name[name][0])
    return [_label(path, by_name) for path in paths]


def fitted(images: Iterable[LabelledImage]) -> list[LabelledImage]:
    return [image for image in images if not image.is_held_out]


def _coco_text(paths: list[Path], file: Path) -> list[LabelledImage]:
    """COCO-Text labels only some of COCO's images, whose names end in their ids."""
    entries, images = labels.read_coco_text(file), []
    for path in paths:
        number = re.search(r"\d+$", path.stem)
        split, words = entries.get(int(number[0]) if number else -1, (None, []))
        # The test split's labels are not published.
        if split in ("train", "val"):
            images.append(LabelledImage(path, words, split=split))
    if not images:
        raise ValueError(f"{file} labels none of these images: their names must end in COCO's ids")
    return images


def _label(image: Path, by_name: dict[str, list[Path]]) -> LabelledImage:
    formats = {name.format(stem=image.stem, name=image.name): f for name, f in LABEL_FILES.items()}
    for name, (read, by_line) in formats.items():
        match by_name.get(name):
            case [path]:
                own = read(path)
                links = read_links(path) if read is labels.read_funsd else ()
                return LabelledImage(image, own, by_line, links=links)
            case [first, second, *_]:
                raise ValueError(
                    f"{first} and {second} both label {image}: name one split's folder"
                )
    raise ValueError(f"{image} has no label file: expected one of {', '.join(formats)}")
